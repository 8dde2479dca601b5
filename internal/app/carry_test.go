package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ccs/internal/app"
	"ccs/internal/export"
	. "ccs/internal/fixture"
	"ccs/sessions/claude"
)

func (m *machine) pack() string {
	m.t.Helper()
	r := app.ExportRequest{Options: export.Options{Format: export.Bundle}, Output: filepath.Join(m.Root, "all"), Overwrite: true}
	_, err := m.Export(m.t.Context(), app.Caller{}, nil, r, app.ChangeOptions{})
	Must(m.t, err)
	return r.Output
}

func (m *machine) take(source string, paths ...claude.Mapping) *app.Change {
	m.t.Helper()
	change, err := m.ImportFrom(m.t.Context(), app.Caller{}, app.ImportRequest{Source: source, Paths: paths}, app.ChangeOptions{})
	Must(m.t, err)
	return change
}

func memory(dir, name string) string {
	return claude.Place{Folder: claude.FolderName(dir)}.InFolder("memory/" + name)
}

func TestImportIsExactRepeatableAndUndone(t *testing.T) {
	sources := map[string]func(*machine) string{
		"bundle": (*machine).pack, "dir": func(m *machine) string { return m.World.Home.Dir },
	}
	for name, source := range sources {
		t.Run(name, func(t *testing.T) {
			a := newMachine(t)
			b := newMachine(t)
			live := a.Full(a.project, "Live")
			archived := a.Full(a.project, "Archived")
			a.tag(archived.ID, app.LabelChange{Add: []string{"kept"}, Pin: new(true)})
			a.Sweep(archived.ID)
			a.Write(memory(a.project, "MEMORY.md"), "theirs\n")
			a.Write(memory(a.project, "db.md"), "their db\n")
			b.Write(memory(b.project, "MEMORY.md"), "ours\n")
			b.Write(memory(b.project, "db.md"), "our db\n")
			from, mapping := source(a), claude.Mapping{From: a.project, To: b.project}
			a.Close()
			Must(t, os.RemoveAll(a.Path("ccs/cache")))
			theirs := a.Tree()
			before := b.Tree()

			Equal(t, len(b.take(from, mapping).Sessions), 2)
			Equal(t, a.Tree().Diff(theirs)+fmt.Sprint(a.Has("ccs/cache")), "false")
			got := b.find(live.ID)
			repoint := strings.NewReplacer(
				InJSON(a.Path(live.Place().Sidecar())), InJSON(b.Path(claude.PlaceOf(got).Sidecar())),
				`"cwd":"`+InJSON(a.project), `"cwd":"`+InJSON(b.project),
			)
			want := repoint.Replace(a.Read(live.Place().Transcript()))
			for i, line := range strings.Split(want, "\n") {
				if !strings.Contains(line, "file-history") && line != "" {
					Equal(t, strings.Split(b.Read(got.Transcript()), "\n")[i], line)
				}
			}
			Contains(t, b.text(archived.ID), "a long log of Archived", "Nothing there")
			Equal(t, b.tags(archived.ID)+b.find(archived.ID).Dir, "[kept]"+b.project)
			Contains(t, b.Tree().Text(), "# The plan", "package old", "theirs\n", "ours\n", "their db", "our db")
			Contains(t, b.Read("history.jsonl"), "Start on Live", InJSON(b.project))
			b.healthy()

			Equal(t, b.take(from, mapping).Empty(), true)
			_, err := b.Undo(t.Context(), "", app.ChangeOptions{})
			Must(t, err)
			Equal(t, b.Tree().Without("/history.jsonl").Diff(before), "")
		})
	}
}

func TestCarryingBackAndForth(t *testing.T) {
	a := newMachine(t)
	b := newMachine(t)
	id := a.Full(a.project, "Work").ID
	b.take(a.pack(), claude.Mapping{From: a.project, To: b.project})
	b.say(id, "on the laptop")
	before := a.Read(a.find(id).Transcript())
	a.take(b.pack())
	after := a.Read(a.find(id).Transcript())
	Equal(t, strings.HasPrefix(after, before) && a.find(id).Dir == a.project, true)
	Equal(t, strings.Count(after, `"content":"Second question"`), 1)
	Contains(t, after, "on the laptop")

	a.say(id, "only here")
	for _, words := range []string{"only there", "and more"} {
		b.say(id, words)
		a.take(b.pack(), claude.Mapping{From: b.project, To: a.project})
		fork := a.holding(words)
		Equal(t, len(a.sessions()) == 2 && len(fork) == 1 && fork[0] != id, true)
		Contains(t, a.text(fork[0]), "Work (fork)", "a long log of Work")
	}
	Contains(t, a.text(id), "only here")
}

func TestImportFromWindows(t *testing.T) {
	a := newMachine(t)
	b := newMachine(t)
	id := a.Add(a.Session(`C:\Users\dev\code\app`).Prompt("Hello").Reply("Hi")).ID
	mapping, err := claude.ParseMapping(`c:/users/dev/code/=` + b.Dir("code"))
	Must(t, err)
	b.take(a.pack(), mapping)
	Equal(t, claude.PlaceOf(b.find(id)).Folder+b.find(id).Dir, claude.FolderName(b.project)+b.project)
	Lacks(t, b.Read(b.find(id).Transcript()), `Users\\dev`)
}
