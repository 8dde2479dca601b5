package app

import (
	"context"
	"errors"
	"fmt"

	"ccs/internal/archive"
	"ccs/mover"
	"ccs/sessions"
)

// Restore brings a session back from the archive or, if it was deleted, from its backup.
// For a live one, it brings back the lines and files that only the archive or a backup still has.
func (a *App) Restore(ctx context.Context, caller Caller, ref string, options ChangeOptions) (*Change, error) {
	mayRebuild := !options.DryRun
	planner := func(plan *mover.Plan) error {
		found, snapshot, err := a.resolveWithSnapshot(ctx, caller, []string{ref})
		isSaved := err == nil && (found[0].Origin == sessions.Archived || found[0].SavedBytes > 0)
		if mayRebuild && !isSaved && len(a.withLostManifests(snapshot)) > 0 {
			return errLostManifests
		}
		if isNoMatch(err) {
			return a.planUndelete(ctx, plan, ref, snapshot.Sessions, err)
		}
		if err != nil {
			return err
		}
		return a.planRestore(plan, found[0])
	}
	change, err := a.change(ctx, options, planner)
	if !errors.Is(err, errLostManifests) {
		return change, err
	}
	// The archive may have the session after all, under one of those manifests.
	if err := a.rebuildManifests(ctx, options); err != nil {
		return nil, err
	}
	mayRebuild = false
	return a.change(ctx, options, planner)
}

var errLostManifests = errors.New("the archive has lost a manifest")

func (a *App) rebuildManifests(ctx context.Context, options ChangeOptions) error {
	return a.locked(ctx, options, func(engine *mover.Engine) error {
		snapshot, err := a.CheckedSessions(ctx)
		if err != nil {
			return err
		}
		_, err = mendArchive(ctx, engine, a.archivesToMend(snapshot), archive.Request{}) // The restore says what it has to leave out.
		return err
	})
}

// planUndelete plans the return of a session that is not among the shown ones. If no deleted session matches either,
// it returns noMatch.
func (a *App) planUndelete(ctx context.Context, plan *mover.Plan, ref string, shown []*sessions.Session, noMatch error) error {
	state, err := a.readDeletionsFor(ctx, ref, shown)
	if err != nil {
		return err
	}
	deleted, err := state.find(ref)
	if errors.Is(err, errNotDeleted) {
		return noMatch
	}
	if err != nil {
		return err
	}
	return plan.Undelete(state.log, deleted)
}

// planRestore plans the return of what a listed session lacks.
func (a *App) planRestore(plan *mover.Plan, s *sessions.Session) error {
	if err := s.Allow(sessions.Restoring); err != nil {
		return err
	}
	log, err := a.backupStore().LogOf(s.ID)
	if err != nil {
		return err
	}
	return plan.BringBack(log, s)
}

// Versions lists the earlier versions of a session's files that the archive has.
func (a *App) Versions(ctx context.Context, caller Caller, ref string) ([]archive.EarlierFile, error) {
	s, err := a.Find(ctx, caller, ref)
	if err != nil {
		return nil, err
	}
	if err := s.Allow(sessions.Restoring); err != nil {
		return nil, err
	}
	manifest, err := a.archiveStore().Load(s.ID)
	if manifest != nil {
		return manifest.EarlierFiles(), nil
	}
	if err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%q was never saved", s.Title)
}

// RestoreVersion puts an earlier version in a file's place. What the file holds now is saved first.
func (a *App) RestoreVersion(ctx context.Context, caller Caller, ref, version string, options ChangeOptions) (*Change, error) {
	// A session that was never saved is refused before the save below could archive it.
	if _, err := a.Versions(ctx, caller, ref); err != nil {
		return nil, err
	}
	saved, err := a.Save(ctx, caller, []string{ref}, "", options)
	if err != nil && saved.Problems == nil {
		return nil, err
	}
	return a.change(ctx, options, func(plan *mover.Plan) error {
		s, err := a.Find(ctx, caller, ref)
		if err != nil {
			return err
		}
		return plan.RestoreVersion(s, version)
	})
}
