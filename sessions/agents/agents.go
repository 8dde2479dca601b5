// Package agents is the one list of the agents whose sessions ccs knows.
package agents

import (
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Others returns the agents beside Claude Code.
func Others() []sessions.Agent { return []sessions.Agent{} }

// All returns every agent's format, Claude Code's first.
func All() []sessions.Format {
	all := []sessions.Format{claude.Format}
	for _, agent := range Others() {
		all = append(all, agent)
	}
	return all
}
