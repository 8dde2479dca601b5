package sessions

import (
	"slices"
	"time"
)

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

// Ending is how a conversation ends, as far as it has been written.
type Ending struct {
	Reason Unfinished
	// Detail is the question, the error or the next task, on one line.
	Detail string
}

// DealtWithMark records how far a session had got when the user marked it as dealt with. The zero value is no mark.
type DealtWithMark struct {
	At       time.Time `json:"at"`
	Messages int64     `json:"messages"`
}

// Covers reports whether a session has not gone on since it was marked.
func (m DealtWithMark) Covers(s *Session) bool {
	if s.IsWaiting() && !s.Running.Wait.Since.IsZero() {
		return m.CoversWait(s.Running.Wait)
	}
	return !m.At.IsZero() && m.Messages == s.Messages()
}

// CoversWait reports whether a wait is known to have begun before the mark was made.
func (m DealtWithMark) CoversWait(wait *Wait) bool {
	return !wait.Since.IsZero() && !m.At.Before(wait.Since)
}

// IsWaiting reports whether the session's client cannot go on without the user.
func (s *Session) IsWaiting() bool { return s.Running != nil && s.Running.State() == StateWaiting }

// NeedsMe reports whether the session is waiting, or is one that a person left unfinished lately, and is not marked as dealt with.
func (s *Session) NeedsMe() bool {
	leftLately := s.Unfinished != Finished && !s.Stale && !s.Facts.SDK
	return !s.DealtWith && (s.IsWaiting() || leftLately)
}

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
