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
	// WorkingDir is where a relative Project starts. If it is empty, that is the directory of this process.
	WorkingDir string
	// Dir is exactly one directory.
	Dir             *string
	Since, Until    time.Time
	Branch          string
	Tag             string
	Running, Pinned bool
}

// Apply returns the sessions that pass, in their order.
func (f Filter) Apply(list []*sessions.Session) []*sessions.Session {
	if f == (Filter{}) {
		return list
	}
	inProject := f.projectTest(list)
	var kept []*sessions.Session
	for _, s := range list {
		if inProject(s.Dir) && f.passes(s) {
			kept = append(kept, s)
		}
	}
	return kept
}

// passes takes a session that was active at any time between Since and Until.
func (f Filter) passes(s *sessions.Session) bool {
	return (f.Dir == nil || s.Dir == *f.Dir) && !s.LastActiveAt.Before(f.Since) &&
		(f.Until.IsZero() || s.StartedAt().Before(f.Until)) &&
		(f.Branch == "" || strings.EqualFold(s.Facts.Branch, f.Branch)) &&
		(f.Tag == "" || s.HasTag(f.Tag)) &&
		(!f.Pinned || s.Pinned) &&
		(!f.Running || s.Running != nil)
}

func (f Filter) projectTest(list []*sessions.Session) func(dir string) bool {
	if f.Project == "" {
		return func(string) bool { return true }
	}
	path := RecordedPath(anypath.From(f.WorkingDir, f.Project))
	resolved := disk.Resolve(path)
	below := func(dir string) bool {
		_, inPath := anypath.Within(path, dir)
		_, inResolved := anypath.Within(resolved, dir)
		return inPath || inResolved
	}
	spelledAsPath := anypath.IsAbs(f.Project) || strings.HasPrefix(f.Project, "~") || !filepath.IsLocal(f.Project) ||
		f.Project == "." || strings.HasPrefix(filepath.ToSlash(f.Project), "./")
	if spelledAsPath || slices.ContainsFunc(list, func(s *sessions.Session) bool { return below(s.Dir) }) {
		return below
	}
	part := strings.ToLower(strings.TrimRight(f.Project, `/\`))
	return func(dir string) bool { return strings.Contains(strings.ToLower(dir), part) }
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
