package mover

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"path/filepath"
	"sync"

	"golang.org/x/sync/errgroup"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions"
)

var writeBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 256<<10) }}

// stageAll backs up the sources and writes the new files beside their targets:
// those of the shared files, or of the others.
func (t *transaction) stageAll(ctx context.Context, shared bool) error {
	var tasks []func(context.Context) error
	err := t.each(func(s *step, n names) (err error) {
		if s.Shared != shared {
			return nil
		}
		if s.Shared && s.Source != "" {
			if s.Before, s.seen, err = t.inspect(s.Source); err != nil {
				return err
			}
			s.After.ModTime, s.After.Mode = s.Before.ModTime, s.Before.Mode
		}
		if s.Source != "" && s.Before.Link == "" {
			t.total.Add(s.Before.Size)
			tasks = append(tasks, func(ctx context.Context) error { return t.backUp(ctx, s, n) })
			if !s.EditsOnly {
				err = t.mkdir(filepath.Dir(t.Backups().Original(t.plan.ID, s.Source)))
			}
		}
		if s.Destination != "" {
			for _, p := range s.content {
				t.total.Add(p.size)
			}
			tasks = append(tasks, func(ctx context.Context) error { return t.stage(ctx, s, n) })
		}
		return err
	})
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(t.Workers)
	for _, task := range tasks {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return task(ctx)
		})
	}
	return group.Wait()
}

func (t *transaction) mkdir(dir string) error {
	for _, missing := range disk.MissingDirs(dir) {
		if err := t.FS.Mkdir(missing); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		t.unsynced.add(missing)
	}
	return nil
}

// backUp links the source into the backup, which is safe because the change retires it.
// Across devices, and for a file that lives on under another name, it copies.
func (t *transaction) backUp(ctx context.Context, s *step, n names) error {
	if s.EditsOnly {
		return t.digest(ctx, n.source, s.Before)
	}
	original := t.Backups().Original(t.plan.ID, s.Source)
	t.unsynced.add(original)
	if disk.IsSymlink(n.source) || disk.HasOtherLinks(n.source) || t.FS.Link(n.source, original) != nil {
		return t.writeVerified(ctx, original, s.Before, t.filePart(n.source, 0, s.Before.Size, nil).write)
	}
	return t.digest(ctx, original, s.Before)
}

// digest completes content with the hash of the file that it describes.
func (t *transaction) digest(ctx context.Context, name string, content *backup.Content) error {
	d, _, err := backup.DigestFile(ctx, t.FS, name, content.Size)
	if err == nil {
		content.SHA256, content.Lines = d.Sum(), d.Lines
		t.advance(d.Size)
	}
	return err
}

func (t *transaction) stage(ctx context.Context, s *step, n names) error {
	if s.After.Link != "" {
		return t.FS.Symlink(s.After.Link, n.staged)
	}
	return t.writeVerified(ctx, n.staged, s.After, func(o *output) error {
		if s.late != nil {
			return t.withCurrent(s.Source, func(current sessions.File) error { return s.late(o, current) })
		}
		for _, p := range s.content {
			if err := p.write(o); err != nil {
				return err
			}
		}
		return nil
	})
}

// withCurrent opens a shared file, or an empty one if there is none.
func (e *Engine) withCurrent(name string, work func(sessions.File) error) error {
	if name == "" {
		return work(sessions.InMemory(""))
	}
	f, err := e.FS.Open(e.path(name))
	if err != nil {
		return err
	}
	defer f.Close()
	return work(f)
}

// writeVerified writes and syncs a file with the mode and mtime in content, reads it back,
// and completes content with its hash.
func (t *transaction) writeVerified(ctx context.Context, name string, content *backup.Content, write func(*output) error) error {
	w, err := t.FS.Create(name, content.Mode)
	if err != nil {
		return err
	}
	// A checksum is enough to compare the two, and leaves one SHA-256 pass to make.
	written, reread := crc32.NewIEEE(), crc32.NewIEEE()
	o := &output{Writer: writeBuffers.Get().(*bufio.Writer), ctx: ctx}
	defer writeBuffers.Put(o.Writer)
	o.Reset(io.MultiWriter(w, written, meter{t, ctx}))
	if err = write(o); err == nil {
		err = o.Flush()
	}
	if err == nil {
		err = t.FS.SetModTime(name, content.ModTime)
	}
	if err = disk.Finish(w, err); err != nil {
		return err
	}
	f, err := t.FS.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	read := backup.NewDigest()
	if err := disk.Copy(ctx, io.MultiWriter(read, reread), f, 0, f.Size()); err != nil {
		return err
	}
	if reread.Sum32() != written.Sum32() || read.Lines != o.lines {
		return fmt.Errorf("%s did not read back as it was written (%d lines of %d); the disk may be failing", name, read.Lines, o.lines)
	}
	content.SHA256, content.Size, content.Lines = read.Sum(), read.Size, read.Lines
	return nil
}

// meter reports progress, and is where a long write notices that it was cancelled.
type meter struct {
	t   *transaction
	ctx context.Context
}

func (m meter) Write(p []byte) (int, error) {
	m.t.advance(int64(len(p)))
	return len(p), m.ctx.Err()
}

func (t *transaction) advance(bytes int64) {
	if done, total := t.done.Add(bytes), t.total.Load(); t.Progress != nil {
		t.Progress(min(done, total), total)
	}
}
