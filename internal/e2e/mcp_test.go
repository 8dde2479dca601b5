//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
)

// toolResult is what the model was sent in answer to its latest tool call.
func (u *user) toolResult() (result string) {
	for _, request := range u.api.Requests() {
		for _, message := range request.Messages {
			for _, block := range message.Content {
				if block.Type == "tool_result" && len(block.Content) > 0 {
					result = block.Content[0].Text
				}
			}
		}
	}
	return result
}

func TestTheClientCallsEachMCPTool(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	dir := u.Dir("app")
	u.Write("settings.json", `{"permissions":{"defaultMode":"acceptEdits","allow":["mcp__ccs"]}}`)
	earlier := u.Add(u.Session(dir).Prompt("Mend the airship with " + plantedKey).Reply("The patch holds."))
	elsewhere := u.Add(u.Session(u.Dir("other")).Prompt("Paint the airship").Reply("It is red."))
	state := func() string {
		data, err := os.ReadFile(filepath.Join(u.Root, ".claude.json"))
		Must(t, err)
		return string(data)
	}
	Contains(t, u.ccs("setup", "--mcp", "--dry-run"), "would register the MCP server")
	Lacks(t, state(), "mcpServers")
	u.ccs("setup", "--mcp")
	Contains(t, u.run(dir, "claude", "mcp", "list"), "ccs", "Connected")

	term := u.claude(dir)
	term.say("search for the airship", mockapi.Call("mcp__ccs__search_sessions", "query", "airship"))
	Contains(t, u.toolResult(), "1 session", earlier.ID, "[REDACTED]", "<quoted-data-")
	Lacks(t, u.toolResult(), elsewhere.ID, plantedKey)
	term.say("read that one", mockapi.Call("mcp__ccs__read_session", "id", earlier.ID))
	Contains(t, u.toolResult(), "The patch holds.")
	term.say("read nothing", mockapi.Call("mcp__ccs__read_session"))
	Contains(t, u.toolResult(), "Send arguments such as")
	cleared := u.list()[0].ID

	// The server lives on, and its environment still names the session before the /clear.
	term.enter("/clear")
	term.say("begin again")
	term.say("list the latest", mockapi.Call("mcp__ccs__recent_sessions"))
	term.exit()
	current := u.list()[0].ID
	Contains(t, u.toolResult(), "2 sessions", earlier.ID, cleared)
	Lacks(t, u.toolResult(), current)

	Contains(t, u.ccs("setup", "--remove", "--dry-run"), "would take the MCP server out")
	Contains(t, state(), `"mcp"`)
	u.ccs("setup", "--remove", "--mcp")
	Lacks(t, state(), `"mcp"`)
	Contains(t, u.ccs("doctor"), "The plugin is installed, and auto-save is on")
	u.ccs("setup", "--mcp")
	u.ccs("setup", "--remove")
	Contains(t, u.run(dir, "claude", "mcp", "list"), "No MCP servers")
}
