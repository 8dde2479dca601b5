package mover

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"ccs/backup"
	"ccs/internal/disk"
)

// transaction is one run of a plan.
type transaction struct {
	*Engine
	plan *Plan
	// unsynced holds the directories whose entries changed since the last sync.
	unsynced dirSet
	// unverified holds the files that were written since the last verifyWritten.
	unverified writtenFiles
	// doneBytes and totalBytes are what Progress reports.
	doneBytes, totalBytes atomic.Int64
}

// run makes the change, or rolls it back.
func (t *transaction) run(ctx context.Context) error {
	start := time.Now()
	m := &t.plan.Manifest
	subject := string(m.Action)
	if len(m.Sessions) > 0 && m.Action != backup.Scrub {
		subject = m.Sessions[0].ID
	}
	var err error
	m.ID, err = t.Backups().NewID(m.CreatedAt, subject)
	if err != nil {
		return err
	}
	if err := t.prepare(ctx); err != nil {
		return t.abort(ctx, err)
	}
	slog.Debug("change prepared", "change", m.ID, "action", m.Action, "files", len(m.Files), "elapsed", time.Since(start))

	unlock, err := t.takeClientLocks(ctx, m)
	if err != nil {
		return t.abort(ctx, err)
	}
	defer unlock()
	if err := t.commit(ctx); err != nil {
		return t.abort(ctx, err)
	}
	slog.Debug("change committed", "change", m.ID, "elapsed", time.Since(start))
	if err := t.cleanUp(m); err != nil {
		// The change is made. What is left is hidden, and the next start removes it.
		slog.Debug("clean-up left for the next start", "change", m.ID, "error", err)
		t.plan.CleanUpErr = err
	}
	return nil
}

// abort rolls the change back because of cause, and returns the error to report.
func (t *transaction) abort(ctx context.Context, cause error) error {
	slog.Debug("rolling back", "change", t.plan.ID, "state", t.plan.State)
	// The rollback must finish even if ctx has ended.
	if err := t.rollBack(context.WithoutCancel(ctx), &t.plan.Manifest); err != nil {
		return fmt.Errorf("%w\nnothing is lost, but the rollback is unfinished; the next ccs command will retry it: %w", cause, err)
	}
	return cause
}

// prepare backs up and stages all but the shared files. It changes nothing that the client sees.
func (t *transaction) prepare(ctx context.Context) error {
	m := &t.plan.Manifest
	store := t.Backups()
	if err := disk.MkdirIgnored(t.FS, t.Home.Path(backup.Dir)); err != nil {
		return err
	}
	if err := disk.WriteFile(t.FS, t.Home.Path(pendingFile), []byte(m.ID)); err != nil {
		return err
	}
	if err := disk.MkdirAll(t.FS, store.Folder(m.ID)); err != nil {
		return err
	}
	if err := store.Save(m); err != nil {
		return err
	}
	for _, dir := range m.CreatedDirs {
		if err := t.mkdir(t.path(dir)); err != nil {
			return err
		}
	}
	return t.stageFiles(ctx, isUnshared)
}

func isShared(f *backup.File) bool { return f.Shared }

func isUnshared(f *backup.File) bool { return !f.Shared }

// commit stages the shared files, and then makes the change visible. The caller holds the client's locks.
// The order of the phases is what keeps a complete copy on the disk: each is durable before the next begins.
func (t *transaction) commit(ctx context.Context) error {
	if err := t.stageFiles(ctx, isShared); err != nil {
		return err
	}
	phases := []func() error{
		t.checkSessionsStopped,
		t.markStaged,
		t.linkReplaced,
		t.publish,
		t.retire,
		t.applyAppends,
		t.checkUndisturbed,
		t.markDone,
	}
	for _, phase := range phases {
		syncErr := t.unsynced.sync(t.Engine)
		if err := errors.Join(syncErr, ctx.Err()); err != nil {
			return err
		}
		if err := phase(); err != nil {
			return err
		}
	}
	return nil
}

func (t *transaction) checkSessionsStopped() error {
	return t.checkStopped(rewrittenSessions(&t.plan.Manifest))
}

func (t *transaction) markStaged() error {
	t.plan.State = backup.Staged
	return t.Backups().Save(&t.plan.Manifest)
}

func (t *transaction) markDone() error {
	t.plan.State = backup.Done
	return t.Backups().Save(&t.plan.Manifest)
}

