package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"ccs/internal/archive"
	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/internal/remote"
	"ccs/mover"
	"ccs/sessions"
)

// SyncRequest says where to sync to.
type SyncRequest struct {
	// Remote is as typed, or empty for the one in the settings.
	Remote string
	Paths  sessions.PathMap
	// Agreed lets a first upload go ahead, and Afresh fills a remote that has lost what it held.
	Agreed, Afresh bool
}

// ErrUnmasked holds back the first upload to a remote.
var ErrUnmasked = errors.New("transcripts travel unmasked, with any secret in them")

// ErrNoRemote reports a sync with nowhere to go.
var ErrNoRemote = errors.New("name a folder or an rclone remote, such as ~/Dropbox/claude or drive:claude")

// Sync saves the live sessions, takes in what other machines sent, and sends what is new here.
func (a *App) Sync(ctx context.Context, r SyncRequest, how How) (report remote.Report, err error) {
	settings, err := a.Settings()
	if r.Remote = cmp.Or(r.Remote, string(settings.SyncRemote)); err != nil || r.Remote == "" {
		return report, cmp.Or(err, ErrNoRemote)
	}
	address, err := remote.ParseAddress(r.Remote, a.Home)
	for i := 0; i < len(r.Paths) && err == nil; i++ {
		r.Paths[i].To, err = mover.Target(r.Paths[i].To)
	}
	if err != nil {
		return report, err
	}
	if !how.DryRun {
		if !r.Agreed && !remote.Known(a.Home, address) {
			return report, fmt.Errorf("this is the first sync to %s, and %w", address, ErrUnmasked)
		}
		if err := a.engine(how).Prepare(); err != nil {
			return report, err
		}
		unlock, err := remote.Lock(ctx, a.Home, a.engine(how).Patience)
		if err != nil {
			return report, err
		}
		defer unlock()
	}
	quiet := how
	quiet.Progress = nil
	var run *remote.Sync
	var now catalog.Snapshot
	var unsaved error
	saveAndList := func() (err error) {
		now, err = a.Sessions(ctx, nil)
		if due, _ := a.worthSaving(where(now.Sessions, func(s *sessions.Session) bool { return s.Standing == sessions.Live && !s.Saved })); err != nil || how.DryRun || due == nil {
			return err
		}
		var saved Saved
		if saved, unsaved = a.Import(ctx, catalog.Filter{}, 0, how); saved.Failed == 0 && unsaved != nil {
			return unsaved
		}
		now, err = a.Sessions(ctx, nil)
		return err
	}
	var group errgroup.Group
	group.Go(func() (err error) {
		run, err = remote.Open(ctx, a.engine(quiet), address, how.DryRun)
		return err
	})
	if err := cmp.Or(saveAndList(), group.Wait()); err != nil {
		return report, err
	}
	if run.AtRest(now.Version) && !r.Afresh && r.Paths == nil && settings.SyncRemote != "" {
		return report, unsaved
	}
	run.Progress = how.Progress
	changed := false
	for _, phase := range []func() error{
		func() error { return run.Begin(ctx, r.Afresh) },
		func() error { return a.rememberSync(ctx, address, r.Paths, settings.SyncRemote == "", quiet) },
		func() error {
			return run.Pull(ctx, func() ([]*sessions.Session, error) {
				changed = true
				return a.all(ctx)
			})
		},
		func() error {
			if changed || r.Paths != nil && !how.DryRun {
				return cmp.Or(a.applyPaths(ctx, quiet), saveAndList())
			}
			return nil
		},
		func() error { return run.Push(ctx, now.Sessions) },
		func() error { return run.Purge(ctx) },
		func() error { return run.Close(now.Version) },
	} {
		if err := phase(); err != nil {
			return run.Report, err
		}
	}
	return run.Report, errors.Join(append(run.Problems, unsaved)...)
}

func (a *App) all(ctx context.Context) ([]*sessions.Session, error) {
	snapshot, err := a.Sessions(ctx, nil)
	return snapshot.Sessions, err
}

func (a *App) rememberSync(ctx context.Context, address remote.Address, paths sessions.PathMap, first bool, how How) (err error) {
	if first && !how.DryRun {
		_, _, err = a.Set(ctx, "sync_remote", string(address), false, how)
	}
	if err != nil || paths == nil || how.DryRun {
		return err
	}
	return a.locked(ctx, how, func(engine *mover.Engine) error { return remote.Remember(engine.FS, a.Home, paths...) })
}

// applyPaths files the archived sessions of other machines under this one's directories.
func (a *App) applyPaths(ctx context.Context, how How) error {
	paths, err := remote.Paths(a.Home)
	if paths == nil {
		return err
	}
	return a.locked(ctx, how, func(engine *mover.Engine) error {
		list, err := a.all(ctx)
		var moved []*archive.Manifest
		for _, s := range list {
			if splice, to := mapped(paths, s); to != "" {
				if m, _ := engine.Archive().Load(s.ID); m != nil {
					m.Move(splice, sessions.FolderName(to), to)
					moved = append(moved, m)
				}
			}
		}
		if err != nil || moved == nil {
			return err
		}
		return engine.Archiving(func(store archive.Store) error { return store.Publish(moved, nil) })
	})
}

// mapped is empty unless a session is archived, its directory is not here, and the mapped one is.
func mapped(paths sessions.PathMap, s *sessions.Session) (sessions.Splice, string) {
	splice, to := paths.Splice(s.Dir)
	if s.Standing != sessions.Archived || to == s.Dir || disk.IsDir(s.Dir) || !disk.IsDir(to) {
		return splice, ""
	}
	return splice, disk.Resolve(to)
}

func (a *App) mappedDir(s *sessions.Session) string {
	paths, _ := remote.Paths(a.Home) // Without them, resume asks.
	_, to := mapped(paths, s)
	return to
}

// Rehome moves a session whose directory is not here, in order to resume it. For an archived one, as those
// from other machines are, it remembers the answer. The change is in the log like any move.
func (a *App) Rehome(ctx context.Context, s *sessions.Session, to string, how How) (*sessions.Session, error) {
	change, err := a.Move(ctx, []string{a.Ref(s)}, to, how)
	if err != nil {
		return nil, err
	}
	if m := (sessions.Mapping{From: s.Dir, To: change.Sessions[0].After.Dir}); s.Standing == sessions.Archived && s.Dir != "" {
		err = a.locked(ctx, how, func(engine *mover.Engine) error { return remote.Remember(engine.FS, a.Home, m.Widened(), m) })
	}
	if err != nil {
		return nil, err
	}
	return a.Find(ctx, s.ID)
}

// AutoSync syncs if the settings say to.
func (a *App) AutoSync(ctx context.Context) error {
	if settings, _ := a.Settings(); !settings.AutoSync {
		return nil
	}
	_, err := a.Sync(ctx, SyncRequest{}, unattended)
	if errors.Is(err, ErrUnmasked) || errors.Is(err, ErrNoRemote) {
		return fmt.Errorf("auto_sync waits for one `ccs sync` by hand: %w", err)
	}
	return err
}
