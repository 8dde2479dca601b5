package mover

import (
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"ccs/internal/disk"
)

// dirSet collects directories to sync together.
type dirSet struct {
	mu   sync.Mutex
	dirs map[string]bool
}

// add notes that the entry at path was made, renamed or removed, so that its directory needs a sync.
func (d *dirSet) add(path string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.dirs == nil {
		d.dirs = map[string]bool{}
	}
	d.dirs[filepath.Dir(path)] = true
}

// sync syncs the directories that still exist, and empties the set.
func (d *dirSet) sync(e *Engine) error {
	var group errgroup.Group
	group.SetLimit(e.Workers)
	for _, dir := range slices.Sorted(maps.Keys(d.dirs)) {
		group.Go(func() error {
			err := e.FS.SyncDir(dir)
			if disk.IsMissing(err) {
				return nil
			}
			return err
		})
	}
	d.dirs = nil
	return group.Wait()
}
