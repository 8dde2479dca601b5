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
	"ccs/internal/parallel"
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
	sought := slices.DeleteFunc(slices.Clone(orphans), (*Orphan).offerCheckouts)
	parallel.Each(sought, func(o *Orphan) {
		if ctx.Err() == nil {
			o.loadFootprint()
		}
	})
	w := walker{dataDir: home.Dir, listings: map[string]*listing{}, byRoots: map[string][]*listing{}}
	deadline := time.Now().Add(TimeLimit)
	for i, o := range sought {
		// A walk serves the orphans after it too, so it may take more than its share.
		walkCtx, stop := context.WithTimeout(ctx, time.Until(deadline)/2)
		nearby := w.near(walkCtx, o.Dir, known)
		stop()
		share := time.Until(deadline) / time.Duration(len(sought)-i)
		compareCtx, stop := context.WithTimeout(ctx, max(share, minCompareTime))
		o.Consider(compareCtx, o.worthComparing(nearby))
		stop()
	}
}

// listing is what a directory holds.
type listing struct {
	dir string
	// names has each entry's name in lower case, since a disk may ignore case. It is nil if the directory was not read.
	names map[string]bool
	// subdirectories has those that could be a project.
	subdirectories []string
}

// worthComparing picks the directories that may have the orphan's name, one of its files or one of its branches.
// Going by their listings saves a look at the disk for each file in each directory.
func (o *Orphan) worthComparing(nearby []*listing) (dirs []string) {
	wanted := map[string]bool{".git": len(o.footprint.Branches) > 0}
	for name := range o.footprint.Files {
		first, _, _ := strings.Cut(name, "/")
		wanted[strings.ToLower(first)] = true
	}
	ownName := anypath.Base(o.Dir)
	for _, l := range nearby {
		if l.names == nil || filepath.Base(l.dir) == ownName || l.hasAny(wanted) {
			dirs = append(dirs, l.dir)
		}
	}
	return dirs
}

func (l *listing) hasAny(wanted map[string]bool) bool {
	fewer, more := l.names, wanted
	if len(fewer) > len(more) {
		fewer, more = more, fewer
	}
	for name, isThere := range fewer {
		if isThere && more[name] {
			return true
		}
	}
	return false
}

// walker lists directories. It remembers each listing and each walk, since orphans are often neighbours.
type walker struct {
	dataDir  string
	listings map[string]*listing
	byRoots  map[string][]*listing
}

// near is around with each directory's listing.
func (w walker) near(ctx context.Context, old string, known []string) []*listing {
	roots := searchRoots(old)
	key := strings.Join(roots, "\n")
	if nearby, isKnown := w.byRoots[key]; isKnown {
		return nearby
	}
	var nearby []*listing
	for _, dir := range w.around(ctx, roots, known) {
		if ctx.Err() == nil || w.listings[dir] != nil {
			nearby = append(nearby, w.list(dir))
		} else {
			nearby = append(nearby, &listing{dir: dir})
		}
	}
	w.byRoots[key] = nearby
	return nearby
}

// around lists the known directories, and then those below the roots, nearest first and each once.
func (w walker) around(ctx context.Context, roots, known []string) (dirs []string) {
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
	for _, root := range roots {
		level := []string{root}
		for range searchDepth {
			var next []string
			for _, dir := range level {
				if ctx.Err() != nil || len(dirs)+len(next) > maxDirectories {
					break
				}
				next = append(next, w.list(dir).subdirectories...)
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

func (w walker) list(dir string) *listing {
	if known := w.listings[dir]; known != nil {
		return known
	}
	children, _ := os.ReadDir(dir) // What cannot be read cannot be the place.
	l := &listing{dir: dir, names: make(map[string]bool, len(children))}
	for _, child := range children {
		name := child.Name()
		l.names[strings.ToLower(name)] = true
		if !child.IsDir() || strings.HasPrefix(name, ".") || slices.Contains(skippedFolders, name) {
			continue
		}
		if path := filepath.Join(dir, name); path != w.dataDir {
			l.subdirectories = append(l.subdirectories, path)
		}
	}
	w.listings[dir] = l
	return l
}
