// Package disk is the small file interface through which ccs changes files.
// Fault tests replace it. It also holds the durable-write helpers and the lock.
package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Everything ccs creates is private to its user.
const (
	FileMode fs.FileMode = 0o600
	DirMode  fs.FileMode = 0o700
)

// FS lists the operations that a change is made of. None of them makes a
// directory entry durable; SyncDir does.
type FS interface {
	// Open opens a regular file for reading, and refuses any other kind.
	Open(name string) (*Reader, error)
	// Create makes a new file, and fails if the name is taken.
	Create(name string, mode fs.FileMode) (Writer, error)
	// Append opens an existing file for appending.
	Append(name string) (Writer, error)
	// Replace swaps in a whole file atomically, with its content synced.
	Replace(name string, data []byte) error
	Truncate(name string, size int64) error
	SetModTime(name string, at time.Time) error
	Link(existing, name string) error
	Symlink(target, name string) error
	// Rename replaces whatever is at the new name.
	Rename(from, to string) error
	// RenameNew fails with fs.ErrExist if the new name is taken.
	RenameNew(from, to string) error
	Remove(name string) error
	Mkdir(name string) error
	// Rmdir removes an empty directory, and never a symlink to one.
	Rmdir(name string) error
	SyncDir(name string) error
	// SyncFiles syncs the content of closed files on one device, which for many is quicker than one by one.
	SyncFiles(names []string) error
}

// Writer is a file open for writing.
type Writer interface {
	io.WriteCloser
	Sync() error
}

// Reader is a regular file, with its stamp at the time it was opened.
type Reader struct {
	*os.File
	Info fs.FileInfo
}

// Size returns the file's length when it was opened.
func (r *Reader) Size() int64 { return r.Info.Size() }

// ErrNotRegular reports a pipe, device or directory where a file was expected.
var ErrNotRegular = errors.New("not a regular file")

// Open opens a regular file. A named pipe is refused without waiting for a writer.
func Open(name string) (*Reader, error) {
	f, err := os.OpenFile(name, os.O_RDONLY|nonBlocking, 0)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = &fs.PathError{Op: "open", Path: name, Err: ErrNotRegular}
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &Reader{f, info}, nil
}

// ReadSmall reads a file of at most limit bytes.
func ReadSmall(name string, limit int64) ([]byte, error) {
	f, err := Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if f.Size() > limit {
		return nil, fmt.Errorf("%s is %d bytes long; the limit is %d", name, f.Size(), limit)
	}
	data := make([]byte, f.Size())
	n, err := io.ReadFull(f, data)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return data[:n], err
}

// Exists reports whether anything, even a dangling symlink, has this name.
func Exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// IsDir reports whether name leads to a directory.
func IsDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// Same reports whether two names lead to one file or directory.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// LinkTarget is the file to replace so that a symlink at name keeps working. It need not exist.
func LinkTarget(name string) string {
	for range 40 { // Linux gives up on a loop after as many.
		target, err := os.Readlink(name)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(Resolve(filepath.Dir(name)), target)
		}
		name = target
	}
	return name
}

// Resolve follows the symlinks in a path that exists, and leaves any other as it is.
func Resolve(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

// IsSymlink reports whether name itself is a symlink.
func IsSymlink(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// IsEmptyDir reports whether name itself is a directory with nothing in it.
func IsEmptyDir(name string) bool {
	children, err := os.ReadDir(name)
	return err == nil && len(children) == 0 && !IsSymlink(name)
}
