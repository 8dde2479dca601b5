package app

import (
	"time"

	"ccs/backup"
	"ccs/mover"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Fork is a session that began as a copy of another, or the reverse.
type Fork struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	Deleted bool   `json:"deleted"`
}

// forksOf finds the other sessions, listed or deleted, that share turns with those that are to be purged.
func (a *App) forksOf(purged []backup.Deleted, log backup.Log, deleted []backup.Deleted, listed []*sessions.Session) (forks []Fork) {
	named := map[string]bool{}
	for _, d := range purged {
		named[d.ID] = true
	}
	for _, d := range purged {
		turns := a.engine(ChangeOptions{}).TurnsInBackups(log, d.ID)
		isRelated := func(root uint64, title string) bool {
			return root != 0 && (root == d.Root || turns.Hashes[root]) || title == claude.ForkTitle(d.Latest().Title)
		}
		for _, s := range listed {
			if !named[s.ID] && (isRelated(s.Facts.Root, s.Title) || sharesTurns(s, turns)) {
				named[s.ID] = true
				forks = append(forks, Fork{ID: s.ID, Title: s.Title})
			}
		}
		for _, other := range deleted {
			if !named[other.ID] && isRelated(other.Root, other.Latest().Title) {
				named[other.ID] = true
				forks = append(forks, Fork{ID: other.ID, Title: other.Latest().Title, Deleted: true})
			}
		}
	}
	return forks
}

// sharesTurns is for copies that start with another line, as after the client's cleanup. It reads only sessions of the same time.
func sharesTurns(s *sessions.Session, turns mover.TurnSet) (shares bool) {
	if s.StartedAt().After(turns.Last) || s.LastActiveAt.Before(turns.First.Truncate(time.Millisecond)) {
		return false
	}
	if s.Origin == sessions.SummaryOnly {
		return s.StartedAt().Sub(turns.First).Abs() < time.Second
	}
	f, err := s.Open()
	if err != nil {
		return false
	}
	defer f.Close()
	_ = claude.Turns(f, func(turn claude.Turn) { shares = shares || turns.Hashes[turn.Hash] }) // What can be read has to do.
	return shares
}
