package catalog

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/disk"
	"ccs/internal/gitdir"
	"ccs/sessions"
)

// InRepositoryOf returns a test for the sessions of the repository that holds dir: those in its checkout, in its worktrees,
// in their subdirectories, and in other clones of its origin. Outside a repository, it takes dir and its subdirectories.
func InRepositoryOf(dir string) func(*sessions.Session) bool {
	resolved := disk.Resolve(dir)
	repository := gitdir.Describe(resolved)
	tops := []string{dir, resolved}
	if repository.Worktree != "" {
		tops = append(tops, repository.Worktree)
	}
	// A bare repository has no main checkout, and its Root is only the folder that it lies in.
	if repository.Root != "" && gitdir.At(repository.Root).SameRepository(repository) {
		tops = append(tops, repository.Root)
	}
	// Nearly every project is below the home directory, which does not make them one project.
	folders := slices.DeleteFunc(tops, isHomeOrAbove)

	verdicts := map[string]bool{}
	isInside := func(other string) bool {
		verdict, isKnown := verdicts[other]
		if !isKnown {
			isSame := other == dir || other == resolved
			verdict = isSame || isBelowAny(folders, other) || isCheckoutOf(repository, other)
			verdicts[other] = verdict
		}
		return verdict
	}
	return func(s *sessions.Session) bool {
		// The last two still hold after a worktree was removed.
		return isInside(s.Dir) || isInside(s.Facts.WorktreeOf) || hasOrigin(repository, s.Repo)
	}
}

func isHomeOrAbove(dir string) bool {
	home, _ := os.UserHomeDir() // Without a home, only the root is too wide.
	_, holdsHome := anypath.Within(disk.Resolve(dir), disk.Resolve(home))
	return home != "" && holdsHome || filepath.Dir(dir) == dir
}

func isBelowAny(folders []string, dir string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		_, isBelow := anypath.Within(folder, dir)
		return isBelow
	})
}

func isCheckoutOf(repository gitdir.Info, dir string) bool {
	other := gitdir.Describe(dir)
	return repository.SameRepository(other) || hasOrigin(repository, other.Repo)
}

// hasOrigin compares names of the form "owner/name". A name with no owner is only a folder's, which any project may share.
func hasOrigin(repository gitdir.Info, name string) bool {
	return strings.Contains(name, "/") && name == repository.Repo
}
