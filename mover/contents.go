package mover

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions"
)

// Item is a file on its way out of a data dir.
type Item struct {
	// Name is relative to the data dir.
	Name    string
	Size    int64
	Mode    fs.FileMode
	ModTime time.Time
	Write   func(io.Writer) error
}

// Contents lists a session's files as they are or, for an archived one, as a restore would write them.
// The transcript is first. todos is from TodoFiles.
func (e *Engine) Contents(ctx context.Context, s *sessions.Session, todos map[string][]string) (items []Item, err error) {
	if s.Standing == sessions.Live {
		names, err := e.Home.Belongings(s, todos)
		if len(names) == 0 || !disk.Exists(e.Home.Path(s.Transcript())) {
			return nil, fmt.Errorf("the transcript of %q is gone, or has a name that other systems refuse", s.Title)
		}
		return e.Items(ctx, names...), err
	}
	m, err := e.Archive().Load(s.ID)
	if m == nil {
		return nil, errors.Join(err, fmt.Errorf("%q has no transcript (%s)", s.Title, s.Standing))
	}
	for i, f := range m.Files {
		if m.Renamed && m.PathOf(f) == m.Place().Sidecar()+"/"+sessions.TitleFile {
			continue
		}
		parts := []part{writtenPart(0, func(w io.Writer) error { return e.Archive().Write(w, m, f) })}
		if i == 0 {
			parts = append(parts, trailerFor(m, s.Facts)...)
		}
		item := Item{m.PathOf(f), f.Size(), f.Mode, f.ModTime, func(w io.Writer) (err error) {
			o := &output{Writer: bufio.NewWriter(w), ctx: ctx}
			for _, p := range parts {
				err = errors.Join(err, p.write(o))
			}
			return errors.Join(err, o.Flush())
		}}
		if sessions.HoldsRecords(f.Name) && (m.Renamed || len(m.Moves) > 0) {
			measure := backup.NewDigest()
			if err := item.Write(measure); err != nil {
				return nil, err
			}
			item.Size = measure.Size
		}
		items = append(items, item)
	}
	return items, nil
}

// Items describes those of the names that are files, at their present length.
func (e *Engine) Items(ctx context.Context, names ...string) (items []Item) {
	for _, name := range names {
		f, err := e.FS.Open(e.Home.Path(name))
		if disk.IsMissing(err) || errors.Is(err, disk.ErrNotRegular) {
			continue
		}
		item := Item{Name: name, Write: func(io.Writer) error { return err }}
		if err == nil {
			item = Item{name, f.Size(), f.Info.Mode().Perm(), f.Info.ModTime(), func(w io.Writer) error {
				return e.withCurrent(name, func(now sessions.File) error { return disk.Copy(ctx, w, now, 0, f.Size()) })
			}}
			_ = f.Close()
		}
		items = append(items, item)
	}
	return items
}

// Memory lists the files of a directory's memory.
func (e *Engine) Memory(ctx context.Context, dir string) ([]Item, error) {
	names, err := memoryFiles(e.Home, memoryOf(dir))
	return e.Items(ctx, names...), err
}
