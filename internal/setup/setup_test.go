package setup_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"ccs/internal/disk"
	. "ccs/internal/fixture"
	"ccs/internal/setup"
)

const ownHooks = `{
    "model": "opus",
    "hooks": {
        "Stop": [ {"hooks": [{"type": "command", "command": "say \u0064one"}]} ],
        "PreCompact": []
    }
}
`

// apply brings the world to a mode, for a recent client on Unix, and returns how many steps that took.
func apply(w *World, mode setup.Mode) (steps int) {
	w.T.Helper()
	return applyFor(w, mode, setup.Client{})
}

func applyFor(w *World, mode setup.Mode, client setup.Client) (steps int) {
	w.T.Helper()
	plan, err := setup.Plan(w.Home, mode, client)
	Must(w.T, err)
	Must(w.T, os.MkdirAll(w.Path("ccs"), 0o700))
	Must(w.T, setup.Apply(disk.OS{}, plan))
	return len(plan)
}

func TestRemovalRestoresEveryByte(t *testing.T) {
	const noFile = "-"
	for name, text := range map[string]string{
		"no file": noFile, "empty": "", "blank": "\ufeff\r\n", "no members": "{}", "own hooks": ownHooks, "null hooks": `{"hooks":null}`,
		"a BOM and CRLF": "\ufeff" + strings.ReplaceAll(ownHooks, "\n", "\r\n"),
	} {
		for _, modes := range [][]setup.Mode{{setup.Plugin}, {setup.HooksOnly}, {setup.HooksOnly, setup.Plugin}} {
			t.Run(name, func(t *testing.T) {
				w := New(t)
				if text != noFile {
					w.Write("settings.json", text)
				}
				before := w.Tree().Timeless()
				for _, mode := range modes {
					Equal(t, apply(w, mode), 1)
					Equal(t, apply(w, mode), 0)
				}
				status := setup.Check(w.Home, setup.Client{})
				Equal(t, status.Connected(), true)
				Equal(t, len(status.Problems), 0)
				Equal(t, setup.InSettings(w.Home, "Stop"), modes[0] == setup.HooksOnly)
				apply(w, setup.Nothing)
				Equal(t, w.Tree().Timeless().Diff(before), "")
			})
		}
	}
}

func TestRemovalKeepsLaterEditsAndLinks(t *testing.T) {
	w := New(t)
	linked := w.Dir("dotfiles") + "/settings.json"
	w.Write(linked, ownHooks)
	Symlink(t, linked, w.Path("settings.json"))
	apply(w, setup.HooksOnly)
	apply(w, setup.Plugin)
	w.Write(linked, strings.Replace(w.Read(linked), "opus", "haiku", 1))
	w.Write(setup.PluginDir+"/commands/mine.md", "mine")
	apply(w, setup.Nothing)
	Contains(t, w.Read("settings.json"), `"model": "haiku"`, `say \u0064one`)
	Lacks(t, w.Read(linked), "ccs", "SessionEnd")
	Equal(t, json.Valid([]byte(w.Read(linked))), true)
	Equal(t, w.Read(setup.PluginDir+"/commands/mine.md"), "mine")
}

func TestRefusals(t *testing.T) {
	w := New(t)
	for text, cause := range map[string]string{
		"{\n// a comment\n}":    "line 2",
		"[]":                    "must be an object",
		`{"hooks":{"Stop":{}}}`: "lists by event",
	} {
		w.Write("settings.json", text)
		_, err := setup.Plan(w.Home, setup.Plugin, setup.Client{})
		Fails(t, err, "settings.json does not parse", cause)
	}
	w.Write("settings.json", "{}")
	w.Write(setup.PluginDir+"/SKILL.md", "my own")
	_, err := setup.Plan(w.Home, setup.Plugin, setup.Client{})
	Fails(t, err, "not ccs's")
	Equal(t, apply(w, setup.Nothing), 0)
}

