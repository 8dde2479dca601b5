package app

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"ccs/internal/blame"
	"ccs/internal/catalog"
	"ccs/internal/parallel"
	"ccs/sessions"
)

// BlameRequest asks which sessions wrote some code.
type BlameRequest struct {
	// Target is a commit by any of its names, a FILE, FILE:LINE or FILE:FROM-TO.
	Target string
	// Filter leaves sessions out of the answer. It never gives their lines to another session.
	Filter FilterRequest
}

// Blame says who wrote the lines of a target.
type Blame struct {
	BlameSubject
	// Sessions has the best first. FilteredOut has those that the filter left out.
	Sessions    []BlamedSession
	FilteredOut []*sessions.Session
	// Problems names the sessions that could not be read to their ends.
	Problems []error
	Snapshot catalog.Snapshot

	// authors is in step with the question's files and their lines.
	authors [][]blame.Author
}

// BlamedSession is one session's part in the lines, and what was said when it wrote them.
type BlamedSession struct {
	blame.Match
	Exchange
	// OtherTurns wrote the rest of a file's lines that are the session's, and are in order. A commit has none.
	OtherTurns []BlamedTurn
}

// BlamedTurn is the lines that one turn wrote, and what was said at the first of its edits there.
type BlamedTurn struct {
	blame.Place
	Exchange
	Ranges []blame.Range
}

// ReaderPlace is where a reader shows the edit.
func (b BlamedSession) ReaderPlace() Place {
	return Place{Conversation: Conversation{Session: b.Session, File: b.Transcript}, Offset: b.Offset}
}

// Blame finds the sessions that wrote a commit, a file or some of its lines.
func (a *App) Blame(ctx context.Context, caller Caller, request BlameRequest) (Blame, error) {
	filter, err := request.Filter.Parse(caller)
	if err != nil {
		return Blame{}, err
	}
	result, err := a.findAuthors(ctx, caller, request.Target, filter)
	if err != nil {
		return Blame{}, err
	}
	if result.Kind != BlameOfCommit {
		result.addOtherTurns()
	}
	parallel.Times(len(result.Sessions), func(row int) {
		found := &result.Sessions[row]
		found.Exchange = exchangeAt(ctx, found.Session, found.Place)
		for i, turn := range found.OtherTurns {
			found.OtherTurns[i].Exchange = exchangeAt(ctx, found.Session, turn.Place)
		}
	})
	return result, ctx.Err()
}

func (b *Blame) addOtherTurns() {
	for _, stretch := range b.Stretches() {
		if stretch.Row == NoRow || stretch.Turn == b.Sessions[stretch.Row].Turn {
			continue
		}
		found := &b.Sessions[stretch.Row]
		i, isListed := slices.BinarySearchFunc(found.OtherTurns, stretch.Turn, func(t BlamedTurn, turn int) int { return t.Turn - turn })
		if !isListed {
			found.OtherTurns = slices.Insert(found.OtherTurns, i, BlamedTurn{Place: stretch.Place})
		}
		found.OtherTurns[i].Ranges = append(found.OtherTurns[i].Ranges, stretch.Range())
	}
}

// findAuthors is Blame without the exchanges, for which transcripts have to be read.
func (a *App) findAuthors(ctx context.Context, caller Caller, target string, filter catalog.Filter) (Blame, error) {
	// The sessions are listed while git works and the index of edits is read. A bad target does not wait for them.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var snapshot catalog.Snapshot
	var listErr error
	var listing sync.WaitGroup
	listing.Go(func() { snapshot, listErr = a.ShownSessions(ctx, nil) })
	var inquiry *blame.Inquiry
	subject, subjectErr := caller.subjectOf(ctx, target)
	if subjectErr == nil {
		inquiry = blame.Ask(a.Home, subject.Question)
	} else {
		cancel()
	}
	listing.Wait()
	if err := cmp.Or(subjectErr, listErr); err != nil {
		return Blame{}, err
	}
	answer, err := inquiry.Answer(ctx, snapshot)
	if err != nil {
		return Blame{}, err
	}
	var matched []*sessions.Session
	for _, match := range answer.Matches {
		matched = append(matched, match.Session)
	}
	passed := filter.Apply(matched)
	result := Blame{BlameSubject: subject, Problems: answer.Problems, Snapshot: snapshot, authors: answer.Authors}
	for _, match := range answer.Matches {
		if slices.Contains(passed, match.Session) {
			result.Sessions = append(result.Sessions, BlamedSession{Match: match})
		} else {
			result.FilteredOut = append(result.FilteredOut, match.Session)
		}
	}
	return result, nil
}

// NoRow is the Row of a stretch that none of a blame's sessions wrote.
const NoRow = -1

// Stretch is a run of lines of one file that one turn of a session wrote, or that no session did.
type Stretch struct {
	Path  string
	Lines []blame.Line
	// Row is the session's index in the blame's Sessions, or NoRow.
	Row int
	// Place is the edit that wrote the first of the lines.
	blame.Place
}

// Stretches splits the lines that were asked about by who wrote them, in their order.
func (b Blame) Stretches() (stretches []Stretch) {
	rows := map[*sessions.Session]int{}
	for row, found := range b.Sessions {
		rows[found.Session] = row
	}
	for i, file := range b.Question.Files {
		for j, line := range file.Lines {
			if line.Context {
				continue
			}
			author := b.authors[i][j]
			next := Stretch{Path: file.Path, Row: NoRow, Lines: []blame.Line{line}}
			if row, isListed := rows[author.Session]; isListed {
				next.Row = row
				next.Place = author.Place
			}
			if len(stretches) > 0 && stretches[len(stretches)-1].leadsTo(next) {
				last := &stretches[len(stretches)-1]
				last.Lines = append(last.Lines, line)
			} else {
				stretches = append(stretches, next)
			}
		}
	}
	return stretches
}

// Range gives the numbers of the stretch's first and last line.
func (s Stretch) Range() blame.Range {
	return blame.Range{Path: s.Path, From: s.Lines[0].Number, To: s.Lines[len(s.Lines)-1].Number}
}

func (s Stretch) leadsTo(next Stretch) bool {
	return s.Path == next.Path && s.Row == next.Row && s.Turn == next.Turn && s.Range().To+1 == next.Range().From
}
