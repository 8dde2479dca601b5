package app

import (
	"fmt"

	"ccs/sessions"
	"ccs/sessions/agents"
)

// checkBulkChange refuses a change to many sessions if the agents that were asked for have only read-only ones.
// It would otherwise reach the very sessions that the user has left out. The empty set asks for no agent in particular.
func checkBulkChange(asked agents.Set, alteration sessions.Alteration) error {
	if asked == 0 || asked&agents.Claude != 0 {
		return nil
	}
	return fmt.Errorf("ccs only reads the sessions of %s, so there are none to %s; `--agent claude` picks Claude Code's",
		labelsOf(asked), alteration)
}