// takeClientLocks takes the client's lock on each file of a change that all sessions write to, such as history.jsonl.
func (e *Engine) takeClientLocks(ctx context.Context, m *backup.Manifest) (unlock func(), err error) {
	var releases []func()
	unlock = func() {
		for _, release := range releases {
			release()
		}
	}
	for _, f := range m.Files {
		if !f.Shared {
			continue
		}
		release, err := disk.LockAsClient(ctx, e.path(f.Destination))
		if err != nil {
			unlock()
			return nil, err
		}
		releases = append(releases, release)
	}
	return unlock, nil
}

// linkReplaced gives each file that is replaced in place a second name, which it keeps when the
// new version takes its first. That way the path never leads nowhere.
func (t *transaction) linkReplaced() error {
	return t.eachStep(func(s *step, paths filePaths) error {
		if !s.InPlace() {
			return nil
		}
		t.unsynced.add(paths.source)
		return t.setAside(paths.source, paths.retired)
	})
}

// setAside gives a file a second name or, on a disk without hard links, moves it there.
func (e *Engine) setAside(path, aside string) error {
	if err := e.FS.Link(path, aside); err != nil {
		return e.FS.RenameNew(path, aside)
	}
	return nil
}

// publish gives each staged file its real name. It overwrites only a file that also has its retired name.
func (t *transaction) publish() error {
	return t.eachStep(func(s *step, paths filePaths) error {
		if s.Destination == "" {
			return nil
		}
		t.unsynced.add(paths.destination)
		replaces := s.InPlace() && disk.Exists(paths.destination)
		if replaces && (s.Before.Link != "" || disk.Same(paths.destination, paths.retired)) {
			return t.FS.Rename(paths.staged, paths.destination)
		}
		return t.FS.RenameNew(paths.staged, paths.destination)
	})
}

// retire hides each source that is not replaced in place. It renames and does not remove, so that a rollback can reverse it.
func (t *transaction) retire() error {
	return t.eachStep(func(s *step, paths filePaths) error {
		if s.Source == "" || s.InPlace() {
			return nil
		}
		t.unsynced.add(paths.source)
		return t.FS.RenameNew(paths.source, paths.retired)
	})
}

// ErrDisturbed reports that something wrote to a session while it was being changed.
var ErrDisturbed = errors.New("was written to during the change, so its session is running")

// cleanUp removes the retired files of a change that is done. Their originals are in the backup.
func (e *Engine) cleanUp(m *backup.Manifest) error {
	var changed dirSet
	for i, f := range m.Files {
		if f.Source == "" {
			continue
		}
		retired := e.pathsOf(m, i).retired
		if err := disk.RemoveIfExists(e.FS, retired); err != nil {
			return err
		}
		changed.add(retired)
	}
	if err := e.removeEmptyDirs(m.EmptiedDirs, &changed); err != nil {
		return err
	}
	if err := changed.sync(e); err != nil {
		return err
	}
	if m.Action == backup.Scrub {
		if err := e.finishScrub(m); err != nil {
			return err
		}
	}
	return e.clearPending()
}

// removeEmptyDirs removes those of the sorted dirs that are empty, children before their parents.
func (e *Engine) removeEmptyDirs(dirs []string, changed *dirSet) error {
	for _, dir := range slices.Backward(dirs) {
		path := e.path(dir)
		err := e.FS.Rmdir(path)
		if err == nil {
			changed.add(path)
		} else if disk.IsEmptyDir(path) {
			return err
		}
	}
	return nil
}

// checkUndisturbed fails if a client wrote to a source or opened a session during the change.
func (t *transaction) checkUndisturbed() error {
	writtenErr := t.eachStep(checkRetired)
	runningErr := t.checkSessionsStopped()
	return errors.Join(writtenErr, runningErr)
}

// checkRetired fails if a retired file is not as it was planned, or if a client has made a new file at its path.
func checkRetired(s *step, paths filePaths) error {
	if s.Source == "" || s.Before.Link != "" {
		return nil
	}
	current := disk.StampOf(paths.retired)
	planned := s.plannedStamp
	changed := current.Size != planned.Size || current.ModTime != planned.ModTime || current.Inode != planned.Inode
	recreated := !s.InPlace() && disk.Exists(paths.source)
	if changed || recreated {
		return fmt.Errorf("%s %w", paths.source, ErrDisturbed)
	}
	return nil
}

// eachStep calls work for the steps in order, and stops at the first error.
func (t *transaction) eachStep(work func(*step, filePaths) error) error {
	for i, s := range t.plan.steps {
		if err := work(s, t.pathsOf(&t.plan.Manifest, i)); err != nil {
			return err
		}
	}
	return nil
}
