package mover

import (
	"crypto/sha256"
	"fmt"
	"io"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

const largestState = 256 << 20

// CanCopySettings reports whether .claude.json has an entry for from, and none for to.
func CanCopySettings(home claude.Home, from, to string) bool {
	data, _ := disk.ReadSmall(home.StateFile(), largestState)
	return claude.State(data).Project(from) != "" && claude.State(data).Project(to) == ""
}

// CopySettings plans copying a project's entry in .claude.json. It never overwrites one.
func (p *Plan) CopySettings(from, to string) error {
	if !CanCopySettings(p.home(), from, to) {
		p.note("no settings are copied: .claude.json has none for %s, or has some for %s already", from, to)
		return nil
	}
	p.note("the project's trust and MCP servers are copied to %s", to)
	return p.editProjects(backup.ProjectEntry{From: from, To: to})
}

// undoProjectEntries removes copied entries, unless the client has changed them since.
func (p *Plan) undoProjectEntries(entries []backup.ProjectEntry) error {
	for _, entry := range entries {
		entry.Removed = !entry.Removed
		if err := p.editProjects(entry); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) editProjects(entry backup.ProjectEntry) error {
	p.owner, p.Projects = "", append(p.Projects, entry)
	if p.published[backup.StateFile] != nil || !disk.Exists(p.home().StateFile()) {
		return nil
	}
	s, err := p.add(backup.StateFile, backup.StateFile)
	if err != nil {
		return err
	}
	s.Shared, s.late = true, func(o *output, current sessions.File) error {
		data, err := io.ReadAll(io.NewSectionReader(current, 0, current.Size()))
		state := claude.State(data)
		for i := range p.Projects {
			if err == nil {
				state, err = applyEntry(state, &p.Projects[i])
			}
		}
		if err != nil {
			return err
		}
		return o.text(string(state))
	}
	return nil
}

func applyEntry(state claude.State, entry *backup.ProjectEntry) (claude.State, error) {
	hash := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	switch present := state.Project(entry.To); {
	case entry.Removed && hash(present) == entry.SHA256:
		return state.WithProject(entry.To, "")
	case !entry.Removed && present == "":
		entry.SHA256 = hash(state.Project(entry.From))
		return state.WithProject(entry.To, state.Project(entry.From))
	}
	return state, nil
}
