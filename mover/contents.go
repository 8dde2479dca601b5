package mover

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"time"

	"ccs/backup"
	"ccs/internal/archive"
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

// Contents lists all of a session's files: the live ones, and as a restore would write them those of which the
// archive has more. The transcript is first. todos is from TodoFiles. note says what a damaged archive leaves out.
func (e *Engine) Contents(ctx context.Context, s *sessions.Session, todos map[string][]string) (items []Item, note string, err error) {
	if !s.HasTranscript() {
		return nil, "", fmt.Errorf("%q has no transcript (%s)", s.Title, s.Origin)
	}
	saved, err := e.savedFilesOf(s, savedChoice{})
	if err != nil {
		return nil, "", err
	}
	names, err := e.Home.Belongings(s, todos)
	if err != nil {
		return nil, "", err
	}
	for _, file := range saved.files {
		item, err := savedItem(ctx, saved, file, s.Facts)
		if err != nil {
			return nil, "", err
		}
		items = append(items, item)
	}
	onlyLive := slices.DeleteFunc(names, func(name string) bool {
		_, isSaved := saved.find(name)
		return isSaved
	})
	items = append(e.Items(ctx, onlyLive...), items...)

	transcript := slices.IndexFunc(items, func(item Item) bool { return item.Name == s.Transcript() })
	if transcript < 0 {
		return nil, "", fmt.Errorf("the transcript of %q is gone, or has a name that other systems refuse", s.Title)
	}
	items[0], items[transcript] = items[transcript], items[0]
	return items, saved.lossNote(), nil
}

func savedItem(ctx context.Context, saved savedFiles, file archive.Whole, facts *sessions.Facts) (Item, error) {
	parts := saved.partsOf(file, facts)
	write := func(w io.Writer) error {
		o := &output{Writer: bufio.NewWriter(w), ctx: ctx}
		for _, p := range parts {
			if err := p.write(o); err != nil {
				return err
			}
		}
		return o.Flush()
	}
	item := Item{Name: file.Path, Size: file.Size(), Mode: file.Saved.Mode, ModTime: file.Saved.ModTime, Write: write}
	if m := saved.manifest; !file.Saved.HoldsRecords() || !m.Renamed && len(m.Moves) == 0 {
		return item, nil
	}
	measure := backup.NewDigest()
	err := write(measure)
	item.Size = measure.Size
	return item, err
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
