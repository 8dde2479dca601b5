package app

import (
	"context"
	"errors"

	"ccs/internal/archive"
	"ccs/internal/doctor"
	"ccs/mover"
	"ccs/sessions"
)

// Examine checks the data dir, and changes nothing.
func (a *App) Examine(ctx context.Context) ([]doctor.Finding, error) {
	snapshot, err := a.Sessions(ctx, nil)
	if err != nil {
		return nil, err
	}
	return doctor.Examine(ctx, a.engine(How{}), snapshot), ctx.Err()
}

// Repair settles an interrupted change, saves afresh what is damaged in the archive, and mends transcripts.
func (a *App) Repair(ctx context.Context, how How) (*Change, error) {
	return a.change(ctx, how, func(p *mover.Plan) error {
		findings, err := a.Examine(ctx)
		var resave, damaged []*sessions.Session
		damage := map[*sessions.Session]sessions.Damage{}
		for _, f := range findings {
			switch {
			case f.Damage.Found():
				damaged, damage[f.Session] = append(damaged, f.Session), f.Damage
			case f.Kind == doctor.DamagedArchive && f.Repairable:
				resave = append(resave, f.Session)
			}
		}
		for _, s := range a.stopped(p, damaged, how) {
			err = errors.Join(err, p.Repair(s, damage[s]))
		}
		if err != nil || how.DryRun || len(resave) == 0 {
			return err
		}
		_, err = a.save(ctx, a.engine(how), resave, archive.Request{Verify: true}, how)
		return err
	})
}
