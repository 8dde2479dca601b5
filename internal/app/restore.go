package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/mover"
	"ccs/sessions"
)

// Restore brings a session back from the archive or, if it was deleted, from its backup.
// For a live one, it brings back the lines and files that only the archive still has.
func (a *App) Restore(ctx context.Context, caller Caller, ref string, options ChangeOptions) (*Change, error) {
	if err := a.recoverIfUnknown(ctx, caller, ref, options); err != nil {
		return nil, err
	}
	return a.change(ctx, options, func(p *mover.Plan) error {
		s, err := a.Find(ctx, caller, ref)
		if errors.Is(err, errNoMatch) {
			return a.undelete(ctx, p, ref, err)
		}
		if err != nil {
			return err
		}
		if planned, err := a.RestoreFromBackup(p, s); planned || err != nil {
			return err
		}
		if !s.HasTranscript() {
			return fmt.Errorf("the archive does not have %q (%s)", s.Title, s.Origin)
		}
		return p.Unarchive(s)
	})
}

// recoverIfUnknown rebuilds the manifests that are lost, if a REF names no session with a transcript.
func (a *App) recoverIfUnknown(ctx context.Context, caller Caller, ref string, options ChangeOptions) error {
	s, err := a.Find(ctx, caller, ref)
	isKnown := err == nil && (s.Origin == sessions.Archived || s.SavedBytes > 0)
	if isKnown || options.DryRun || !disk.IsDir(a.Home.Path(archive.Dir)) {
		return nil
	}
	return a.locked(ctx, options, func(engine *mover.Engine) error {
		snapshot, err := a.CheckedSessions(ctx)
		if err == nil {
			_, err = a.mendArchive(ctx, engine, a.archivesToMend(snapshot), false) // The restore says what it has to leave out.
		}
		return err
	})
}

// complete gives the client all that the archive has of a session, ahead of a resume.
func (a *App) complete(ctx context.Context, s *sessions.Session) (*Change, error) {
	planner := func(p *mover.Plan) error {
		now, err := a.Find(ctx, Caller{}, a.Ref(s))
		if err != nil {
			return err
		}
		return p.Complete(now)
	}
	// Most often nothing is lacking, and then a resume need not wait for the lock.
	preview, err := a.engine(ChangeOptions{}).Preview(ctx, func(p *mover.Plan) error { return p.Complete(s) })
	if err == nil && preview.Empty() {
		return nil, nil
	}
	return a.change(ctx, ChangeOptions{}, planner)
}

// Versions lists the earlier versions of a session's files that the archive keeps.
func (a *App) Versions(ctx context.Context, caller Caller, ref string) ([]archive.EarlierFile, error) {
	s, err := a.Find(ctx, caller, ref)
	if err != nil {
		return nil, err
	}
	m, err := a.engine(ChangeOptions{}).Archive().Load(s.ID)
	if m == nil {
		return nil, cmp.Or(err, fmt.Errorf("%q was never saved", s.Title))
	}
	return m.EarlierFiles(), nil
}

// RestoreVersion puts an earlier version in a file's place. What the file holds now is saved first.
func (a *App) RestoreVersion(ctx context.Context, caller Caller, ref, version string, options ChangeOptions) (*Change, error) {
	if _, err := a.Versions(ctx, caller, ref); err != nil {
		return nil, err
	}
	if saved, err := a.Save(ctx, caller, []string{ref}, "", options); err != nil && saved.Problems == nil {
		return nil, err
	}
	return a.change(ctx, options, func(p *mover.Plan) error {
		s, err := a.Find(ctx, caller, ref)
		if err != nil {
			return err
		}
		return p.RestoreVersion(s, version)
	})
}
