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
	// A main checkout may have been renamed, and something else put in its place.
	if gitdir.PlaceOfRoot(repository.Root).SameRepository(repository.Place) {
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
		// The others still hold after a worktree was removed.
		if isInside(s.Dir) || isInside(s.Facts.WorktreeOf) || hasOrigin(repository, s.Repo) {
			return true
		}
		return repository.Root != "" && s.Repository().Dir == repository.Root
	}
}

func isHomeOrAbove(dir string) bool {
	home, _ := os.UserHomeDir() // Without a home, only the root is too wide.
	holdsHome := anypath.Contains(disk.Resolve(dir), disk.Resolve(home))
	return home != "" && holdsHome || filepath.Dir(dir) == dir
}

func isBelowAny(folders []string, dir string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		isBelow := anypath.Contains(folder, dir)
		return isBelow
	})
}

func isCheckoutOf(repository gitdir.Info, dir string) bool {
	other := gitdir.Describe(dir)
	return repository.SameRepository(other.Place) || hasOrigin(repository, other.Repo)
}

// hasOrigin compares names of the form "owner/name". A name with no owner is only a folder's, which any project may share.
func hasOrigin(repository gitdir.Info, name string) bool {
	return strings.Contains(name, "/") && name == repository.Repo
}

// RepositoryMatcher returns the test for a repository as a person types it: any directory of it, also one that is gone, or a name.
// A name is the repository's as lists show it, its folder's, or "owner/name" of its origin. Letter case does not matter in it.
func RepositoryMatcher(typed, workingDir string, list []*sessions.Session) func(*sessions.Session) bool {
	picked := map[string]bool{}
	if !isSpelledAsPath(typed) {
		picked = repositoriesNamed(strings.TrimRight(typed, `/\`), list)
	}
	if len(picked) == 0 {
		picked = repositoriesAt(RecordedPath(anypath.From(workingDir, typed)), list)
	}
	return func(s *sessions.Session) bool { return picked[s.Repository().Dir] }
}

func repositoriesNamed(name string, list []*sessions.Session) map[string]bool {
	picked, seen := map[string]bool{}, map[string]bool{}
	name = strings.TrimSuffix(name, ".git")
	for _, s := range list {
		repository := s.Repository()
		names := []string{s.Repo}
		if !seen[repository.Dir] {
			seen[repository.Dir] = true
			folder := strings.TrimSuffix(anypath.Base(repository.Dir), ".git")
			names = append(names, repository.Name, folder, gitdir.PlaceOfRoot(repository.Dir).Origin())
		}
		if slices.ContainsFunc(names, func(other string) bool { return other != "" && strings.EqualFold(other, name) }) {
			picked[repository.Dir] = true
		}
	}
	return picked
}

func repositoriesAt(path string, list []*sessions.Session) map[string]bool {
	picked := map[string]bool{}
	resolved := disk.Resolve(path)
	for _, s := range list {
		repository := s.Repository()
		for _, dir := range []string{s.Dir, repository.Dir, repository.Worktree} {
			if dir != "" && (dir == path || dir == resolved) {
				picked[repository.Dir] = true
			}
		}
	}
	if root := gitdir.Describe(resolved).Root; len(picked) == 0 && root != "" {
		picked[root] = true
	}
	return picked
}
