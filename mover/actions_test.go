package mover_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"ccs/demo"
	. "ccs/internal/fixture"
	"ccs/internal/rawjson"
	"ccs/mover"
	"ccs/sessions/claude"
)

func TestAProjectTakesItsOwnAndNoOneElses(t *testing.T) {
	w := newWorld(t)
	own := w.addSession("a/my-api")
	below := w.addSession("a/my-api/sub")
	neighbour := w.addSession("a/my-api-docs")
	stranger := w.addSession("a/my_api")
	worktree := w.Add(w.Session(filepath.Join(w.Root, "gone")).Prompt("x").
		Meta("worktree-state", `"worktreeSession":{"worktreePath":"/gone","originalCwd":`+rawjson.Quote(own.Dir)+"}"))
	w.Append(claude.HistoryFile, `{"display":"swept long ago","project":`+rawjson.Quote(own.Dir)+"}\n")
	w.Write(memoryFile(own.Dir, "fact.md"), "shared with the stranger")
	to := w.Dir("b")
	before := w.Tree()

	w.mustRun(w.moveProject(own.Dir, to))
	wantDirs := map[string]string{
		own.ID:       to,
		below.ID:     filepath.Join(to, "sub"),
		worktree.ID:  to,
		neighbour.ID: neighbour.Dir,
		stranger.ID:  stranger.Dir,
	}
	for id, dir := range wantDirs {
		Equal(t, w.find(id)[0].Dir, dir)
		Equal(t, w.find(id)[0].Folder, claude.FolderName(dir))
	}
	Equal(t, w.Read(memoryFile(to, "fact.md")), w.Read(memoryFile(own.Dir, "fact.md")))
	Lacks(t, w.Read(claude.HistoryFile), rawjson.Quote(own.Dir), rawjson.Quote(below.Dir))
	Contains(t, w.Read(claude.HistoryFile), rawjson.Quote(neighbour.Dir), rawjson.Quote(stranger.Dir))
	w.mustRun(w.undo(""))
	Equal(t, w.Tree().Diff(before), "")
}

func TestMemoryMergesWithoutOverwriting(t *testing.T) {
	w := newWorld(t)
	from := w.addSession("a").Dir
	to := w.Dir("b")
	for name, content := range map[string]string{
		memoryFile(from, "MEMORY.md"):   "- [Style](style.md)\n- [Own](deep/own.md)\n",
		memoryFile(from, "style.md"):    "tabs",
		memoryFile(from, "deep/own.md"): "own",
		memoryFile(from, "same.md"):     "same",
		memoryFile(to, "MEMORY.md"):     "- [Style](style.md)",
		memoryFile(to, "style.md"):      "spaces",
		memoryFile(to, "same.md"):       "same",
	} {
		w.Write(name, content)
	}
	before := w.Tree()
	w.mustRun(w.moveProject(from, to))
	Equal(t, w.Read(memoryFile(to, "style.md")), "spaces")
	Equal(t, w.Read(memoryFile(to, "style.moved-1.md")), "tabs")
	Equal(t, w.Read(memoryFile(to, "deep/own.md")), "own")
	Contains(t, w.Read(memoryFile(to, "MEMORY.md")), "- [Style](style.md)\n", "- [Style](style.moved-1.md)\n- [Own](deep/own.md)\n")
	Equal(t, w.Has(memoryFile(from, "")), false)

	index := w.Read(memoryFile(to, "MEMORY.md"))
	w.Write(memoryFile(to, "MEMORY.md"), index+"- newer\n")
	w.refuses(w.undo(""), "MEMORY.md has changed since")
	w.Write(memoryFile(to, "MEMORY.md"), index)
	w.mustRun(w.undo(""))
	Equal(t, w.Tree().Timeless().Diff(before.Timeless()), "")
}

func TestSettingsAreCopiedAndTakenBackWithoutTouchingTheRest(t *testing.T) {
	w := newWorld(t)
	from := w.addSession("a.v1").Dir
	to := w.Dir("b.v2#")
	state := "{\n  \"count\": 1.0,\n  \"projects\": {\n    " + rawjson.Quote(from) + ": {\"mcpServers\": {}}\n  }\n}"
	w.Write(w.Home.StateFile(), state)
	move := w.moveProject(from, to)
	w.mustRun(func(p *mover.Plan) error { return errors.Join(move(p), p.CopySettings(from, to)) })
	Equal(t, claude.State(w.Read(w.Home.StateFile())).Project(to), `{"mcpServers": {}}`)
	w.Write(w.Home.StateFile(), strings.Replace(w.Read(w.Home.StateFile()), "1.0", "2.0", 1))
	w.mustRun(w.undo(""))
	withoutSpaces := func(text string) string { return strings.Join(strings.Fields(text), "") }
	Equal(t, withoutSpaces(w.Read(w.Home.StateFile())), withoutSpaces(strings.Replace(state, "1.0", "2.0", 1)))
}

