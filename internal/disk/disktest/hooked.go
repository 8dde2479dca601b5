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
	Before func(op, name string) error
	// after is told of each change that was made.
	after func(op, name, other string)
	// One operation runs at a time, so the hooks need no lock.
	mu sync.Mutex
}

func (h *Hooked) do(op, name, other string, work func() error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.Before != nil {
		if err := h.Before(op, name); err != nil {
			return &fs.PathError{Op: op, Path: name, Err: err}
		}
	}
	err := work()
	if err == nil && h.after != nil {
		h.after(op, name, other)
	}
	return err
}

var host disk.OS

func (h *Hooked) Open(name string) (r *disk.Reader, err error) {
	return r, h.do("open", name, "", func() error { r, err = host.Open(name); return err })
}

func (h *Hooked) Create(name string, mode fs.FileMode) (disk.Writer, error) {
	w := &writer{Hooked: h, name: name}
	return w, h.do("create", name, "", func() (err error) { w.file, err = host.Create(name, mode); return err })
}

func (h *Hooked) Append(name string) (disk.Writer, error) {
	w := &writer{Hooked: h, name: name}
	return w, h.do("append", name, "", func() (err error) { w.file, err = host.Append(name); return err })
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
	return h.do("sync", name, "", func() error { _, err := os.Stat(name); return err })
}

func (h *Hooked) SyncFiles(names []string) error {
	for _, name := range names {
		if err := h.SyncDir(name); err != nil {
			return err
		}
	}
	return nil
}

type writer struct {
	*Hooked
	name string
	file disk.Writer
}

// Write that is made to fail writes half, as on a disk that fills up.
func (w *writer) Write(p []byte) (n int, err error) {
	tried := false
	err = w.do("write", w.name, "", func() error {
		tried = true
		n, err = w.file.Write(p)
		return err
	})
	if !tried {
		n, _ = w.file.Write(p[:len(p)/2])
	}
	return n, err
}

func (w *writer) Sync() error { return w.do("sync", w.name, "", func() error { return nil }) }

func (w *writer) Close() error {
	defer w.file.Close()
	return w.do("close", w.name, "", func() error { return nil })
}
