package disk

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/tidwall/gjson"
)

// WriteFile replaces a file. On success the new content survives a power cut;
// on failure the file has the old content or the new.
func WriteFile(fsys FS, name string, data []byte) error {
	if err := fsys.Replace(name, data); err != nil {
		return err
	}
	return fsys.SyncDir(filepath.Dir(name))
}

// Finish syncs w unless writing it failed with err, and closes it.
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

// MkdirIgnored creates a folder that git ignores, since people commit their data dir.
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

// Discard removes a file if it is there.
func Discard(fsys FS, name string) error {
	if err := fsys.Remove(name); !IsMissing(err) {
		return err
	}
	return nil
}

// RemoveAll removes a tree without following symlinks.
func RemoveAll(fsys FS, name string) error {
	info, err := os.Lstat(name)
	if err != nil || !info.IsDir() {
		return Discard(fsys, name)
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

// EncodeJSON is how ccs stores JSON: readable, and with no escapes that JSON does not need.
func EncodeJSON(value any) ([]byte, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	err := encoder.Encode(value)
	return data.Bytes(), err
}

// ErrDamaged reports a stored file that is not as it was written. Its text follows the file's name.
var ErrDamaged = errors.New("is damaged")

// ReadJSON reads a stored file, whose format must be one from 1 up to the newest that this release knows.
func ReadJSON(name string, newest int, value any) error {
	data, err := ReadSmall(name, 1<<30)
	if err != nil {
		return err
	}
	if err := DecodeJSON(data, newest, value); err != nil {
		return fmt.Errorf("%s %w", name, err)
	}
	return nil
}

// DecodeJSON is ReadJSON for bytes. Its errors follow the name of what was read.
func DecodeJSON(data []byte, newest int, value any) error {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if version := gjson.GetBytes(data, "version").Int(); version > int64(newest) {
		return fmt.Errorf("has format %d, and this ccs reads up to %d; upgrade ccs", version, newest)
	} else if version < 1 {
		return fmt.Errorf("%w: it has no version", ErrDamaged)
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}
