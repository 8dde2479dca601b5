package app_test

import (
	"strings"
	"testing"

	"ccs/internal/app"
	. "ccs/internal/fixture"
)

func TestATranscriptOfOnlyDamagedLinesIsNotTakenForEmpty(t *testing.T) {
	m := newMachine(t)
	garbled := m.Add(m.Session(m.project).Prompt("Count the wombats"))
	m.Write(garbled.Place().Transcript(), "\x00\x00\x00\x00 the wombats\"}}\n")
	blank := m.Add(m.Session(m.project).Prompt("Count the tapirs"))
	m.Write(blank.Place().Transcript(), "\r\n\n")

	Equal(t, m.find(garbled.ID).Title, "(unreadable)")
	Equal(t, m.find(garbled.ID).HiddenByDefault(), false)
	Equal(t, m.find(blank.ID).HiddenByDefault(), true)

	toSave, err := m.Checkpoint(t.Context(), app.Caller{Session: garbled.ID, Dir: m.project}, "", "")
	Must(t, err)
	Equal(t, toSave != nil, true)

	report, err := m.Examine(t.Context())
	Must(t, err)
	Equal(t, len(report.Findings), 1)
	Contains(t, report.Findings[0].Problem, garbled.ID, "1 damaged line")

	cleaned := m.changed(m.Clean(t.Context(), app.CleanRule{Empty: true}, app.ChangeOptions{}))
	Equal(t, len(cleaned.Sessions), 1)
	Equal(t, cleaned.Sessions[0].ID, blank.ID)
}

func TestTheCheckpointsOfAnEmptiedTranscriptAreSynced(t *testing.T) {
	a := syncing{newMachine(t), onFolder(t)}
	b := syncing{newMachine(t), a.place}
	emptied := a.machine.Add(a.machine.Session(a.project).Prompt("Edit it").Checkpoint("api.go", "nine wombats"))
	a.machine.Write(emptied.Place().Transcript(), "")

	Equal(t, strings.Join(a.sync().Sent, " "), emptied.ID)
	b.sync()
	b.changed(b.Restore(t.Context(), app.Caller{}, emptied.ID, app.ChangeOptions{}))
	Equal(t, strings.Contains(b.filesWith("nine wombats"), "file-history"), true)
}
