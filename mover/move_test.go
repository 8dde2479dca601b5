package mover_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"ccs/demo"
	"ccs/internal/disk"
	. "ccs/internal/fixture"
	"ccs/internal/rawjson"
	"ccs/mover"
	"ccs/sessions/claude"
)

func TestMoveCarriesEverythingAndUndoGivesItBack(t *testing.T) {
	w := newWorld(t)
	from := w.Dir("old")
	to := w.Dir("new dïr")
	s := w.Full(from, "Mine")
	bystander := w.Full(from, "Not mine")
	w.Append(s.Place().Transcript(), `{"type":"worktree-state","worktreeSession":{"worktreePath":"/w"}}`+"\njunk \xff\n"+`{"torn`)
	before := w.Tree()

	plan := w.mustRun(w.move(to, s.ID))
	moved := w.find(s.ID)[0]
	after := w.Tree()
	Equal(t, claude.PlaceOf(moved), placeIn(to, s.ID))
	Equal(t, [3]string{moved.Dir, moved.Title, moved.Worktree}, [3]string{to, "Mine", ""})
	Equal(t, len(moved.Files), 4)
	text := w.Read(moved.Transcript())
	Contains(t, text, "junk \xff\n{\"torn\n"+claude.Relocated(s.ID, to, true), InJSON(w.Path(claude.PlaceOf(moved).Sidecar())))
	Lacks(t, text, `"cwd":`+rawjson.Quote(from))
	Equal(t, after["/"+moved.Transcript()].ModTime, before["/"+s.Place().Transcript()].ModTime)
	Equal(t, w.Has(s.Place().Sidecar()) || w.Has(s.Place().Transcript()), false)
	Equal(t, strings.Count(w.Read(claude.HistoryFile), rawjson.Quote(to)), 2)
	Equal(t, w.Read(bystander.Place().Transcript()), string(bystander.Bytes()))
	for _, f := range plan.Files {
		Equal(t, f.Before.SHA256, fmt.Sprintf("%x", sha256.Sum256([]byte(before["/"+f.Source].Content))))
		Equal(t, f.After.SHA256, fmt.Sprintf("%x", sha256.Sum256([]byte(after["/"+f.Destination].Content))))
		if f.Source == claude.HistoryFile {
			Equal(t, w.Has(w.engine.Backups().Original(plan.ID, f.Source)), false)
			continue
		}
		Equal(t, w.Read(w.engine.Backups().Original(plan.ID, f.Source)), before["/"+f.Source].Content)
	}

	undo := w.mustRun(w.undo(""))
	Equal(t, w.Tree().Diff(before), "")
	Equal(t, disk.HasOtherLinks(w.Path(s.Place().Transcript())), false)
	w.refuses(w.undo(""), "nothing to undo")
	w.refuses(w.undo(plan.ID), "already undone")
	w.mustRun(w.undo(undo.ID))
	Equal(t, w.Tree().Diff(after), "")
	w.mustRun(w.undo(""))
	Equal(t, w.Tree().Diff(before), "")
}

func TestOlderAgentFilesMoveWithTheirSession(t *testing.T) {
	w := newWorld(t)
	s := w.Session(`C:\Users\x\app`)
	s.Entrypoint = ""
	w.Add(s.Prompt("hi").Agent("Warmup", "ready", func(*demo.Transcript) {}))
	w.mustRun(w.move(w.Dir("app"), s.ID))
	Equal(t, len(w.find(s.ID)[0].Files), 1)
	Lacks(t, w.Tree().Text(), "Users")
}

func TestRewindMayWriteOnlyToTheRenamedFolder(t *testing.T) {
	for content, follows := range map[string]bool{"package fixed\n": true, "package stranger\n": false, "": false} {
		w := newWorld(t)
		from := filepath.Join(w.Root, "gone")
		to := w.Dir("new")
		if content != "" {
			w.Write(filepath.Join(to, "main.go"), content)
		}
		s := w.Full(from, "Edits")
		w.mustRun(w.move(to, s.ID))
		text := w.Read(placeIn(to, s.ID).Transcript())
		Equal(t, strings.Contains(text, `"realParentDir":`+rawjson.Quote(to)), follows)
		Equal(t, strings.Contains(text, `{"main.go":`), follows)
	}
}