func TestAForkOutlivesItsOriginal(t *testing.T) {
	w := newWorld(t)
	s := w.Full(w.Dir("a"), "Original")
	// The client's own forks point into the original's folder.
	w.Write(placeIn(s.Dir, "native").Transcript(), strings.ReplaceAll(string(s.Bytes()), `"sessionId":"`+s.ID, `"sessionId":"native`))
	before := w.Tree()
	w.mustRun(w.fork(s.ID, w.Dir("b"), 0))
	w.mustRun(w.fork("native", "", 0))
	Lacks(t, w.Tree().Diff(before), "content:", "missing:", "mtime:")
	w.mustRun(w.remove(s.ID, "native"))

	Equal(t, len(w.all()), 2)
	for _, fork := range w.all() {
		Equal(t, fork.Title, "Original (fork)")
		text := w.Read(fork.Transcript())
		Lacks(t, text, s.ID)
		_, path, _ := strings.Cut(text, `"persistedOutputPath":"`)
		path, _, _ = strings.Cut(path, `"`)
		Equal(t, w.Read(path), "a long log of Original")
	}
	Equal(t, len(w.find("fork-000")[0].Subagents()), 1)
	Equal(t, w.Has("file-history/fork-000") && w.Has("tasks/fork-000/1.json") && w.Has(claude.PlanFile(s.Slug)), true)
}

func TestACutKeepsToolCallsWithTheirResults(t *testing.T) {
	w := newWorld(t)
	s := w.Session(w.Dir("a")).Prompt("one").Bash("ls", "listing").Reply("end of one").Compact("summary").Prompt("two")
	call := s.Call("Bash", `{"command":"sleep"}`)
	s.Prompt("three, typed meanwhile").Result(call, "slept", "{}", false).Reply("end of three").Prompt("four")
	s.Call("Bash", `{"command":"never answered"}`)
	w.Add(s.Prompt("five").Agent("late agent", "report", func(*demo.Transcript) {}).Persisted(w.Home, "make", "late output"))
	cuts := []struct {
		turn       int
		has, lacks string
	}{
		{turn: 1, has: "end of one", lacks: "summary"},
		{turn: 2, has: "slept", lacks: "four"},
		{turn: 4, has: "never answered", lacks: "five"},
	}
	for _, cut := range cuts {
		plan := w.mustRun(w.fork(s.ID, "", cut.turn))
		fork := w.find(plan.Sessions[0].ID)[0]
		Contains(t, w.Read(fork.Transcript()), cut.has)
		Lacks(t, w.Read(fork.Transcript()), cut.lacks)
		Equal(t, len(fork.Files), 1)
	}
	w.refuses(w.fork(s.ID, "", 6), "there is no turn 6; the session has 5")
	w.Append(placeIn(s.Dir, "fork-002").Transcript(), "{}\n")
	w.refuses(w.undo(""), "has been written to since")
}

func TestRenameOnlyAppendsAndKeepsTheMtime(t *testing.T) {
	w := newWorld(t)
	s := w.Full(w.Dir("a"), "Before")
	name := s.Place().Transcript()
	before := w.Tree()
	w.Register(s.ID, "")
	w.mustRun(w.rename(s.ID, "  A \"new\"\nname "))
	Equal(t, w.Read(name), string(s.Bytes())+claude.Titled(s.ID, `A "new" name`, `A "new" name`))
	Equal(t, w.Tree()["/"+name].ModTime, before["/"+name].ModTime)
	w.Append(name, "{}\n")
	w.mustRun(w.undo(""))
	Equal(t, w.all()[0].Title, "Before")
	Contains(t, w.Read(name), "{}\n"+claude.Titled(s.ID, "Before", "Before"))
	w.refuses(w.rename(s.ID, " \t"), "empty")
}

