package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"ccs/internal/anypath"
	"ccs/internal/archive"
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
	// Paths maps other machines' directories to this one's.
	Paths claude.PathMap
	// Agreed lets a first upload go ahead.
	Agreed bool
	// Afresh forgets what the remote held, so that one that has lost it is filled again.
	Afresh bool
}

// ErrUnmasked holds back the first upload to a remote.
var ErrUnmasked = errors.New("transcripts travel unmasked, with any secret in them")

// FirstSyncError is ErrUnmasked for one remote.
func FirstSyncError(address remote.Address) error {
	return fmt.Errorf("this is the first sync to %s, and %w", address, ErrUnmasked)
}

// ErrNoRemote reports a sync with nowhere to go.
var ErrNoRemote = badRequest("name a folder or an rclone remote, such as ~/Dropbox/claude or drive:claude")

// Sync saves the live sessions, takes in what other machines sent, and sends what is new here.
// If the report has Problems, the error is only those, and everything else was done.
func (a *App) Sync(ctx context.Context, caller Caller, request SyncRequest, options ChangeOptions) (remote.Report, error) {
	run, err := a.newSyncRun(caller, request, options)
	if err != nil {
		return remote.Report{}, err
	}
	if !options.DryRun {
		if !request.Agreed && !remote.Known(a.Home, run.address) {
			return remote.Report{}, FirstSyncError(run.address)
		}
		engine := a.engine(options)
		if err := engine.Prepare(); err != nil {
			return remote.Report{}, err
		}
		unlock, err := remote.Lock(ctx, a.Home, engine.LockTimeout)
		if err != nil {
			return remote.Report{}, err
		}
		defer unlock()
	}
	err = run.run(ctx)
	var report remote.Report
	if run.sync != nil {
		report = run.sync.Report
	}
	report.LeftOut = run.leftOut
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
	// snapshot is the sessions as they were last listed, without the read-only ones. leftOut says which those are.
	snapshot catalog.Snapshot
	leftOut  string
	// problems are with single sessions here, and do not stop the sync.
	problems []error
}

func (a *App) newSyncRun(caller Caller, request SyncRequest, options ChangeOptions) (*syncRun, error) {
	if err := checkBulkChange(a.agentsOverride, sessions.Syncing); err != nil {
		return nil, err
	}
	settings, err := a.Settings()
	if err != nil {
		return nil, err
	}
	typed := cmp.Or(request.Remote, string(settings.SyncRemote))
	if typed == "" {
		return nil, ErrNoRemote
	}
	// A colon may make it the name of an rclone remote, which is no path.
	if !strings.Contains(typed, ":") {
		typed = anypath.From(caller.Dir, typed)
	}
	address, err := remote.ParseAddress(typed, a.Home)
	if err != nil {
		return nil, err
	}
	if filepath.IsAbs(string(address)) {
		if err := a.engine(options).CheckWritable(string(address)); err != nil {
			return nil, err
		}
	}
	request.Paths, err = caller.checkMappings(request.Paths)
	if err != nil {
		return nil, err
	}
	return &syncRun{app: a, request: request, address: address, options: options, isFirst: settings.SyncRemote == ""}, nil
}

// withoutProgress is the options for the steps that show no progress of their own.
func (r *syncRun) withoutProgress() ChangeOptions {
	options := r.options
	options.Progress = nil
	return options
}

func (r *syncRun) run(ctx context.Context) error {
	// Listing the remote and listing the sessions both take time, so they run side by side.
	var opening errgroup.Group
	var opened *remote.Sync
	opening.Go(func() (err error) {
		opened, err = remote.Open(ctx, r.app.engine(r.withoutProgress()), r.address, r.options.DryRun)
		return err
	})
	listErr := r.list(ctx)
	remoteErr := opening.Wait()
	if listErr != nil {
		return listErr
	}
	if remoteErr == nil {
		r.sync = opened
		r.sync.Progress = r.options.Progress
		if r.hasNothingToDo() {
			slog.Debug("sync: nothing has changed on either side")
			return nil
		}
		remoteErr = r.sync.Begin(ctx, r.request.Afresh)
	}
	if remoteErr != nil {
		saveErr := r.save(ctx) // The sessions are saved even if they cannot be sent.
		return errors.Join(remoteErr, saveErr)
	}
	return r.exchange(ctx)
}

func (r *syncRun) hasNothingToDo() bool {
	asksForMore := r.request.Afresh || r.request.Paths != nil || r.isFirst
	return !asksForMore && !r.needsSaving() && r.sync.AtRest(r.snapshot.Version)
}

// exchange runs the steps of a sync whose remote is open.
func (r *syncRun) exchange(ctx context.Context) error {
	if err := r.rememberRequest(ctx); err != nil {
		return err
	}
	if err := r.scrub(ctx); err != nil {
		return err
	}
	// The refill comes before the save, which would report as lost what the remote still has.
	if err := r.refill(ctx); err != nil {
		return err
	}
	if err := r.save(ctx); err != nil {
		return err
	}
	if err := r.pull(ctx); err != nil {
		return err
	}
	if err := r.push(ctx); err != nil {
		return err
	}
	if err := r.sync.Purge(ctx); err != nil {
		return err
	}
	if err := r.sync.FinishScrub(ctx); err != nil {
		return err
	}
	return r.sync.Close(ctx, r.snapshot.Version)
}

