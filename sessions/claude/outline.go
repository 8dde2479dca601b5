package claude

import (
	"hash/maphash"
	"slices"
	"strings"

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

// Reaches reports whether the record with this uuid hash stands on the given line, counted from 1, or on a later one.
func (o Outline) Reaches(record uint64, line int64) bool {
	if line < 1 || line > int64(len(o.lines)) {
		return false
	}
	rest := Outline{lines: o.lines[line-1:]}
	return rest.has(record)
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

// OutlineOf reads a file of records and describes its lines.
func OutlineOf(f sessions.File) (Outline, error) {
	o := outliner{repeats: map[uint64]uint64{}}
	err := sessions.Lines(f, 0, f.Size(), func(line sessions.Line) error {
		o.add(line)
		return nil
	})
	return o.Outline, err
}

// outliner builds an Outline, one line at a time.
type outliner struct {
	Outline
	splicer Splicer
	// repeats counts the lines so far that have each uuid. The client sometimes writes a record twice.
	repeats map[uint64]uint64
}

var contentSeed = maphash.MakeSeed()

// add describes the next line. It leaves out a last line that is still being written.
func (o *outliner) add(line sessions.Line) {
	outlined := outlinedLine{from: line.Offset, to: line.End(), terminated: line.Terminated()}
	var id uint64
	splicer := &o.splicer
	splicer.startLine(line.Text)
	hasJunk := splicer.record.Each(line.Text, func(r *Record) {
		splicer.blankOutPlaces(r)
		outlined.kind = max(outlined.kind, kindOf(r))
		outlined.recordType = text.Hash(r.kind)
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
	_ = splicer.flush(&content) // Writing to a hash cannot fail.
	outlined.content = content.hash.Sum64()
	outlined.weight = content.length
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

func (c *contentHash) WriteString(json string) (int, error) {
	start := 0
	for i := range len(json) {
		switch char := json[i]; {
		case c.escaped:
			c.escaped = false
		case c.inString && char == '\\':
			c.escaped = true
		case char == '"':
			c.inString = !c.inString
		case !c.inString && char <= ' ':
			c.add(json[start:i])
			start = i + 1
		}
	}
	c.add(json[start:])
	return len(json), nil
}

func (c *contentHash) add(json string) {
	_, _ = c.hash.WriteString(json)
	c.length += int64(len(json))
}

// has reports whether any line has the key.
func (o Outline) has(key uint64) bool {
	return slices.ContainsFunc(o.lines, func(line outlinedLine) bool { return line.key == key })
}
