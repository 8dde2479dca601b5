package app

import (
	"slices"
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
func (a *App) forksOf(purged []backup.BackedUpSession, state deletions) []Fork {
	var forks []Fork
	seen := map[string]bool{}
	for _, target := range purged {
		seen[target.ID] = true
	}
	engine := mover.New(a.Home)
	originals := engine.LinesInBackups(state.log)
	otherDeleted := slices.DeleteFunc(slices.Clone(state.deleted), func(d backup.BackedUpSession) bool { return seen[d.ID] })
	for _, target := range purged {
		turns := engine.TurnsIn(originals[target.ID])
		forkTitle := claude.ForkTitle(target.Latest().Title)
		// root is the hash of a session's first turn.
		isRelated := func(root uint64, title string) bool {
			startsAlike := root != 0 && (root == target.Root || turns.Hashes[root])
			return startsAlike || title == forkTitle
		}
		for _, s := range state.listed {
			if !seen[s.ID] && (isRelated(s.Facts.Root, s.Title) || sharesTurns(s, turns)) {
				seen[s.ID] = true
				forks = append(forks, Fork{ID: s.ID, Title: s.Title})
			}
		}
		for _, other := range otherDeleted {
			if !seen[other.ID] && isRelated(other.Root, other.Latest().Title) {
				seen[other.ID] = true
				forks = append(forks, Fork{ID: other.ID, Title: other.Latest().Title, Deleted: true})
			}
		}
	}
	return forks
}

// sharesTurns reports whether a session has any of the turns. It finds the copies that start with another line,
// as they do after the client's cleanup. To stay quick, it reads only a session that was active at the time of the turns.
func sharesTurns(s *sessions.Session, turns mover.TurnSet) bool {
	if s.StartedAt().After(turns.Last) || s.LastActiveAt.Before(turns.First.Truncate(time.Millisecond)) {
		return false
	}
	if s.Origin == sessions.SummaryOnly {
		// Only its earliest and latest times are left. After a wrong clock or a cleanup, either can be that of any shared turn.
		startsAlike := s.StartedAt().Sub(turns.First).Abs() < time.Second
		return startsAlike || turns.HasTurnAt(s.StartedAt()) || turns.HasTurnAt(s.LastActiveAt)
	}
	f, err := s.Open()
	if err != nil {
		return false
	}
	defer f.Close()
	shares := false
	_ = claude.MessageStamps(f, func(turn claude.MessageStamp) { // What can be read has to do.
		if turns.Hashes[turn.Hash] {
			shares = true
		}
	})
	return shares
}
