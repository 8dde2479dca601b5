package mover

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/internal/text"
	"ccs/sessions/claude"
)

// transaction is one run of a plan.
type transaction struct {
	*Engine
	plan *Plan
	// unsynced holds the directories whose entries changed.
	unsynced    dirSet
	done, total atomic.Int64
}

// names is where a file of a change is at each stage. The working names are hidden siblings,
// so every rename stays in one directory, on one device.
type names struct {
	source, destination string
	// staged is the new file before it is published, and retired the old one after.
	staged, retired string
	// withdrawn and intruder are what a rollback takes from the destination and the source.
	withdrawn, intruder string
}

func (e *Engine) namesOf(m *backup.Manifest, index int) (n names) {
	f := m.Files[index]
	sibling := func(of, role string) string {
		return filepath.Join(filepath.Dir(of), ".ccs-"+strconv.FormatUint(text.Hash(m.ID), 36)+"-"+strconv.Itoa(index)+"."+role)
	}
	locate := func(name string) string {
		if f.InPlace() && (f.Before == nil || f.Before.Link == "") {
			return disk.LinkTarget(e.path(name))
		}
		return e.path(name)
	}
	if f.Source != "" {
		n.source = locate(f.Source)
		n.retired, n.intruder = sibling(n.source, "old"), sibling(n.source, "intruder")
	}
	if f.Destination != "" {
		n.destination = locate(f.Destination)
		n.staged, n.withdrawn = sibling(n.destination, "new"), sibling(n.destination, "withdrawn")
	}
	return n
}

func (t *transaction) run(ctx context.Context) (err error) {
	m := &t.plan.Manifest
	subject := string(m.Action)
	if len(m.Sessions) > 0 {
		subject = m.Sessions[0].ID
	}
	if m.ID, err = t.Backups().NewID(m.CreatedAt, subject); err != nil {
		return err
	}
	unlock := func() {}
	defer func() { unlock() }()
	if err = t.prepare(ctx); err == nil {
		if unlock, err = t.lockShared(ctx, m); err == nil {
			err = t.commit(ctx)
		}
	}
	if err != nil {
		// The rollback must finish even though ctx has ended.
		if failure := t.rollBack(context.WithoutCancel(ctx), m, true); failure != nil {
			return fmt.Errorf("%w\nnothing is lost, but the rollback is unfinished; the next ccs command will retry it: %w", err, failure)
		}
		return err
	}
	_ = t.cleanUp(m) // The change is made. What is left is hidden, and the next start removes it.
	return nil
}

// prepare backs up and writes all but the shared files. It changes nothing that the client sees.
func (t *transaction) prepare(ctx context.Context) error {
	m, store := &t.plan.Manifest, t.Backups()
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
	return t.stageAll(ctx, false)
}

// commit runs under the client's locks.
func (t *transaction) commit(ctx context.Context) error {
	m := &t.plan.Manifest
	if err := t.stageAll(ctx, true); err != nil {
		return err
	}
	save := func(state backup.State) func() error {
		return func() error {
			m.State = state
			return t.Backups().Save(m)
		}
	}
	phases := []func() error{
		func() error { return t.checkStopped(rewritten(m)) },
		save(backup.Staged), t.holdReplaced, t.publish, t.retire, t.append,
		func() error { return errors.Join(t.checkRetired(), t.checkStopped(rewritten(m))) },
		save(backup.Done),
	}
	for _, phase := range phases {
		if err := errors.Join(t.unsynced.sync(t.Engine), ctx.Err()); err != nil {
			return err
		}
		if err := phase(); err != nil {
			return err
		}
	}
	return nil
}

func (e *Engine) lockShared(ctx context.Context, m *backup.Manifest) (unlock func(), err error) {
	var unlocks []func()
	unlock = func() {
		for _, one := range unlocks {
			one()
		}
	}
	for _, f := range m.Files {
		if f.Shared {
			one, err := disk.LockAsClient(ctx, e.path(f.Destination))
			if err != nil {
				return unlock, err
			}
			unlocks = append(unlocks, one)
		}
	}
	return unlock, nil
}