func TestCheckNamesWhatStopsTheHooks(t *testing.T) {
	w := New(t)
	apply(w, setup.Plugin)
	program, err := setup.Program()
	Must(t, err)
	hooks := setup.PluginDir + "/hooks/hooks.json"
	w.Write(hooks, strings.ReplaceAll(w.Read(hooks), filepath.ToSlash(program), "/gone/ccs"))
	w.Write(setup.PluginDir+"/SKILL.md", "older")
	w.Write("settings.json", `{"disableAllHooks":true,"enabledPlugins":{"sessions@skills-dir":false}}`)
	setup.LogFailure(w.Home, "Stop", errors.New("the disk is full"))
	problems, _ := json.Marshal(setup.Check(w.Home, setup.Client{}).Problems)
	Contains(t, string(problems), "disableAllHooks", "is disabled", "/gone/ccs, which is gone", "another release", "Stop: the disk is full")
}

func TestAnOldClientGetsHooksInItsSettings(t *testing.T) {
	w := New(t)
	old := setup.Client{Version: setup.Version{2, 1, 156}}
	apply(w, setup.Plugin)
	status := setup.Check(w.Home, old)
	Contains(t, status.Problems[0].What, "2.1.156 is too old")
	Contains(t, status.String(), "not saved by themselves")
	Equal(t, setup.Check(w.Home, setup.Client{Version: setup.Version{2, 1, 157}}).Blocked, false)

	applyFor(w, setup.Plugin, old)
	status = setup.Check(w.Home, old)
	Equal(t, status.Hooks, true)
	Equal(t, status.Blocked, false)
	Equal(t, len(status.Problems), 0)
	Contains(t, status.Notes[0], "no /sessions")
}

func TestManagedSettingsThatTurnHooksOff(t *testing.T) {
	for name, test := range map[string]struct{ main, dropIn, cause string }{
		"all off":            {main: `{"disableAllHooks":true}`, cause: "managed-settings.json has disableAllHooks"},
		"in a drop-in":       {dropIn: `{"allowManagedHooksOnly":true}`, cause: "10-hooks.json has allowManagedHooksOnly"},
		"on again":           {main: `{"disableAllHooks":true}`, dropIn: `{"disableAllHooks":false}`},
		"an approved plugin": {main: `{"allowManagedHooksOnly":true,"enabledPlugins":{"sessions@ccs":true}}`},
	} {
		t.Run(name, func(t *testing.T) {
			w := New(t)
			w.Home.ManagedDir = w.Dir("managed")
			w.Write(filepath.Join(w.Home.ManagedDir, "managed-settings.json"), test.main)
			w.Write(filepath.Join(w.Home.ManagedDir, "managed-settings.d", "10-hooks.json"), test.dropIn)
			apply(w, setup.Plugin)
			status := setup.Check(w.Home, setup.Client{})
			Equal(t, status.Blocked, test.cause != "")
			if status.Blocked {
				Contains(t, status.Problems[0].What, test.cause)
				Contains(t, status.String(), "not saved by themselves")
			}
		})
	}
}

func TestHooksOnWindowsNeedNoShell(t *testing.T) {
	windows := setup.Client{Windows: true}
	for file, mode := range map[string]setup.Mode{setup.PluginDir + "/hooks/hooks.json": setup.Plugin, "settings.json": setup.HooksOnly} {
		w := New(t)
		w.Write("settings.json", ownHooks)
		before := w.Tree().Timeless()
		apply(w, mode)
		Contains(t, setup.Check(w.Home, windows).Problems[0].What, "without Git Bash")

		Equal(t, applyFor(w, mode, windows), 1)
		Equal(t, applyFor(w, mode, windows), 0)
		program, err := setup.Program()
		Must(t, err)
		hook := gjson.Get(w.Read(file), "hooks.SessionEnd.0.hooks.0")
		Equal(t, hook.Get("command").Str, program)
		Equal(t, hook.Get("args.0").Str, "hook")
		Lacks(t, w.Read(file), "exec ccs")
		Equal(t, len(setup.Check(w.Home, windows).Problems), 0)
		Equal(t, setup.InSettings(w.Home, "Stop"), mode == setup.HooksOnly)

		apply(w, setup.Nothing)
		Equal(t, w.Tree().Timeless().Diff(before), "")
	}
}
