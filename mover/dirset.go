package mover

import (
	"maps"
	"path/filepath"
	"slices"
	"sync"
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
	dirs := slices.Sorted(maps.Keys(d.dirs))
	d.dirs = nil
	return e.FS.SyncDirs(dirs)
}
