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

// rollBack takes back a change from any point short of its clean-up, and keeps what clients have written since.
// It decides from the files alone, so it can be interrupted and run again. Once the change is staged,
// the caller must hold the client's locks.
func (e *Engine) rollBack(ctx context.Context, m *backup.Manifest) error {
	if m.State == backup.Done {
		if err := e.unmarkDone(m); err != nil {
			return err
		}
	}
	var changed dirSet
	if m.State == backup.Staged {
		if err := e.rollBackPublished(ctx, m, &changed); err != nil {
			return err
		}
	}
	for i, f := range m.Files {
		if f.Destination == "" {
			continue
		}
		staged := e.pathsOf(m, i).staged
		if err := disk.RemoveIfExists(e.FS, staged); err != nil {
			return err
		}
		changed.add(staged)
	}
	if err := e.removeEmptyDirs(m.CreatedDirs, &changed); err != nil {
		return err
	}
	if err := changed.sync(e); err != nil {
		return err
	}
	if err := e.Backups().Remove(m.ID); err != nil {
		return err
	}
	return e.clearPending()
}

// lockAndRollBack is rollBack under the client's locks.
func (e *Engine) lockAndRollBack(ctx context.Context, m *backup.Manifest) error {
	unlock, err := e.takeClientLocks(ctx, m)
	if err != nil {
		return err
	}
	defer unlock()
	return e.rollBack(ctx, m)
}

// rollBackShared rolls back only history.jsonl and .claude.json, so that changes to other sessions can go on.
func (e *Engine) rollBackShared(ctx context.Context, m *backup.Manifest) error {
	unlock, err := e.takeClientLocks(ctx, m)
	if err != nil {
		return err
	}
	defer unlock()
	var changed dirSet
	if err := e.rollBackFiles(ctx, m, &changed, isShared); err != nil {
		return err
	}
	for i, f := range m.Files {
		// The staged copy of a new file must stay: it is the only sign that the file was never published.
		if f.Shared && f.InPlace() {
			if err := disk.RemoveIfExists(e.FS, e.pathsOf(m, i).staged); err != nil {
				return err
			}
		}
	}
	return nil
}

// unmarkDone sets a change back to Staged after saving it as Done has failed. That save may have reached the disk all the same.
func (e *Engine) unmarkDone(m *backup.Manifest) error {
	m.State = backup.Staged
	stored, err := e.Backups().Load(m.ID)
	if err == nil && stored.State != backup.Done {
		return nil
	}
	return e.Backups().Save(m)
}

// rollBackPublished takes back all that a client can see of a change.
func (e *Engine) rollBackPublished(ctx context.Context, m *backup.Manifest, changed *dirSet) error {
	for _, appended := range m.Appends {
		if err := e.rollBackAppend(appended); err != nil {
			return err
		}
	}
	everyFile := func(*backup.File) bool { return true }
	if err := e.rollBackFiles(ctx, m, changed, everyFile); err != nil {
		return err
	}
	return e.returnNewerFiles(m, changed)
}

// rollBackFiles runs each phase on all the wanted files, and syncs before the next phase.
// That way every source is back, durably, before any destination goes.
func (e *Engine) rollBackFiles(ctx context.Context, m *backup.Manifest, changed *dirSet, wanted func(*backup.File) bool) error {
	phases := []func(context.Context, *backup.File, filePaths) error{
		e.reinstate,
		e.withdraw,
		e.rescueNewerLines,
		e.removeSetAside,
	}
	for _, phase := range phases {
		for i, f := range m.Files {
			if !wanted(f) {
				continue
			}
			paths := e.pathsOf(m, i)
			if err := phase(ctx, f, paths); err != nil {
				return err
			}
			if paths.source != "" {
				changed.add(paths.source)
			}
			if paths.destination != "" {
				changed.add(paths.destination)
			}
		}
		if err := changed.sync(e); err != nil {
			return err
		}
	}
	return nil
}

// reinstate gives a retired file its name back. A file that has that name now is set aside.
func (e *Engine) reinstate(ctx context.Context, f *backup.File, paths filePaths) error {
	if f.Source == "" || !disk.Exists(paths.retired) {
		return nil
	}
	// Systems differ on a rename between two names of one file, so that case comes first.
	if disk.Same(paths.retired, paths.source) && f.Before.Link == "" {
		return e.FS.Remove(paths.retired)
	}
	err := e.FS.RenameNew(paths.retired, paths.source)
	if !errors.Is(err, fs.ErrExist) {
		return err
	}

	// The file in the way is the change's own new version, perhaps with more lines, or one that a client made.
	drift := backup.Edited
	if f.InPlace() {
		drift, err = f.After.Compare(ctx, e.FS, paths.source)
		if err != nil {
			return err
		}
	}
	if drift != backup.Unchanged && !claude.HoldsRecords(f.Source) {
		// The two cannot be merged. The newer version stays, and the older one is left in sight beside it.
		return e.FS.Rename(paths.retired, paths.source+".before-ccs")
	}
	aside := paths.withdrawn
	if drift == backup.Edited {
		aside = paths.intruder
	}
	if !disk.Exists(aside) {
		if err := e.setAside(paths.source, aside); err != nil {
			return err
		}
	}
	return e.FS.Rename(paths.retired, paths.source)
}

