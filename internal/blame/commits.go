package blame

import (
	"cmp"
	"strings"
	"time"

	"ccs/internal/order"
	"ccs/sessions"
)

// commitCall is a command of a session that made the question's commit, or one like it.
type commitCall struct {
	sessions.Commit
	session     *sessions.Session
	sameHash    bool
	sameSubject bool
	// sameTime is set if the command was given just before the commit was authored or rewritten.
	sameTime bool
}

// commitCalls finds the commands that fit a commit. Of the copies that forks have of one, it keeps the original.
func (m *matcher) commitCalls(commit *Commit) map[int64]commitCall {
	byTime := map[int64]commitCall{}
	for _, s := range m.sessions {
		for _, made := range s.session.Facts.Shipped.Commits {
			call := commitCall{
				Commit:      made,
				session:     s.session,
				sameHash:    made.Hash != "" && strings.HasPrefix(commit.Hash, made.Hash),
				sameSubject: isSameSubject(made.Subject, commit.Subject),
				sameTime:    isJustBefore(made.Time, commit.Authored) || isJustBefore(made.Time, commit.Committed),
			}
			if !call.sameHash && (!call.sameSubject || timingOf(made.Time, commit) == tooLate) {
				continue
			}
			other, isCopied := byTime[made.Time]
			if !isCopied || cmp.Or(order.Bools(!made.Inherited, !other.Inherited), compareOriginality(s.session, other.session)) > 0 {
				byTime[made.Time] = call
			}
		}
	}
	return byTime
}

// isSameSubject allows for the number of a pull request, which a forge adds when it squashes.
func isSameSubject(made, committed string) bool {
	rest, found := strings.CutPrefix(committed, made)
	return made != "" && found && (rest == "" || strings.HasPrefix(rest, " (#"))
}

// isJustBefore allows for a command that waits for consent, or runs the tests first.
func isJustBefore(commandTime int64, at time.Time) bool {
	wait := at.Sub(time.UnixMilli(commandTime))
	return wait > -time.Minute && wait < 15*time.Minute
}

// addCommitEvidence credits the sessions that made the commit. A subject alone, which may be "Fix tests", names no session.
func (m *matcher) addCommitEvidence(tallies tallies) {
	for _, call := range m.commitCalls(m.question.Commit) {
		if !call.sameHash && !call.sameTime && tallies[call.session] == nil {
			continue
		}
		t := tallies.of(call.session)
		t.Evidence.CommitHash = t.Evidence.CommitHash || call.sameHash
		t.Evidence.CommitSubject = t.Evidence.CommitSubject || call.sameSubject
		if t.commit == nil || call.Time > t.commit.Time {
			t.commit = &call.Commit
		}
	}
}

// placeOfCommit reads the transcript up to the command, to count its turn. The turn stays 0 if that fails.
func placeOfCommit(session *sessions.Session, commit *sessions.Commit) Place {
	place := Place{Transcript: commit.File, Offset: commit.Offset, Time: time.UnixMilli(commit.Time)}
	transcript, err := session.Open()
	if err != nil {
		return place
	}
	defer transcript.Close()
	if commit.File == "" {
		place.Turn, _ = transcript.TurnAt(commit.Offset)
		return place
	}
	_ = transcript.Messages(0, transcript.Size(), sessions.ReadOptions{OnlyDialogue: true}, func(m sessions.Message) error {
		if m.StartsTurn && !m.Time.After(place.Time) {
			place.Turn++
		}
		return nil
	})
	return place
}
