package mover

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/internal/parallel"
	"ccs/internal/scrub"
	"ccs/sessions/claude"
)

// An import must not bring back what was scrubbed here. So what it reads is searched first and, if need be, scrubbed in a copy.

// ScrubbedTextsIn returns the texts that were scrubbed in this data dir, and that an import from another would meet.
func (e *Engine) ScrubbedTextsIn(ctx context.Context, from claude.Home) ([]string, error) {
	return e.scrubbedTextsAmong(ctx, from, func() []string { return importableFiles(from) })
}

// ScrubbedTextsLeft returns the texts that were scrubbed, here or on another machine, and that a session or a backup here still holds.
func (e *Engine) ScrubbedTextsLeft(ctx context.Context) ([]string, error) {
	return e.scrubbedTextsAmong(ctx, e.Home, func() []string { return importableFiles(e.Home, backup.Dir) })
}

func (e *Engine) scrubbedTextsAmong(ctx context.Context, from claude.Home, names func() []string) ([]string, error) {
	records, err := e.Archive().ScrubRecords()
	if err != nil || len(records) == 0 {
		return nil, err
	}
	matcher := scrub.Recognising(records)
	parallel.Each(names(), func(name string) {
		if ctx.Err() == nil {
			_, _ = archive.FileHolds(from.Path(name), matcher) // What cannot be read cannot be imported either.
		}
	})
	return matcher.TakeFound(), ctx.Err()
}

// CopyImportable copies what an import reads of one data dir to another, with its modes and mtimes.
func CopyImportable(ctx context.Context, from, to claude.Home) error {
	for _, name := range importableFiles(from) {
		if err := errors.Join(copyAsItIs(ctx, from.Path(name), to.Path(name)), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func copyAsItIs(ctx context.Context, from, to string) error {
	source, err := disk.Open(from)
	if disk.IsMissing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), disk.DirMode); err != nil {
		return err
	}
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, usableMode(source.Info.Mode().Perm()))
	if err != nil {
		return err
	}
	if err := errors.Join(disk.Copy(ctx, copied, source, 0, source.Size()), copied.Close()); err != nil {
		return err
	}
	return disk.OS{}.SetModTime(to, source.Info.ModTime())
}

// importableFiles lists the files of a data dir that hold sessions, saved or not, and their notes, and those below any more roots.
func importableFiles(home claude.Home, moreRoots ...string) (names []string) {
	// A link to a folder is followed down to a project's memory.
	const deepestLink = 2
	var list func(name string)
	list = func(name string) {
		info, err := os.Stat(home.Path(name))
		switch {
		case err != nil:
		case info.Mode().IsRegular():
			names = append(names, name)
		case info.IsDir() && (strings.Count(name, "/") <= deepestLink || !disk.IsSymlink(home.Path(name))):
			children, _ := os.ReadDir(home.Path(name)) // The import names a folder that it needs and cannot read.
			for _, child := range children {
				list(path.Join(name, child.Name()))
			}
		}
	}
	tops, _ := os.ReadDir(home.Dir)
	for _, top := range slices.DeleteFunc(tops, func(top fs.DirEntry) bool { return !claude.HoldsConversation(top.Name()) }) {
		list(top.Name())
	}
	for _, root := range append(moreRoots, archive.Dir, notes.Dir) {
		list(root)
	}
	return names
}
