package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "ccs/internal/fixture"
	"ccs/sessions"
)

func TestAReadOnlySessionIsOfferedOnlyWhatWorks(t *testing.T) {
	w := New(t)
	w.AddOtherAgents(w.Root, w.Dir("sea"))
	w.ShowAllAgents()
	d := drive(t, w).sees("walrus", "narwhal")
	lacks := func(texts ...string) {
		t.Helper()
		for _, text := range texts {
			if strings.Contains(d.screen(), text) {
				t.Errorf("%q is offered:\n%s", text, d.screen())
			}
		}
	}

	d.press("enter").sees("Tag…", "Export…", "Pin")
	lacks("Move to", "Fork…", "Rename…", "Delete…", "Save to the archive", "keep for good")
	d.press("esc", keys.export.Keys()[0]).sees("Markdown")
	lacks("A bundle")
	d.press("esc", keys.remove.Keys()[0]).sees("does not delete")
	d.press("esc", keys.read.Keys()[0]).sees(d.browser().list.current().Format.Label() + " · " + d.currentTitle())
	lacks("fork here")
}

func TestASelectionLeavesOutReadOnlySessions(t *testing.T) {
	w := demoWorld(t)
	added := w.AddOtherAgents(w.Root, w.Dir("sea"))
	longAgo := time.Now().AddDate(0, 0, -28)
	Must(t, os.Chtimes(filepath.Join(w.Root, ".codex", added.Codex.Path()), longAgo, longAgo))
	w.ShowAllAgents()
	d := drive(t, w).sees("walrus")
	Equal(t, sessions.LeftOut(d.browser().data.expiring), "")
	d.press(keys.toggleAll.Keys()[0], keys.remove.Keys()[0]).sees("12 sessions (")
	d.press("enter").sees("Deleted 12 sessions; 2 sessions of Codex and Gemini CLI are left out")
}

func TestKeysThatKeepSessionsSayWhichTheyCannot(t *testing.T) {
	w := New(t)
	w.AddOtherAgents(w.Root, w.Dir("sea"))
	w.ShowAllAgents()
	d := drive(t, w).sees("walrus", "narwhal")
	d.press("W").sees("Nothing unsaved expires this week; 2 sessions of Codex and Gemini CLI are left out")
	d.press("p").sees("A pin does not save")

	old := w.Add(w.Session(w.Dir("app")).Prompt("Clean the build").Reply("It is clean."))
	longAgo := time.Now().AddDate(0, 0, -28)
	Must(t, os.Chtimes(w.Path(old.Place().Transcript()), longAgo, longAgo))
	d.press("r").sees("deletes 1 unsaved session").press("W").sees("1 new", "2 sessions of Codex")
}
