package sessions

import "cmp"

// Repository is what a session's directory belongs to: a git repository with its worktrees and subdirectories.
// A directory outside git is a repository of its own.
type Repository struct {
	// Dir is the main checkout, or a bare repository's own folder. It tells one repository from another, and may be gone.
	Dir string
	// Name is for people: the shortest end of Dir that no other repository has.
	Name string
	// Worktree is the top of the linked worktree that the session's directory is or was in, or empty.
	Worktree string
}

// RepositoryFinder says which repository a session belongs to.
type RepositoryFinder interface {
	RepositoryOf(s *Session) Repository
}

// Repository returns what the session belongs to, also when its directory is gone.
// The first call for a list of sessions looks at the disk, and the others are quick.
func (s *Session) Repository() Repository {
	if s.Repositories == nil {
		return Repository{Dir: s.Dir, Name: cmp.Or(s.Dir, "(unknown)")}
	}
	return s.Repositories.RepositoryOf(s)
}

// IsInProject reports whether dir is the session's own directory, its worktree or its repository.
func (s *Session) IsInProject(dir string) bool {
	repository := s.Repository()
	return dir == s.Dir || dir == repository.Dir || dir != "" && dir == repository.Worktree
}

// IsSyncedOnly reports whether the session came from another machine, and has not been restored or resumed here.
func (s *Session) IsSyncedOnly() bool { return s.Machine != "" && s.Origin == Archived }
