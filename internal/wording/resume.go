package wording

import (
	"ccs/internal/render"
	"ccs/sessions"
)

// DirGone says that a session's directory no longer exists, and whether its resume command will ask for another.
func DirGone(s *sessions.Session, commandAsks bool) string {
	gone := "Its directory, " + render.Line(render.Path(s.Dir)) + ", no longer exists."
	if s.Dir == "" {
		gone = "Its directory is unknown."
	}
	if !commandAsks {
		return gone + " The resume command works without it."
	}
	return gone + " The resume command asks where to go on. If the directory was renamed, ccs relink looks for it."
}
