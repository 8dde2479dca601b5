package blame

import (
	"cmp"
	"strings"
	"time"

	"ccs/internal/order"
	"ccs/sessions"
)

// timing says how the time of an edit fits a commit.
type timing uint8

const (
	tooLate timing = iota
	// foldedIn is after the commit was authored and before it was last rewritten, as by an amendment or a squash.
	foldedIn
	inTime
)

// timingOf takes Unix milliseconds.
func timingOf(editTime int64, commit *Commit) timing {
	// Git counts whole seconds, and a command that writes and commits has its result a little later.
	const slack = 5 * time.Second
	at := time.UnixMilli(editTime).Add(-slack)
	switch {
	case commit == nil || commit.Authored.IsZero() || !at.After(commit.Authored):
		return inTime
	case !at.After(commit.Committed):
		return foldedIn
	}
	return tooLate
}

// bestClaim returns the edit that wrote a line, or nil.
func (m *matcher) bestClaim(t *target, line int) (best *claim) {
	commit := cmp.Or(t.Lines[line].Commit, m.question.Commit)
	for i := range t.lines[line].claims {
		c := &t.lines[line].claims[i]
		if timingOf(c.time, commit) != tooLate && (best == nil || m.compareClaims(c, best, commit) > 0) {
			best = c
		}
	}
	return best
}

// compareClaims is positive if a is the better claim to a line of a commit.
func (m *matcher) compareClaims(a, b *claim, commit *Commit) int {
	return cmp.Or(
		order.Bools(!a.isDraft, !b.isDraft),
		cmp.Compare(timingOf(a.time, commit), timingOf(b.time, commit)),
		order.Bools(a.match != otherPath, b.match != otherPath),
		order.Bools(!a.isPartial, !b.isPartial),
		compareWeights(a, b),
		order.Bools(m.checkouts.isLocal(a.root), m.checkouts.isLocal(b.root)),
		compareTimes(a, b),
		order.Bools(!a.inherited, !b.inherited),
		compareOriginality(a.by.session, b.by.session),
	)
}

// compareWeights puts a line in a long run above one that only happens to be the same.
func compareWeights(a, b *claim) int {
	const clearly = 3
	switch {
	case a.isOlderThanRewrite(b) || b.isOlderThanRewrite(a):
		return 0
	case min(a.weight, convincing) > clearly*b.weight:
		return 1
	case min(b.weight, convincing) > clearly*a.weight:
		return -1
	}
	return 0
}

// isOlderThanRewrite reports whether the other edit rewrote the whole file later, and so may only have carried the line along.
func (c *claim) isOlderThanRewrite(other *claim) bool { return other.mayCarry && c.time < other.time }

// compareTimes prefers the later edit, since it replaced what the earlier one wrote.
// A fork's copy of an edit may have the time of the fork, which says nothing against the original.
func compareTimes(a, b *claim) int {
	root := a.by.session.Facts.Root
	if a.inherited != b.inherited && root != 0 && root == b.by.session.Facts.Root {
		return 0
	}
	return cmp.Or(order.Bools(a.isOlderThanRewrite(b), b.isOlderThanRewrite(a)), cmp.Compare(a.time, b.time))
}

// compareOriginality is for two sessions that have the same call, of which neither says that it is a copy.
// It is positive if a is more likely the original: it was continued in another, or it ended first.
func compareOriginality(a, b *sessions.Session) int {
	return cmp.Or(
		order.Bools(a.Facts.ContinuedIn != "", b.Facts.ContinuedIn != ""),
		b.StartedAt().Compare(a.StartedAt()),
		b.LastActiveAt.Compare(a.LastActiveAt),
		order.Bools(a.IsLive(), b.IsLive()),
		b.ModTime.Compare(a.ModTime),
		strings.Compare(b.ID, a.ID),
	)
}
