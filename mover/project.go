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
	movesIntoItself := anypath.Contains(from, to)
	for _, s := range all {
		if _, atTarget := anypath.Within(to, s.Dir); atTarget && movesIntoItself {
			continue
		}
		inProject := anypath.Contains(from, s.Dir)
		inWorktree := anypath.Contains(from, s.Facts.WorktreeOf)
		if inProject || (inWorktree && !disk.IsDir(s.Dir)) {
			list = append(list, s)
		}
	}
	return list
}

// Unplanned leaves out the sessions that the plan already changes.
func (p *Plan) Unplanned(all []*sessions.Session) []*sessions.Session {
	if len(p.Sessions) == 0 {
		return all
	}
	planned := make(map[sessions.Key]bool, len(p.Sessions))
	for _, s := range p.Sessions {
		if s.Before != nil {
			planned[sessions.Key{Folder: s.Before.Folder, ID: s.ID}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(s *sessions.Session) bool { return planned[s.Key()] })
}

// MoveProject plans moving a project's sessions, which must come from InProject, with its memory and its
// prompt history. all is every session.
func (p *Plan) MoveProject(list, all []*sessions.Session, from, to string) error {
	p.Action = backup.Move
	if from == to {
		return fmt.Errorf("the project is already in %s", to)
	}
	list = p.LeaveOutReadOnly(list)
	all = sessions.Alterable(all)
	projectSplice := claude.Splice{From: from, To: to, Renamed: !stoodBeside(all, to, list) && p.wasRenamed(from, to, list)}
	staying := make(map[string]*sessions.Session, len(all))
	for _, s := range all {
		staying[s.ID] = s
	}
	newDirs := map[string]string{from: to}
	worktreeMoves := map[string]*claude.Splice{}
	for _, s := range list {
		delete(staying, s.ID)
		splice := claude.Splice{From: s.Dir, To: to}
		target := to
		if subdir, inside := anypath.Within(from, s.Dir); inside {
			splice = projectSplice
			splice.Subdir = subdir
			target = disk.Resolve(anypath.Join(to, subdir))
			newDirs[s.Dir] = target
		} else {
			worktreeMoves[s.ID] = &splice
		}
		if err := p.moveSession(s, target, splice); err != nil {
			return err
		}
	}
	p.currentSession = ""
	for _, dir := range slices.Sorted(maps.Keys(newDirs)) {
		if err := p.moveMemory(dir, newDirs[dir], staying); err != nil {
			return err
		}
	}
	p.history.repoint(worktreeMoves)
	stays := make(map[string]bool, len(staying)) // The rule must not keep the list of sessions in memory.
	for id := range staying {
		stays[id] = true
	}
	// This rule goes by the directory, so that it also reaches the prompts of sessions that expired long ago.
	p.history.rules = append(p.history.rules, func(line claude.HistoryLine) (string, bool) {
		moved, _ := projectSplice.Rebase(line.Project)
		if moved == line.Project || stays[line.SessionID] {
			return line.Text, true
		}
		return line.WithProject(moved), true
	})
	return nil
}
