package sessions

import "strings"

// Keys identifies a file's lines in a way that survives a move: records by their uuid, and other lines by their text.
type Keys struct{ records, others map[uint64]bool }

// KeysOf reads a file.
func KeysOf(f File) (Keys, error) {
	k := Keys{map[uint64]bool{}, map[uint64]bool{}}
	var record Record
	return k, Lines(f, 0, f.Size(), func(line Line) error {
		keysOfLine(&record, line.Text, func(key uint64) { k.records[key] = true }, func(key uint64) { k.others[key] = true })
		return nil
	})
}

// KeysIn is KeysOf for a file of a source.
func KeysIn(source Source, name string) (Keys, error) {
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
			ofRecord(Hash(r.UUID()))
		}
	})
	if text := skipPadding(line); !named && text != "" {
		ofOther(Hash(strings.TrimRight(text, space)))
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

// Lacking visits the lines of f that hold something that k does not have.
func (k Keys) Lacking(f File, visit func(Line) error) error {
	var record Record
	return Lines(f, 0, f.Size(), func(line Line) error {
		lacks := false
		keysOfLine(&record, line.Text, func(key uint64) { lacks = lacks || !k.records[key] }, func(key uint64) { lacks = !k.others[key] })
		if lacks {
			return visit(line)
		}
		return nil
	})
}
