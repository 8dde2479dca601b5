package app

import (
	"context"
	"errors"

	"ccs/internal/doctor"
	"ccs/mover"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Examine checks the data dir, and changes nothing.
func (a *App) Examine(ctx context.Context) ([]doctor.Finding, error) {
	snapshot, err := a.CheckedSessions(ctx)
	if err != nil {
		return nil, err
	}
	return doctor.Examine(ctx, a.engine(ChangeOptions{}), snapshot), ctx.Err()
}

// Repair settles an interrupted change, mends what is damaged in the archive, and mends transcripts.
func (a *App) Repair(ctx context.Context, options ChangeOptions) (*Change, error) {
	if err := a.repairArchive(ctx, options); err != nil {
		return nil, err
	}
	return a.change(ctx, options, func(p *mover.Plan) error {
		snapshot, err := a.Sessions(ctx, nil)
		var damaged []*sessions.Session
		damage := map[*sessions.Session]claude.Damage{}
		for _, f := range doctor.Transcripts(ctx, a.Home, snapshot.Sessions) {
			if f.Damage.Found() {
				damaged, damage[f.Session] = append(damaged, f.Session), f.Damage
			}
		}
		for _, s := range a.stopped(p, damaged, options) {
			err = errors.Join(err, p.Repair(s, damage[s]))
		}
		return err
	})
}

// repairArchive leaves what it cannot mend for the examination that follows to report.
func (a *App) repairArchive(ctx context.Context, options ChangeOptions) error {
	if options.DryRun {
		return nil
	}
	return a.locked(ctx, options, func(engine *mover.Engine) error {
		snapshot, err := a.CheckedSessions(ctx)
		if err != nil {
			return err
		}
		var due []*sessions.Session
		taken := map[string]bool{}
		for _, f := range doctor.Archive(ctx, engine.Archive(), snapshot) {
			if f.Repairable && !taken[f.Session.ID] {
				due, taken[f.Session.ID] = append(due, f.Session), true
			}
		}
		_, err = a.mendArchive(ctx, engine, due, true)
		return err
	})
}
