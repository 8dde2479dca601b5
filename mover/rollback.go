package mover

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// rollBack takes back a change from any point short of its clean-up, and keeps what clients have
// written since. It decides from the files alone, so it can be interrupted and run again.
func (e *Engine) rollBack(ctx context.Context, m *backup.Manifest, holdsLocks bool) error {
	var changed dirSet
	if m.State == backup.Done {
		// Marking it done failed, but the mark may be on disk all the same.
		m.State = backup.Staged
		if stored, err := e.Backups().Load(m.ID); err != nil || stored.State == backup.Done {
			if err := e.Backups().Save(m); err != nil {
				return err
			}
		}
	}
	if m.State == backup.Staged {
		if !holdsLocks {
			unlock, err := e.lockShared(ctx, m)
			defer unlock()
			if err != nil {
				return err
			}
		}
		if err := e.takeBack(ctx, m, &changed); err != nil {
			return err
		}
	}
	for i, f := range m.Files {
		if n := e.namesOf(m, i); f.Destination != "" {
			if err := disk.Discard(e.FS, n.staged); err != nil {
				return err
			}
			changed.add(n.staged)
		}
	}
	return e.conclude(&changed, m.CreatedDirs, func() error { return e.Backups().Remove(m.ID) })
}

func (e *Engine) takeBack(ctx context.Context, m *backup.Manifest, changed *dirSet) error {
	for _, a := range m.Appends {
		if err := e.takeBackAppend(a); err != nil {
			return err
		}
	}
	if err := e.takeBackFiles(ctx, m, changed, func(*backup.File) bool { return true }); err != nil {
		return err
	}
	return e.returnNewerFiles(m, changed)
}

func (e *Engine) takeBackFiles(ctx context.Context, m *backup.Manifest, changed *dirSet, wanted func(*backup.File) bool) error {
	// Every source is back, durably, before any destination goes.
	for _, phase := range []func(context.Context, *backup.File, names) error{e.reinstate, e.withdraw, e.keepNewerLines, e.dropAsides} {
		for i, f := range m.Files {
			if !wanted(f) {
				continue
			}
			n := e.namesOf(m, i)
			if err := phase(ctx, f, n); err != nil {
				return err
			}
			for _, name := range []string{n.source, n.destination} {
				if name != "" {
					changed.add(name)
				}
			}
		}
		if err := changed.sync(e); err != nil {
			return err
		}
	}
	return nil
}

// reinstate gives a retired file its name back. What has that name now is set aside.
func (e *Engine) reinstate(ctx context.Context, f *backup.File, n names) error {
	if f.Source == "" || !disk.Exists(n.retired) {
		return nil
	}
	// Systems differ on a rename between two names of one file, so that case comes first.
	if disk.Same(n.retired, n.source) && f.Before.Link == "" {
		return e.FS.Remove(n.retired)
	}
	err := e.FS.RenameNew(n.retired, n.source)
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	aside, drift := n.intruder, backup.Edited
	if f.InPlace() {
		if drift, err = f.After.Compare(ctx, e.FS, n.source); err != nil {
			return err
		}
		if drift != backup.Edited {
			aside = n.withdrawn
		}
	}
	if drift != backup.Unchanged && !claude.HoldsRecords(f.Source) {
		// Someone else's newer version stays, and the older one is left in sight beside it.
		return e.FS.Rename(n.retired, n.source+".before-ccs")
	}
	if !disk.Exists(aside) {
		if err := e.setAside(n.source, aside); err != nil {
			return err
		}
	}
	return e.FS.Rename(n.retired, n.source)
}

// withdraw takes a published file away, unless it is no longer the change's own.
func (e *Engine) withdraw(ctx context.Context, f *backup.File, n names) error {
	if f.Destination == "" || f.InPlace() || disk.Exists(n.staged) {
		return nil
	}
	drift, err := f.After.Compare(ctx, e.FS, n.destination)
	if err == nil && (drift == backup.Unchanged || drift == backup.Grown && f.Source != "" && claude.HoldsRecords(f.Source)) {
		return e.FS.RenameNew(n.destination, n.withdrawn)
	}
	return err
}

// keepNewerLines appends to the source whatever clients wrote to the files that were set aside.
func (e *Engine) keepNewerLines(_ context.Context, f *backup.File, n names) error {
	if f.Source == "" || !claude.HoldsRecords(f.Source) {
		return nil
	}
	var lines strings.Builder
	collect := func(name string, from int64, splicer *claude.Splicer) error {
		if !disk.Exists(name) {
			return nil
		}
		aside, err := e.FS.Open(name)
		if err != nil {
			return err
		}
		defer aside.Close()
		return sessions.Lines(aside, from, aside.Size(), func(line sessions.Line) error {
			return splicer.Write(&lines, strings.TrimSuffix(line.Text, "\n")+"\n")
		})
	}
	err := collect(n.intruder, 0, &claude.Splicer{})
	if f.Destination != "" {
		back := &claude.Splicer{}
		if f.Splice != nil {
			back.Splice = f.Splice.Back()
		}
		err = errors.Join(err, collect(n.withdrawn, f.After.Size, back))
	}
	if err != nil || lines.Len() == 0 {
		return err
	}
	return e.appendMissing(n.source, f.Before.Size, lines.String())
}

// appendMissing appends the lines that the file does not have after offset, so a second try adds nothing.
func (e *Engine) appendMissing(name string, offset int64, lines string) error {
	f, err := e.FS.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	present := map[string]int{}
	err = sessions.Lines(f, min(offset, f.Size()), f.Size(), func(line sessions.Line) error {
		present[strings.Clone(line.Text)]++
		return nil
	})
	var missing strings.Builder
	for line := range strings.Lines(lines) {
		if present[line]--; present[line] < 0 {
			missing.WriteString(line)
		}
	}
	if err != nil {
		return err
	}
	return e.appendLines(name, missing.String())
}

func (e *Engine) dropAsides(_ context.Context, _ *backup.File, n names) (err error) {
	for _, name := range []string{n.withdrawn, n.intruder} {
		if name != "" && disk.Exists(name) {
			err = errors.Join(err, e.FS.Remove(name))
		}
	}
	return err
}

// returnNewerFiles moves sidecar files that a client made at the destination to the session's old place.
func (e *Engine) returnNewerFiles(m *backup.Manifest, changed *dirSet) error {
	for _, tree := range m.Trees {
		if tree.Source == "" || tree.Splice == nil || disk.Exists(e.Home.Path(tree.Destination+claude.TranscriptExt)) {
			continue
		}
		err := e.Home.Walk(tree.Destination, func(name string, info fs.FileInfo) error {
			target := e.Home.Path(tree.Source + strings.TrimPrefix(name, tree.Destination))
			if info.IsDir() || !claude.IsName(info.Name()) || disk.Exists(target) {
				return nil
			}
			if err := disk.MkdirAll(e.FS, filepath.Dir(target)); err != nil {
				return err
			}
			if e.FS.Link(e.Home.Path(name), target) != nil {
				return nil // Across devices it stays where the client put it.
			}
			changed.add(e.Home.Path(name))
			if err := e.FS.SyncDir(filepath.Dir(target)); err != nil {
				return err
			}
			return e.FS.Remove(e.Home.Path(name))
		})
		if err != nil {
			return err
		}
	}
	return nil
}
