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
	// Settings also copies the project's trust and MCP servers.
	Settings bool
}

// projectDir finds the spelling under which the client filed a typed directory, which may no longer exist.
// That is the path itself if a session is in it, and otherwise the path with the symlinks of its existing part resolved.
func (c Caller) projectDir(typed string, all []*sessions.Session) string {
	path := c.recordedPath(typed)
	if slices.ContainsFunc(all, func(s *sessions.Session) bool { return anypath.Contains(path, s.Dir) }) {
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
	if err := checkBulkChange(a.agentsOverride, sessions.Moving); err != nil {
		return nil, err
	}
	if len(moves) == 0 {
		return nil, badRequest("name a project to move")
	}
	change, err := a.change(ctx, options, func(plan *mover.Plan) error {
		snapshot, err := a.Sessions(ctx, nil)
		if err != nil {
			return err
		}
		var inProjects []*sessions.Session
		for _, move := range moves {
			// A removed worktree's sessions may have gone along with their main checkout's.
			found, err := a.planProjectMove(plan, caller, plan.Unplanned(snapshot.Sessions), move, options)
			if err != nil {
				return err
			}
			inProjects = append(inProjects, found...)
		}
		if plan.Empty() && len(inProjects) > 0 {
			_, err = sessions.AllowSome(inProjects, sessions.Moving)
		}
		return err
	})
	if err == nil && change.Empty() {
		from := caller.recordedPath(moves[0].From)
		return nil, fmt.Errorf("nothing is filed under %s; --project takes the exact old path, as `ccs --json` shows it", from)
	}
	return change, err
}

// planProjectMove returns the sessions of the project, with those that the plan leaves out.
func (a *App) planProjectMove(
	plan *mover.Plan, caller Caller, all []*sessions.Session, move ProjectMove, options ChangeOptions,
) ([]*sessions.Session, error) {
	to, err := caller.existingDir(move.To)
	if err != nil {
		return nil, err
	}
	from := caller.projectDir(move.From, all)
	inProject := mover.InProject(all, from, to)
	err = plan.MoveProject(a.skipRunning(plan, inProject, options), all, from, to)
	if err == nil && move.Settings {
		err = plan.CopySettings(from, to)
	}
	return inProject, err
}

// HasSettings reports whether a project has trust or MCP servers that its new directory lacks.
func (a *App) HasSettings(caller Caller, move ProjectMove) bool {
	to, err := caller.existingDir(move.To)
	if err != nil {
		return false
	}
	asTyped := caller.recordedPath(move.From)
	resolved := caller.projectDir(move.From, nil)
	return mover.CanCopySettings(a.Home, asTyped, to) || mover.CanCopySettings(a.Home, resolved, to)
}

// Orphans lists the sessions' directories that no longer exist, each with where it may have gone.
// If only is set, it lists just the missing directory that contains that path.
func (a *App) Orphans(ctx context.Context, caller Caller, only string) ([]*relink.Orphan, error) {
	snapshot, err := a.Sessions(ctx, nil)
	if err != nil {
		return nil, err
	}
	projects := catalog.Projects(snapshot.Sessions)
	orphans := relink.Orphans(projects)
	if only != "" {
		dir := caller.projectDir(only, snapshot.Sessions)
		orphans = slices.DeleteFunc(orphans, func(orphan *relink.Orphan) bool { return !anypath.Contains(orphan.Dir, dir) })
		if len(orphans) == 0 {
			stranded := where(relink.Stranded(projects), func(s *sessions.Session) bool { return anypath.Contains(dir, s.Dir) })
			if len(stranded) > 0 {
				return nil, stranded[0].Allow(sessions.Moving)
			}
			return nil, fmt.Errorf("%s is not a missing directory with sessions", dir)
		}
	}
	relink.Search(ctx, a.Home, orphans, projects, disk.Resolve(caller.Dir))
	return orphans, ctx.Err()
}

// LeftOutOfRelink says which sessions of missing directories are in no orphan because they are read-only. It is empty if none is.
func (a *App) LeftOutOfRelink(ctx context.Context) string {
	snapshot, _ := a.Sessions(ctx, nil) // Orphans reports a list that cannot be read.
	return sessions.LeftOut(relink.Stranded(catalog.Projects(snapshot.Sessions)))
}

// OrphansLike lists the missing directories that seem to have become dir.
func (a *App) OrphansLike(ctx context.Context, dir string, projects []*catalog.Project) []*relink.Orphan {
	ctx, cancel := context.WithTimeout(ctx, relink.TimeLimit)
	defer cancel()
	var found []*relink.Orphan
	for _, orphan := range relink.Orphans(projects) {
		// Every checkout of its repository looks like a removed worktree, and none of them is that folder renamed.
		if ctx.Err() == nil && !orphan.IsRemovedWorktree() {
			orphan.Consider(ctx, []string{dir})
		}
		if orphan.Best() != nil {
			found = append(found, orphan)
		}
	}
	return found
}

// SureMoves lists the orphans' moves that need no choice.
func SureMoves(orphans []*relink.Orphan, copySettings bool) []ProjectMove {
	var moves []ProjectMove
	for _, orphan := range orphans {
		if best := orphan.Best(); best != nil {
			moves = append(moves, ProjectMove{From: orphan.Dir, To: best.Dir, Settings: copySettings})
		}
	}
	return moves
}
