package app_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ccs/backup"
	"ccs/demo"
	"ccs/internal/app"
	. "ccs/internal/fixture"
	"ccs/internal/wording"
	"ccs/sessions/claude"
)

func (m *machine) restoreNow(id string) *app.Change {
	m.t.Helper()
	return m.changed(m.Restore(m.t.Context(), app.Caller{}, id, app.ChangeOptions{}))
}

// writeAnew is what an open client does once its transcript is gone: it writes the file again, with only the new lines.
func (m *machine) writeAnew(id, dir, words string) {
	turns++
	more := demo.New(turns, dir, time.Now())
	more.ID = id
	m.Append(claude.Place{Folder: claude.FolderName(dir), ID: id}.Transcript(), string(more.Prompt(words).Reply("Yes.").Bytes()))
}

func (m *machine) bundleOf(id string) string {
	m.t.Helper()
	path := filepath.Join(m.t.TempDir(), "old.ccs")
	_, err := m.Export(m.t.Context(), app.Caller{}, []string{id}, app.ExportRequest{Output: path}, app.ChangeOptions{})
	Must(m.t, err)
	return path
}

func (m *machine) importNow(source string) *app.Change {
	m.t.Helper()
	return m.changed(m.ImportFrom(m.t.Context(), app.Caller{}, app.ImportRequest{Source: source}, app.ChangeOptions{}))
}

func (m *machine) warningsOfBackupPurge() string {
	m.t.Helper()
	purge, err := m.PlanOldBackupPurge(m.t.Context(), "")
	Must(m.t, err)
	return strings.Join(wording.PurgeWarnings(purge), "\n")
}

// leftInABackup has ways for a session to be listed, while only a backup has the words "the latest".
var leftInABackup = map[string]func(m *machine, id string){
	"deleted, and an older bundle imported": func(m *machine, id string) {
		bundle := m.bundleOf(id)
		m.say(id, "the latest")
		m.deleteNow(id)
		m.importNow(bundle)
	},
	"deleted from the archive, and an older bundle imported": func(m *machine, id string) {
		bundle := m.bundleOf(id)
		m.say(id, "the latest")
		m.saveNow(id)
		m.Sweep(id)
		m.deleteNow(id)
		m.importNow(bundle)
	},
	"deleted from the archive, written anew and saved": func(m *machine, id string) {
		m.say(id, "the latest")
		m.saveNow(id)
		m.Sweep(id)
		m.deleteNow(id)
		m.writeAnew(id, m.project, "afterwards")
		m.saveNow(id)
	},
	"moved, cleaned up while open, and written anew": func(m *machine, id string) {
		m.say(id, "the latest")
		m.changed(m.Move(m.t.Context(), app.Caller{}, []string{id}, m.Dir("elsewhere"), app.ChangeOptions{}))
		m.Sweep(id)
		m.writeAnew(id, m.Dir("elsewhere"), "afterwards")
	},
	"saved early, moved later, and cleaned up": func(m *machine, id string) {
		m.saveNow(id)
		m.say(id, "the latest")
		m.changed(m.Move(m.t.Context(), app.Caller{}, []string{id}, m.Dir("elsewhere"), app.ChangeOptions{}))
		m.Sweep(id)
	},
}

func TestRestoreBringsBackWhatOnlyABackupHas(t *testing.T) {
	for name, events := range leftInABackup {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			id := m.Full(m.project, "Split").ID
			events(m, id)
			before := m.text(id)
			dir := m.find(id).Dir
			Lacks(t, before, "the latest")

			Contains(t, m.warningsOfBackupPurge(), "Part of", "ccs restore "+id)

			m.restoreNow(id)
			Equal(t, m.warningsOfBackupPurge(), "")
			after := m.text(id)
			Contains(t, after, "the latest", "Second answer", "Nothing there", "a long log of Split")
			Equal(t, strings.Contains(after, "afterwards"), strings.Contains(before, "afterwards"))
			Equal(t, strings.Count(m.Read(m.find(id).Transcript()), `"First answer"`), 1)
			Equal(t, m.find(id).Dir, dir)
			Equal(t, m.restoreNow(id).Empty(), true)

			m.changed(m.Undo(t.Context(), "", app.ChangeOptions{}))
			Lacks(t, m.text(id), "the latest")
		})
	}
}

func TestRestoreLeavesUndoneChangesUndone(t *testing.T) {
	m := newMachine(t)
	id := m.Add(m.Session(m.project).Prompt("Unnamed").Reply("Yes")).ID
	m.changed(m.Rename(t.Context(), app.Caller{}, id, "Named", app.ChangeOptions{}))
	m.changed(m.Move(t.Context(), app.Caller{}, []string{id}, m.Dir("elsewhere"), app.ChangeOptions{}))
	m.changed(m.Undo(t.Context(), "", app.ChangeOptions{}))
	m.changed(m.Undo(t.Context(), "", app.ChangeOptions{}))
	Equal(t, m.restoreNow(id).Empty(), true)
}

func TestRestoreTakesWhatADamagedBackupStillHas(t *testing.T) {
	damages := map[string]struct {
		saved  bool
		damage func(m *machine, originals, transcript string)
		back   []string
	}{
		"a side file is gone": {
			damage: func(m *machine, originals, _ string) { Must(m.t, os.RemoveAll(m.Path(originals+"/tasks"))) },
			back:   []string{"Second answer", "Nothing there"},
		},
		"the transcript is zeroed, and the saved copy is whole": {
			saved: true,
			damage: func(m *machine, _, transcript string) {
				m.Write(transcript, strings.Repeat("\x00", len(m.Read(transcript))))
			},
			back: []string{"Second answer", "Nothing there"},
		},
		"the transcript is cut": {
			damage: func(m *machine, _, transcript string) {
				start, _, _ := strings.Cut(m.Read(transcript), "Second answer")
				m.Write(transcript, start)
			},
			back: []string{"First answer", "Second question"},
		},
	}
	for name, c := range damages {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			id := m.Full(m.project, "Deleted").ID
			m.tag(id, app.LabelChange{Add: []string{"kept"}})
			if c.saved {
				m.saveNow(id)
			}
			transcript := m.find(id).Transcript()
			prompts := m.Read(claude.HistoryFile)
			originals := backup.OriginalsName(m.deleteNow(id).ID)
			c.damage(m, originals, originals+"/"+transcript)

			_, err := m.Undo(t.Context(), "", app.ChangeOptions{})
			Fails(t, err, "ccs restore "+id)
			change := m.restoreNow(id)
			Contains(t, strings.Join(change.Notes, "\n"), "does not match its hash")
			Contains(t, m.text(id), c.back...)
			Equal(t, m.tags(id), "[kept]")
			Equal(t, m.Read(claude.HistoryFile), prompts)
		})
	}
}
