package gemini

import (
	"cmp"

	"ccs/internal/shell"
	"ccs/sessions"
)

// OwnWay names the command with which the client deletes a session. It takes an id, though its help speaks only of numbers.
func (agent) OwnWay(s *sessions.Session, alteration sessions.Alteration) string {
	if alteration != sessions.Deleting && alteration != sessions.Purging {
		return ""
	}
	return "run `" + shell.Join("gemini", "--delete-session", s.ID) + "` in " + cmp.Or(s.Dir, "the session's directory")
}
