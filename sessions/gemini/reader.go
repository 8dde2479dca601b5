package gemini

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"sync"

	"ccs/internal/rawjson"
	"ccs/internal/text"
	"ccs/sessions"
)

// entry is a record, with what the lines around it say of it.
type entry struct {
	*record
	line sessions.Line
	// earlier is the previous version of the message, or nil.
	earlier *version
	// isSummary is set for the summary of a compression, and isSuperseded if the next line has another text for the message.
	isSummary, isSuperseded bool
}

// reader walks through a transcript from any line on. It leaves out the copies that a compression makes.
type reader struct {
	file       sessions.File
	isSubagent bool
	history    history
	rewinds    rewindLog
	ids        idLog
	// These are reused for each line.
	current, following record
	entry              entry
	memory             *readerMemory
	// damaged counts the lines that hold something other than one whole record.
	damaged int64
}

type readerMemory struct {
	// held is a copy of the line that waits for the one after it.
	held [64 << 10]byte
	// scratch is where long texts are decoded. Each record overwrites the one before.
	scratch [256 << 10]byte
}

var readerMemories = sync.Pool{New: func() any { return new(readerMemory) }}

// newReader must be followed by close.
func newReader(f sessions.File) (*reader, error) {
	r := &reader{file: f, memory: readerMemories.Get().(*readerMemory)}
	const enoughOfMetadata = 512
	start, err := sessions.ReadAt(f, r.memory.held[:enoughOfMetadata], 0, f.Size())
	r.isSubagent = rawjson.Value(strings.TrimPrefix(text.View(start), byteOrderMark)).Get("kind") == subagentKind
	return r, err
}

const subagentKind = `"subagent"`

func (r *reader) close() { readerMemories.Put(r.memory) }

// heldLine is a line that waits for the next record, which can change its meaning.
type heldLine struct {
	sessions.Line
	// until is where the time stamps and blank lines after it end, and isStamped is set if there is a time stamp among them.
	until     int64
	isStamped bool
}

// isFiller reports whether a line has no record that matters.
func isFiller(line string) bool { return isTimeStamp(line) || strings.TrimSpace(line) == "" }

// walk visits the entries of the lines between two offsets. pick sees every line in order, and says whether it is worth parsing.
func (r *reader) walk(from, to int64, pick func(sessions.Line) bool, visit func(*entry) error) error {
	var held heldLine
	err := sessions.Lines(r.file, from, to, func(line sessions.Line) error {
		isPicked := pick(line)
		if isFiller(line.Text) {
			held.until = line.End()
			held.isStamped = held.isStamped || isTimeStamp(line.Text)
			return nil
		}
		previous := held
		held = heldLine{}
		if err := r.readLine(previous, line.Text, visit); err != nil || !isPicked {
			return err
		}
		held.Line = sessions.Line{Offset: line.Offset, Text: text.View(append(r.memory.held[:0], line.Text...))}
		held.until = line.End()
		return nil
	})
	if err != nil || held.Text == "" {
		return err
	}
	next, err := r.recordAt(held.until)
	if err == nil {
		err = r.readLine(held, next, visit)
	}
	if errors.Is(err, sessions.ErrStop) {
		return nil
	}
	return err
}

// recordAt returns the first line from an offset on that is no filler. It is empty at the end of the file.
func (r *reader) recordAt(offset int64) (string, error) {
	lines := sessions.LineReader{File: r.file}
	for {
		line, err := lines.At(offset)
		if errors.Is(err, io.EOF) {
			return "", nil
		}
		if err != nil || !isFiller(line) {
			return line, err
		}
		offset += int64(len(line))
	}
}

// readLine visits the entries of a held line, if there is one. next is the line of the record after it.
func (r *reader) readLine(held heldLine, next string, visit func(*entry) error) error {
	if held.Text == "" {
		return nil
	}
	if err := r.history.moveTo(r.file, held.Offset); err != nil {
		return err
	}
	if r.current.read(held.Text) {
		r.damaged++
	}
	var err error
	if r.current.json != "" && !r.history.isCopy(&r.current) {
		r.entry = entry{record: &r.current, line: held.Line, earlier: r.history.earlier(&r.current)}
		r.lookAhead(&r.entry, next)
		err = visit(&r.entry)
	}
	if messages := r.current.metadata.Get("messages"); err == nil && messages != "" {
		err = r.readList(held.Line, messages, visit)
	}
	r.history.add(&r.current)
	if held.isStamped {
		r.history.endCopying()
	}
	r.history.end = held.until
	return err
}

// lookAhead notes what the next record says of a message. It parses that record only if its start gives a reason.
func (r *reader) lookAhead(e *entry, next string) {
	if !e.isMessage() {
		return
	}
	const longestAcknowledgement = 512
	mayAcknowledge := e.kind == userType && len(next) < longestAcknowledgement && strings.Contains(next, acknowledgement)
	isRepeated := e.id != "" && rawjson.Value(next).Get("id") == e.id
	hasOtherText := isRepeated && rawjson.Value(next).Get("content") != e.content
	if mayAcknowledge || hasOtherText {
		r.following.read(next)
		e.isSummary = mayAcknowledge && isAcknowledgement(&r.following)
		e.isSuperseded = hasOtherText && r.following.id == e.id
	}
}

// readList visits those messages of a record that lists them all which no earlier line had.
func (r *reader) readList(line sessions.Line, messages rawjson.Value, visit func(*entry) error) error {
	if err := r.ids.moveTo(r.file, line.Offset); err != nil {
		return err
	}
	var list []rawjson.Value
	messages.Items(func(message rawjson.Value) { list = append(list, message) })
	var listed record
	copying := false
	for i, message := range list {
		listed.parse(string(message))
		// The turns that a compression kept are copies only if the file has their originals.
		copying = copying && mayBeCopy(&listed) || isAcknowledgement(&listed) && len(r.ids.seen) > 0
		if copying || isAcknowledgement(&listed) || !listed.isMessage() || r.ids.seen[hashOf(listed.id)] {
			continue
		}
		e := entry{record: &listed, line: line}
		if i+1 < len(list) {
			r.lookAhead(&e, string(list[i+1]))
		}
		if err := visit(&e); err != nil {
			return err
		}
	}
	return nil
}

// follows gives a prompt's Follows: a hash of its own id or, after a rewind, of the first prompt that stood in its place.
func (r *reader) follows(e *entry) (uint64, error) {
	if e.id == "" {
		return 0, nil
	}
	if r.history.find(func(v *version) bool { return v.isRewind }) == nil {
		return hashOf(e.id), nil
	}
	err := r.rewinds.moveTo(r.file, e.line.Offset)
	return cmp.Or(r.rewinds.rewoundTo, r.rewinds.replaces[hashOf(e.id)], hashOf(e.id)), err
}
