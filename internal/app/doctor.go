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
	snapshot, err := a.CheckedSessions(ctx)
	if err != nil {
		return nil, err
	}
	findings := doctor.Examine(ctx, mover.New(a.Home), snapshot)
	return findings, ctx.Err()
}

// Repair settles an interrupted change, mends what is damaged in the archive, and mends transcripts.
func (a *App) Repair(ctx context.Context, options ChangeOptions) (*Change, error) {
	if !options.DryRun {
		if err := a.repairArchive(ctx, options); err != nil {
			return nil, err
		}
	}
	return a.change(ctx, options, func(plan *mover.Plan) error {
		snapshot, err := a.Sessions(ctx, nil)
		if err != nil {
			return err
		}
		var damaged []*sessions.Session
		findings := map[*sessions.Session]doctor.Finding{}
		for _, finding := range doctor.Transcripts(ctx, a.Home, snapshot.Sessions) {
			if finding.Damage.Found() {
				damaged = append(damaged, finding.Session)
				findings[finding.Session] = finding
			}
		}
		var failures []error
		for _, s := range a.skipRunning(plan, damaged, options) {
			failures = append(failures, plan.Repair(s, findings[s].Damage))
		}
		return errors.Join(failures...)
	})
}

// repairArchive mends the saved copies that can be mended. A later Examine reports the others.
func (a *App) repairArchive(ctx context.Context, options ChangeOptions) error {
	return a.locked(ctx, options, func(engine *mover.Engine) error {
		snapshot, err := a.CheckedSessions(ctx)
		if err != nil {
			return err
		}
		var repairable []*sessions.Session
		listed := map[string]bool{}
		for _, finding := range doctor.Archive(ctx, engine.Archive(), snapshot) {
			if finding.Repairable && !listed[finding.Session.ID] {
				repairable = append(repairable, finding.Session)
				listed[finding.Session.ID] = true
			}
		}
		_, err = mendArchive(ctx, engine, repairable, archive.Request{Reclaim: true})
		return err
	})
}
