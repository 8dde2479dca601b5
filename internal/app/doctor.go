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
func (a *App) Examine(ctx context.Context) (doctor.Report, error) {
	snapshot, err := a.CheckedSessions(ctx)
	if err != nil {
		return doctor.Report{}, err
	}
	report := doctor.Examine(ctx, mover.New(a.Home), snapshot)
	return report, ctx.Err()
}

// Repair settles an interrupted change, mends what is damaged in the archive, and mends transcripts.
func (a *App) Repair(ctx context.Context, options ChangeOptions) (*Change, error) {
	if err := checkBulkChange(a.agentsOverride, sessions.Repairing); err != nil {
		return nil, err
	}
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
		for _, finding := range doctor.Transcripts(ctx, a.Home, plan.LeaveOutReadOnly(snapshot.Sessions)).Findings {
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

// RepairSession mends what would keep one session from resuming with its whole history.
func (a *App) RepairSession(ctx context.Context, ref string, options ChangeOptions) (*Change, error) {
	return a.change(ctx, options, func(plan *mover.Plan) error {
		s, err := a.Find(ctx, Caller{}, ref)
		if err != nil {
			return err
		}
		if err := s.Allow(sessions.Repairing); err != nil {
			return err
		}
		finding, err := doctor.Transcript(a.Home, s)
		if err != nil || finding == nil {
			return err
		}
		return plan.Repair(s, finding.Damage)
	})
}

// DamageError reports a session that would fail to resume, or lose history, unless it is repaired.
type DamageError struct {
	Problem string
	// Ref finds the session where it is now.
	Ref string
}

func (e *DamageError) Error() string { return e.Problem }

// Advice is the problem and its fix, for someone who cannot be asked.
func (e *DamageError) Advice() string { return e.Problem + "; `ccs doctor --repair` mends that" }

// CheckHistory checks what a resume of a live session would load. It returns nil if there is nothing to repair.
func (a *App) CheckHistory(s *sessions.Session) *DamageError {
	finding, _ := doctor.Transcript(a.Home, s) // The client reports a transcript that it cannot read.
	if finding == nil {
		return nil
	}
	return &DamageError{Problem: finding.Problem, Ref: a.Ref(s)}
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
