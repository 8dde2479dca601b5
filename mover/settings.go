package mover

import (
	"crypto/sha256"
	"fmt"
	"io"
	"slices"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

const maxStateSize = 256 << 20

// CanCopySettings reports whether .claude.json has an entry for from, and none for to.
func CanCopySettings(home claude.Home, from, to string) bool {
	data, _ := disk.ReadSmall(home.StateFile(), maxStateSize)
	return claude.State(data).Project(from) != "" && claude.State(data).Project(to) == ""
}

// CopySettings plans copying a project's entry in .claude.json. It never overwrites one.
func (p *Plan) CopySettings(from, to string) error {
	isPlanned := slices.ContainsFunc(p.Projects, func(entry backup.ProjectEntry) bool { return entry.To == to })
	if isPlanned || !CanCopySettings(p.home(), from, to) {
		p.addNote("no settings are copied: .claude.json has none for %s, or has some for %s already", from, to)
		return nil
	}
	p.addNote("the project's trust and MCP servers are copied to %s", to)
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

// editProjects plans adding or removing one project's entry in .claude.json. All such edits share one step.
func (p *Plan) editProjects(entry backup.ProjectEntry) error {
	p.currentSession = ""
	p.Projects = append(p.Projects, entry)
	if p.writes(backup.StateFile) || !p.exists(backup.StateFile) {
		return nil
	}
	s, err := p.addStep(backup.StateFile, backup.StateFile)
	if err != nil {
		return err
	}
	s.Shared = true
	s.rewriteShared = p.writeState
	return nil
}

// writeState writes .claude.json with the plan's project entries applied.
func (p *Plan) writeState(w *lineWriter, current sessions.File) error {
	data, err := io.ReadAll(io.NewSectionReader(current, 0, current.Size()))
	if err != nil {
		return err
	}
	state := claude.State(data)
	for i := range p.Projects {
		state, err = applyProjectEntry(state, &p.Projects[i])
		if err != nil {
			return err
		}
	}
	return w.writeText(string(state))
}

// applyProjectEntry adds an entry where there is none, and records its hash. It removes one only if it still has that hash.
func applyProjectEntry(state claude.State, entry *backup.ProjectEntry) (claude.State, error) {
	hash := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	existing := state.Project(entry.To)
	switch {
	case entry.Removed && hash(existing) == entry.SHA256:
		return state.WithProject(entry.To, "")
	case !entry.Removed && existing == "":
		settings := state.Project(entry.From)
		entry.SHA256 = hash(settings)
		return state.WithProject(entry.To, settings)
	}
	return state, nil
}
