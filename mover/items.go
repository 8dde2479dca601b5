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

// Item is a file of a data dir, ready to be written somewhere else, such as a bundle or another data dir.
type Item struct {
	// Name is relative to the data dir.
	Name    string
	Size    int64
	Mode    fs.FileMode
	ModTime time.Time
	Write   func(io.Writer) error
}

// Contents lists all of a session's files, the transcript first. Where the archive has more of a file than is live,
// the item is what a restore would write. todos comes from Home.TodoFiles. note says what a damaged archive leaves out.
func (e *Engine) Contents(ctx context.Context, s *sessions.Session, todos map[string][]string) (items []Item, note string, err error) {
	if err := s.Allow(sessions.Bundling); err != nil {
		return nil, "", err
	}
	if !s.HasTranscript() {
		return nil, "", fmt.Errorf("%q has no transcript (%s)", s.Title, s.Origin)
	}
	saved, err := e.savedFilesOf(s, savedOptions{})
	if err != nil {
		return nil, "", err
	}
	names, err := e.Home.SessionFiles(s, todos)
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
	onlyLive := slices.DeleteFunc(names, saved.has)
	items = append(e.Items(ctx, onlyLive...), items...)

	transcript := slices.IndexFunc(items, func(item Item) bool { return item.Name == s.Transcript() })
	if transcript < 0 {
		return nil, "", fmt.Errorf("the transcript of %q is gone, or has a name that other systems refuse", s.Title)
	}
	items[0], items[transcript] = items[transcript], items[0]
	return items, saved.lossNote(), nil
}

// savedItem describes a file as a restore from the archive would write it.
func savedItem(ctx context.Context, saved savedFiles, file archive.Whole, facts *sessions.Facts) (Item, error) {
	parts := saved.partsOf(file, facts)
	write := func(out io.Writer) error {
		w := &lineWriter{Writer: bufio.NewWriter(out), ctx: ctx}
		if err := w.writeParts(parts); err != nil {
			return err
		}
		return w.Flush()
	}
	item := Item{Name: file.Path, Size: file.Size(), Mode: file.Saved.Mode, ModTime: file.Saved.ModTime, Write: write}
	movedOrRenamed := saved.manifest.Renamed || len(saved.manifest.Moves) > 0
	if !file.Saved.HoldsRecords() || !movedOrRenamed {
		return item, nil
	}
	// A move or a rename changes the lines, so the size is only known by writing them.
	digest := backup.NewDigest()
	err := write(digest)
	item.Size = digest.Size
	return item, err
}

// Items describes the named files at their present length, and skips the names that are not regular files.
// For a file that cannot be opened, the item's Write returns the error.
func (e *Engine) Items(ctx context.Context, names ...string) (items []Item) {
	for _, name := range names {
		f, err := e.FS.Open(e.Home.Path(name))
		if disk.IsMissing(err) || errors.Is(err, disk.ErrNotRegular) {
			continue
		}
		if err != nil {
			items = append(items, Item{Name: name, Write: func(io.Writer) error { return err }})
			continue
		}
		size := f.Size()
		write := func(w io.Writer) error {
			return e.withFile(name, func(current sessions.File) error { return disk.Copy(ctx, w, current, 0, size) })
		}
		items = append(items, Item{Name: name, Size: size, Mode: f.Info.Mode().Perm(), ModTime: f.Info.ModTime(), Write: write})
		_ = f.Close()
	}
	return items
}

// Memory lists the files of a directory's memory.
func (e *Engine) Memory(ctx context.Context, dir string) ([]Item, error) {
	names, err := memoryFiles(e.Home, memoryFolder(dir))
	return e.Items(ctx, names...), err
}
