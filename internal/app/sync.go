package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"ccs/internal/catalog"
	"ccs/internal/remote"
	"ccs/mover"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// SyncRequest says where to sync to.
type SyncRequest struct {
	// Remote is as typed, or empty for the one in the settings.
	Remote string
	Paths  claude.PathMap
	// Agreed lets a first upload go ahead, and Afresh fills a remote that has lost what it held.
	Agreed, Afresh bool
}

// ErrUnmasked holds back the first upload to a remote.
var ErrUnmasked = errors.New("transcripts travel unmasked, with any secret in them")

// ErrNoRemote reports a sync with nowhere to go.
var ErrNoRemote = errors.New("name a folder or an rclone remote, such as ~/Dropbox/claude or drive:claude")

// Sync saves the live sessions, takes in what other machines sent, and sends what is new here.
func (a *App) Sync(ctx context.Context, caller Caller, r SyncRequest, options ChangeOptions) (report remote.Report, err error) {
	settings, err := a.Settings()
	if r.Remote = cmp.Or(r.Remote, string(settings.SyncRemote)); err != nil || r.Remote == "" {
		return report, cmp.Or(err, ErrNoRemote)
	}
	address, err := remote.ParseAddress(r.Remote, a.Home)
	for i := 0; i < len(r.Paths) && err == nil; i++ {
		r.Paths[i].To, err = caller.existingDir(r.Paths[i].To)
	}
	if err != nil {
		return report, err
	}
	if !options.DryRun {
		if !r.Agreed && !remote.Known(a.Home, address) {
			return report, fmt.Errorf("this is the first sync to %s, and %w", address, ErrUnmasked)
		}
		if err := a.engine(options).Prepare(); err != nil {
			return report, err
		}
		unlock, err := remote.Lock(ctx, a.Home, a.engine(options).Patience)
		if err != nil {
			return report, err
		}
		defer unlock()
	}
	run := &syncRun{app: a, request: r, address: address, options: options, isFirst: settings.SyncRemote == ""}
	err = run.all(ctx)
	if run.sync != nil {
		report = run.sync.Report
	}
	if err != nil {
		report.Problems = nil
		return report, err
	}
	report.Problems = append(report.Problems, run.problems...)
	return report, errors.Join(report.Problems...)
}

// syncRun is one sync under way.
type syncRun struct {
	app     *App
	request SyncRequest
	address remote.Address
	options ChangeOptions
	// isFirst is set when the settings name no remote yet.
	isFirst bool

	sync *remote.Sync
	// now is the sessions as they were last listed.
	now catalog.Snapshot
	// problems are with single sessions here, and do not stop the sync.
	problems []error
}

// quiet is for the steps that show no progress of their own.
func (r *syncRun) quiet() ChangeOptions {
	options := r.options
	options.Progress = nil
	return options
}

func (r *syncRun) all(ctx context.Context) error {
	var listing errgroup.Group
	var opened *remote.Sync
	listing.Go(func() (err error) {
		opened, err = remote.Open(ctx, r.app.engine(r.quiet()), r.address, r.options.DryRun)
		return err
	})
	listErr := r.list(ctx)
	remoteErr := listing.Wait()
	if listErr != nil {
		return listErr
	}
	if remoteErr == nil {
		r.sync, opened.Progress = opened, r.options.Progress
		asksForMore := r.request.Afresh || r.request.Paths != nil || r.isFirst
		if !asksForMore && !r.needsSaving() && r.sync.AtRest(r.now.Version) {
			return nil
		}
		remoteErr = r.sync.Begin(ctx, r.request.Afresh)
	}
	if remoteErr != nil {
		return errors.Join(remoteErr, r.save(ctx)) // The sessions are saved even if they cannot be sent.
	}

	for _, step := range []func(context.Context) error{r.remember, r.refill, r.save, r.pull, r.push, r.sync.Purge} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return r.sync.Close(ctx, r.now.Version)
}

func (r *syncRun) list(ctx context.Context) (err error) {
	r.now, err = r.app.CheckedSessions(ctx)
	return err
}

func (r *syncRun) needsSaving() bool {
	unsaved := where(r.now.Sessions, func(s *sessions.Session) bool { return s.IsLive() && !s.Saved })
	due, _ := r.app.worthSaving(unsaved) // The settings were read at the start.
	return len(due) > 0 || len(r.app.archivesToMend(r.now)) > 0
}

