package backup

import (
	"bufio"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// editsName holds the lines of history.jsonl that a change edited. It is plain text, three lines to an edit:
//
//	@POSITION PREVIOUS-TIME
//	-THE LINE BEFORE
//	+THE LINE AFTER
//
// The last line is "end" and the CRC-32 of all that precedes it.
const editsName = "history-edits.txt"

const editsBufferSize = 64 << 10

// ErrDamagedEdits reports a record of history edits that is not as it was written.
var ErrDamagedEdits = errors.New("is damaged")

// HistoryEdit is one line of history.jsonl that was changed, dropped (no After) or put back (no Before).
type HistoryEdit struct {
	Before, After string
	// Position is the number of lines before it, not counting those that the change dropped or put back.
	Position int
	// PreviousTime is the timestamp of the last of those lines. An undo checks by it that Position still holds.
	PreviousTime int64
}

// SessionID names the session whose line was edited.
func (e HistoryEdit) SessionID() string {
	if e.Before != "" {
		return claude.ParseHistoryLine(e.Before).SessionID
	}
	return claude.ParseHistoryLine(e.After).SessionID
}

// Edits reads history edits from a file, without holding them in memory.
type Edits interface {
	// Each visits the edits in order, each with the offset that At takes. It may report damage only at the end.
	Each(visit func(offset int64, edit HistoryEdit) error) error
	At(offset int64) (HistoryEdit, error)
	io.Closer
}

// EditsFile is where a change keeps its history edits.
func (s Store) EditsFile(id string) string { return filepath.Join(s.Folder(id), editsName) }

// OpenEdits opens a change's history edits, in either format. For a change that has none, the error is that of a missing file.
func (s Store) OpenEdits(id string) (Edits, error) {
	f, err := s.FS.Open(s.EditsFile(id))
	if disk.IsMissing(err) {
		return s.openEditsV1(id)
	}
	if err != nil {
		return nil, err
	}
	return &textEdits{Reader: f, lines: sessions.LineReader{File: f}}, nil
}

// EachEdit visits a change's history edits, if it has any.
func (s Store) EachEdit(id string, visit func(HistoryEdit) error) error {
	edits, err := s.OpenEdits(id)
	if disk.IsMissing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	defer edits.Close()
	return edits.Each(func(_ int64, edit HistoryEdit) error { return visit(edit) })
}

// textEdits reads the current format, which editsName describes.
type textEdits struct {
	*disk.Reader
	lines sessions.LineReader
}

func (t *textEdits) damaged() error { return fmt.Errorf("%s %w", t.Name(), ErrDamagedEdits) }

// endLine is the file's last line. Its length does not depend on the checksum.
func endLine(sum hash.Hash32) string { return fmt.Sprintf("end %08x\n", sum.Sum32()) }

// Each verifies the checksum before it visits the first edit.
func (t *textEdits) Each(visit func(int64, HistoryEdit) error) error {
	sum := crc32.NewIEEE()
	end := t.Size() - int64(len(endLine(sum)))
	if end < 0 {
		return t.damaged()
	}
	if _, err := io.Copy(sum, io.NewSectionReader(t, 0, end)); err != nil {
		return err
	}
	last, err := t.lines.At(end)
	if err != nil {
		return err
	}
	if last != endLine(sum) {
		return t.damaged()
	}
	for offset := int64(0); offset < end; {
		edit, next, err := t.read(offset)
		if err != nil {
			return err
		}
		if err := visit(offset, edit); err != nil {
			return err
		}
		offset = next
	}
	return nil
}

func (t *textEdits) At(offset int64) (HistoryEdit, error) {
	edit, _, err := t.read(offset)
	return edit, err
}

// read parses the three lines of the edit at offset, and returns the offset of the next edit.
func (t *textEdits) read(offset int64) (edit HistoryEdit, next int64, err error) {
	var texts [3]string
	for i, mark := range []string{"@", "-", "+"} {
		line, err := t.lines.At(offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return edit, 0, err
		}
		text, marked := strings.CutPrefix(line, mark)
		if !marked {
			return edit, 0, t.damaged()
		}
		texts[i] = strings.TrimSuffix(text, "\n")
		offset += int64(len(line))
	}
	positionText, timeText, _ := strings.Cut(texts[0], " ")
	position, positionErr := strconv.Atoi(positionText)
	previousTime, timeErr := strconv.ParseInt(timeText, 10, 64)
	if positionErr != nil || timeErr != nil {
		return edit, 0, t.damaged()
	}
	return HistoryEdit{Before: texts[1], After: texts[2], Position: position, PreviousTime: previousTime}, offset, nil
}

// WriteEdits replaces a change's history edits with the ones that produce passes to record.
// After a failure the backup has the old edits or the new.
func (s Store) WriteEdits(id string, produce func(record func(HistoryEdit) error) error) error {
	return s.replace(id, editsName, func(staged string) error { return s.stageEdits(staged, produce) })
}

// stageEdits writes a file of edits, syncs it, and verifies it by reading it back.
func (s Store) stageEdits(name string, produce func(record func(HistoryEdit) error) error) error {
	w, err := s.FS.Create(name, disk.FileMode)
	if err != nil {
		return err
	}
	if err := disk.Finish(w, EncodeEdits(w, produce)); err != nil {
		return err
	}
	f, err := s.FS.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	written := textEdits{Reader: f, lines: sessions.LineReader{File: f}}
	return written.Each(func(int64, HistoryEdit) error { return nil })
}

// EncodeEdits writes the content of a file of edits.
func EncodeEdits(w io.Writer, produce func(record func(HistoryEdit) error) error) error {
	sum := crc32.NewIEEE()
	buffer := bufio.NewWriterSize(io.MultiWriter(w, sum), editsBufferSize)
	err := produce(func(edit HistoryEdit) error {
		_, err := fmt.Fprintf(buffer, "@%d %d\n-%s\n+%s\n", edit.Position, edit.PreviousTime, edit.Before, edit.After)
		return err
	})
	if err == nil {
		err = buffer.Flush()
	}
	if err == nil {
		_, err = io.WriteString(w, endLine(sum))
	}
	return err
}
