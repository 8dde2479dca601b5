package app

import (
	"ccs/internal/launch"
	"ccs/sessions"
)

// ResumeCommand is the command that continues a session, with extra arguments for the client.
func (a *App) ResumeCommand(s *sessions.Session, extra ...string) launch.Command {
	return launch.Resume(a.Home, s, []string{"claude"}, extra)
}
