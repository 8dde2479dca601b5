package app

import (
	"context"
	"errors"

	"ccs/backup"
	"ccs/mover"
	"ccs/sessions"
)

func (a *App) undelete(ctx context.Context, p *mover.Plan, ref string, noMatch error) error {
	deleted, log, _, err := a.Deleted(ctx)
	if err != nil {
		return err
	}
	d, err := findDeleted(deleted, ref)
	if errors.Is(err, errNotDeleted) {
		return noMatch
	}
	if err != nil {
		return err
	}
	return p.Undelete(log, d)
}

// RestoreFromBackup plans the return of a listed session of which a backup has more than is listed: one that was deleted
// and whose path a client has written again, or one that has no transcript left. It reports whether that is the case.
func (a *App) RestoreFromBackup(p *mover.Plan, s *sessions.Session) (planned bool, err error) {
	log, err := a.Backups()
	if err != nil {
		return false, err
	}
	for _, d := range log.Sessions() {
		if d.ID == s.ID && (d.By.Action == backup.Delete || !s.HasTranscript()) {
			return true, p.Undelete(log, d)
		}
	}
	return false, nil
}
