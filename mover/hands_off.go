package mover

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"ccs/internal/anypath"
	"ccs/internal/disk"
	"ccs/sessions"
)

// LeaveOutReadOnly returns the sessions of a bulk change that ccs may alter, and notes the others in the plan.
func (p *Plan) LeaveOutReadOnly(list []*sessions.Session) []*sessions.Session {
	for _, s := range list {
		if s.IsReadOnly() && !slices.Contains(p.leftOut, s) {
			p.leftOut = append(p.leftOut, s)
		}
	}
	return sessions.Alterable(list)
}

// LeftOut says which read-only sessions the change leaves out. It is empty if there are none.
func (p *Plan) LeftOut() string { return sessions.LeftOut(p.leftOut) }

// admit is LeaveOutReadOnly for sessions that the user has named. It refuses the change if none is left.
func (p *Plan) admit(list []*sessions.Session, alteration sessions.Alteration) ([]*sessions.Session, error) {
	if _, err := sessions.AllowSome(list, alteration); err != nil {
		return nil, err
	}
	return p.LeaveOutReadOnly(list), nil
}

// checkHandsOff is the check that every plan passes, whatever made it: it has no read-only session,
// and none of its files is in another agent's data dir, not even by way of a symlink.
func (p *Plan) checkHandsOff() error {
	if p.readOnly != nil {
		return p.readOnly.Allow(sessions.Alteration(p.Action))
	}
	var paths []string
	for _, s := range p.steps {
		if s.Source != "" {
			paths = append(paths, p.engine.path(s.Source))
		}
		if s.Destination != "" && !s.InPlace() {
			paths = append(paths, p.engine.path(s.Destination))
		}
	}
	for _, appended := range p.Appends {
		paths = append(paths, p.engine.path(appended.Path))
	}
	return p.engine.CheckWritable(paths...)
}

// CheckWritable refuses absolute paths that lead into another agent's data dir.
func (e *Engine) CheckWritable(paths ...string) error {
	offLimits := e.dirsOffLimits()
	if len(offLimits) == 0 {
		return nil
	}
	resolvedDirs := map[string]string{}
	for _, path := range paths {
		dir, name := filepath.Split(disk.LinkTarget(path))
		if resolvedDirs[dir] == "" {
			resolvedDirs[dir] = disk.ResolveExisting(filepath.Clean(dir))
		}
		for dataDir, agent := range offLimits {
			if anypath.Contains(dataDir, filepath.Join(resolvedDirs[dir], name)) {
				return fmt.Errorf("%s is in %s's data dir, which ccs only reads", path, agent.Label())
			}
		}
	}
	return nil
}

// dirsOffLimits finds the other agents' data dirs that exist. One that holds ccs's own data dir, as a home does, does not count.
func (e *Engine) dirsOffLimits() map[string]sessions.Agent {
	dirs := map[string]sessions.Agent{}
	for _, agent := range e.OtherAgents {
		dir, err := agent.DataDir()
		if err != nil || !disk.IsDir(dir) {
			continue
		}
		dir = disk.Resolve(dir)
		if !anypath.Contains(dir, disk.ResolveExisting(e.Home.Dir)) {
			dirs[dir] = agent
		}
	}
	return dirs
}

// leaveReadOnly names the files of other agents' sessions that hold a text that is being scrubbed.
func (s *scrubPlanner) leaveReadOnly(all []*sessions.Session) error {
	for _, session := range all {
		if !session.IsReadOnly() {
			continue
		}
		for _, name := range append([]string{""}, session.Files...) {
			if err := s.plan.ctx.Err(); err != nil {
				return err
			}
			if reason := s.whyReadOnlyStays(session, name); reason != "" {
				s.leavePath(filepath.Join(session.DataDir, filepath.FromSlash(session.PathOf(name))), reason)
			}
		}
	}
	return nil
}

// whyReadOnlyStays is empty unless a file of a read-only session holds the text, or may.
func (s *scrubPlanner) whyReadOnlyStays(session *sessions.Session, name string) string {
	const unreadable = "may hold the text, but cannot be read: "
	f, err := session.OpenFile(name)
	if err != nil {
		return unreadable + err.Error()
	}
	defer f.Close()
	count, err := s.matcher.Copy(io.Discard, io.NewSectionReader(f, 0, f.Size()))
	if count == 0 && err != nil {
		return unreadable + err.Error()
	}
	if count == 0 {
		return ""
	}
	reason := "still holds the text, because ccs only reads " + session.Format.Label() + "'s sessions"
	if way := session.OwnWay(sessions.Deleting); way != "" {
		reason += "; to delete the session, " + way
	}
	return reason
}
