package claude

import (
	"hash/maphash"
	"strings"
	"time"

	"ccs/internal/rawjson"
	"ccs/internal/text"
	"ccs/sessions"
)

// Outline describes each line of a file of records, so that two copies of the file can be compared.
// Nothing in it depends on the session's directory or id, or on the spaces between JSON values.
type Outline struct {
	lines []outlinedLine
	// First is a hash of the first record's uuid, or 0 if no record has one.
	First uint64
	// firstParent is a hash of that record's parent, or 0 if it starts the conversation.
	firstParent uint64
	// Length is the file's, less a last line that is still being written.
	Length int64
}

// lineKind says how much it matters that one copy lacks a line.
type lineKind uint8

const (
	// A blankLine holds nothing.
	blankLine lineKind = iota
	// A junkLine holds no whole record.
	junkLine
	// A locationLine says where the session is. A move adds one, and its undo takes it away.
	locationLine
	// A metadataLine is a record with no uuid, such as a title.
	metadataLine
	// A messageLine is a record with a uuid.
	messageLine
)

type outlinedLine struct {
	from, to int64
	// key finds the same line in another copy, and content tells whether it is the same there.
	key, content uint64
	// recordType is a hash of the type of the line's last record.
	recordType uint64
	// weight is the number of bytes that went into content.
	weight     int64
	kind       lineKind
	damaged    bool
	terminated bool
}

// holdsLessThan reports whether the line is a torn or slimmed version of another.
func (l outlinedLine) holdsLessThan(other outlinedLine) bool {
	if l.damaged != other.damaged {
		return l.damaged
	}
	return l.weight < other.weight
}

// Reaches reports whether the file has a record at a line of at least this number, counted from 1.
func (o Outline) Reaches(record uint64, line int64) bool {
	return line >= 1 && line <= int64(len(o.lines)) && Outline{lines: o.lines[line-1:]}.has(record)
}

// Damaged reports whether any line is torn, or is not a record.
func (o Outline) Damaged() bool {
	for _, line := range o.lines {
		if line.damaged {
			return true
		}
	}
	return false
}

// Restarts lists the offsets at which the file's first message stands again, as where several versions were joined.
func (o Outline) Restarts() (offsets []int64) {
	repeat := uint64(1)
	for _, line := range o.lines {
		if line.kind == messageLine && line.key == o.First+repeat {
			offsets = append(offsets, line.from)
			repeat++
		}
	}
	return offsets
}

// OutlineOf reads a file.
func OutlineOf(f sessions.File) (Outline, error) {
	o := outliner{repeats: map[uint64]uint64{}}
	err := sessions.Lines(f, 0, f.Size(), func(line sessions.Line) error {
		o.add(line)
		return nil
	})
	return o.Outline, err
}

type outliner struct {
	Outline
	splicer Splicer
	// repeats counts the lines so far that have each uuid. The client sometimes writes a record twice.
	repeats map[uint64]uint64
}

var contentSeed = maphash.MakeSeed()

func (o *outliner) add(line sessions.Line) {
	outlined := outlinedLine{from: line.Offset, to: line.End(), terminated: line.Terminated()}
	var id uint64
	s := &o.splicer
	s.line, s.replacements = line.Text, s.replacements[:0]
	hasJunk := s.record.Each(line.Text, func(r *Record) {
		s.blankOutPlaces(r)
		outlined.kind, outlined.recordType = max(outlined.kind, kindOf(r)), text.Hash(r.kind)
		outlined.damaged = outlined.damaged || strings.IndexByte(string(r.raw), 0) >= 0
		if r.uuid == "" {
			return
		}
		id = text.Hash(r.UUID())
		if o.First == 0 {
			o.First = id
			if r.parent.IsString() {
				o.firstParent = text.Hash(r.parent.Text())
			}
		}
	})
	if hasJunk {
		outlined.damaged = true
		outlined.kind = max(outlined.kind, junkLine)
	}
	if outlined.kind == metadataLine && outlined.damaged {
		outlined.kind = junkLine
	}
	if outlined.kind == junkLine && !outlined.terminated {
		return
	}

	var content contentHash
	content.hash.SetSeed(contentSeed)
	_ = s.flush(&content) // A hash takes anything.
	outlined.content, outlined.weight = content.hash.Sum64(), content.length
	outlined.key = outlined.content
	if outlined.kind == messageLine {
		outlined.key = id + o.repeats[id]
		o.repeats[id]++
	}
	o.lines = append(o.lines, outlined)
	o.Length = line.End()
}

