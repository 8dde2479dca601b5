//go:build unix

package disk

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
)

// nonBlocking keeps the opening of a named pipe from waiting for a writer.
const nonBlocking = syscall.O_NONBLOCK

func (OS) Replace(name string, data []byte) error {
	// Without WithTempDir, renameio would stage the user's data in $TMPDIR.
	return renameio.WriteFile(name, data, FileMode, renameio.WithTempDir(filepath.Dir(name)))
}

func (OS) SyncDir(name string) error {
	dir, err := os.Open(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	err = dir.Sync()
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil // SMB and some FUSE disks cannot sync a directory.
	}
	return err
}

// OwnedByOther reports whether name belongs to another user, who could not
// read the private files that this process would create there.
func OwnedByOther(name string) bool {
	var stat syscall.Stat_t
	err := syscall.Stat(name, &stat)
	return err == nil && int(stat.Uid) != os.Geteuid()
}

// HasOtherLinks reports whether a file would live on under another name if this one were removed.
func HasOtherLinks(name string) bool {
	var stat syscall.Stat_t
	err := syscall.Stat(name, &stat)
	return err == nil && stat.Nlink > 1
}