// holdReplaced gives each file that is replaced in place a second name, which it keeps when the
// new version takes its first. That way the path never leads nowhere.
func (t *transaction) holdReplaced() error {
	return t.each(func(s *step, n names) error {
		if !s.InPlace() {
			return nil
		}
		t.unsynced.add(n.source)
		return t.setAside(n.source, n.retired)
	})
}

// setAside gives a file a second name or, on a disk without hard links, moves it there.
func (e *Engine) setAside(name, aside string) error {
	if e.FS.Link(name, aside) == nil {
		return nil
	}
	return e.FS.RenameNew(name, aside)
}

func (t *transaction) publish() error {
	return t.each(func(s *step, n names) error {
		if s.Destination == "" {
			return nil
		}
		t.unsynced.add(n.destination)
		if s.InPlace() && disk.Exists(n.destination) && (s.Before.Link != "" || disk.Same(n.destination, n.retired)) {
			return t.FS.Rename(n.staged, n.destination)
		}
		return t.FS.RenameNew(n.staged, n.destination)
	})
}

func (t *transaction) retire() error {
	return t.each(func(s *step, n names) error {
		if s.Source == "" || s.InPlace() {
			return nil
		}
		t.unsynced.add(n.source)
		return t.FS.RenameNew(n.source, n.retired)
	})
}

// ErrDisturbed reports that something wrote to a session while it was being changed.
var ErrDisturbed = errors.New("was written to during the change, so its session is running")

func (t *transaction) checkRetired() error {
	return t.each(func(s *step, n names) error {
		if s.Source == "" || s.Before.Link != "" {
			return nil
		}
		now := disk.StampOf(n.retired)
		if now.Size != s.seen.Size || now.ModTime != s.seen.ModTime || now.Inode != s.seen.Inode || !s.InPlace() && disk.Exists(n.source) {
			return fmt.Errorf("%s %w", n.source, ErrDisturbed)
		}
		return nil
	})
}

func (t *transaction) each(work func(*step, names) error) error {
	for i, s := range t.plan.steps {
		if err := work(s, t.namesOf(&t.plan.Manifest, i)); err != nil {
			return err
		}
	}
	return nil
}

// cleanUp removes the retired files of a change that is done. Their originals are in the backup.
func (e *Engine) cleanUp(m *backup.Manifest) error {
	var changed dirSet
	for i, f := range m.Files {
		if n := e.namesOf(m, i); f.Source != "" {
			if err := disk.Discard(e.FS, n.retired); err != nil {
				return err
			}
			changed.add(n.retired)
		}
	}
	return e.conclude(&changed, m.EmptiedDirs, func() error { return nil })
}

// conclude removes the folders that are empty, and then, durably, the mark of a pending change.
func (e *Engine) conclude(changed *dirSet, dirs []string, last func() error) error {
	for _, dir := range slices.Backward(dirs) {
		path := e.path(dir)
		if err := e.FS.Rmdir(path); err == nil {
			changed.add(path)
		} else if disk.IsEmptyDir(path) {
			return err
		}
	}
	if err := changed.sync(e); err != nil {
		return err
	}
	if err := last(); err != nil {
		return err
	}
	if err := disk.Discard(e.FS, e.Home.Path(pendingFile)); err != nil {
		return err
	}
	return e.FS.SyncDir(e.Home.Path(claude.OwnDir))
}

// dirSet collects directories to sync together.
type dirSet struct {
	mu   sync.Mutex
	dirs map[string]bool
}

// add notes that the entry at name changed.
func (d *dirSet) add(name string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.dirs == nil {
		d.dirs = map[string]bool{}
	}
	d.dirs[filepath.Dir(name)] = true
}

func (d *dirSet) sync(e *Engine) error {
	var group errgroup.Group
	group.SetLimit(e.Workers)
	for _, dir := range slices.Sorted(maps.Keys(d.dirs)) {
		group.Go(func() error {
			if err := e.FS.SyncDir(dir); !disk.IsMissing(err) {
				return err
			}
			return nil
		})
	}
	d.dirs = nil
	return group.Wait()
}
