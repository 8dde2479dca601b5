//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"ccs/internal/disk"
	. "ccs/internal/fixture"
	"ccs/internal/setup"
)

func TestSetupFallsBackOnAnOldClient(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.ccs("setup")
	u.useOldClient()
	Contains(t, u.ccs("doctor"), "2.1.150 is too old", "not saved by themselves")

	output := u.run(u.Root, "sh", "-c", "ccs setup 2>&1")
	Contains(t, output, "add the hooks", "2.1.150 is too old")
	Lacks(t, output, "try /sessions")
	id := u.ask(u.Dir("app"), "a turn to save")
	u.eventually("a save", func() bool { return strings.Contains(u.archivedText(id), "a turn to save") })
	Contains(t, u.ccs("doctor"), "Nothing is wrong", "auto-save is on", "no /sessions")
}

func TestASummaryHasNoneOfTheUsersCustomisations(t *testing.T) {
	for _, client := range []string{"new", "old"} {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			if client == "old" {
				u.useOldClient()
			}
			private := filepath.Join(u.Root, "private.txt")
			fired := filepath.Join(u.Root, "fired")
			u.Write(private, "the private content")
			u.Write("CLAUDE.md", "the private rules")
			u.Write("settings.json", `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch `+fired+`"}]}]}}`)
			u.Add(u.Session(u.Dir("app")).Prompt("See @" + private).Reply("Seen."))
			u.api.Override(helpfulModel)
			Contains(t, u.ccs("summarize"), "claude-cli: 1")
			for _, r := range u.api.Requests() {
				Lacks(t, r.Body, "the private content", "the private rules")
				Equal(t, len(r.Tools), 0)
			}
			Equal(t, u.Has(fired), false)
			Equal(t, len(u.list()), 1)
		})
	}
}

// The client runs the hooks that setup writes for Windows in the same way on every system.
func TestHooksWithNoShellSave(t *testing.T) {
	for name, mode := range map[string]setup.Mode{"plugin": setup.Plugin, "settings": setup.HooksOnly} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			u.ccs("settings", "auto_save", "on")
			steps, err := setup.Plan(u.Home, mode, setup.Client{Windows: true})
			Must(t, err)
			Must(t, setup.Apply(disk.OS{}, steps))
			self, err := setup.Program()
			Must(t, err)
			file := "settings.json"
			if mode == setup.Plugin {
				file = setup.PluginDir + "/hooks/hooks.json"
			}
			u.Write(file, strings.ReplaceAll(u.Read(file), self, filepath.Join(binDir, "ccs")))
			id := u.ask(u.Dir("app"), "a turn to save")
			u.eventually("a save", func() bool { return strings.Contains(u.archivedText(id), "a turn to save") })
		})
	}
}
