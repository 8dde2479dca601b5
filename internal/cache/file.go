package cache

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// Dir is where the disposable files are, relative to the data dir.
const Dir = claude.OwnDir + "/cache"

// databaseFile is a database on disk, with the files that SQLite keeps beside it.
type databaseFile struct {
	home claude.Home
	name string
}

func (f databaseFile) path() string { return f.home.Path(Dir, f.name) }

// copyPath is where a compacted copy is written before it replaces the database.
func (f databaseFile) copyPath() string { return f.path() + ".new" }

func (f databaseFile) inode() uint64 { return disk.StampOf(f.path()).Inode }

// address is the file's URI. It has SQLite give its other files the mode of this one.
func (f databaseFile) address() string {
	escaped := strings.ReplaceAll(url.QueryEscape(filepath.ToSlash(f.path())), "+", "%20")
	return "file:" + escaped + "?modeof=" + escaped
}

// create makes the missing files ahead of SQLite, which would make them readable by all.
// It writes nothing to a data dir that is missing or is another user's.
func (f databaseFile) create() error {
	if !disk.IsDir(f.home.Dir) || disk.OwnedByOther(f.home.Dir) {
		return os.ErrPermission
	}
	if !disk.Exists(f.path()) {
		if err := disk.MkdirIgnored(disk.OS{}, f.home.Path(claude.OwnDir)); err != nil {
			return err
		}
		if err := os.MkdirAll(f.home.Path(Dir), disk.DirMode); err != nil {
			return err
		}
	}
	for _, path := range []string{f.path(), f.path() + "-shm"} {
		if disk.StampOf(path).Kind == disk.Special {
			return disk.ErrNotRegular
		}
		file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, disk.FileMode)
		if err != nil {
			return err
		}
		if err := file.Close(); err != nil {
			return err
		}
	}
	return nil
}

func (f databaseFile) remove() error {
	var err error
	for _, suffix := range []string{"-wal", "-shm", "-journal", ""} {
		err = errors.Join(err, disk.RemoveIfExists(disk.OS{}, f.path()+suffix))
	}
	return err
}