// withdraw hides a published file, unless someone has changed it in a way that cannot be carried back to its source.
func (e *Engine) withdraw(ctx context.Context, f *backup.File, paths filePaths) error {
	if f.Destination == "" || f.InPlace() {
		return nil
	}
	if disk.Exists(paths.staged) {
		return nil // It was never published.
	}
	drift, err := f.After.Compare(ctx, e.FS, paths.destination)
	if err != nil {
		return err
	}
	if drift == backup.Unchanged || gainedRecords(f, drift) {
		return e.FS.RenameNew(paths.destination, paths.withdrawn)
	}
	return nil
}

// gainedRecords reports whether a published file only had lines appended, and has a source that can take them.
func gainedRecords(f *backup.File, drift backup.Drift) bool {
	return drift == backup.Grown && f.Source != "" && claude.HoldsRecords(f.Source)
}

// rescueNewerLines appends to the source whatever clients wrote to the files that were set aside.
func (e *Engine) rescueNewerLines(_ context.Context, f *backup.File, paths filePaths) error {
	if f.Source == "" || !claude.HoldsRecords(f.Source) {
		return nil
	}
	var lines strings.Builder
	if err := e.collectLines(&lines, paths.intruder, 0, claude.Splice{}); err != nil {
		return err
	}
	if f.Destination != "" {
		var back claude.Splice
		if f.Splice != nil {
			back = f.Splice.Back()
		}
		if err := e.collectLines(&lines, paths.withdrawn, f.After.Size, back); err != nil {
			return err
		}
	}
	if lines.Len() == 0 {
		return nil
	}
	return e.appendMissing(paths.source, f.Before.Size, lines.String())
}

// collectLines adds to lines those of a file from offset on, each spliced and ended with a line feed. The file need not exist.
func (e *Engine) collectLines(lines *strings.Builder, path string, offset int64, splice claude.Splice) error {
	if !disk.Exists(path) {
		return nil
	}
	f, err := e.FS.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	splicer := claude.Splicer{Splice: splice}
	return sessions.Lines(f, offset, f.Size(), func(line sessions.Line) error {
		return splicer.Write(lines, strings.TrimSuffix(line.Text, "\n")+"\n")
	})
}

// appendMissing appends the lines that the file does not have after offset, so a second try adds nothing.
func (e *Engine) appendMissing(path string, offset int64, lines string) error {
	f, err := e.FS.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	present := map[string]int{}
	err = sessions.Lines(f, min(offset, f.Size()), f.Size(), func(line sessions.Line) error {
		present[strings.Clone(line.Text)]++
		return nil
	})
	if err != nil {
		return err
	}
	var missing strings.Builder
	for line := range strings.Lines(lines) {
		if present[line] > 0 {
			present[line]--
		} else {
			missing.WriteString(line)
		}
	}
	return e.appendLines(path, missing.String())
}

// removeSetAside removes the files that reinstate and withdraw hid, now that their newer lines are in the source.
func (e *Engine) removeSetAside(_ context.Context, _ *backup.File, paths filePaths) error {
	var failures []error
	for _, path := range []string{paths.withdrawn, paths.intruder} {
		if path != "" && disk.Exists(path) {
			err := e.FS.Remove(path)
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

// returnNewerFiles moves sidecar files that a client made at the destination to the session's old place.
func (e *Engine) returnNewerFiles(m *backup.Manifest, changed *dirSet) error {
	for _, tree := range m.Trees {
		isMovedSidecar := tree.Source != "" && tree.Splice != nil
		// If a transcript is still at the destination, the files there belong with it.
		if !isMovedSidecar || disk.Exists(e.Home.Path(tree.Destination+claude.TranscriptExt)) {
			continue
		}
		err := e.Home.Walk(tree.Destination, func(name string, info fs.FileInfo) error {
			target := e.Home.Path(tree.Source + strings.TrimPrefix(name, tree.Destination))
			if info.IsDir() || !claude.IsName(info.Name()) || disk.Exists(target) {
				return nil
			}
			return e.moveByLink(e.Home.Path(name), target, changed)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// moveByLink makes a file's new name durable before it removes the old one.
func (e *Engine) moveByLink(from, to string, changed *dirSet) error {
	if err := disk.MkdirAll(e.FS, filepath.Dir(to)); err != nil {
		return err
	}
	if err := e.FS.Link(from, to); err != nil {
		return nil // Across devices the file stays where the client put it.
	}
	changed.add(from)
	if err := e.FS.SyncDir(filepath.Dir(to)); err != nil {
		return err
	}
	return e.FS.Remove(from)
}
