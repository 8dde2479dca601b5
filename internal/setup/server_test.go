package setup_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"ccs/internal/disk"
	. "ccs/internal/fixture"
	"ccs/internal/setup"
)

const stateFile = ".claude.json"

// applyServer plans and applies the MCP server's steps, and returns how many there were.
func applyServer(t *testing.T, w *World, mode setup.Mode, wanted bool) int {
	t.Helper()
	steps, err := setup.PlanServer(t.Context(), w.Home, mode, wanted)
	Must(t, err)
	Must(t, setup.Apply(disk.OS{}, steps))
	return len(steps)
}

func TestRemovingTheServerRestoresTheFile(t *testing.T) {
	for _, before := range []string{"{}", `{"theme":"d\u0061rk"}` + "\n", `{"mcpServers":{"other":{"command":"x"}}, "n": 1.0}`} {
		w := New(t)
		w.Write(stateFile, before)
		Equal(t, applyServer(t, w, setup.Plugin, false), 0)
		Equal(t, applyServer(t, w, setup.Plugin, true), 1)
		Equal(t, applyServer(t, w, setup.Plugin, true), 0)
		Equal(t, gjson.Get(w.Read(stateFile), "mcpServers.ccs.args.0").Str, "mcp")
		Equal(t, applyServer(t, w, setup.Nothing, false), 1)
		Equal(t, applyServer(t, w, setup.Nothing, false), 0)
		Equal(t, w.Read(stateFile), before)
	}
}

func TestSetupRepointsARegisteredServer(t *testing.T) {
	w := New(t)
	w.Write(stateFile, `{"mcpServers":{"ccs":{"command":"/gone/ccs","args":[ "mcp" ],"env":{"A":"b"}}}}`)
	Equal(t, applyServer(t, w, setup.Plugin, false), 1)
	Contains(t, w.Read(stateFile), `"env":{"A":"b"}`)
	Lacks(t, w.Read(stateFile), "/gone/ccs")
}

func TestTheServerKeepsWhatTheClientWroteSinceThePlan(t *testing.T) {
	w := New(t)
	steps, err := setup.PlanServer(t.Context(), w.Home, setup.Plugin, true)
	Must(t, err)
	Equal(t, w.Has(stateFile), false)
	w.Write(stateFile, `{"numStartups":2}`)
	Must(t, setup.Apply(disk.OS{}, steps))
	Equal(t, strings.HasPrefix(w.Read(stateFile), `{"numStartups":2,"mcpServers":{"ccs":`), true)
}

func TestAForeignServerOrABrokenFileIsLeftAlone(t *testing.T) {
	for content, cause := range map[string]string{
		`{"mcpServers":{"ccs":{"command":"other"}}}`: "another MCP server named ccs",
		`{"theme":`: "not a valid JSON object",
	} {
		w := New(t)
		w.Write(stateFile, content)
		_, err := setup.PlanServer(t.Context(), w.Home, setup.Plugin, true)
		Fails(t, err, cause)
		Equal(t, applyServer(t, w, setup.Nothing, false), 0)
		Equal(t, w.Read(stateFile), content)
	}
}
