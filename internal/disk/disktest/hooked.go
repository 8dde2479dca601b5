// Package disktest has disks for tests: one whose operations can fail, and one that loses power.
package disktest

import (
	"io/fs"
	"os"
	"sync"
	"time"

	"ccs/internal/disk"
)

// Hooked is the real disk, with a call before each operation that can make it fail.
// It never really syncs, which would only slow tests down.
type Hooked struct {
	// Before is called before each operation. If it returns an error, the operation fails with it and is not carried out.
	Before func(op, name string) error
	// after is called after each operation that succeeded. source is the existing name in a link or a rename.
	after func(op, name, source string)
	// mu lets one operation run at a time, so the hooks need no lock.
	mu sync.Mutex
}

// do runs an operation between the two hooks.
func (h *Hooked) do(op, name, source string, operation func() error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.Before != nil {
		if err := h.Before(op, name); err != nil {
			return &fs.PathError{Op: op, Path: name, Err: err}
		}
	}
	err := operation()
	if err == nil && h.after != nil {
		h.after(op, name, source)
	}
	return err
}

// host is the real disk. The methods below implement the same interface by way of it.
var host disk.OS

func (h *Hooked) Open(name string) (*disk.Reader, error) {
	var r *disk.Reader
	err := h.do("open", name, "", func() (err error) {
		r, err = host.Open(name)
		return err
	})
	return r, err
}

func (h *Hooked) Create(name string, mode fs.FileMode) (disk.Writer, error) {
	w := &writer{disk: h, name: name}
	err := h.do("create", name, "", func() (err error) {
		w.file, err = host.Create(name, mode)
		return err
	})
	return w, err
}

func (h *Hooked) Append(name string) (disk.Writer, error) {
	w := &writer{disk: h, name: name}
	err := h.do("append", name, "", func() (err error) {
		w.file, err = host.Append(name)
		return err
	})
	return w, err
}

func (h *Hooked) Replace(name string, data []byte) error {
	return h.do("replace", name, "", func() error {
		_ = os.Remove(name) // Renaming over a file would make ext4 flush.
		return os.WriteFile(name, data, disk.FileMode)
	})
}

func (h *Hooked) Truncate(name string, size int64) error {
	return h.do("truncate", name, "", func() error { return host.Truncate(name, size) })
}

func (h *Hooked) SetModTime(name string, at time.Time) error {
	return h.do("chtimes", name, "", func() error { return host.SetModTime(name, at) })
}

func (h *Hooked) Link(existing, name string) error {
	return h.do("link", name, existing, func() error { return host.Link(existing, name) })
}

func (h *Hooked) Symlink(target, name string) error {
	return h.do("symlink", name, "", func() error { return host.Symlink(target, name) })
}

func (h *Hooked) Rename(from, to string) error {
	return h.do("rename", to, from, func() error { return host.Rename(from, to) })
}

func (h *Hooked) RenameNew(from, to string) error {
	return h.do("rename", to, from, func() error { return host.RenameNew(from, to) })
}

func (h *Hooked) Remove(name string) error {
	return h.do("remove", name, "", func() error { return host.Remove(name) })
}

func (h *Hooked) Mkdir(name string) error {
	return h.do("mkdir", name, "", func() error { return host.Mkdir(name) })
}

func (h *Hooked) Rmdir(name string) error {
	return h.do("remove", name, "", func() error { return host.Rmdir(name) })
}

func (h *Hooked) SyncDir(name string) error {
	return h.do("sync", name, "", func() error {
		_, err := os.Stat(name)
		return err
	})
}

func (h *Hooked) SyncDirs(names []string) error {
	for _, name := range names {
		if err := h.SyncDir(name); err != nil && !disk.IsMissing(err) {
			return err
		}
	}
	return nil
}

func (h *Hooked) SyncFiles(names []string) error {
	for _, name := range names {
		if err := h.SyncDir(name); err != nil {
			return err
		}
	}
	return nil
}

// writer is an open file whose operations go through the hooks too.
type writer struct {
	disk *Hooked
	name string
	file disk.Writer
}

// Write writes half of p when the hook makes it fail, as happens on a disk that fills up.
func (w *writer) Write(p []byte) (n int, err error) {
	allowed := false
	err = w.disk.do("write", w.name, "", func() error {
		allowed = true
		n, err = w.file.Write(p)
		return err
	})
	if !allowed {
		n, _ = w.file.Write(p[:len(p)/2])
	}
	return n, err
}

func (w *writer) Sync() error { return w.disk.do("sync", w.name, "", func() error { return nil }) }

func (w *writer) Close() error {
	defer w.file.Close()
	return w.disk.do("close", w.name, "", func() error { return nil })
}
