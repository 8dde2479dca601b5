package app_test

import (
	"archive/zip"
	"os"
	"path/filepath"
	"testing"

	"ccs/internal/app"
	"ccs/internal/catalog"
	. "ccs/internal/fixture"
)

func TestTextToScrubIsTakenAsPeoplePipeIt(t *testing.T) {
	w := New(t)
	w.Add(w.Session(w.Dir("a")).Prompt("Use the first half\nand the second, please"))
	a := app.New(w.Home)
	defer a.Close()
	for _, typed := range []string{"first half\nand the second\n", "\ufefffirst half\r\nand the second\r\n\r\n", " first half "} {
		result, err := a.Scrub(t.Context(), app.ScrubRequest{Text: typed}, app.ChangeOptions{DryRun: true})
		Must(t, err)
		Equal(t, len(result.Sessions), 1)
	}
	refused := map[string]string{"\r\n": "no text", "half": "shorter", "f\x00i\x00r\x00s\x00": "UTF-16", "scrubbed": "marker"}
	for typed, cause := range refused {
		_, err := a.Scrub(t.Context(), app.ScrubRequest{Text: typed}, app.ChangeOptions{DryRun: true})
		Fails(t, err, cause)
	}
}

func TestBackupsOfEarlierReleasesAreScrubbedAndStayUndoable(t *testing.T) {
	for _, sample := range []string{"v1.zip", "v2.zip"} {
		stored, err := zip.OpenReader("testdata/formats/" + sample)
		Must(t, err)
		m := newMachine(t)
		Must(t, os.CopyFS(m.Root, stored))
		Must(t, stored.Close())
		_, err = m.Scrub(t.Context(), app.ScrubRequest{Text: "last order"}, app.ChangeOptions{})
		Must(t, err)
		_, err = m.Undo(t.Context(), "", app.ChangeOptions{})
		Fails(t, err, "a scrub keeps no copy")
		for range 4 { // A delete, a fork, a rename and a move.
			_, err := m.Undo(t.Context(), "", app.ChangeOptions{})
			Must(t, err)
		}
		Contains(t, m.Read("history.jsonl"), "The [scrubbed] on every page")
		Lacks(t, m.Tree().Text(), "last order")
	}
}

func TestAnImportDoesNotBringAScrubbedTextBack(t *testing.T) {
	old := newMachine(t)
	s := old.Add(old.Session(old.project).Prompt("Log in with " + leaked).Think("Try " + leaked).Reply("Done").Rename("About " + leaked))
	old.Write(s.Place().InFolder("memory/keys.md"), leaked)
	_, err := old.Import(t.Context(), catalog.Filter{}, 0, app.ChangeOptions{})
	Must(t, err)
	bundle := filepath.Join(old.Root, "old.ccsbundle")
	_, err = old.Export(t.Context(), app.Caller{}, nil, app.ExportRequest{Output: bundle}, app.ChangeOptions{})
	Must(t, err)
	before := old.Tree()

	for _, source := range []string{bundle, old.App.Home.Dir} {
		m := newMachine(t)
		syncing{machine: m}.recordScrub()
		for range 2 {
			_, err = m.ImportFrom(t.Context(), app.Caller{}, app.ImportRequest{Source: source}, app.ChangeOptions{})
			Must(t, err)
		}
		Equal(t, len(m.sessions()), 1)
		Contains(t, m.text(s.ID), "Log in with [scrubbed", "(Thinking) Try [scrubbed")
		Contains(t, m.Read("history.jsonl")+m.Read(s.Place().InFolder("memory/keys.md")), "with [scrubbed", "\n[scrubbed")
		Equal(t, filesHolding(t, leakedEnd, m.App.Home.Dir), "")
		m.healthy()
	}
	Equal(t, old.Tree().Diff(before), "")
}
