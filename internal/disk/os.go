package disk

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// OS is the real disk. FS describes its methods.
type OS struct{}

func (OS) Open(name string) (*Reader, error)      { return Open(name) }
func (OS) Truncate(name string, size int64) error { return os.Truncate(name, size) }
func (OS) Link(existing, name string) error       { return os.Link(existing, name) }
func (OS) Symlink(target, name string) error      { return os.Symlink(target, name) }
func (OS) Rename(from, to string) error           { return os.Rename(from, to) }
func (OS) Remove(name string) error               { return os.Remove(name) }
func (OS) Mkdir(name string) error                { return os.Mkdir(name, DirMode) }

func (OS) SetModTime(name string, at time.Time) error { return os.Chtimes(name, time.Time{}, at) }

func (OS) Create(name string, mode fs.FileMode) (Writer, error) {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, FileMode)
	if err != nil {
		return nil, err
	}
	if mode != FileMode {
		_ = f.Chmod(mode) // FAT and some network disks have no modes to keep.
	}
	return f, nil
}

func (OS) Append(name string) (Writer, error) {
	return os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
}

func (OS) Rmdir(name string) error {
	if info, err := os.Lstat(name); err == nil && !info.IsDir() {
		return &fs.PathError{Op: "rmdir", Path: name, Err: syscall.ENOTDIR}
	}
	return os.Remove(name)
}

func (OS) RenameNew(from, to string) error {
	err := renameExclusive(from, to)
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		// NFS and some FUSE disks cannot rename exclusively, so the check and the rename are two steps there.
		if !Exists(to) {
			return os.Rename(from, to)
		}
		err = fs.ErrExist
	}
	if err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return nil
}
