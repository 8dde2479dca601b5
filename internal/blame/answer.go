package blame

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"ccs/sessions"
)

// tally adds up what speaks for one session.
type tally struct {
	Match
	// linesBy counts the lines of each of its edits.
	linesBy map[*edit]int
	// weight is the heaviest of its runs, or that of all its removed lines.
	weight, removedWeight float64
	// moved counts its lines that the commit only moved or reformatted.
	moved int
	// isWhole is set if it wrote or removed any line whole.
	isWhole bool
	// commit is its command that made the commit, if it has one.
	commit *sessions.Commit
}

type tallies map[*sessions.Session]*tally

func (all tallies) of(session *sessions.Session) *tally {
	if all[session] == nil {
		all[session] = &tally{Match: Match{Session: session}, linesBy: map[*edit]int{}}
	}
	return all[session]
}

// credit counts a line for the session that has the claim to it.
func (all tallies) credit(c *claim) *tally {
	t := all.of(c.by.session)
	t.linesBy[c.edit]++
	t.isWhole = t.isWhole || !c.isPartial
	switch {
	case c.isDraft:
	case c.match == samePath:
		t.Evidence.SamePath = true
	case c.match == earlierPath:
		t.Evidence.EarlierPath = true
	default:
		t.Evidence.OtherPath = true
	}
	return t
}

func (e *edit) place() Place {
	place := Place{Turn: e.turn, Transcript: e.transcript, Offset: e.offset}
	if e.time != 0 {
		place.Time = time.UnixMilli(e.time)
	}
	return place
}

func (m *matcher) answer() (answer Answer) {
	all := tallies{}
	var lines, removedLines int
	for _, t := range m.targets {
		authors, tellingLines := m.creditLines(t, all)
		answer.Authors = append(answer.Authors, authors)
		lines += tellingLines
		removedLines += len(t.removals)
		for _, c := range t.removals {
			if c != nil {
				credited := all.credit(c)
				credited.Evidence.Removed++
				credited.removedWeight += c.weight
			}
		}
	}
	if m.question.Commit != nil {
		m.addCommitEvidence(all)
	}
	var named []*tally
	for _, t := range all {
		t.Evidence.Lines = lines
		t.Evidence.RemovedLines = removedLines
		t.finish()
		if m.isWorthNaming(t) {
			named = append(named, t)
		}
	}
	slices.SortFunc(named, func(a, b *tally) int {
		return cmp.Or(cmp.Compare(b.score(), a.score()), b.Time.Compare(a.Time), compareOriginality(b.Session, a.Session))
	})
	for _, t := range named {
		answer.Matches = append(answer.Matches, t.Match)
	}
	return answer
}

// creditLines gives each line of a target to its author.
func (m *matcher) creditLines(t *target, all tallies) (authors []Author, tellingLines int) {
	authors = make([]Author, len(t.Lines))
	for i, line := range t.Lines {
		if line.Context {
			continue
		}
		isTelling := t.lines[i].fingerprint.has(telling)
		if isTelling {
			tellingLines++
		}
		c := m.bestClaim(t, i)
		if c == nil {
			continue
		}
		authors[i] = Author{Session: c.by.session, Place: c.place()}
		credited := all.credit(c)
		credited.weight = max(credited.weight, c.weight)
		credited.addLine(t.Path, line.Number)
		if isTelling {
			credited.Evidence.Written++
		}
		if m.takenOut[t.lines[i].fingerprint.key()] && isTelling {
			credited.moved++
		}
	}
	return authors, tellingLines
}

func (t *tally) addLine(path string, number int) {
	if last := len(t.Ranges) - 1; last >= 0 && t.Ranges[last].Path == path && t.Ranges[last].To == number-1 {
		t.Ranges[last].To = number
		return
	}
	t.Ranges = append(t.Ranges, Range{Path: path, From: number, To: number})
}

// share is the session's part in the change, from 0 to 1. A removed line says less than a written one,
// and so does an old line that the commit only moved.
func (t *tally) share() float64 {
	const removedCounts, movedCounts = 0.3, 0.3
	e := t.Evidence
	whole := float64(e.Lines) + removedCounts*float64(e.RemovedLines)
	if whole == 0 {
		return 0
	}
	written := float64(e.Written-t.moved) + movedCounts*float64(t.moved)
	return (written + removedCounts*float64(e.Removed)) / whole
}

// score ranks the sessions. One that made the commit comes before another, unless that one wrote far more of it.
func (t *tally) score() float64 {
	const forCommitting = 0.5
	if t.commit != nil {
		return t.share() + forCommitting
	}
	return t.share()
}

// isWorthNaming leaves out a session that shares only a brace with the lines, or an old stray line with a large commit.
func (m *matcher) isWorthNaming(t *tally) bool {
	const leastShare, leastShareElsewhere = 0.05, 0.15
	switch {
	case t.commit != nil:
		return true
	case t.Evidence.Written == 0 && t.Evidence.Removed == 0:
		return false
	case m.question.Commit == nil:
		return true
	case !t.Evidence.SamePath && !t.Evidence.EarlierPath && t.weight < leastInRepository:
		return t.share() >= leastShareElsewhere
	}
	return t.share() >= leastShare || t.weight >= convincing || m.isRecent(t.Time) && t.weight >= leastAbroad
}

// isRecent reports whether an edit may well have been waiting for the question's commit.
func (m *matcher) isRecent(editTime time.Time) bool {
	return m.question.Commit != nil && m.question.Commit.Authored.Sub(editTime) < 24*time.Hour
}

// finish fills in the match's place and sureness.
func (t *tally) finish() {
	if len(t.linesBy) == 0 {
		t.Place = placeOfCommit(t.Session, t.commit)
		t.Evidence.BySubagent = t.commit.File != ""
	} else {
		largest := slices.MaxFunc(slices.Collect(maps.Keys(t.linesBy)), func(a, b *edit) int {
			return cmp.Or(cmp.Compare(t.linesBy[a], t.linesBy[b]), cmp.Compare(b.time, a.time), cmp.Compare(b.offset, a.offset))
		})
		t.Place = largest.place()
		t.Evidence.BySubagent = largest.bySubagent
		t.Evidence.ByShell = largest.byShell
		t.Evidence.Drafted = !t.Evidence.SamePath && !t.Evidence.EarlierPath && !t.Evidence.OtherPath
	}
	t.Sureness = t.sureness()
}

func (t *tally) sureness() Sureness {
	e := t.Evidence
	hasContent := e.Written > 0 || e.Removed > 0
	atPath := t.isWhole && (e.SamePath || e.EarlierPath)
	weight := max(t.weight, t.removedWeight/2)
	switch {
	case e.Drafted && t.commit == nil:
		return Possible
	case hasContent && t.commit != nil, atPath && t.weight >= convincing:
		return Certain
	case e.CommitHash, atPath && weight >= leastAbroad, weight >= leastAnywhere:
		return Likely
	}
	return Possible
}
