package app

import (
	"slices"
	"strings"
	"time"

	"ccs/internal/catalog"
	"ccs/internal/dates"
	"ccs/internal/notes"
	"ccs/sessions"
)

// FilterRequest is a filter as a person or an agent types it. The zero value picks every session.
type FilterRequest struct {
	// Project is a path, which includes its subdirectories, or else a part of a path.
	Project string
	// Repo is a repository, with its worktrees: any directory of it, or its name.
	Repo string
	// Since and Until are dates or ages, such as 2027-01-31, "last week" or 30d.
	Since, Until        string
	Branch, Tag         string
	Pinned, Running     bool
	Waiting, Unfinished bool
	Archived            bool
}

// FilterStates lists the names that SetState takes.
func FilterStates() []string {
	return []string{"running", "waiting", "unfinished", "archived", "pinned"}
}

// SetState narrows the request to the sessions in a state. An empty name changes nothing.
func (r *FilterRequest) SetState(name string) error {
	switch strings.ToLower(name) {
	case "":
	case "running":
		r.Running = true
	case "waiting":
		r.Waiting = true
	case "unfinished":
		r.Unfinished = true
	case "archived":
		r.Archived = true
	case "pinned":
		r.Pinned = true
	default:
		return badRequest("%q is not a state; the states are %s", name, strings.Join(FilterStates(), ", "))
	}
	return nil
}

// Parse checks the request, and returns the filter that it means for a caller.
func (r FilterRequest) Parse(caller Caller) (catalog.Filter, error) {
	filter := catalog.Filter{Project: r.Project, Branch: r.Branch, Pinned: r.Pinned, Running: r.Running}
	filter.Waiting = r.Waiting
	filter.Unfinished = r.Unfinished
	filter.Archived = r.Archived
	filter.Repo = strings.TrimSpace(r.Repo)
	if r.Repo != "" && filter.Repo == "" {
		return filter, badRequest("--repo is blank")
	}
	if r.Project != "" || r.Repo != "" {
		filter.WorkingDir = caller.Dir
	}
	if r.Tag != "" {
		tag, err := notes.ParseTag(r.Tag)
		if err != nil {
			return filter, badRequest("--tag: %w", err)
		}
		filter.Tag = tag
	}
	if r.Since != "" {
		span, err := dates.Parse(r.Since, time.Now())
		if err != nil {
			return filter, badRequest("--since: %w", err)
		}
		filter.Since = span.From
	}
	if r.Until != "" {
		span, err := dates.Parse(r.Until, time.Now())
		if err != nil {
			return filter, badRequest("--until: %w", err)
		}
		if !span.Until.After(filter.Since) {
			return filter, badRequest("--until %s is before --since %s", r.Until, r.Since)
		}
		filter.Until = span.Until
	}
	return filter, nil
}

// parseAge turns an age such as 30d, or a date, into the time that things must be older than.
func parseAge(typed string) (time.Time, error) {
	span, err := dates.Parse(typed, time.Now())
	if err != nil {
		return time.Time{}, badRequest("--older-than: %w", err)
	}
	return span.From, nil
}

// where returns the sessions that pass a test, or nil if none does.
func where(list []*sessions.Session, passes func(*sessions.Session) bool) []*sessions.Session {
	var passed []*sessions.Session
	for _, s := range list {
		if passes(s) {
			passed = append(passed, s)
		}
	}
	return passed
}

// WithAtLeast leaves out the sessions of which less remains than an origin has.
// For example, sessions.Archived gives the live sessions and the archived ones.
func WithAtLeast(origin sessions.Origin, list []*sessions.Session) []*sessions.Session {
	if !slices.ContainsFunc(list, func(s *sessions.Session) bool { return !s.HasAtLeast(origin) }) {
		return list // This is the usual case, and needs no copy.
	}
	return where(list, func(s *sessions.Session) bool { return s.HasAtLeast(origin) })
}

// WithoutHidden leaves out the sessions that are hidden by default.
func WithoutHidden(list []*sessions.Session) []*sessions.Session {
	return where(list, func(s *sessions.Session) bool { return !s.HiddenByDefault() })
}
