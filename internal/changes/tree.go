package changes

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/gitdir"
	"ccs/sessions"
)

// tree names files as a patch does: from the top of the checkout or, outside git, from the session's directory.
type tree struct {
	// roots has that directory, and then the path that it had before it was renamed.
	roots []string
	// start is where the session began, and where its relative paths start.
	start string
}

func treeOf(s *sessions.Session, edits []sessions.FileEdit) tree {
	repository := s.Repository()
	root := cmp.Or(repository.Worktree, repository.Dir)
	if !anypath.Contains(root, s.Dir) {
		root = checkoutAround(s.Dir)
	}
	editedIn := func(dir string) bool {
		return slices.ContainsFunc(edits, func(edit sessions.FileEdit) bool { return anypath.Contains(dir, edit.File) })
	}
	if editedIn(s.Facts.Worktree) {
		root = s.Facts.Worktree
	}
	t := tree{roots: []string{root}, start: cmp.Or(s.Facts.FirstDir, s.Dir)}
	if anypath.Contains(root, t.start) {
		return t
	}
	// The session was moved, and its edits still have the old paths.
	oldRoot := checkoutAround(t.start)
	if below, _ := anypath.Within(root, s.Dir); below != "" && oldRoot == t.start {
		oldRoot = strings.TrimSuffix(oldRoot, "/"+strings.TrimPrefix(below, "/"))
	}
	if _, err := os.Stat(t.start); err != nil {
		t.roots = append(t.roots, oldRoot)
	} else if !editedIn(root) {
		t.roots = []string{oldRoot}
	}
	return t
}

// checkoutAround is the top of the checkout that holds dir, or dir itself outside git.
func checkoutAround(dir string) string {
	for above := dir; above != ""; above = anypath.Parent(above) {
		if gitdir.PlaceAt(above) != (gitdir.Place{}) {
			return above
		}
	}
	return dir
}

// nameOf is a file's path from the root. For a file that a patch cannot reach, it is the absolute path.
func (t tree) nameOf(file string) string {
	if !anypath.IsAbs(file) && t.start != "" {
		file = anypath.Join(t.start, file)
	}
	file = cleanSlashed(file)
	for _, root := range t.roots {
		tail, within := anypath.Within(cleanSlashed(root), file)
		isGitsOwn := slices.Contains(strings.Split(tail, "/"), ".git")
		if root != "" && within && !isGitsOwn {
			return path.Clean(strings.TrimPrefix(tail, "/"))
		}
	}
	return file
}

func isOutside(name string) bool { return anypath.IsAbs(name) || strings.HasPrefix(name, "../") }

func cleanSlashed(file string) string {
	if anypath.IsWindowsPath(file) {
		file = anypath.Slashed(file)
	}
	return path.Clean(file)
}
