package disk

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

const nonBlocking = 0

// Replace is written out because renameio exports nothing on Windows.
func (o OS) Replace(name string, data []byte) error {
	staged := filepath.Join(filepath.Dir(name), "."+filepath.Base(name)+rand.Text())
	err := writeNew(o, staged, data)
	if err == nil {
		err = os.Rename(staged, name)
	}
	if err != nil {
		return errors.Join(err, RemoveIfExists(o, staged))
	}
	return nil
}

// SyncDir does nothing: Windows has no documented way to flush a directory.
func (OS) SyncDir(string) error { return nil }

// OwnedByOther is false: a new file inherits its folder's access list.
func OwnedByOther(string) bool { return false }

func renameExclusive(from, to string) error {
	source, err := windows.UTF16PtrFromString(from)
	if err != nil {
		return err
	}
	target, err := windows.UTF16PtrFromString(to)
	if err != nil {
		return err
	}
	return windows.MoveFileEx(source, target, windows.MOVEFILE_WRITE_THROUGH)
}

// HasOtherLinks reports whether a file would live on under another name if this one were removed.
func HasOtherLinks(name string) bool {
	f, err := os.Open(name)
	if err != nil {
		return false
	}
	defer f.Close()
	var info windows.ByHandleFileInformation
	err = windows.GetFileInformationByHandle(windows.Handle(f.Fd()), &info)
	return err == nil && info.NumberOfLinks > 1
}

func syncDevices([]string) error { return errors.ErrUnsupported }

// writeNew creates a file and syncs its content, but not its name.
func writeNew(fsys FS, name string, data []byte) error {
	w, err := fsys.Create(name, FileMode)
	if err != nil {
		return err
	}
	_, err = w.Write(data)
	return Finish(w, err)
}
