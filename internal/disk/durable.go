package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// WriteFile replaces a file. On success the new content survives a power cut;
// on failure the file has the old content or the new.
func WriteFile(fsys FS, name string, data []byte) error {
	if err := fsys.Replace(name, data); err != nil {
		return err
	}
	return fsys.SyncDir(filepath.Dir(name))
}

// Finish ends a write whose result so far is err. It syncs w if err is nil, always closes w, and returns the first error.
func Finish(w Writer, err error) error {
	if err == nil {
		err = w.Sync()
	}
	if closeErr := w.Close(); err == nil {
		err = closeErr
	}
	return err
}

// MkdirAll creates dir and its parents, durably.
func MkdirAll(fsys FS, dir string) error {
	for _, missing := range MissingDirs(dir) {
		if err := fsys.Mkdir(missing); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		if err := fsys.SyncDir(filepath.Dir(missing)); err != nil {
			return err
		}
	}
	return nil
}

// MissingDirs lists what MkdirAll would create, outermost first.
func MissingDirs(dir string) []string {
	if Exists(dir) || filepath.Dir(dir) == dir {
		return nil
	}
	return append(MissingDirs(filepath.Dir(dir)), dir)
}

// MkdirIgnored creates a folder that git ignores, since some people keep their data dir in git.
func MkdirIgnored(fsys FS, dir string) error {
	ignore := filepath.Join(dir, ".gitignore")
	if Exists(ignore) {
		return nil
	}
	if err := MkdirAll(fsys, dir); err != nil {
		return err
	}
	return WriteFile(fsys, ignore, []byte("*\n"))
}

// RemoveIfExists removes a file if it is there.
func RemoveIfExists(fsys FS, name string) error {
	if err := fsys.Remove(name); !IsMissing(err) {
		return err
	}
	return nil
}

// RemoveAll removes a tree without following symlinks.
func RemoveAll(fsys FS, name string) error {
	info, err := os.Lstat(name)
	if err != nil || !info.IsDir() {
		return RemoveIfExists(fsys, name)
	}
	children, err := os.ReadDir(name)
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := RemoveAll(fsys, filepath.Join(name, child.Name())); err != nil {
			return err
		}
	}
	return fsys.Rmdir(name)
}

// IsMissing reports whether err says that a path leads nowhere.
func IsMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