func (r *syncRun) list(ctx context.Context) (err error) {
	r.snapshot, err = r.app.CheckedSessions(ctx)
	r.leftOut = sessions.LeftOut(r.snapshot.Sessions)
	r.snapshot.Sessions = sessions.Alterable(r.snapshot.Sessions)
	return err
}

func (r *syncRun) needsSaving() bool {
	unsaved := where(r.snapshot.Sessions, func(s *sessions.Session) bool { return s.IsLive() && !s.Saved })
	unsaved, _ = r.app.worthSaving(unsaved) // The settings were checked at the start.
	return len(unsaved) > 0 || len(r.app.archivesToMend(r.snapshot)) > 0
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
	r.addProblems(saved.Problems...)
	return r.list(ctx)
}

// addProblems adds the problems that have not been named yet.
func (r *syncRun) addProblems(problems ...error) {
	for _, problem := range problems {
		if !slices.ContainsFunc(r.problems, func(known error) bool { return known.Error() == problem.Error() }) {
			r.problems = append(r.problems, problem)
		}
	}
}

// rememberRequest stores the first remote and any path mappings for later syncs.
func (r *syncRun) rememberRequest(ctx context.Context) error {
	if r.options.DryRun {
		return nil
	}
	if r.isFirst {
		setting := SettingRequest{Key: "sync_remote", Value: string(r.address)}
		if _, err := r.app.Set(ctx, setting, r.withoutProgress()); err != nil {
			return err
		}
	}
	if r.request.Paths == nil {
		return nil
	}
	return r.app.rememberMappings(ctx, r.request.Paths, r.withoutProgress())
}

// scrub takes the texts that any machine has scrubbed out of the archive here, and off the remote.
func (r *syncRun) scrub(ctx context.Context) error {
	changed, err := r.sync.BeginScrub(ctx, r.snapshot.Sessions)
	if err != nil || !changed {
		return err
	}
	return r.list(ctx)
}

// pushScrubbed pushes, once it is sure that no scrubbed text has got back into what is to be sent.
func (r *syncRun) pushScrubbed(ctx context.Context) (damaged []*sessions.Session, err error) {
	changed, err := r.sync.ScrubOutgoing(ctx, r.snapshot.Sessions)
	if err == nil && changed {
		err = r.list(ctx)
	}
	if err != nil {
		return nil, err
	}
	return r.sync.Push(ctx, r.snapshot.Sessions)
}

// refill fetches from the remote what is damaged or missing in the archive here.
func (r *syncRun) refill(ctx context.Context) error {
	damaged := where(r.snapshot.Sessions, func(s *sessions.Session) bool { return s.ArchiveSuspect || s.ArchiveHasGaps })
	if err := r.sync.Refill(ctx, damaged); err != nil {
		return err
	}
	if r.sync.Mended == nil {
		return nil
	}
	return r.mend(ctx, where(damaged, func(s *sessions.Session) bool { return slices.Contains(r.sync.Mended, s.ID) }))
}

// mend rebuilds the saved copies of sessions from the packs that are here now.
func (r *syncRun) mend(ctx context.Context, list []*sessions.Session) error {
	if r.options.DryRun {
		return nil
	}
	err := r.app.locked(ctx, r.withoutProgress(), func(engine *mover.Engine) error {
		current, err := r.app.Reload(ctx, list)
		if err != nil {
			return err
		}
		problems, err := mendArchive(ctx, engine, current, archive.Request{})
		r.addProblems(problems...)
		return err
	})
	if err != nil {
		return err
	}
	return r.list(ctx)
}

// pull takes in what other machines sent, and files it under this machine's directories.
func (r *syncRun) pull(ctx context.Context) error {
	r.sync.NoteLosses(r.snapshot.Sessions)
	changed := r.request.Paths != nil || r.request.Afresh
	// Pull asks for a new list only if the remote has something new.
	err := r.sync.Pull(ctx, func() ([]*sessions.Session, error) {
		changed = true
		err := r.list(ctx)
		return r.snapshot.Sessions, err
	})
	if err != nil || !changed || r.options.DryRun {
		return err
	}
	if err := r.sync.Salvage(ctx); err != nil {
		return err
	}
	if err := r.list(ctx); err != nil {
		return err
	}
	if err := r.save(ctx); err != nil {
		return err
	}
	r.sync.UnusedMappings = unusedMappings(r.request.Paths, r.snapshot.Sessions)
	if err := r.app.applyMappings(ctx, r.withoutProgress()); err != nil {
		return err
	}
	return r.list(ctx)
}

// push sends what is new here. Sessions whose packs turn out to be damaged are mended, and get a second try.
func (r *syncRun) push(ctx context.Context) error {
	damaged, err := r.pushScrubbed(ctx)
	if err != nil || damaged == nil {
		return err
	}
	slog.Debug("sync: mending damaged sessions before a second push", "sessions", len(damaged))
	if err := r.sync.Refill(ctx, damaged); err != nil {
		return err
	}
	if err := r.mend(ctx, damaged); err != nil {
		return err
	}
	if err := r.pull(ctx); err != nil {
		return err
	}
	damaged, err = r.pushScrubbed(ctx)
	for _, s := range damaged {
		r.addProblems(fmt.Errorf("%q was not sent, because its saved copy is damaged; `ccs doctor` says more", s.Title))
	}
	return err
}
