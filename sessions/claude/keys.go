package claude

import (
	"strings"

	"ccs/internal/text"
	"ccs/sessions"
)

// Keys identifies a file's lines in a way that survives a move: records by their uuid, and other lines by their text.
type Keys struct{ records, others map[uint64]bool }

// KeysOf reads the keys of a file's lines.
func KeysOf(f sessions.File) (Keys, error) {
	keys := newKeys()
	err := keys.read(f, func(uint64) {})
	return keys, err
}

func newKeys() Keys { return Keys{records: map[uint64]bool{}, others: map[uint64]bool{}} }

// read adds the keys of a file's lines, and visits those of its records in order.
func (k Keys) read(f sessions.File, visitRecord func(key uint64)) error {
	addRecord := func(key uint64) {
		visitRecord(key)
		k.records[key] = true
	}
	addOther := func(key uint64) { k.others[key] = true }
	var record Record
	return sessions.Lines(f, 0, f.Size(), func(line sessions.Line) error {
		keysOfLine(&record, line.Text, addRecord, addOther)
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

// keysOfLine calls visitRecord for each uuid on a line. If there is none and the line is not blank,
// it calls visitOther with a hash of the line's text.
func keysOfLine(record *Record, line string, visitRecord, visitOther func(uint64)) {
	hasUUID := false
	record.Each(line, func(r *Record) {
		if r.uuid != "" {
			hasUUID = true
			visitRecord(text.Hash(r.UUID()))
		}
	})
	if content := skipPadding(line); !hasUUID && content != "" {
		visitOther(text.Hash(strings.TrimRight(content, space)))
	}
}

// Covers reports whether k has every record of other. If neither has any uuids, their other lines are compared.
func (k Keys) Covers(other Keys) bool {
	ours, theirs := k.records, other.records
	if len(ours) == 0 && len(theirs) == 0 {
		ours, theirs = k.others, other.others
	}
	for key := range theirs {
		if !ours[key] {
			return false
		}
	}
	return true
}

// Lacks reports whether a line holds something that k does not have.
func (k Keys) Lacks(line string) (lacks bool) {
	checkRecord := func(key uint64) { lacks = lacks || !k.records[key] }
	checkOther := func(key uint64) { lacks = !k.others[key] }
	keysOfLine(new(Record), line, checkRecord, checkOther)
	return lacks
}
