package app_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ccs/backup"
	"ccs/internal/app"
	"ccs/internal/catalog"
	. "ccs/internal/fixture"
	"ccs/internal/notes"
	"ccs/internal/remote"
	"ccs/sessions/claude"
)

func (m *machine) saveNow(id string) {
	m.t.Helper()
	_, err := m.Save(m.t.Context(), app.Caller{}, []string{id}, "", app.ChangeOptions{})
	Must(m.t, err)
}

func (m *machine) deleteNow(ids ...string) *app.Change {
	m.t.Helper()
	return m.changed(m.Delete(m.t.Context(), app.Caller{}, ids, app.ChangeOptions{}))
}

func TestARunningSessionThatOnlyTheArchiveHasIsLeftAlone(t *testing.T) {
	m := newMachine(t)
	id := m.Full(m.project, "Open").ID
	m.saveNow(id)
	m.Register(id, "")
	m.Sweep(id)
	_, err := m.Delete(t.Context(), app.Caller{}, []string{id}, app.ChangeOptions{})
	Fails(t, err, "is running")
	_, err = m.Move(t.Context(), app.Caller{}, []string{id}, m.Dir("elsewhere"), app.ChangeOptions{})
	Fails(t, err, "is running")
}

func TestAnExportNeverOverwritesTheDataDir(t *testing.T) {
	m := newMachine(t)
	id := m.Full(m.project, "Exported").ID
	transcript := m.Path(m.find(id).Transcript())
	before := m.Read(transcript)
	outputs := []string{transcript}
	if link := filepath.Join(m.project, "link.md"); os.Symlink(transcript, link) == nil {
		outputs = append(outputs, link)
	}
	for _, output := range outputs {
		_, err := m.Export(t.Context(), app.Caller{}, []string{id}, app.ExportRequest{Output: output, Overwrite: true}, app.ChangeOptions{})
		Fails(t, err, "never overwrites")
	}
	Equal(t, m.Read(transcript), before)
}

func TestCleanLeavesASessionWhosePinCannotBeRead(t *testing.T) {
	m := newMachine(t)
	pinned := m.Full(m.project, "Pinned").ID
	other := m.Full(m.project, "Other").ID
	m.Write(notes.File(pinned), `{"version":1,"pinn`)
	change := m.changed(m.Clean(t.Context(), app.CleanRule{IdleSince: time.Now().Add(time.Hour)}, app.ChangeOptions{}))
	Equal(t, len(change.Sessions), 1)
	Equal(t, change.Sessions[0].ID, other)
	Contains(t, strings.Join(change.Notes, "\n"), `"Pinned" may be pinned`)
}

func TestDoctorSaysHowToEmptyABackupWithoutAManifest(t *testing.T) {
	m := newMachine(t)
	id := m.Full(m.project, "Deleted").ID
	deletion := m.deleteNow(id)
	m.Write(backup.ManifestName(deletion.ID), "{")
	report, err := m.Examine(t.Context())
	Must(t, err)
	originals := m.Path(backup.OriginalsName(deletion.ID))
	Contains(t, report.Findings[0].Fix, "ccs import", originals)
	m.changed(m.ImportFrom(t.Context(), app.Caller{}, app.ImportRequest{Source: originals}, app.ChangeOptions{}))
	Contains(t, m.text(id), "Second answer")
}

func TestTheRemotesOwnFolderMeansTheRemote(t *testing.T) {
	shared := t.TempDir()
	own := filepath.Join(shared, "ccs-sync")
	parse := func() string {
		address, err := remote.ParseAddress(own, claude.Home{Dir: t.TempDir()})
		Must(t, err)
		return string(address)
	}
	Equal(t, parse(), own)
	Must(t, os.MkdirAll(filepath.Join(own, "heads"), 0o700))
	Equal(t, parse(), shared)
	// Someone has used it as a remote already.
	Must(t, os.MkdirAll(filepath.Join(own, "ccs-sync"), 0o700))
	Equal(t, parse(), own)
}

func TestAPurgeSaysThatItReachesTheRemote(t *testing.T) {
	a := syncing{newMachine(t), onFolder(t)}
	sent := a.start("Sent")
	a.sync()
	a.deleteNow(a.start("Never sent"))
	Equal(t, a.warningsOfBackupPurge(), "")
	a.deleteNow(sent)
	Contains(t, a.warningsOfBackupPurge(), "The sync remote has a copy")
}

func TestAFirstSyncElsewhereNamesTheRememberedRemote(t *testing.T) {
	a := syncing{newMachine(t), onFolder(t)}
	a.start("Sent")
	a.sync()
	first, err := a.PreviewFirstUpload(t.Context(), app.Caller{}, app.SyncRequest{Remote: t.TempDir()}, app.ChangeOptions{})
	Must(t, err)
	Equal(t, first.Remembered, a.address)
}

func TestUndoSaysThatASavedForkStays(t *testing.T) {
	m := newMachine(t)
	id := m.Full(m.project, "Original").ID
	fork := m.changed(m.Fork(t.Context(), app.Caller{}, app.ForkRequest{Ref: id}, app.ChangeOptions{})).Sessions[0].ID
	m.saveNow(fork)
	undone := m.changed(m.Undo(t.Context(), "", app.ChangeOptions{}))
	Contains(t, strings.Join(undone.Notes, "\n"), "stays in the archive", "ccs delete "+fork)
}

func TestAnImportBringsTheFilesThatASessionHereLacks(t *testing.T) {
	m := newMachine(t)
	made := m.Full(m.project, "Copied by hand")
	bundle := m.bundleOf(made.ID)
	Equal(t, m.importNow(bundle).Empty(), true)

	Must(t, os.RemoveAll(m.Path(claude.PlaceOf(m.find(made.ID)).Sidecar())))
	m.Write(claude.PlanFile(made.Slug), "# Another plan\n")
	m.importNow(bundle)
	Contains(t, m.text(made.ID), "a long log of Copied by hand")
	Equal(t, m.Read(claude.PlanFile(made.Slug)), "# Another plan\n")
	Equal(t, m.Read(claude.PlanFile(made.Slug+".imported")), "# The plan\n")
	Equal(t, m.importNow(bundle).Empty(), true)
}

func TestBothTranscriptsOfOneIDAreSaved(t *testing.T) {
	m := newMachine(t)
	id := m.Full(m.project, "In two folders").ID
	m.writeAnew(id, m.Dir("elsewhere"), "only in the smaller")
	_, err := m.Import(t.Context(), catalog.Filter{}, 0, app.ChangeOptions{})
	Must(t, err)
	m.Sweep(id)
	Contains(t, m.text(id), "Second answer", "only in the smaller", "Nothing there")
	Equal(t, m.find(id).Dir, m.project)
}
