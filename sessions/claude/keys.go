package claude

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"ccs/internal/text"
	"ccs/sessions"

	"github.com/google/uuid"
)

// Keys identifies a file's lines in a way that survives a move: records by their uuid, and other lines by their text.
type Keys struct{ records, others map[uint64]bool }

// KeysOf reads a file.
func KeysOf(f sessions.File) (Keys, error) {
	k := Keys{map[uint64]bool{}, map[uint64]bool{}}
	return k, k.read(f, func(uint64) {})
}

func (k Keys) read(f sessions.File, visitRecord func(uint64)) error {
	var record Record
	return sessions.Lines(f, 0, f.Size(), func(line sessions.Line) error {
		keysOfLine(&record, line.Text, func(key uint64) {
			visitRecord(key)
			k.records[key] = true
		}, func(key uint64) { k.others[key] = true })
		return nil
	})
}

// KeysIn is KeysOf for a file of a source.
func KeysIn(source sessions.Source, name string) (Keys, error) {
	f, err := source.Open(name)
	if err != nil {
		return Keys{}, err
	}
	defer f.Close()
	return KeysOf(f)
}

func keysOfLine(record *Record, line string, ofRecord, ofOther func(uint64)) {
	named := false
	record.Each(line, func(r *Record) {
		if r.uuid != "" {
			named = true
			ofRecord(text.Hash(r.UUID()))
		}
	})
	if content := skipPadding(line); !named && content != "" {
		ofOther(text.Hash(strings.TrimRight(content, space)))
	}
}

// Covers reports whether k has every record of other. A file with no uuids goes by its lines.
func (k Keys) Covers(other Keys) bool {
	theirs, ours := other.records, k.records
	if len(theirs) == 0 {
		theirs, ours = other.others, k.others
	}
	for key := range theirs {
		if !ours[key] && (len(other.records) > 0 || len(k.records) == 0) {
			return false
		}
	}
	return true
}

// Lacks reports whether a line holds something that k does not have.
func (k Keys) Lacks(line string) (lacks bool) {
	keysOfLine(new(Record), line, func(key uint64) { lacks = lacks || !k.records[key] }, func(key uint64) { lacks = !k.others[key] })
	return lacks
}

// Lacking visits the lines of f that hold something that k does not have.
func (k Keys) Lacking(f sessions.File, visit func(sessions.Line) error) error {
	return sessions.Lines(f, 0, f.Size(), func(line sessions.Line) error {
		if k.Lacks(line.Text) {
			return visit(line)
		}
		return nil
	})
}

// Relation is how another copy of a session stands to ours. With neither flag, both went on by themselves.
type Relation struct {
	// Covers is set when theirs has every record of ours, and Covered for the reverse.
	Covers, Covered bool
	// firstNew is the first record that only theirs has.
	firstNew uint64
}

// Relate compares two copies of a session, subagents included.
func Relate(ours, theirs *sessions.Session) (r Relation, err error) {
	keys := [2]Keys{}
	for i, s := range []*sessions.Session{ours, theirs} {
		keys[i] = Keys{map[uint64]bool{}, map[uint64]bool{}}
		for _, name := range append([]string{""}, s.Subagents()...) {
			f, err := s.OpenFile(name)
			if err != nil {
				return r, err
			}
			err = keys[i].read(f, func(key uint64) {
				if i == 1 && r.firstNew == 0 && !keys[0].records[key] {
					r.firstNew = key
				}
			})
			if _ = f.Close(); err != nil {
				return r, err
			}
		}
	}
	r.Covers, r.Covered = keys[1].Covers(keys[0]), keys[0].Covers(keys[1])
	return r, nil
}

// ForkID is the id for their line. It is the same however far that line has gone on, and on every machine.
func (r Relation) ForkID(id string) string {
	return uuid.NewHash(sha256.New(), uuid.Nil, fmt.Append(nil, id, " ", r.firstNew), 4).String()
}

// ForkTitle is the title of a session's copy.
func ForkTitle(title string) string { return text.OneLine(title, 120) + " (fork)" }
