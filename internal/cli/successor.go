package cli

import (
	"context"

	"ccs/internal/wording"
	"ccs/sessions"
)

// findToResume returns the session that a REF means or, with a note, the one in which that went on.
func (c *cli) findToResume(ctx context.Context, ref string) (*sessions.Session, error) {
	asked, err := c.app.FindToOpen(ctx, c.caller, ref)
	if err != nil {
		return nil, err
	}
	s, err := c.app.Successor(ctx, asked)
	if err != nil {
		return nil, err
	}
	if s != asked {
		c.note("ccs: %s", wording.ResumesSuccessor(asked, s))
	}
	return s, nil
}
