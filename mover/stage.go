package mover

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions"
)

// stageFiles backs up the sources of the wanted files, and writes their new versions beside their destinations.
// On success, all that it wrote is synced and has been read back.
func (t *transaction) stageFiles(ctx context.Context, wanted func(*backup.File) bool) error {
	for _, s := range t.plan.steps {
		if !wanted(s.File) {
			continue
		}
		if err := t.prepareStep(s); err != nil {
			return err
		}
	}
	workers := t.newWorkers(ctx)
	for i, s := range t.plan.steps {
		if !wanted(s.File) {
			continue
		}
		paths := t.pathsOf(&t.plan.Manifest, i)
		if t.needsBackup(s) {
			workers.start(func(ctx context.Context) error { return t.backUp(ctx, s, paths) })
		}
		if s.Destination != "" {
			workers.start(func(ctx context.Context) error { return t.stage(ctx, s, paths) })
		}
	}
	if err := workers.wait(); err != nil {
		return err
	}
	return t.verifyWritten(ctx)
}

// needsBackup reports whether the step retires a file. A symlink needs no copy, because the manifest has its target.
// A scrub keeps neither a copy nor a hash: its rollback needs only the retired files.
func (t *transaction) needsBackup(s *step) bool {
	return s.Source != "" && s.Before.Link == "" && t.plan.Action != backup.Scrub
}

// prepareStep does what must come before the files are written in parallel: it counts the step's bytes
// for the progress report, and makes the directory for its original.
func (t *transaction) prepareStep(s *step) error {
	if s.Shared && s.Source != "" {
		// Clients could write to the file until its lock was taken, so what the plan saw may be out of date.
		var err error
		s.Before, s.plannedStamp, err = t.inspect(s.Source)
		if err != nil {
			return err
		}
		s.After.ModTime = s.Before.ModTime
		s.After.Mode = s.Before.Mode
	}
	for _, part := range s.content {
		t.totalBytes.Add(part.size)
	}
	if !t.needsBackup(s) {
		return nil
	}
	t.totalBytes.Add(s.Before.Size)
	if s.EditsOnly {
		return nil
	}
	return t.mkdir(filepath.Dir(t.Backups().Original(t.plan.ID, s.Source)))
}

// mkdir creates dir and its parents, and leaves their sync to the next phase.
func (t *transaction) mkdir(dir string) error {
	for _, missing := range disk.MissingDirs(dir) {
		if err := t.FS.Mkdir(missing); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		t.unsynced.add(missing)
	}
	return nil
}

// backUp hard-links the source into the backup, which is safe because the change retires it.
// It makes a copy across devices, and of a file that lives on under another name.
func (t *transaction) backUp(ctx context.Context, s *step, paths filePaths) error {
	if s.EditsOnly {
		return t.recordHash(ctx, paths.source, s.Before)
	}
	original := t.Backups().Original(t.plan.ID, s.Source)
	t.unsynced.add(original)
	hasOtherName := disk.IsSymlink(paths.source) || disk.HasOtherLinks(paths.source)
	if !hasOtherName {
		if err := t.FS.Link(paths.source, original); err == nil {
			return t.recordHash(ctx, original, s.Before)
		}
	}
	source := t.filePart(paths.source, 0, s.Before.Size, nil)
	return t.writeNew(ctx, original, s.Before, source.write)
}

// recordHash fills in content's hash and line count from the file at path.
func (t *transaction) recordHash(ctx context.Context, path string, content *backup.Content) error {
	digest, _, err := backup.DigestFile(ctx, t.FS, path, content.Size)
	if err != nil {
		return err
	}
	content.SHA256 = digest.Sum()
	content.Lines = digest.Lines
	t.reportProgress(digest.Size)
	return nil
}

// stage writes a step's new file under its hidden name.
func (t *transaction) stage(ctx context.Context, s *step, paths filePaths) error {
	if s.After.Link != "" {
		return t.FS.Symlink(s.After.Link, paths.staged)
	}
	return t.writeNew(ctx, paths.staged, s.After, func(w *lineWriter) error {
		if s.rewriteShared == nil {
			return w.writeParts(s.content)
		}
		return t.withFile(s.Source, func(current sessions.File) error { return s.rewriteShared(w, current) })
	})
}

// progressWriter reports the bytes written to it as progress. It is also where a long write notices that it was cancelled.
type progressWriter struct {
	transaction *transaction
	ctx         context.Context
}

func (w progressWriter) Write(p []byte) (int, error) {
	w.transaction.reportProgress(int64(len(p)))
	return len(p), w.ctx.Err()
}

func (t *transaction) reportProgress(bytes int64) {
	done := t.doneBytes.Add(bytes)
	total := t.totalBytes.Load()
	if t.Progress != nil {
		t.Progress(min(done, total), total)
	}
}
