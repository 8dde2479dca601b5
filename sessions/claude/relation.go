package claude

import (
	"crypto/sha256"
	"fmt"

	"ccs/internal/text"
	"ccs/sessions"

	"github.com/google/uuid"
)

// Relation says how their copy of a session compares with ours. If neither flag is set, each has records that the other lacks.
type Relation struct {
	// TheirsHasAll is set when theirs has every record of ours, and OursHasAll for the reverse.
	TheirsHasAll, OursHasAll bool
	// firstNew is the first record that only theirs has.
	firstNew uint64
}

// Relate compares two copies of a session, subagents included.
func Relate(ours, theirs *sessions.Session) (Relation, error) {
	var relation Relation
	ourKeys, err := keysOfSession(ours, func(uint64) {})
	if err != nil {
		return relation, err
	}
	theirKeys, err := keysOfSession(theirs, func(key uint64) {
		if relation.firstNew == 0 && !ourKeys.records[key] {
			relation.firstNew = key
		}
	})
	if err != nil {
		return relation, err
	}
	relation.TheirsHasAll = theirKeys.Covers(ourKeys)
	relation.OursHasAll = ourKeys.Covers(theirKeys)
	return relation, nil
}

// keysOfSession reads the keys of a session's transcript and of its subagents', and visits each record's in order.
func keysOfSession(s *sessions.Session, visitRecord func(key uint64)) (Keys, error) {
	const transcript = ""
	keys := newKeys()
	for _, name := range append([]string{transcript}, s.Subagents()...) {
		f, err := s.OpenFile(name)
		if err != nil {
			return keys, err
		}
		err = keys.read(f, visitRecord)
		_ = f.Close() // It was only read.
		if err != nil {
			return keys, err
		}
	}
	return keys, nil
}

// ForkID is the id that their copy gets when both copies are kept. It depends only on where they parted,
// so it is the same on every machine, however far their copy has gone on.
func (r Relation) ForkID(id string) string {
	const uuidVersion = 4 // The client's own ids are of this version.
	return uuid.NewHash(sha256.New(), uuid.Nil, fmt.Append(nil, id, " ", r.firstNew), uuidVersion).String()
}

// ForkTitle is the title of a session's copy.
func ForkTitle(title string) string {
	const longest = 120
	return text.OneLine(title, longest) + " (fork)"
}
