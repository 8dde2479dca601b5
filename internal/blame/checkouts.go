package blame

import (
	"path/filepath"
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/disk"
	"ccs/internal/gitdir"
)

// checkouts tells which directories are copies of the question's repository.
type checkouts struct {
	// roots are those on this machine. The first is the question's own.
	roots []string
	// names are what a clone is likely to be called: as a root is, or as the origin remote is.
	names []string
	known map[sessionInDir]bool
}

type sessionInDir struct {
	session *indexedSession
	dir     string
}

func newCheckouts(question Question) checkouts {
	c := checkouts{roots: append([]string{question.Root}, question.OtherRoots...), known: map[sessionInDir]bool{}}
	for _, root := range c.roots {
		c.names = append(c.names, anypath.Base(root))
	}
	if origin := gitdir.At(question.Root).Repo; origin != "" {
		c.names = append(c.names, anypath.Base(origin))
	}
	return c
}

// isLocal reports whether a directory is in one of the checkouts on this machine.
func (c checkouts) isLocal(dir string) bool {
	return slices.ContainsFunc(c.roots, func(root string) bool {
		isWithin := anypath.Contains(root, dir)
		return isWithin
	})
}

// workedIn reports whether a directory in which a session edited files was a checkout, on whichever machine.
func (c checkouts) workedIn(s *indexedSession, dir string) bool {
	key := sessionInDir{session: s, dir: dir}
	isCheckout, isKnown := c.known[key]
	if !isKnown {
		isCheckout = c.isLocal(dir) || slices.Contains(c.names, anypath.Base(dir)) || c.hasSameFiles(s, dir)
		c.known[key] = isCheckout
	}
	return isCheckout
}

// hasSameFiles reports whether the files that a session edited below a directory are here too.
// The more folders their paths have, the less that can be chance.
func (c checkouts) hasSameFiles(s *indexedSession, dir string) bool {
	const mostTried, enoughFolders = 20, 2
	folders := 0
	for _, file := range s.paths[:min(len(s.paths), mostTried)] {
		inside, isWithin := anypath.Within(dir, file)
		if isWithin && disk.Exists(filepath.Join(c.roots[0], inside)) {
			folders += strings.Count(inside, "/")
		}
		if folders >= enoughFolders {
			return true
		}
	}
	return false
}
