package mover_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/rawjson"
	"ccs/mover"
	"ccs/sessions/claude"
)

func typedSince(id, dir string) string {
	return fmt.Sprintf(`{"type":"user","uuid":"since","sessionId":%q,"cwd":%s,"message":{"role":"user","content":"typed since"}}`+"\n",
		id, rawjson.Quote(dir))
}

func TestUndoOfAMoveGivesTheOriginalLinesAndTheNewer(t *testing.T) {
	for _, target := range []string{"b", "my-app"} {
		for name, left := range map[string]func(moved string) string{
			"written again": func(string) string { return "" },
			"torn":          func(moved string) string { return moved[:len(moved)/2] + "\n" },
			"zeroed":        func(moved string) string { return strings.Repeat("\x00", len(moved)) },
		} {
			t.Run(target+" "+name, func(t *testing.T) {
				w := newWorld(t)
				s := w.Full(w.Dir("my_app"), "Mine")
				to := w.Dir(target)
				w.mustRun(w.move(to, s.ID))
				moved := placeIn(to, s.ID).Transcript()
				w.Write(moved, left(w.Read(moved))+typedSince(s.ID, to))
				w.mustRun(w.undo(""))
				text := w.Read(s.Place().Transcript())
				Equal(t, strings.HasPrefix(text, string(s.Bytes())), true)
				Equal(t, strings.HasSuffix(text, typedSince(s.ID, s.Dir)), true)
				Equal(t, strings.Count(text, "Start on Mine"), strings.Count(string(s.Bytes()), "Start on Mine"))
				Equal(t, len(w.all()), 1)
			})
		}
	}
}

func TestUndoOfAMoveFillsAnEmptiedTranscript(t *testing.T) {
	w := newWorld(t)
	s := w.addSession("a")
	w.mustRun(w.move(w.Dir("b"), s.ID))
	w.Write(placeIn(w.Dir("b"), s.ID).Transcript(), "")
	w.mustRun(w.undo(""))
	Equal(t, w.Read(s.Place().Transcript()), string(s.Bytes()))
}

func TestADeletedSessionIsMergedWithItsRewrittenPath(t *testing.T) {
	w := newWorld(t)
	s := w.Full(w.Dir("a"), "Mine")
	other := w.addSession("a")
	w.mustRun(w.remove(s.ID, other.ID))
	w.Append(s.Place().Transcript(), typedSince(s.ID, s.Dir))
	w.Write("tasks/"+s.ID+"/1.json", "newer task")
	for _, planner := range []mover.Planner{w.undelete(s.ID), w.undo("")} {
		plan := w.mustRun(planner)
		Equal(t, w.Read(s.Place().Transcript()), string(s.Bytes())+typedSince(s.ID, s.Dir))
		Equal(t, w.Read("tasks/"+s.ID+"/1.json"), "newer task")
		Contains(t, strings.Join(plan.Notes, "\n"), "1.json has been written since, and stays")
		w.mustRun(w.undo(plan.ID))
		Equal(t, w.Read(s.Place().Transcript()), typedSince(s.ID, s.Dir))
	}
}

func TestARenameIsUndoneInTheArchive(t *testing.T) {
	for _, savedFirst := range []bool{false, true} {
		w := newWorld(t)
		s := w.Full(w.Dir("a"), "Before")
		if savedFirst {
			w.save(s.ID)
		}
		w.mustRun(w.rename(s.ID, "After"))
		if !savedFirst {
			w.save(s.ID)
		}
		w.Sweep(s.ID)
		w.mustRun(w.undo(""))
		Equal(t, w.all()[0].Title, "Before")
		w.mustRun(w.restore(s.ID))
		Equal(t, w.all()[0].Title, "Before")
	}
}

func TestAnExpiredSessionComesBackFromAllItsBackups(t *testing.T) {
	w := newWorld(t)
	s := w.Full(w.Dir("a"), "Mine")
	second := w.Dir("b")
	last := w.Dir("c")
	w.mustRun(w.move(second, s.ID))
	w.Sweep(s.ID)
	w.Append(placeIn(second, s.ID).Transcript(), typedSince(s.ID, second))
	w.mustRun(w.move(last, s.ID))
	w.mustRun(w.rename(s.ID, "Latest"))
	w.Sweep(s.ID)

	w.mustRun(w.undelete(s.ID))
	back := w.find(s.ID)[0]
	Equal(t, [3]string{back.Folder, back.Dir, back.Title}, [3]string{claude.FolderName(last), last, "Latest"})
	before, _, found := strings.Cut(w.Read(back.Transcript()), typedSince(s.ID, last))
	Equal(t, found, true)
	Contains(t, before, "Start on Mine", "Second answer")
	Equal(t, len(back.Subagents()), 1)
}

func TestAChangeThatCannotBeSettledBlocksOnlyItsSessions(t *testing.T) {
	w := newWorld(t)
	s := w.addSession("a")
	other := w.addSession("a")
	to := w.Dir("b")
	w.crashDuringMove(s, to)
	entry := w.Register(s.ID, "")

	w.mustRun(w.remove(other.ID))
	Must(t, w.erase(mover.Erasure{Sessions: []string{other.ID}}))
	Lacks(t, w.Tree().Text()+w.backupText(), other.ID)
	w.refuses(w.rename(s.ID, "Not now"), "interrupted change")
	Fails(t, w.erase(mover.Erasure{Sessions: []string{s.ID}}), "interrupted change")
	Equal(t, w.engine.Unsettled()[s.ID], true)

	Must(t, os.Remove(w.Path(entry)))
	_, err := w.engine.Settle(t.Context())
	Must(t, err)
	Equal(t, w.engine.Interrupted(t.Context()), "")
	Equal(t, w.Read(s.Place().Transcript()), string(s.Bytes()))
	Equal(t, strings.Count(w.Read(claude.HistoryFile), "\n"), 1)
	Contains(t, w.Read(claude.HistoryFile), rawjson.Quote(s.Dir))
}

func TestAPurgeThatFailsBlocksNothingElse(t *testing.T) {
	w, secret, other := purgeWorld(t)
	w.disk.Before = func(op, name string) error {
		if op == "create" && strings.Contains(name, w.log().Changes[len(w.log().Changes)-1].ID) {
			return syscall.ENOSPC
		}
		return nil
	}
	Fails(t, w.erase(mover.Erasure{Sessions: []string{secret.ID}}), "unfinished")
	w.save(other.ID)
	w.mustRun(w.rename(other.ID, "Still possible"))
	_, err := w.engine.Settle(t.Context())
	Fails(t, err, "unfinished")
	Contains(t, w.backupText(), "hunter2")

	w.disk.Before = nil
	_, err = w.engine.Settle(t.Context())
	Must(t, err)
	Lacks(t, w.backupText(), "hunter2")
}