// save archives what is new here, and mends the archive.
func (r *syncRun) save(ctx context.Context) error {
	if r.options.DryRun || !r.needsSaving() {
		return nil
	}
	saved, err := r.app.Import(ctx, catalog.Filter{}, 0, r.options)
	if err != nil && saved.Problems == nil {
		return err
	}
	r.note(saved.Problems)
	return r.list(ctx)
}

// note adds the problems that have not been named yet.
func (r *syncRun) note(problems []error) {
	for _, problem := range problems {
		if !slices.ContainsFunc(r.problems, func(known error) bool { return known.Error() == problem.Error() }) {
			r.problems = append(r.problems, problem)
		}
	}
}

func (r *syncRun) remember(ctx context.Context) error {
	return r.app.rememberSync(ctx, r.address, r.request.Paths, r.isFirst, r.quiet())
}

// refill comes before the save, which would report as lost what the remote still has.
func (r *syncRun) refill(ctx context.Context) error {
	damaged := where(r.now.Sessions, func(s *sessions.Session) bool { return s.ArchiveSuspect || s.ArchiveHasGaps })
	if err := r.sync.Refill(ctx, damaged); err != nil || r.sync.Mended == nil {
		return err
	}
	return r.mend(ctx, where(damaged, func(s *sessions.Session) bool { return slices.Contains(r.sync.Mended, s.ID) }))
}

func (r *syncRun) mend(ctx context.Context, list []*sessions.Session) error {
	err := r.app.locked(ctx, r.quiet(), func(engine *mover.Engine) error {
		now, err := r.app.Again(ctx, list)
		if err != nil {
			return err
		}
		problems, err := r.app.mendArchive(ctx, engine, now, false)
		r.note(problems)
		return err
	})
	return cmp.Or(err, r.list(ctx))
}

func (r *syncRun) pull(ctx context.Context) error {
	r.sync.NoteLosses(r.now.Sessions)
	changed := r.request.Paths != nil || r.request.Afresh
	err := r.sync.Pull(ctx, func() ([]*sessions.Session, error) {
		changed = true
		err := r.list(ctx)
		return r.now.Sessions, err
	})
	if err != nil || !changed || r.options.DryRun {
		return err
	}
	if err := cmp.Or(r.sync.Salvage(ctx), r.list(ctx)); err != nil {
		return err
	}
	return cmp.Or(r.save(ctx), r.app.applyPaths(ctx, r.quiet()), r.list(ctx))
}

// push gives the sessions whose packs turn out to be damaged a second try, after mending them.
func (r *syncRun) push(ctx context.Context) error {
	damaged, err := r.sync.Push(ctx, r.now.Sessions)
	if err != nil || damaged == nil {
		return err
	}
	if err := r.sync.Refill(ctx, damaged); err != nil {
		return err
	}
	if err := r.mend(ctx, damaged); err != nil {
		return err
	}
	if err := r.pull(ctx); err != nil {
		return err
	}
	damaged, err = r.sync.Push(ctx, r.now.Sessions)
	for _, s := range damaged {
		r.note([]error{fmt.Errorf("%q was not sent, because its saved copy is damaged; `ccs doctor` says more", s.Title)})
	}
	return err
}

func (a *App) all(ctx context.Context) ([]*sessions.Session, error) {
	snapshot, err := a.Sessions(ctx, nil)
	return snapshot.Sessions, err
}

func (a *App) rememberSync(ctx context.Context, address remote.Address, paths claude.PathMap, first bool, options ChangeOptions) (err error) {
	if first && !options.DryRun {
		_, err = a.Set(ctx, SettingRequest{Key: "sync_remote", Value: string(address)}, options)
	}
	if err != nil || paths == nil || options.DryRun {
		return err
	}
	return a.locked(ctx, options, func(engine *mover.Engine) error { return remote.Remember(engine.FS, a.Home, paths...) })
}

// AutoSync syncs if the settings say to.
func (a *App) AutoSync(ctx context.Context) error {
	if settings, _ := a.Settings(); !settings.AutoSync {
		return nil
	}
	_, err := a.Sync(ctx, Caller{}, SyncRequest{}, unattended)
	if errors.Is(err, ErrUnmasked) || errors.Is(err, ErrNoRemote) {
		return fmt.Errorf("auto_sync waits for one `ccs sync` by hand: %w", err)
	}
	return err
}
