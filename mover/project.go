package mover

import (
	"fmt"
	"maps"
	"slices"

	"ccs/backup"
	"ccs/internal/anypath"
	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// InProject lists the sessions that go when a project moves: those in it and below it, and those
// of its worktrees that are gone. A worktree that is still elsewhere on disk keeps its sessions.
func InProject(all []*sessions.Session, from, to string) (list []*sessions.Session) {
	_, intoSubdir := anypath.Within(from, to)
	for _, s := range all {
		_, inside := anypath.Within(from, s.Dir)
		_, already := anypath.Within(to, s.Dir)
		_, branchedOff := anypath.Within(from, s.Facts.WorktreeOf)
		if (!intoSubdir || !already) && (inside || branchedOff && !disk.IsDir(s.Dir)) {
			list = append(list, s)
		}
	}
	return list
}

// MoveProject plans moving a project's sessions, which InProject gave, with its memory and its
// lines of history. all is every session.
func (p *Plan) MoveProject(list, all []*sessions.Session, from, to string) error {
	p.Action = backup.Move
	if from == to {
		return fmt.Errorf("the project is already in %s", to)
	}
	project := claude.Splice{From: from, To: to, Renamed: p.wasRenamed(from, to, list)}
	staying := make(map[string]*sessions.Session, len(all))
	for _, s := range all {
		staying[s.ID] = s
	}
	dirs, outside := map[string]string{from: to}, map[string]*claude.Splice{}
	for _, s := range list {
		delete(staying, s.ID)
		splice, target := claude.Splice{From: s.Dir, To: to}, to
		if subdir, inside := anypath.Within(from, s.Dir); inside {
			splice, target = project, disk.Resolve(anypath.Join(to, subdir))
			splice.Subdir, dirs[s.Dir] = subdir, target
		} else {
			outside[s.ID] = &splice
		}
		if err := p.moveSession(s, target, splice); err != nil {
			return err
		}
	}
	p.owner = ""
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		if err := p.moveMemory(dir, dirs[dir], staying); err != nil {
			return err
		}
	}
	p.history.follow(outside)
	p.history.rules = append(p.history.rules, func(line claude.HistoryLine) (string, bool) {
		if moved, _ := project.Rebase(line.Project); moved != line.Project && staying[line.SessionID] == nil {
			return line.WithProject(moved), true
		}
		return line.Text, true
	})
	return nil
}
