package app_test

import (
	"archive/zip"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"ccs/internal/anypath"
	"ccs/internal/app"
	. "ccs/internal/fixture"
	"ccs/internal/remote"
	"ccs/internal/setup"
	"ccs/sessions"
)

// Each file in testdata/formats is a data dir, a remote and a bundle as a release wrote them. None is ever regenerated.
func TestWhatEarlierReleasesStoredOpensWhole(t *testing.T) {
	for _, sample := range []string{"v1.zip", "v2.zip"} {
		t.Run(sample, func(t *testing.T) { checkOpensWhole(t, "testdata/formats/"+sample) })
	}
}

func checkOpensWhole(t *testing.T, sample string) {
	stored, err := zip.OpenReader(sample)
	Must(t, err)
	defer stored.Close()
	m := newMachine(t)
	Must(t, os.CopyFS(m.Root, stored))

	settings, err := m.Settings()
	Must(t, err)
	Equal(t, fmt.Sprintln(settings.AIModel, settings.AutoSave, settings.Prices["mystery"], settings.Unknown), "sonnet on 1,2 []\n")
	Equal(t, m.tags("Add dark mode 🌙")+fmt.Sprint(m.find("Add dark mode 🌙").Pinned), "[ui]true")
	archived := m.find("Fix the flaky websocket reconnect test")
	dropped := m.find("Renew staging certificates automatically")
	Equal(t, [2]sessions.Origin{archived.Origin, dropped.Origin}, [2]sessions.Origin{sessions.Archived, sessions.SummaryOnly})
	Contains(t, m.text(archived.ID)+m.text(dropped.ID), "passed 500 runs", "The issuer now uses the live zone")
	paths, err := remote.Paths(m.World.Home)
	Must(t, err)
	Equal(t, fmt.Sprint(paths), "[{/Users/dev /home/dev/new}]")

	for range 4 { // A delete, a fork, a rename and a move.
		_, err := m.Undo(t.Context(), "", app.ChangeOptions{})
		Must(t, err)
	}
	Equal(t, len(m.sessions()), 12)
	Contains(t, m.text("Fix the off-by-one in pagination")+m.text("Upgrade to Postgres 17")+m.Read("history.jsonl"),
		"no longer panics", "The last order on every page")
	Equal(t, anypath.Base(m.find("Add dark mode 🌙").Dir), "storefront")
	_, err = m.Setup(t.Context(), app.SetupRequest{Mode: setup.Nothing}, app.ChangeOptions{})
	Must(t, err)
	Equal(t, m.Read("settings.json"), `{ "model": "opus" }`+"\n")

	Equal(t, len(newMachine(t).take(filepath.Join(m.Root, "all.ccsbundle")).Sessions), 12)
	other := syncing{newMachine(t), place{address: filepath.Join(m.Root, "remote")}}
	Equal(t, len(other.sync().Received), 12)
	Equal(t, other.tags("Add dark mode 🌙"), "[ui]")
}
