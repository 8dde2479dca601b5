package disk

import (
	"os"
	"time"
)

// Stamp is what a stat says of a file: enough to notice that it changed.
type Stamp struct {
	Size    int64 `json:"size"`
	ModTime int64 `json:"mtime"` // Unix nanoseconds
	// Changed is the inode's change time, which exposes a rewrite that kept size and mtime.
	Changed int64  `json:"ctime"`
	Inode   uint64 `json:"inode"`
	Kind    Kind   `json:"kind"`
}

// Kind tells files from directories. The zero value is a path that leads nowhere.
type Kind uint8

// The kinds of thing that a path can lead to.
const (
	Missing Kind = iota
	Regular
	Directory
	Special
)

// Modified returns the mtime.
func (s Stamp) Modified() time.Time { return time.Unix(0, s.ModTime) }

// IsSettled reports whether any further change is sure to give another stamp.
// What has only just changed can change again within the same tick of the disk's clock.
func (s Stamp) IsSettled() bool {
	const longestClockTick = 2 * time.Second
	return time.Since(s.Modified()) >= longestClockTick
}

// Dir is an open directory. Stamping its files through it is quicker than by their full paths.
type Dir struct {
	file *os.File
	fd   uintptr
}

// OpenDir opens a directory.
func OpenDir(name string) (*Dir, error) {
	f, err := openDirectory(name)
	if err != nil {
		return nil, err
	}
	return &Dir{file: f, fd: f.Fd()}, nil
}

// Names lists the directory, in no order.
func (d *Dir) Names() ([]string, error) { return d.file.Readdirnames(-1) }

// Close releases the directory.
func (d *Dir) Close() error { return d.file.Close() }

// StampOf returns a path's stamp, following symlinks. It is zero if the path leads nowhere.
func StampOf(name string) Stamp {
	return (&Dir{fd: workingDir}).Stamp(name)
}