func kindOf(r *Record) lineKind {
	switch {
	case r.uuid != "":
		return messageLine
	case r.kind == "relocated" || r.kind == "worktree-state":
		return locationLine
	}
	return metadataLine
}

// blankOutPlaces removes each value that a move or a fork replaces.
func (s *Splicer) blankOutPlaces(r *Record) {
	blankOut := func(v rawjson.Value) {
		if v != "" {
			s.replace(v, "")
		}
	}
	blankOut(r.cwd)
	blankOut(r.session)
	switch r.kind {
	case "user":
		r.persistedPaths(func(raw rawjson.Value, _ string) { blankOut(raw) })
	case "file-history-snapshot", "file-history-delta":
		r.checkpoints(func(path, parent rawjson.Value) {
			blankOut(path)
			blankOut(parent)
		})
	}
}

// contentHash hashes and measures JSON text, without the white space outside its strings.
type contentHash struct {
	hash              maphash.Hash
	length            int64
	inString, escaped bool
}

func (c *contentHash) WriteString(text string) (int, error) {
	start := 0
	for i := range len(text) {
		switch char := text[i]; {
		case c.escaped:
			c.escaped = false
		case c.inString && char == '\\':
			c.escaped = true
		case char == '"':
			c.inString = !c.inString
		case !c.inString && char <= ' ':
			c.add(text[start:i])
			start = i + 1
		}
	}
	c.add(text[start:])
	return len(text), nil
}

func (c *contentHash) add(text string) {
	_, _ = c.hash.WriteString(text)
	c.length += int64(len(text))
}

// FirstRecord is Outline.First, for which it reads only the start of the file.
func FirstRecord(f sessions.File) (first uint64, err error) {
	err = Records(f, 0, f.Size(), func(_ sessions.Line, r *Record) error {
		if r.uuid == "" {
			return nil
		}
		first = text.Hash(r.UUID())
		return sessions.ErrStop
	})
	return first, err
}

// LastRecord gives a hash of the uuid of the last record that has one, and counts the line feeds from its start on.
func LastRecord(f sessions.File) (last uint64, lineFeeds int64, err error) {
	var record Record
	for end := f.Size(); end > 0 && last == 0; {
		start, err := sessions.LineStart(f, 0, end-1)
		if err != nil {
			return 0, 0, err
		}
		err = sessions.Lines(f, start, end, func(line sessions.Line) error {
			if line.Terminated() {
				lineFeeds++
			}
			record.Each(line.Text, func(r *Record) {
				if r.uuid != "" {
					last = text.Hash(r.UUID())
				}
			})
			return nil
		})
		if err != nil {
			return 0, 0, err
		}
		end = start
	}
	return last, lineFeeds, nil
}

// Turn is a prompt, a reply or a tool result.
type Turn struct {
	// Hash is of its uuid, which a fork keeps.
	Hash uint64
	At   time.Time
}

// Turns visits those of a file.
func Turns(f sessions.File, visit func(Turn)) error {
	return Records(f, 0, f.Size(), func(_ sessions.Line, r *Record) error {
		if r.uuid != "" && (r.kind == "user" || r.kind == "assistant") {
			visit(Turn{Hash: text.Hash(r.UUID()), At: r.Time()})
		}
		return nil
	})
}
