package app_test

import (
	"archive/zip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ccs/backup"
	"ccs/internal/anypath"
	"ccs/internal/app"
	. "ccs/internal/fixture"
	"ccs/internal/notes"
	"ccs/internal/wording"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// filesWith lists the files of the data dir that hold a text.
func (m *machine) filesWith(text string) string {
	var names []string
	Must(m.t, filepath.WalkDir(m.World.Home.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(m.Read(path), text) {
			names = append(names, path)
		}
		return err
	}))
	return strings.Join(names, "\n")
}

func (m *machine) purgeNow(ref string) *app.PurgePlan {
	m.t.Helper()
	purge, err := m.PlanPurge(m.t.Context(), app.Caller{}, []string{ref})
	Must(m.t, err)
	Must(m.t, m.Purge(m.t.Context(), purge))
	return purge
}

func (m *machine) changed(change *app.Change, err error) *app.Change {
	m.t.Helper()
	Must(m.t, err)
	return change
}

// expired makes a session that was moved, and then taken by the client's cleanup.
func (m *machine) expired(prompt string) (id string) {
	id = m.Add(m.Session(m.project).Prompt(prompt).Reply("Noted")).ID
	m.changed(m.Move(m.t.Context(), app.Caller{}, []string{id}, m.Dir("elsewhere"), app.ChangeOptions{}))
	m.Sweep(id)
	return id
}

func TestPurgeReachesASessionThatOnlyABackupHas(t *testing.T) {
	for _, promptsLeft := range []bool{true, false} {
		m := newMachine(t)
		id := m.expired("hunter2")
		m.Write("uploads/"+id+"/u.txt", "hunter2")
		if !promptsLeft {
			m.Write(claude.HistoryFile, "")
		}
		m.purgeNow(id)
		Equal(t, m.filesWith("hunter2"), "")
		Equal(t, notes.LoadTombstone(m.World.Home, id).Purged, true)
		Equal(t, len(m.sessions()), 0)
	}
}

func TestABackupGivesBackASessionOfWhichOnlyPromptsAreListed(t *testing.T) {
	m := newMachine(t)
	id := m.expired("hunter2")
	listed := m.find(id)
	Equal(t, listed.Origin, sessions.PromptsOnly)
	m.changed(m.Restore(t.Context(), app.Caller{}, id, app.ChangeOptions{}))
	Contains(t, m.text(id), "hunter2", "Noted")
}

func TestErasingBackupsLeavesWhatNobodyDeleted(t *testing.T) {
	m := newMachine(t)
	id := m.expired("Remember me")
	purge, err := m.PlanBackupPurge(t.Context(), time.Now().Add(time.Hour), "")
	Must(t, err)
	Contains(t, strings.Join(wording.PurgeWarnings(purge), "\n"), id)
	Must(t, m.Purge(t.Context(), purge))
	Contains(t, m.Read(claude.HistoryFile), "Remember me")
	Equal(t, m.Has(notes.TombstoneFile(id)), false)
}

func TestPurgeGoesOnPastADamagedBackupAndNamesWhatStays(t *testing.T) {
	m := newMachine(t)
	id := m.Add(m.Session(m.project).Prompt("hunter2")).ID
	move := m.changed(m.Move(t.Context(), app.Caller{}, []string{id}, m.Dir("elsewhere"), app.ChangeOptions{}))
	damaged := m.Path(backup.Dir + "/" + move.ID)
	m.changed(m.Delete(t.Context(), app.Caller{}, []string{id}, app.ChangeOptions{}))
	m.Write(filepath.Join(damaged, "manifest.json"), "{")
	m.Write(m.World.Home.StateFile(), `{"projects":{"/x":{"lastSessionId":"`+id+`"}}}`)
	m.Write("usage-data/report.html", "about many sessions")

	purge := m.purgeNow(id)
	Contains(t, strings.Join(wording.PurgeWarnings(purge), "\n"), filepath.Base(damaged), ".claude.json", "report.html")
	Contains(t, wording.PurgeOutcome(purge), "except in 3 places")
	for name := range strings.Lines(m.filesWith("hunter2")) {
		Contains(t, name, damaged)
	}
	rest, err := m.PlanBackupPurge(t.Context(), time.Now().Add(time.Hour), "")
	Must(t, errors.Join(err, m.Purge(t.Context(), rest)))
	Equal(t, m.filesWith("hunter2"), "")
}

