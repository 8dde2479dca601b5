package claude_test

import (
	"fmt"
	"os"
	"testing"

	. "ccs/internal/fixture"
	"ccs/sessions/claude"
)

func TestATeammateRunsAsLongAsItsLead(t *testing.T) {
	w := New(t)
	for id, members := range map[string]string{
		"mate":     `"teamName":"crew","agentName":"scout",`,
		"departed": `"teamName":"crew","agentName":"cook",`,
		"stranger": `"teamName":"other","agentName":"scout",`,
		"alone":    "",
	} {
		w.Write(claude.Place{Folder: "-app", ID: id}.Transcript(), "{\"type\":\"mode\"}\n{"+members+"\"type\":\"user\"}\n")
	}
	w.Write("teams/crew/config.json", fmt.Sprintf(`{"name": "crew", "leadSessionId": "before-a-clear", "leadProcess": {"pid": %d},
		"members": [{"name": "scout", "cwd": "/app", "backendType": "tmux", "isActive": true, "joinedAt": 1}]}`, os.Getpid()))
	Equal(t, w.Home.ReadRegistry().Running("mate"), nil)

	w.Register("lead", "")
	registry := w.Home.ReadRegistry()
	Equal(t, registry.Running("mate").State(), "busy")
	for _, id := range []string{"departed", "stranger", "alone"} {
		Equal(t, registry.Running(id), nil)
	}

	w.Register("lead", `,"pidDomain":"another machine"`)
	Equal(t, w.Home.ReadRegistry().Running("mate").State(), "unknown")
}
