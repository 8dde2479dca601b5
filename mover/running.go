package mover

import (
	"fmt"
	"strings"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Blocker is a session that a client has open.
type Blocker struct {
	ID, Title string
	*sessions.Process
}

// RunningError reports the sessions that keep a change from being made.
type RunningError struct {
	Blockers []Blocker
	// Others counts the sessions that could be changed without them.
	Others int
}

func (e *RunningError) Error() string {
	lines := make([]string, len(e.Blockers))
	for i, b := range e.Blockers {
		lines[i] = fmt.Sprintf("%q (%s) is running in process %d; quit it first", b.Title, b.ID, b.PID)
		if b.Unsure != "" {
			lines[i] = fmt.Sprintf("%q (%s) may be running: %s; if it is not, use --assume-stopped", b.Title, b.ID, b.Unsure)
		}
	}
	return strings.Join(lines, "\n")
}

// BlockingProcess returns the process that keeps a session from being moved, deleted or rewritten now, or nil if there is none.
func (e *Engine) BlockingProcess(registry claude.Registry, id string) *sessions.Process {
	process := registry.Blocking(id)
	if process != nil && process.Unsure != "" && e.AssumeStopped {
		return nil
	}
	return process
}

// checkStopped returns a RunningError if a client has any of the sessions open.
func (e *Engine) checkStopped(list []backup.Session) error {
	var blockers []Blocker
	registry := e.Home.ReadRegistry()
	for _, s := range list {
		if process := e.BlockingProcess(registry, s.ID); process != nil {
			blockers = append(blockers, Blocker{ID: s.ID, Title: s.Latest().Title, Process: process})
		}
	}
	if blockers != nil {
		return &RunningError{Blockers: blockers}
	}
	return nil
}

// rewrittenSessions lists the sessions whose transcripts a change retires or publishes, or whose other files it takes away.
// Only these must be stopped: a change that only appends may be made to a running session.
func rewrittenSessions(m *backup.Manifest) (list []backup.Session) {
	if m.Action == backup.Scrub {
		return m.Sessions
	}
	touched := map[string]bool{}
	losesFiles := map[string]bool{}
	for _, f := range m.Files {
		if m.Action == backup.Delete && strings.HasPrefix(f.Source, claude.ProjectsDir+"/") {
			losesFiles[f.Session] = true
		}
		// Once the client's cleanup has taken an open session's transcript, its saved copy is all there is of it.
		if f.Source == archive.ManifestFile(f.Session) && (f.Destination == "" || m.Action == backup.Move) {
			losesFiles[f.Session] = true
		}
		touched[f.Source] = true
		touched[f.Destination] = true
	}
	for _, s := range m.Sessions {
		touchedBefore := s.Before != nil && touched[transcriptIn(s.Before.Folder, s.ID)]
		touchedAfter := s.After != nil && touched[transcriptIn(s.After.Folder, s.ID)]
		if touchedBefore || touchedAfter || losesFiles[s.ID] {
			list = append(list, s)
		}
	}
	return list
}
