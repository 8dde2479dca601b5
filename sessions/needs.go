package sessions

import "slices"

// Unfinished says why a session is not done with.
type Unfinished uint8

// The reasons. Finished is the lack of one.
const (
	Finished Unfinished = iota
	EndedOnQuestion
	CutOff
	HitLimit
	HasOpenTasks
)

// String is the reason's name in JSON. It is empty for Finished.
func (u Unfinished) String() string {
	return [...]string{"", "question", "cutOff", "limit", "openTasks"}[u]
}

// IsWaiting reports whether the session's client cannot go on without the user.
func (s *Session) IsWaiting() bool { return s.Running != nil && s.Running.State() == StateWaiting }

// NeedsMe reports whether the session is waiting or unfinished, and has not been marked as dealt with.
func (s *Session) NeedsMe() bool { return !s.DealtWith && (s.IsWaiting() || s.Unfinished != Finished) }

// NeedingMe returns the sessions that need the user, with the waiting ones first. Otherwise they keep their order.
func NeedingMe(list []*Session) []*Session {
	var needing []*Session
	for _, s := range list {
		if s.NeedsMe() {
			needing = append(needing, s)
		}
	}
	slices.SortStableFunc(needing, CompareWaitingFirst)
	return needing
}

// CompareWaitingFirst puts waiting sessions before all others, and takes any other two as equal.
func CompareWaitingFirst(a, b *Session) int {
	switch {
	case a.IsWaiting() == b.IsWaiting():
		return 0
	case a.IsWaiting():
		return -1
	}
	return 1
}