func TestPurgeErasesFromBackupsOfFormat1AndLeavesThemUndoable(t *testing.T) {
	stored, err := zip.OpenReader("testdata/formats/v1.zip")
	Must(t, err)
	defer stored.Close()
	m := newMachine(t)
	Must(t, os.CopyFS(m.Root, stored))
	m.purgeNow("98bb439b")
	Equal(t, m.filesWith("The last order on every page"), "")
	for range 3 { // A fork, a rename and a move.
		m.changed(m.Undo(t.Context(), "", app.ChangeOptions{}))
	}
	moved := m.find("Add dark mode 🌙")
	Equal(t, anypath.Base(moved.Dir), "storefront")
	Must(t, m.World.Home.History(func(line claude.HistoryLine) {
		if line.SessionID == moved.ID {
			Equal(t, line.Project, moved.Dir)
		}
	}))
}

func TestABareUndoPassesOverOnlyWhatCanNeverBeTakenBack(t *testing.T) {
	m := newMachine(t)
	add := func(prompt string) string { return m.Add(m.Session(m.project).Prompt(prompt)).ID }
	first := add("First")
	second := add("Second")
	third := add("Third")
	fourth := add("Fourth")
	m.changed(m.Delete(t.Context(), app.Caller{}, []string{first}, app.ChangeOptions{}))
	damaged := m.changed(m.Delete(t.Context(), app.Caller{}, []string{second}, app.ChangeOptions{}))
	m.changed(m.Rename(t.Context(), app.Caller{}, third, "Renamed", app.ChangeOptions{}))
	m.changed(m.Move(t.Context(), app.Caller{}, []string{fourth}, m.Dir("elsewhere"), app.ChangeOptions{}))
	m.Write(backup.Dir+"/"+damaged.ID+"/manifest.json", "{")
	m.Sweep(third)
	undo := func(how app.ChangeOptions) error {
		_, err := m.Undo(t.Context(), "", how)
		return wording.UndoError(err)
	}

	entry := m.Register(fourth, "")
	Fails(t, undo(app.ChangeOptions{}), "is running")
	Must(t, os.Remove(m.Path(entry)))
	Must(t, undo(app.ChangeOptions{}))
	Equal(t, m.find(fourth).Dir, m.project)

	Fails(t, undo(app.ChangeOptions{DryRun: true}), "no longer where")
	Fails(t, undo(app.ChangeOptions{}), "no longer where", "passed over", "cannot be read")
	Fails(t, undo(app.ChangeOptions{}), "is damaged", "takes back: Deleted “First”")
	last := m.changed(m.Undo(t.Context(), "", app.ChangeOptions{}))
	Equal(t, len(wording.Notes(last)), 2)
	Equal(t, m.find(first).Origin, sessions.Live)
	Fails(t, undo(app.ChangeOptions{}), "nothing to undo")
}

func TestPurgeClearsTheIndexOfEdits(t *testing.T) {
	m := newMachine(t)
	const content = "total := addToLedger(account, amount)\n"
	session := m.Add(m.Session(m.project).Prompt("Write it").Create("ledger.go", content).Create("hunter2.go", content))
	Must(t, os.WriteFile(filepath.Join(m.project, "ledger.go"), []byte(content), 0o600))
	_, err := m.Blame(t.Context(), app.Caller{}, app.BlameRequest{Target: filepath.Join(m.project, "ledger.go")})
	Must(t, err)
	Contains(t, m.filesWith("hunter2"), "blame")
	m.changed(m.Delete(t.Context(), app.Caller{}, []string{session.ID}, app.ChangeOptions{}))
	m.purgeNow(session.ID)
	Equal(t, m.filesWith("hunter2"), "")
}
