package relink

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ccs/internal/anypath"
	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/sessions/claude"
)

const (
	// TimeLimit bounds a whole search. Each orphan gets an equal share of what is left.
	TimeLimit = 4 * time.Second
	// The search goes this far below the old place's nearest ancestor, its parent, and the user's home.
	depth           = 3
	mostDirectories = 20000
)

var skipped = []string{"node_modules", "vendor", "target", "venv", "__pycache__", "Library", "AppData"}

// Search looks for each orphan around its old place, among the known projects, and in here.
func Search(ctx context.Context, home claude.Home, orphans []*Orphan, projects []*catalog.Project, here string) {
	known := []string{here}
	for _, p := range projects {
		if p.Exists {
			known = append(known, disk.Resolve(p.Dir))
		}
	}
	w := walker{dataDir: home.Dir, children: map[string][]string{}}
	deadline := time.Now().Add(TimeLimit)
	for i, o := range orphans {
		share := time.Until(deadline) / time.Duration(len(orphans)-i)
		walking, stop := context.WithTimeout(ctx, share/2)
		dirs := w.around(walking, o.Dir, known)
		stop()
		weighing, stop := context.WithTimeout(ctx, max(share/2, 20*time.Millisecond))
		o.Consider(weighing, dirs)
		stop()
	}
}

// walker remembers the listings, since orphans are often neighbours.
type walker struct {
	dataDir  string
	children map[string][]string
}

// around lists directories, nearest first.
func (w walker) around(ctx context.Context, old string, known []string) (dirs []string) {
	seen := map[string]bool{"": true}
	add := func(more ...string) {
		for _, dir := range more {
			if !seen[dir] {
				seen[dir], dirs = true, append(dirs, dir)
			}
		}
	}
	add(known...)
	for _, root := range roots(old) {
		level := []string{root}
		for range depth {
			var next []string
			for _, dir := range level {
				if ctx.Err() != nil || len(dirs)+len(next) > mostDirectories {
					break
				}
				next = append(next, w.list(dir)...)
			}
			add(next...)
			level = next
		}
	}
	return dirs
}

// roots never includes the top of the file system, which has system folders and other people's.
func roots(old string) (dirs []string) {
	for dir := old; filepath.IsAbs(dir) && len(anypath.Parts(dir)) > 1 && len(dirs) < 2; {
		if dir = filepath.Dir(dir); disk.IsDir(dir) && (len(dirs) == 0 || len(anypath.Parts(dir)) > 1) {
			dirs = append(dirs, disk.Resolve(dir))
		}
	}
	if userHome, err := os.UserHomeDir(); err == nil {
		dirs = append(dirs, disk.Resolve(userHome))
	}
	return dirs
}

func (w walker) list(dir string) []string {
	found, listed := w.children[dir]
	if listed {
		return found
	}
	children, _ := os.ReadDir(dir) // What cannot be read cannot be the place.
	for _, child := range children {
		path := filepath.Join(dir, child.Name())
		if child.IsDir() && !strings.HasPrefix(child.Name(), ".") && !slices.Contains(skipped, child.Name()) && path != w.dataDir {
			found = append(found, path)
		}
	}
	w.children[dir] = found
	return found
}
