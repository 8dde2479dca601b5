package wording

import (
	"fmt"

	"ccs/internal/render"
	"ccs/sessions"
)

// ResumesSuccessor says that a resume goes to another session than the one that was asked for.
func ResumesSuccessor(asked, successor *sessions.Session) string {
	const format = "%s went on as %s (“%s”), so that is the one to resume"
	return fmt.Sprintf(format, asked.ShortID(), successor.ShortID(), render.Line(successor.Title))
}
