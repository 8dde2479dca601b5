package sessions

import (
	"fmt"
	"slices"
	"strings"
)

// Alteration is something that ccs does only to sessions that are not read-only. It is spelt as the verb of a refusal.
type Alteration string

// The alterations.
const (
	Moving    Alteration = "move"
	Renaming  Alteration = "rename"
	Deleting  Alteration = "delete"
	Forking   Alteration = "fork"
	Scrubbing Alteration = "scrub"
	Saving    Alteration = "save"
	Restoring Alteration = "restore"
	Purging   Alteration = "purge"
	Repairing Alteration = "repair"
	Bundling  Alteration = "bundle"
	Syncing   Alteration = "sync"
)

// Adviser is an Agent whose client can make some alterations itself.
type Adviser interface {
	// OwnWay says what to run for an alteration, as in "run `codex fork ID`". It is empty if the client has no way.
	OwnWay(s *Session, alteration Alteration) string
}

// OwnWay says how the session's own client makes an alteration, or is empty.
func (s *Session) OwnWay(alteration Alteration) string {
	if adviser, ok := s.Format.(Adviser); ok {
		return adviser.OwnWay(s, alteration)
	}
	return ""
}

// ReadOnlyError refuses to alter another agent's session.
type ReadOnlyError struct {
	Session    *Session
	Alteration Alteration
}

func (e *ReadOnlyError) Error() string {
	s := e.Session
	refusal := fmt.Sprintf("ccs only reads %s's sessions, so it does not %s %q", s.Format.Label(), e.Alteration, s.Title)
	if way := s.OwnWay(e.Alteration); way != "" {
		return refusal + "; " + way
	}
	return refusal
}

// Allow returns a ReadOnlyError if the session is read-only.
func (s *Session) Allow(alteration Alteration) error {
	if s.IsReadOnly() {
		return &ReadOnlyError{Session: s, Alteration: alteration}
	}
	return nil
}

// Alterable returns the sessions that are not read-only. If that is all of them, it is the list itself.
func Alterable(list []*Session) []*Session {
	if !slices.ContainsFunc(list, (*Session).IsReadOnly) {
		return list
	}
	return slices.DeleteFunc(slices.Clone(list), (*Session).IsReadOnly)
}

// AllowSome is Alterable for sessions that the user has named. If all of them are read-only, it refuses the first.
func AllowSome(list []*Session, alteration Alteration) ([]*Session, error) {
	alterable := Alterable(list)
	if len(alterable) == 0 && len(list) > 0 {
		return nil, list[0].Allow(alteration)
	}
	return alterable, nil
}

// LeftOut says which sessions of a list a bulk change leaves out because they are read-only. It is empty if none is.
func LeftOut(list []*Session) string {
	count := 0
	var agents []string
	for _, s := range list {
		if !s.IsReadOnly() {
			continue
		}
		count++
		if label := s.Format.Label(); !slices.Contains(agents, label) {
			agents = append(agents, label)
		}
	}
	slices.Sort(agents)
	owners := strings.Join(agents, " and ")
	switch count {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("1 session of %s is left out, because ccs only reads it", owners)
	}
	return fmt.Sprintf("%d sessions of %s are left out, because ccs only reads them", count, owners)
}