func TestMoveRefusals(t *testing.T) {
	w := newWorld(t)
	s := w.Full(w.Dir("old"), "Mine")
	to := w.Dir("new")
	w.refuses(w.move(s.Dir, s.ID), "already in")

	_, err := mover.ResolveTarget(w.Path(claude.HistoryFile))
	Fails(t, err, "is not a directory")
	_, err = mover.ResolveTarget("~/nowhere")
	Fails(t, err, "does not exist")

	entry := w.Register(s.ID, "")
	w.engine.AssumeStopped = true
	w.refuses(w.move(to, s.ID), "Mine", "is running")
	w.Register(s.ID, `,"pidDomain":"elsewhere"`)
	w.engine.AssumeStopped = false
	w.refuses(w.move(to, s.ID), "--assume-stopped")
	Must(t, os.Remove(w.Path(entry)))

	move := w.move(to, s.ID)
	w.Write(placeIn(to, s.ID).Transcript(), "another\n")
	w.refuses(move, "already has a session with the id")
}

func TestSourceAndTargetCanBeOneFile(t *testing.T) {
	for _, viaSymlink := range []bool{false, true} {
		w := newWorld(t)
		s := w.Full(w.Dir("my_app"), "Mine")
		to := w.Dir("my-app")
		if viaSymlink {
			to = w.Dir("other")
			Symlink(t, s.Place().Folder, w.Path("projects/"+claude.FolderName(to)))
		}
		before := w.Tree()
		w.mustRun(w.move(to, s.ID))
		Equal(t, len(w.all()), 1)
		Equal(t, w.all()[0].Dir, to)
		Equal(t, len(w.Tree()), len(before))
		w.mustRun(w.undo(""))
		Equal(t, w.Tree().Diff(before), "")
	}
}

func TestAClientThatStartsMidMoveKeepsItsLines(t *testing.T) {
	const line = `{"type":"mode","mode":"from a client"}` + "\n"
	cases := []struct {
		to string
		// The client writes just before op on a path with this suffix, or once the source is retired.
		op, suffix    string
		afterRetiring bool
	}{
		{to: "new", op: "create", suffix: ".new"},      // The source grows.
		{to: "new", op: "rename", suffix: ".jsonl"},    // It grows as the copy is published.
		{to: "new", afterRetiring: true},               // Its path is back after it was retired.
		{to: "my-app", op: "rename", suffix: ".jsonl"}, // It grows as it is replaced in place.
	}
	for _, c := range cases {
		w := newWorld(t)
		s := w.Add(w.Session(w.Dir("my_app")).Prompt("hi"))
		name := s.Place().Transcript()
		want := w.Tree().Timeless()
		want["/"+name] = Node{Content: string(s.Bytes()) + line, Mode: want["/"+name].Mode}
		w.onceBefore(c.op, c.suffix, func() { w.Append(name, line) })
		if c.afterRetiring {
			w.disk.Before = func(string, string) error {
				if !w.Has(name) {
					w.disk.Before = nil
					w.Append(name, line)
				}
				return nil
			}
		}
		_, err := w.tryRun(w.move(w.Dir(c.to), s.ID))
		Equal(t, errors.Is(err, mover.ErrDisturbed), true)
		Equal(t, w.Tree().Timeless().Diff(want), "")
	}
}

func TestRecoveryKeepsWhatAClientWroteAfterTheCrash(t *testing.T) {
	w := newWorld(t)
	s := w.Full(w.Dir("old"), "Mine")
	to := w.Dir("new")
	w.crashDuringMove(s, to)
	w.Append(placeIn(to, s.ID).Transcript(), string(w.Session(to).Prompt("said at the target").Bytes())+claude.Relocated(s.ID, to, false))
	w.Write(placeIn(to, s.ID).Sidecar()+"/tool-results/newer.txt", "newer output")
	w.Append(claude.HistoryFile, `{"display":"newer history"}`+"\n")

	entry := w.Register(s.ID, "")
	_, err := w.engine.Settle(t.Context())
	Fails(t, err, "is running")
	Must(t, os.Remove(w.Path(entry)))
	_, err = w.engine.Settle(t.Context())
	Must(t, err)

	Equal(t, len(w.all()), 1)
	Equal(t, w.all()[0].Dir, s.Dir)
	Contains(t, w.Read(s.Place().Transcript()), string(s.Bytes()), "said at the target")
	Equal(t, w.Read(s.Place().Sidecar()+"/tool-results/newer.txt"), "newer output")
	Contains(t, w.Read(claude.HistoryFile), "newer history")
	Lacks(t, w.Read(claude.HistoryFile), to)
}

