package app

import (
	"context"
	"errors"
	"fmt"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/mover"
	"ccs/sessions"
)

// Restore brings a session back from the archive or, if it was deleted, from its backup.
// For a live one, it brings back the lines and files that only the archive or a backup still has.
func (a *App) Restore(ctx context.Context, caller Caller, ref string, options ChangeOptions) (*Change, error) {
	if !options.DryRun && !a.isSaved(ctx, caller, ref) {
		// The archive may have the session after all, under a manifest that is lost.
		if err := a.rebuildManifests(ctx, options); err != nil {
			return nil, err
		}
	}
	return a.change(ctx, options, func(plan *mover.Plan) error {
		s, err := a.Find(ctx, caller, ref)
		if isNoMatch(err) {
			return a.planUndelete(ctx, plan, ref, err)
		}
		if err != nil {
			return err
		}
		return a.planRestore(plan, s)
	})
}

func (a *App) isSaved(ctx context.Context, caller Caller, ref string) bool {
	s, err := a.Find(ctx, caller, ref)
	return err == nil && (s.Origin == sessions.Archived || s.SavedBytes > 0)
}

func (a *App) rebuildManifests(ctx context.Context, options ChangeOptions) error {
	if !disk.IsDir(a.Home.Path(archive.Dir)) {
		return nil
	}
	return a.locked(ctx, options, func(engine *mover.Engine) error {
		snapshot, err := a.CheckedSessions(ctx)
		if err != nil {
			return err
		}
		_, err = mendArchive(ctx, engine, a.archivesToMend(snapshot), archive.Request{}) // The restore says what it has to leave out.
		return err
	})
}

// planUndelete plans the return of a session that is not listed. If no deleted session matches either, it returns noMatch.
func (a *App) planUndelete(ctx context.Context, plan *mover.Plan, ref string, noMatch error) error {
	state, err := a.readDeletions(ctx)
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
	log, err := a.Backups()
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
