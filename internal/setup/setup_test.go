package setup_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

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

func apply(w *World, mode setup.Mode) (steps int) {
	w.T.Helper()
	plan, err := setup.Plan(w.Home, mode)
	Must(w.T, errors.Join(err, os.MkdirAll(w.Path("ccs"), 0o700), setup.Apply(disk.OS{}, plan)))
	return len(plan)
}

func TestRemovalRestoresEveryByte(t *testing.T) {
	for name, text := range map[string]string{
		"no file": "-", "empty": "", "blank": "\ufeff\r\n", "no members": "{}", "own hooks": ownHooks, "null hooks": `{"hooks":null}`,
		"a BOM and CRLF": "\ufeff" + strings.ReplaceAll(ownHooks, "\n", "\r\n"),
	} {
		for _, modes := range [][]setup.Mode{{setup.Plugin}, {setup.HooksOnly}, {setup.HooksOnly, setup.Plugin}} {
			t.Run(name, func(t *testing.T) {
				w := New(t)
				if text != "-" {
					w.Write("settings.json", text)
				}
				before := w.Tree().Timeless()
				for _, mode := range modes {
					Equal(t, apply(w, mode), 1)
					Equal(t, apply(w, mode), 0)
				}
				status := setup.Check(w.Home, true)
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
	for text, cause := range map[string]string{"{\n// a comment\n}": "line 2", "[]": "must be an object", `{"hooks":{"Stop":{}}}`: "lists by event"} {
		w.Write("settings.json", text)
		_, err := setup.Plan(w.Home, setup.Plugin)
		Fails(t, err, "settings.json does not parse", cause)
	}
	w.Write("settings.json", "{}")
	w.Write(setup.PluginDir+"/SKILL.md", "my own")
	_, err := setup.Plan(w.Home, setup.Plugin)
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
	problems, _ := json.Marshal(setup.Check(w.Home, true).Problems)
	Contains(t, string(problems), "disableAllHooks", "is disabled", "/gone/ccs, which is gone", "another release", "Stop: the disk is full")
}