func TestUndoKeepsNewerWork(t *testing.T) {
	w := newWorld(t)
	s := w.Full(w.Dir("old"), "Mine")
	to := w.Dir("new")
	w.mustRun(w.move(to, s.ID))
	later := w.Session(to)
	later.ID = s.ID
	w.Append(later.Place().Transcript(), string(later.Prompt("said since").Bytes())+claude.Relocated(s.ID, to, false))
	w.Write(later.Place().Sidecar()+"/tool-results/newer.txt", "newer output")
	w.Write(later.Place().Sidecar()+"/"+claude.TitleFile, "edited")
	w.Append(claude.HistoryFile, `{"display":"since","project":`+rawjson.Quote(to)+`,"sessionId":"`+s.ID+`"}`+"\n")

	w.mustRun(w.undo(""))
	Equal(t, w.all()[0].Dir, s.Dir)
	Contains(t, w.Read(s.Place().Transcript()), string(s.Bytes()), "said since")
	Equal(t, w.Read(s.Place().Sidecar()+"/tool-results/newer.txt"), "newer output")
	Equal(t, w.Read(s.Place().Sidecar()+"/"+claude.TitleFile), "edited")
	Contains(t, w.Read(claude.HistoryFile), `"since"`)
	Lacks(t, w.Tree().Text(), rawjson.Quote(to))
}

func TestUndoRefusals(t *testing.T) {
	w := newWorld(t)
	s := w.Full(w.Dir("a"), "Mine")
	first := w.mustRun(w.move(w.Dir("b"), s.ID))
	second := w.mustRun(w.move(w.Dir("c"), s.ID))
	w.refuses(w.undo(first.ID), "a later move", second.ID)
	w.mustRun(w.undo(""))

	Must(t, os.Rename(w.Path("projects/"+claude.FolderName(w.Dir("b"))), w.Path("projects/-by-cd")))
	w.refuses(w.undo(""), "has since been moved")
	Must(t, os.Rename(w.Path("projects/-by-cd"), w.Path("projects/"+claude.FolderName(w.Dir("b")))))

	w.Write(w.engine.Backups().Original(first.ID, s.Place().Transcript()), "damaged")
	w.refuses(w.undo(""), "does not match its hash")
}

func TestMoveWithoutHardLinksAndThroughLinkedFiles(t *testing.T) {
	w := newWorld(t)
	s := w.Full(w.Dir("a"), "Mine")
	dotfile := filepath.Join(w.Dir("dotfiles"), "history")
	Must(t, os.Rename(w.Path(claude.HistoryFile), dotfile))
	Symlink(t, dotfile, w.Path(claude.HistoryFile))
	before := w.Tree()
	history := w.Read(dotfile)
	w.disk.Before = func(op, _ string) error {
		if op == "link" {
			return syscall.EXDEV
		}
		return nil
	}
	w.mustRun(w.move(w.Dir("b"), s.ID))
	Contains(t, w.Read(dotfile), rawjson.Quote(w.Dir("b")))
	w.mustRun(w.undo(""))
	Equal(t, w.Tree().Diff(before), "")
	Equal(t, w.Read(dotfile), history)
}

func TestTheStepsByHandRestoreTheSession(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the steps are for a POSIX shell")
	}
	path := os.Getenv("PATH")
	w := newWorld(t)
	s := w.Full(w.Dir("it's old"), "Mine")
	steps := slices.Collect(w.mustRun(w.move(w.Dir("new"), s.ID)).StepsByHand)
	cmd := exec.Command("/bin/sh", "-ec", strings.Join(steps, "\n"))
	cmd.Dir = w.Home.Dir
	cmd.Env = []string{"PATH=" + path}
	Must(t, cmd.Run())
	Equal(t, len(w.all()), 1)
	Equal(t, w.Read(w.all()[0].Transcript()), string(s.Bytes()))
	Equal(t, len(w.all()[0].Files), 4)
}

func TestAFileThatDoesNotReadBackStopsTheMove(t *testing.T) {
	w := newWorld(t)
	move := w.move(w.Dir("b"), w.addSession("a").ID)
	w.disk.Before = func(op, name string) error {
		if op == "open" && strings.HasSuffix(name, ".new") {
			w.Write(name, strings.Replace(w.Read(name), "Hello", "Jello", 1))
		}
		return nil
	}
	w.refuses(move, "did not read back")
}