func TestDeleteTakesAllThatBelongsAndRestoreFreshensIt(t *testing.T) {
	w := newWorld(t)
	first := w.addSession("a")
	want := w.Tree().Timeless()
	s := w.Full(w.Dir("a"), "Doomed")
	w.Write("todos/"+s.ID+"-agent-"+s.ID+".json", "[]")
	w.Dir("data/session-env/" + s.ID)
	before := w.Tree()
	w.mustRun(w.remove(s.ID))
	Equal(t, w.Tree().Without("/ccs").Text(), want.Text())
	Lacks(t, w.Tree().Diff(nil), s.ID)

	later := w.Add(w.Session(first.Dir).Prompt("typed since"))
	w.mustRun(w.undo(""))
	after := w.Tree()
	Equal(t, after.Timeless().Diff(before.Timeless()), "content: /history.jsonl\nextra: /"+later.Place().Transcript())
	Contains(t, after["/history.jsonl"].Content, before["/history.jsonl"].Content+`{"display":"typed since"`)
	for name, node := range after {
		swept := strings.Contains(name, s.ID+".jsonl") || strings.Contains(name, "tool-results/") || strings.HasPrefix(name, "/plans/")
		if swept || strings.HasPrefix(name, "/file-history/"+s.ID+"/") {
			Equal(t, time.Since(node.ModTime) < time.Hour, swept)
		}
	}
}

// purgeWorld has a secret in several backups, one of which another session still needs.
func purgeWorld(t *testing.T) (w *world, secret, other *demo.Transcript) {
	w = newWorld(t)
	secret = w.Add(w.Session(w.Dir("a")).Prompt("hunter2").Rename("hunter2"))
	other = w.addSession("a")
	w.mustRun(w.rename(secret.ID, "hunter2 again"))
	w.mustRun(w.move(w.Dir("b"), secret.ID, other.ID))
	w.mustRun(w.remove(secret.ID))
	return w, secret, other
}

func TestPurgeErasesEveryCopyAndLeavesTheRestUndoable(t *testing.T) {
	w, secret, other := purgeWorld(t)
	Must(t, w.erase(mover.Erasure{Sessions: []string{secret.ID}}))
	Lacks(t, w.backupText()+w.Tree().Text(), "hunter2")
	Equal(t, len(w.log().Changes), 1)
	w.mustRun(w.undo(""))
	Equal(t, len(w.all()), 1)
	Equal(t, w.Read(other.Place().Transcript()), string(other.Bytes()))
	Equal(t, strings.Count(w.Read(claude.HistoryFile), rawjson.Quote(other.Dir)), 1)
}

func TestAnInterruptedPurgeErasesNothingOrEverything(t *testing.T) {
	w, secret, _ := purgeWorld(t)
	tr := &trial{world: w, t: t, start: w.image()}
	erase := func() error { return w.erase(mover.Erasure{Sessions: []string{secret.ID}}) }
	before := w.backupText()
	seen := seenImages{}
	images, _ := tr.cutsDuring(func() { Must(t, erase()) }, fixedRandom(), seen)
	after := w.backupText()
	check := func() {
		_, err := w.engine.Settle(t.Context())
		Must(t, err)
		Equal(t, w.backupText() == before || w.backupText() == after, true)
	}
	tr.recoverEach(images, seen, check)
	t.Logf("%d cuts, and %d during recovery", len(images), len(seen)-len(images))

	for n := 1; ; n++ {
		tr.reset(tr.start)
		reached, _ := w.failOperation(n, syscall.ENOSPC, erase)
		check()
		if !reached {
			break
		}
	}
}

func TestTheBackupFolderCanBeOnAnotherDevice(t *testing.T) {
	elsewhere, err := os.MkdirTemp("/dev/shm", "ccs")
	if err != nil {
		t.Skip("no second device:", err)
	}
	defer func() { Must(t, os.RemoveAll(elsewhere)) }()
	w := newWorld(t)
	w.engine = mover.New(w.Home)
	w.Dir("data/backups")
	Symlink(t, elsewhere, w.Path("backups/claude-cwd-sessions"))
	s := w.Full(w.Dir("a"), "Mine")
	before := w.Tree()
	w.mustRun(w.move(w.Dir("b"), s.ID))
	w.mustRun(w.move(s.Dir, s.ID))
	Equal(t, claude.PlaceOf(w.all()[0]), s.Place())
	w.mustRun(w.remove(s.ID))
	for range 3 {
		w.mustRun(w.undo(""))
	}
	Equal(t, w.Tree().Timeless().Diff(before.Timeless()), "")
}
