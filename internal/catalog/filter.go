package catalog

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ccs/internal/anypath"
	"ccs/internal/disk"
	"ccs/sessions"
)

// Filter picks sessions. The zero value picks all.
type Filter struct {
	// Project is a path, with its subdirectories, or else a part of one.
	Project string
	// WorkingDir is where a relative Project or Repo starts. If it is empty, that is the directory of this process.
	WorkingDir string
	// Repo is a repository, by a directory of it or by name, as RepositoryMatcher takes it.
	Repo string
	// RepositoryOf is a directory. It picks the sessions of its repository, as InRepositoryOf does.
	RepositoryOf string
	// RepositoryDir is exactly one repository.
	RepositoryDir *string
	// Dir is exactly one directory.
	Dir             *string
	Since, Until    time.Time
	Branch          string
	Tag             string
	Running, Pinned bool
	// Archived picks the sessions that only the archive still has.
	Archived bool
	// With both Waiting and Unfinished, a session passes that is either.
	Waiting, Unfinished bool
}

// Apply returns the sessions that pass, in their order.
func (f Filter) Apply(list []*sessions.Session) []*sessions.Session {
	if f == (Filter{}) {
		return list
	}
	inProject := f.projectMatcher(list)
	inRepository := func(*sessions.Session) bool { return true }
	if f.RepositoryOf != "" {
		inRepository = InRepositoryOf(f.RepositoryOf)
	}
	inRepo := func(*sessions.Session) bool { return true }
	if f.Repo != "" {
		inRepo = RepositoryMatcher(f.Repo, f.WorkingDir, list)
	}
	var passing []*sessions.Session
	for _, s := range list {
		if inProject(s.Dir) && f.passes(s) && inRepository(s) && inRepo(s) {
			passing = append(passing, s)
		}
	}
	return passing
}

// passes applies all of the filter but Project, Repo and RepositoryOf.
func (f Filter) passes(s *sessions.Session) bool {
	switch {
	case f.Dir != nil && s.Dir != *f.Dir:
		return false
	case f.RepositoryDir != nil && s.Repository().Dir != *f.RepositoryDir:
		return false
	case f.Branch != "" && !strings.EqualFold(s.Facts.Branch, f.Branch):
		return false
	case f.Tag != "" && !s.HasTag(f.Tag):
		return false
	case f.Pinned && !s.Pinned:
		return false
	case f.Archived && (s.IsLive() || s.IsLost()):
		return false
	case f.Running && s.Running == nil:
		return false
	case (f.Waiting || f.Unfinished) && !f.hasWantedState(s):
		return false
	}
	return f.overlapsInTime(s)
}

func (f Filter) hasWantedState(s *sessions.Session) bool {
	return f.Waiting && s.IsWaiting() || f.Unfinished && s.Unfinished != sessions.Finished
}

// overlapsInTime reports whether the session was active at any time between Since and Until.
func (f Filter) overlapsInTime(s *sessions.Session) bool {
	startedInTime := f.Until.IsZero() || s.StartedAt().Before(f.Until)
	return startedInTime && !s.LastActiveAt.Before(f.Since)
}

// projectMatcher returns the test for Project. A bare name is a path if a session is below that path, and else a part of one.
func (f Filter) projectMatcher(list []*sessions.Session) func(dir string) bool {
	if f.Project == "" {
		return func(string) bool { return true }
	}
	path := RecordedPath(anypath.From(f.WorkingDir, f.Project))
	resolved := disk.Resolve(path)
	isBelow := func(dir string) bool {
		inPath := anypath.Contains(path, dir)
		inResolved := anypath.Contains(resolved, dir)
		return inPath || inResolved
	}
	if isSpelledAsPath(f.Project) || slices.ContainsFunc(list, func(s *sessions.Session) bool { return isBelow(s.Dir) }) {
		return isBelow
	}
	part := strings.ToLower(strings.TrimRight(f.Project, `/\`))
	return func(dir string) bool { return strings.Contains(strings.ToLower(dir), part) }
}

func isSpelledAsPath(typed string) bool {
	startsAtRoot := anypath.IsAbs(typed) || strings.HasPrefix(typed, "~")
	startsHere := typed == "." || strings.HasPrefix(filepath.ToSlash(typed), "./")
	return startsAtRoot || startsHere || !filepath.IsLocal(typed)
}

// RecordedPath turns a typed path into the form that records have. One from another system stays as it is.
func RecordedPath(typed string) string {
	if anypath.IsAbs(typed) && !filepath.IsAbs(typed) {
		return typed
	}
	if path, err := anypath.Expand(typed); err == nil {
		return path
	}
	return typed
}
