// Package disk is the small file interface through which ccs changes files.
// Fault tests replace it. It also holds the durable-write helpers and the lock.
package disk

import (
	"io"
	"io/fs"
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
	// Truncate cuts a file to a length.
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
	// SyncDirs is SyncDir for each of the directories that still exist. For many, it is quicker than syncing each.
	SyncDirs(names []string) error
	// SyncFiles syncs the content of closed files. For many, it is quicker than syncing each.
	SyncFiles(names []string) error
}

// Writer is a file open for writing.
type Writer interface {
	io.WriteCloser
	Sync() error
}
