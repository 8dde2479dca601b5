package mover

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/cache"
	"ccs/internal/disk"
	"ccs/internal/parallel"
	"ccs/sessions/claude"
)

// findHolders reads every file of the data dir and of the sessions' temporary folders. It leaves packs to the archive.
func (s *scrubPlanner) findHolders() error {
	lister := fileLister{engine: s.plan.engine, seen: map[string]bool{}, unreadable: map[string]error{}}
	lister.listFolder("")
	var tempRoots []string
	for _, session := range s.alterable {
		tempRoots = append(tempRoots, s.plan.tempRoots(session, nil)...)
	}
	slices.Sort(tempRoots)
	for _, root := range tempRoots {
		lister.listFolder(root)
	}
	if s.plan.home().Implicit && s.plan.exists(backup.StateFile) {
		lister.names = append(lister.names, backup.StateFile)
	}
	lister.listLinks()

	names := lister.names
	holds := make([]bool, len(names))
	failures := make([]error, len(names))
	parallel.Times(len(names), func(i int) {
		if s.plan.ctx.Err() == nil {
			holds[i], failures[i] = archive.FileHolds(s.plan.engine.path(names[i]), s.matcher)
		}
	})
	if err := s.plan.ctx.Err(); err != nil {
		return err
	}
	s.holders = map[string]bool{}
	for i, name := range names {
		if isScrubbable(name) && s.matcher.ReplaceString(name) != name {
			return &claude.StructureError{Part: "the name of " + s.matcher.ReplaceString(name)}
		}
		if failures[i] != nil {
			lister.unreadable[name] = failures[i]
		} else if holds[i] {
			s.holders[name] = true
		}
	}
	s.leaveLinks()
	return s.leaveUnreadable(lister.unreadable)
}

// isCompressed reports whether a file is in zstd, where a marker cannot simply be written over the text.
func (s *scrubPlanner) isCompressed(name string) bool {
	f, err := disk.Open(s.plan.engine.path(name))
	if err != nil {
		return false // Reading it for the scrub reports the error.
	}
	defer f.Close()
	const magic = "\x28\xb5\x2f\xfd"
	start := make([]byte, len(magic))
	_, _ = f.ReadAt(start, 0) // A shorter file leaves zeros.
	return string(start) == magic
}

// leaveLinks names the symlinks to files that hold the text. Only a file of records is scrubbed through its link.
func (s *scrubPlanner) leaveLinks() {
	isOtherLink := func(name string) bool {
		return isScrubbable(name) && !claude.HoldsRecords(name) && disk.IsSymlink(s.plan.engine.path(name))
	}
	for _, name := range s.takeHolders(isOtherLink) {
		s.leave(name, "is a link to a file elsewhere, which still holds the text")
	}
}

// leaveUnreadable names the files that could not be searched. One that may hold a session stops the scrub.
func (s *scrubPlanner) leaveUnreadable(unreadable map[string]error) error {
	for _, name := range slices.Sorted(maps.Keys(unreadable)) {
		switch err := unreadable[name]; {
		case disk.IsMissing(err), errors.Is(err, disk.ErrNotRegular):
		case isScrubbable(name):
			return err
		default:
			s.leave(name, "cannot be read, and may hold the text")
		}
	}
	return nil
}

// fileLister lists each file once, however many symlinks lead to it.
type fileLister struct {
	engine *Engine
	names  []string
	// links are listed last, so that a file goes by its own name if it has one.
	links []string
	// seen has the real paths of the folders that were listed, and of the files that links led to.
	seen       map[string]bool
	unreadable map[string]error
}

func (l *fileLister) listFolder(folder string) {
	resolved := disk.Resolve(l.engine.path(folder))
	if l.seen[resolved] {
		return
	}
	l.seen[resolved] = true
	children, err := os.ReadDir(resolved)
	if err != nil {
		l.unreadable[folder] = err
	}
	for _, child := range children {
		name := path.Join(folder, child.Name())
		isShadowed := name == backup.StateFile && l.engine.Home.Implicit
		switch {
		case name == cache.Dir, name == lockFile, claude.HoldsLogin(name), isShadowed, isPack(name):
		case child.IsDir():
			l.listFolder(name)
		case child.Type()&fs.ModeSymlink != 0:
			l.links = append(l.links, name)
		case child.Type().IsRegular():
			l.names = append(l.names, name)
		}
	}
}

// listLinks adds the files that only a symlink leads to. It follows a link to a folder only near the top of
// the data dir, where people put one to keep their sessions on another disk.
func (l *fileLister) listLinks() {
	for len(l.links) > 0 {
		name := l.links[0]
		l.links = l.links[1:]
		target := disk.Resolve(l.engine.path(name))
		if disk.IsDir(target) {
			leadsToBackups := name == path.Dir(backup.Dir)
			if strings.Count(name, "/") <= 1 && (isScrubbable(name+"/") || leadsToBackups) {
				l.listFolder(name)
			}
		} else if !l.seen[target] && !l.seen[filepath.Dir(target)] {
			l.seen[target] = true
			l.names = append(l.names, name)
		}
	}
}

// isPack reports whether a file is a pack, of the archive or among a backup's originals.
func isPack(name string) bool {
	root, inPacks := strings.CutSuffix(path.Dir(name), archive.PacksDir)
	isRoot := root == "" || root == backup.OriginalsName(path.Base(path.Dir(path.Clean(root))))+"/"
	return inPacks && isRoot && archive.OwnerOf(path.Base(name)) != ""
}
