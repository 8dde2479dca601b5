package codex

import (
	"ccs/internal/shell"
	"ccs/sessions"
)

// OwnWay names the commands with which the client alters a session itself.
func (agent) OwnWay(s *sessions.Session, alteration sessions.Alteration) string {
	switch alteration {
	case sessions.Deleting, sessions.Purging:
		return "run `" + shell.Join("codex", "delete", s.ID) + "`"
	case sessions.Forking:
		return "run `" + shell.Join("codex", "fork", s.ID) + "`"
	case sessions.Moving:
		return "run `" + shell.Join("codex", "resume", "-C", "DIR", s.ID) + "`"
	case sessions.Renaming:
		return "run `" + shell.Join("codex", "resume", s.ID) + "`, and type /rename"
	case sessions.Restoring:
		if IsArchived(s) {
			return "run `" + shell.Join("codex", "unarchive", s.ID) + "`"
		}
	}
	return ""
}
