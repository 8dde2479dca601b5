package app

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"ccs/internal/anypath"
	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/internal/relink"
	"ccs/mover"
	"ccs/sessions"
)

// ProjectMove is a project's old and new directory, as typed.
type ProjectMove struct {
	From, To string
	// Settings also copies the project's entry in .claude.json.
	Settings bool
}

// recorded is the old directory as the client wrote it, which is with its symlinks resolved.
func (caller Caller) recorded(typed string, all []*sessions.Session) string {
	path := caller.recordedPath(typed)
	if slices.ContainsFunc(all, func(s *sessions.Session) bool { _, inside := anypath.Within(path, s.Dir); return inside }) {
		return path
	}
	missing := disk.MissingDirs(path)
	if len(missing) == 0 {
		return disk.Resolve(path)
	}
	parent := filepath.Dir(missing[0])
	resolved, _ := anypath.Rebase(path, parent, disk.Resolve(parent))
	return resolved
}

// MoveProjects moves whole projects, in one change.
func (a *App) MoveProjects(ctx context.Context, caller Caller, moves []ProjectMove, options ChangeOptions) (*Change, error) {
	change, err := a.change(ctx, options, func(p *mover.Plan) error {
		snapshot, err := a.Sessions(ctx, nil)
		for _, move := range moves {
			if err == nil {
				err = a.planProject(caller, p, snapshot.Sessions, move, options)
			}
		}
		return err
	})
	if err == nil && change.Empty() {
		return nil, fmt.Errorf("nothing is filed under %s; --project takes the exact old path, as `ccs --json` shows it", caller.recordedPath(moves[0].From))
	}
	return change, err
}

func (a *App) planProject(caller Caller, p *mover.Plan, all []*sessions.Session, move ProjectMove, options ChangeOptions) error {
	to, err := caller.existingDir(move.To)
	if err != nil {
		return err
	}
	from := caller.recorded(move.From, all)
	if err := p.MoveProject(a.stopped(p, mover.InProject(all, from, to), options), all, from, to); err != nil || !move.Settings {
		return err
	}
	return p.CopySettings(from, to)
}

// HasSettings reports whether a project has trust or MCP servers that its new directory lacks.
func (a *App) HasSettings(caller Caller, move ProjectMove) bool {
	to, err := caller.existingDir(move.To)
	return err == nil && (mover.CanCopySettings(a.Home, caller.recordedPath(move.From), to) || mover.CanCopySettings(a.Home, caller.recorded(move.From, nil), to))
}

// Orphans lists the directories that no longer exist, or the one that holds only, with where each may have gone.
func (a *App) Orphans(ctx context.Context, caller Caller, only string) ([]*relink.Orphan, error) {
	snapshot, err := a.Sessions(ctx, nil)
	if err != nil {
		return nil, err
	}
	projects := catalog.Projects(snapshot.Sessions)
	orphans := relink.Orphans(projects)
	if only != "" {
		dir := caller.recorded(only, snapshot.Sessions)
		orphans = slices.DeleteFunc(orphans, func(o *relink.Orphan) bool { _, inside := anypath.Within(o.Dir, dir); return !inside })
		if len(orphans) == 0 {
			return nil, fmt.Errorf("%s is not a missing directory with sessions", dir)
		}
	}
	here := caller.Dir
	relink.Search(ctx, a.Home, orphans, projects, disk.Resolve(here))
	return orphans, ctx.Err()
}

// OrphansLike lists the missing directories that here looks like.
func (a *App) OrphansLike(ctx context.Context, here string, projects []*catalog.Project) (found []*relink.Orphan) {
	ctx, cancel := context.WithTimeout(ctx, relink.TimeLimit)
	defer cancel()
	for _, o := range relink.Orphans(projects) {
		if ctx.Err() == nil {
			o.Consider(ctx, []string{here})
		}
		if o.Best() != nil {
			found = append(found, o)
		}
	}
	return found
}

// SureMoves lists the orphans' moves that need no choice. Two orphans that match one
// directory take two changes, since their memories merge one after the other.
func SureMoves(orphans []*relink.Orphan, settings bool) (moves []ProjectMove) {
	for _, o := range orphans {
		if best := o.Best(); best != nil && !slices.ContainsFunc(moves, func(m ProjectMove) bool { return m.To == best.Dir }) {
			moves = append(moves, ProjectMove{o.Dir, best.Dir, settings})
		}
	}
	return moves
}
