package blame

import (
	"path/filepath"
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/disk"
)

// checkouts tells which directories are copies of the question's repository.
type checkouts struct {
	// roots are those on this machine. The first is the question's own.
	roots []string
	known map[sessionInDir]bool
}

type sessionInDir struct {
	session *indexedSession
	dir     string
}

func newCheckouts(question Question) checkouts {
	return checkouts{roots: append([]string{question.Root}, question.OtherRoots...), known: map[sessionInDir]bool{}}
}

// isLocal reports whether a directory is in one of the checkouts on this machine.
func (c checkouts) isLocal(dir string) bool {
	return slices.ContainsFunc(c.roots, func(root string) bool {
		_, isWithin := anypath.Within(root, dir)
		return isWithin
	})
}

// workedIn reports whether a directory in which a session edited files was a checkout, on whichever machine.
func (c checkouts) workedIn(s *indexedSession, dir string) bool {
	key := sessionInDir{session: s, dir: dir}
	isCheckout, isKnown := c.known[key]
	if !isKnown {
		isCheckout = c.isLocal(dir) || c.hasSameName(dir) || c.hasSameFiles(s, dir)
		c.known[key] = isCheckout
	}
	return isCheckout
}

func (c checkouts) hasSameName(dir string) bool {
	return slices.ContainsFunc(c.roots, func(root string) bool { return anypath.Base(root) == anypath.Base(dir) })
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
