package backup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"ccs/internal/disk"
)

// editsNameV1 is where format 1 has its history edits: one JSON object, with the lines in base64.
const editsNameV1 = "history-edits.json"

// jsonEdits reads the edits of format 1.
type jsonEdits struct{ *disk.Reader }

func (s Store) openEditsV1(id string) (Edits, error) {
	f, err := s.FS.Open(filepath.Join(s.Folder(id), editsNameV1))
	if err != nil {
		return nil, err
	}
	return jsonEdits{Reader: f}, nil
}

// DiscardEditsV1 removes the edits of format 1, if WriteEdits has replaced them.
func (s Store) DiscardEditsV1(id string) error {
	name := filepath.Join(s.Folder(id), editsNameV1)
	if !disk.Exists(name) || !disk.Exists(s.EditsFile(id)) {
		return nil
	}
	if err := s.FS.Remove(name); err != nil {
		return err
	}
	return s.FS.SyncDir(s.Folder(id))
}

// classify returns an I/O error as it is, and reports any other as damage.
func (j jsonEdits) classify(err error) error {
	if errors.As(err, new(*fs.PathError)) {
		return err
	}
	return fmt.Errorf("%s %w", j.Name(), ErrDamagedEdits)
}

func (j jsonEdits) Each(visit func(int64, HistoryEdit) error) error {
	decoder := json.NewDecoder(io.NewSectionReader(j, 0, j.Size()))
	// The object holds a version and one array, so skip to the start of the array.
	for {
		token, err := decoder.Token()
		if err != nil {
			return j.classify(err)
		}
		if token == json.Delim('[') {
			break
		}
	}
	for decoder.More() {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return j.classify(err)
		}
		edit, err := j.decode(bytes.NewReader(raw))
		if err != nil {
			return err
		}
		if err := visit(decoder.InputOffset()-int64(len(raw)), edit); err != nil {
			return err
		}
	}
	if _, err := decoder.Token(); err != nil {
		return j.classify(err)
	}
	return nil
}

func (j jsonEdits) At(offset int64) (HistoryEdit, error) {
	return j.decode(io.NewSectionReader(j, offset, j.Size()-offset))
}

func (j jsonEdits) decode(r io.Reader) (HistoryEdit, error) {
	var stored struct {
		Before   []byte `json:"before"`
		After    []byte `json:"after"`
		Position int    `json:"position"`
		Follows  int64  `json:"follows"`
	}
	if err := json.NewDecoder(r).Decode(&stored); err != nil {
		return HistoryEdit{}, j.classify(err)
	}
	return HistoryEdit{
		Before:       string(stored.Before),
		After:        string(stored.After),
		Position:     stored.Position,
		PreviousTime: stored.Follows,
	}, nil
}
