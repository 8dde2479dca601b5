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
	searchDepth    = 3
	maxDirectories = 20000
	// minCompareTime is what an orphan gets for comparing directories, even when the time is up.
	minCompareTime = 20 * time.Millisecond
)

var skippedFolders = []string{"node_modules", "vendor", "target", "venv", "__pycache__", "Library", "AppData"}

// Search looks for each orphan around its old place, among the known projects, and in the directory here. It fills in their Candidates.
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
		walkCtx, stop := context.WithTimeout(ctx, share/2)
		dirs := w.around(walkCtx, o.Dir, known)
		stop()
		compareCtx, stop := context.WithTimeout(ctx, max(share/2, minCompareTime))
		o.Consider(compareCtx, dirs)
		stop()
	}
}

// walker lists directories. It remembers each listing, since orphans are often neighbours.
type walker struct {
	dataDir  string
	children map[string][]string
}

// around lists the known directories, and then those near the old place, nearest first and each once.
func (w walker) around(ctx context.Context, old string, known []string) (dirs []string) {
	seen := map[string]bool{"": true}
	add := func(more ...string) {
		for _, dir := range more {
			if !seen[dir] {
				seen[dir] = true
				dirs = append(dirs, dir)
			}
		}
	}
	add(known...)
	for _, root := range searchRoots(old) {
		level := []string{root}
		for range searchDepth {
			var next []string
			for _, dir := range level {
				if ctx.Err() != nil || len(dirs)+len(next) > maxDirectories {
					break
				}
				next = append(next, w.subdirectories(dir)...)
			}
			add(next...)
			level = next
		}
	}
	return dirs
}

// searchRoots returns the directories to search below: the old place's two nearest ancestors that exist, and the user's home.
// The second ancestor is left out if it is at the top of the file system, which has system folders and other people's.
func searchRoots(old string) []string {
	var roots []string
	dir := old
	for filepath.IsAbs(dir) && !isTopLevel(dir) && len(roots) < 2 {
		dir = filepath.Dir(dir)
		isNearest := len(roots) == 0
		if disk.IsDir(dir) && (isNearest || !isTopLevel(dir)) {
			roots = append(roots, disk.Resolve(dir))
		}
	}
	if userHome, err := os.UserHomeDir(); err == nil {
		roots = append(roots, disk.Resolve(userHome))
	}
	return roots
}

func isTopLevel(dir string) bool { return len(anypath.Parts(dir)) <= 1 }

// subdirectories lists the directories in dir that could be a project.
func (w walker) subdirectories(dir string) []string {
	found, listed := w.children[dir]
	if listed {
		return found
	}
	children, _ := os.ReadDir(dir) // What cannot be read cannot be the place.
	for _, child := range children {
		path := filepath.Join(dir, child.Name())
		isSkipped := strings.HasPrefix(child.Name(), ".") || slices.Contains(skippedFolders, child.Name()) || path == w.dataDir
		if child.IsDir() && !isSkipped {
			found = append(found, path)
		}
	}
	w.children[dir] = found
	return found
}
