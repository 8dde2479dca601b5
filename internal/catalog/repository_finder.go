package catalog

import (
	"cmp"
	"strings"
	"sync"

	"ccs/internal/anypath"
	"ccs/internal/disk"
	"ccs/internal/gitdir"
	"ccs/sessions"
)

// repositoryFinder says which repository each session of a snapshot belongs to.
//
// For a directory that exists, git's files decide. For one that is gone, it takes the first of these that says anything:
// what was recorded of a session there, git's own lists of worktrees, the path, and the origin that a hook noted.
// A likeness of names is never enough, since two unrelated folders must not be merged.
type repositoryFinder struct {
	list []sessions.Session

	once  sync.Once
	byDir map[string]sessions.Repository
	// names has each repository's name, by its Dir.
	names map[string]string
	// recorded has the repository of each link's sessions, where their directory is gone or is now another repository's.
	recorded map[recordedLink]sessions.Repository
}

// RepositoryOf implements sessions.RepositoryFinder.
func (f *repositoryFinder) RepositoryOf(s *sessions.Session) sessions.Repository {
	f.once.Do(f.findAll)
	repository, isKnown := f.byDir[s.Dir]
	if !isKnown { // It is a copy of a session, with another directory.
		return sessions.Repository{Dir: s.Dir, Name: anypath.Base(s.Dir)}
	}
	if len(f.recorded) > 0 {
		if own, hasOwn := f.recorded[recordedLinkOf(s)]; hasOwn {
			repository = own
		}
	}
	repository.Name = f.names[repository.Dir]
	return repository
}

func (f *repositoryFinder) findAll() {
	e := newEvidence(f.list)
	f.byDir = make(map[string]sessions.Repository, len(e.dirs))
	f.recorded = map[recordedLink]sessions.Repository{}
	f.names = map[string]string{}
	for dir, facts := range e.dirs {
		f.byDir[dir] = e.repositoryOf(dir)
		f.names[f.byDir[dir].Dir] = ""
		// One path can have been a worktree of several repositories in turn.
		for _, link := range facts.links {
			if own := e.follow(link); link.worktree != "" && own.Dir != f.byDir[dir].Dir && e.outranksDisk(link) {
				f.recorded[link] = own
				f.names[own.Dir] = ""
			}
		}
	}
	named := make([]*Project, 0, len(f.names))
	for dir := range f.names {
		named = append(named, &Project{Dir: dir})
	}
	assignNames(named, 1)
	taken := map[string]bool{}
	for _, p := range named {
		taken[p.Name] = true
	}
	for _, p := range named {
		f.names[p.Dir] = p.Name
		if short := strings.TrimSuffix(p.Name, ".git"); short != "" && !taken[short] {
			f.names[p.Dir] = short
		}
	}
}

// recordedLink is what the client or a hook recorded: that dir is in the repository that holds root, perhaps through a worktree.
type recordedLink struct{ dir, root, worktree string }

// recordedLinkOf is zero if nothing was recorded, or if the session has since been moved out of that place.
func recordedLinkOf(s *sessions.Session) recordedLink {
	if s.NotedRoot != "" && anypath.Contains(cmp.Or(s.Worktree, s.NotedRoot), s.Dir) {
		return recordedLink{dir: s.Dir, root: s.NotedRoot, worktree: s.Worktree}
	}
	if s.Facts.WorktreeOf != "" && anypath.Contains(s.Facts.Worktree, s.Dir) {
		return recordedLink{dir: s.Dir, root: s.Facts.WorktreeOf, worktree: s.Facts.Worktree}
	}
	return recordedLink{}
}

// outranksDisk reports whether a record of a worktree counts for more than what is at that path now.
// It does not if the repository that it names is gone while the worktree is there: that repository was renamed.
func (e *evidence) outranksDisk(link recordedLink) bool {
	return !disk.IsDir(link.dir) || gitdir.PlaceOfRoot(link.root).Root != ""
}
