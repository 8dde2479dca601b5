package app

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/mover"
	"ccs/sessions"
)

// HideRequest hides projects from lists, or shows them again. With no project it changes nothing.
type HideRequest struct {
	// Projects are as typed: a repository's name or directory, or the directory of one of its worktrees or other parts.
	Projects []string
	Show     bool
}

// HiddenProject is a project that lists leave out. It is still saved, synced and searched.
type HiddenProject struct {
	Dir      string `json:"dir"`
	Sessions int    `json:"sessions"`
}

// Hiding is the outcome of a HideRequest.
type Hiding struct {
	// Changed has the projects that were hidden or shown, and Hidden all that are hidden now.
	Changed, Hidden []HiddenProject
}

// Hide hides projects or shows them again.
func (a *App) Hide(ctx context.Context, caller Caller, request HideRequest, options ChangeOptions) (result Hiding, err error) {
	snapshot, err := a.ShownSessions(ctx, nil)
	if err != nil {
		return result, err
	}
	all := snapshot.Sessions
	options.DryRun = options.DryRun || len(request.Projects) == 0
	err = a.locked(ctx, options, func(engine *mover.Engine) error {
		before, err := notes.LoadHidden(a.Home)
		if err != nil {
			return err
		}
		after := slices.Clone(before)
		for _, typed := range request.Projects {
			dir, err := caller.projectToHide(typed, all, before)
			if err != nil {
				return err
			}
			if request.Show {
				after = withoutWhatHides(dir, after, all)
			} else if !slices.Contains(after, dir) {
				after = append(after, dir)
			}
		}
		changed := slices.DeleteFunc(slices.Concat(before, after), func(dir string) bool {
			return slices.Contains(before, dir) && slices.Contains(after, dir)
		})
		result = Hiding{Changed: describeHidden(changed, all), Hidden: describeHidden(after, all)}
		if options.DryRun || len(changed) == 0 {
			return nil
		}
		return notes.StoreHidden(engine.FS, a.Home, after)
	})
	return result, err
}

// projectToHide returns the directory of the one project that a person means.
func (c Caller) projectToHide(typed string, all []*sessions.Session, hidden []string) (string, error) {
	typed = strings.TrimSpace(typed)
	if typed == "" {
		return "", badRequest("the project is empty")
	}
	path := c.recordedPath(typed)
	for _, dir := range []string{path, disk.Resolve(path)} {
		if slices.Contains(hidden, dir) || len(sessionsInProject(dir, all)) > 0 {
			return dir, nil
		}
	}
	found := map[string]bool{}
	for _, s := range (catalog.Filter{Repo: typed, WorkingDir: c.Dir}).Apply(all) {
		found[s.Repository().Dir] = true
	}
	dirs := slices.Sorted(maps.Keys(found))
	switch len(dirs) {
	case 0:
		return "", fmt.Errorf("%s is not the name or the directory of a project with sessions", typed)
	case 1:
		return dirs[0], nil
	}
	return "", badRequest("%s names several projects; give one of these directories: %s", typed, strings.Join(dirs, ", "))
}

func sessionsInProject(dir string, all []*sessions.Session) []*sessions.Session {
	return where(all, func(s *sessions.Session) bool { return s.IsInProject(dir) })
}

// withoutWhatHides takes a project off the list of hidden ones, with its parts and what it is a part of.
func withoutWhatHides(dir string, hidden []string, all []*sessions.Session) []string {
	own := sessionsInProject(dir, all)
	return slices.DeleteFunc(hidden, func(other string) bool { return other == dir || len(sessionsInProject(other, own)) > 0 })
}

func describeHidden(dirs []string, all []*sessions.Session) []HiddenProject {
	described := make([]HiddenProject, len(dirs))
	for i, dir := range dirs {
		described[i] = HiddenProject{Dir: dir, Sessions: len(sessionsInProject(dir, all))}
	}
	return described
}

// SplitByHiddenProject parts the sessions of the projects that are shown from those of the hidden ones.
func SplitByHiddenProject(list []*sessions.Session) (shown, hidden []*sessions.Session) {
	hidden = where(list, func(s *sessions.Session) bool { return s.ProjectHidden })
	if hidden == nil {
		return list, nil // This is the usual case, and needs no copy.
	}
	return where(list, func(s *sessions.Session) bool { return !s.ProjectHidden }), hidden
}

// withoutHiddenProjects leaves out the hidden projects' sessions and counts them, unless the request looks for something in particular.
func (r ListRequest) withoutHiddenProjects(list []*sessions.Session) (shown []*sessions.Session, leftOut int) {
	onlyDates := r.Filter == catalog.Filter{Since: r.Filter.Since, Until: r.Filter.Until}
	if r.WithHidden || r.WithHiddenProjects || !onlyDates {
		return list, 0
	}
	shown, hidden := SplitByHiddenProject(list)
	return shown, len(hidden)
}
