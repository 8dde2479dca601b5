package mover_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"ccs/demo"
	"ccs/internal/disk/disktest"
	. "ccs/internal/fixture"
	"ccs/internal/rawjson"
	"ccs/mover"
	"ccs/sessions/claude"
)

func TestAProjectTakesItsOwnAndNoOneElses(t *testing.T) {
	w := with(New(t))
	own, below, neighbour, stranger := w.small("a/my-api"), w.small("a/my-api/sub"), w.small("a/my-api-docs"), w.small("a/my_api")
	worktree := w.Add(w.Session(filepath.Join(w.Root, "gone")).Prompt("x").
		Meta("worktree-state", `"worktreeSession":{"worktreePath":"/gone","originalCwd":`+rawjson.Quote(own.Dir)+"}"))
	w.Append(claude.HistoryFile, `{"display":"swept long ago","project":`+rawjson.Quote(own.Dir)+"}\n")
	w.Write(memory(own.Dir, "fact.md"), "shared with the stranger")
	to, before := w.Dir("b"), w.Tree()

	w.do(w.moveProject(own.Dir, to))
	for id, dir := range map[string]string{own.ID: to, below.ID: filepath.Join(to, "sub"), worktree.ID: to, neighbour.ID: neighbour.Dir, stranger.ID: stranger.Dir} {
		Equal(t, w.find(id)[0].Dir, dir)
		Equal(t, w.find(id)[0].Folder, claude.FolderName(dir))
	}
	Equal(t, w.Read(memory(to, "fact.md")), w.Read(memory(own.Dir, "fact.md")))
	Lacks(t, w.Read(claude.HistoryFile), rawjson.Quote(own.Dir), rawjson.Quote(below.Dir))
	Contains(t, w.Read(claude.HistoryFile), rawjson.Quote(neighbour.Dir), rawjson.Quote(stranger.Dir))
	w.do(w.undo(""))
	Equal(t, w.Tree().Diff(before), "")
}

func TestMemoryMergesWithoutOverwriting(t *testing.T) {
	w := with(New(t))
	from, to := w.small("a").Dir, w.Dir("b")
	for name, content := range map[string]string{
		memory(from, "MEMORY.md"): "- [Style](style.md)\n- [Own](deep/own.md)\n", memory(from, "style.md"): "tabs", memory(from, "deep/own.md"): "own", memory(from, "same.md"): "same",
		memory(to, "MEMORY.md"): "- [Style](style.md)", memory(to, "style.md"): "spaces", memory(to, "same.md"): "same",
	} {
		w.Write(name, content)
	}
	before := w.Tree()
	w.do(w.moveProject(from, to))
	Equal(t, w.Read(memory(to, "style.md"))+w.Read(memory(to, "style.moved-1.md"))+w.Read(memory(to, "deep/own.md")), "spacestabsown")
	Contains(t, w.Read(memory(to, "MEMORY.md")), "- [Style](style.md)\n", "- [Style](style.moved-1.md)\n- [Own](deep/own.md)\n")
	Equal(t, w.Has(memory(from, "")), false)

	index := w.Read(memory(to, "MEMORY.md"))
	w.Write(memory(to, "MEMORY.md"), index+"- newer\n")
	w.refuses(w.undo(""), "MEMORY.md has changed since")
	w.Write(memory(to, "MEMORY.md"), index)
	w.do(w.undo(""))
	Equal(t, w.Tree().Timeless().Diff(before.Timeless()), "")
}

func TestSettingsAreCopiedAndTakenBackWithoutTouchingTheRest(t *testing.T) {
	w := with(New(t))
	from, to := w.small("a.v1").Dir, w.Dir("b.v2#")
	state := "{\n  \"count\": 1.0,\n  \"projects\": {\n    " + rawjson.Quote(from) + ": {\"mcpServers\": {}}\n  }\n}"
	w.Write(w.Home.StateFile(), state)
	move := w.moveProject(from, to)
	w.do(func(p *mover.Plan) error { return errors.Join(move(p), p.CopySettings(from, to)) })
	Equal(t, claude.State(w.Read(w.Home.StateFile())).Project(to), `{"mcpServers": {}}`)
	w.Write(w.Home.StateFile(), strings.Replace(w.Read(w.Home.StateFile()), "1.0", "2.0", 1))
	w.do(w.undo(""))
	Equal(t, strings.Join(strings.Fields(w.Read(w.Home.StateFile())), ""), strings.Join(strings.Fields(strings.Replace(state, "1.0", "2.0", 1)), ""))
}

func TestAForkOutlivesItsOriginal(t *testing.T) {
	w := with(New(t))
	s := w.Full(w.Dir("a"), "Original")
	// The client's own forks point into the original's folder.
	w.Write(placeIn(s.Dir, "native").Transcript(), strings.ReplaceAll(string(s.Bytes()), `"sessionId":"`+s.ID, `"sessionId":"native`))
	before := w.Tree()
	w.do(w.fork(s.ID, w.Dir("b"), 0))
	w.do(w.fork("native", "", 0))
	Lacks(t, w.Tree().Diff(before), "content:", "missing:", "mtime:")
	w.do(w.remove(s.ID, "native"))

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
	w := with(New(t))
	s := w.Session(w.Dir("a")).Prompt("one").Bash("ls", "listing").Reply("end of one").Compact("summary").Prompt("two")
	call := s.Call("Bash", `{"command":"sleep"}`)
	s.Prompt("three, typed meanwhile").Result(call, "slept", "{}", false).Reply("end of three").Prompt("four")
	s.Call("Bash", `{"command":"never answered"}`)
	w.Add(s.Prompt("five").Agent("late agent", "report", func(*demo.Transcript) {}).Persisted(w.Home, "make", "late output"))
	for turn, want := range map[int][2]string{1: {"end of one", "summary"}, 2: {"slept", "four"}, 4: {"never answered", "five"}} {
		fork := w.find(w.do(w.fork(s.ID, "", turn)).Sessions[0].ID)[0]
		Contains(t, w.Read(fork.Transcript()), want[0])
		Lacks(t, w.Read(fork.Transcript()), want[1])
		Equal(t, len(fork.Files), 1)
	}
	w.refuses(w.fork(s.ID, "", 6), "there is no turn 6; the session has 5")
	w.Append(placeIn(s.Dir, "fork-002").Transcript(), "{}\n")
	w.refuses(w.undo(""), "has been written to since")
}

func TestRenameOnlyAppendsAndKeepsTheMtime(t *testing.T) {
	w := with(New(t))
	s := w.Full(w.Dir("a"), "Before")
	name, before := s.Place().Transcript(), w.Tree()
	w.Register(s.ID, "")
	w.do(w.rename(s.ID, "  A \"new\"\nname "))
	Equal(t, w.Read(name), string(s.Bytes())+claude.Titled(s.ID, `A "new" name`, `A "new" name`))
	Equal(t, w.Tree()["/"+name].ModTime, before["/"+name].ModTime)
	w.Append(name, "{}\n")
	w.do(w.undo(""))
	Equal(t, w.all()[0].Title, "Before")
	Contains(t, w.Read(name), "{}\n"+claude.Titled(s.ID, "Before", "Before"))
	w.refuses(w.rename(s.ID, " \t"), "empty")
}

func TestDeleteTakesAllThatBelongsAndRestoreFreshensIt(t *testing.T) {
	w := with(New(t))
	first := w.small("a")
	want := w.Tree().Timeless()
	s := w.Full(w.Dir("a"), "Doomed")
	w.Write("todos/"+s.ID+"-agent-"+s.ID+".json", "[]")
	w.Dir("data/session-env/" + s.ID)
	before := w.Tree()
	w.do(w.remove(s.ID))
	Equal(t, w.Tree().Without("/ccs").Text(), want.Text())
	Lacks(t, w.Tree().Diff(nil), s.ID)

	later := w.Add(w.Session(first.Dir).Prompt("typed since"))
	w.do(w.undo(""))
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
	w = with(New(t))
	secret, other = w.Add(w.Session(w.Dir("a")).Prompt("hunter2").Rename("hunter2")), w.small("a")
	w.do(w.rename(secret.ID, "hunter2 again"))
	w.do(w.move(w.Dir("b"), secret.ID, other.ID))
	w.do(w.remove(secret.ID))
	return w, secret, other
}

func TestPurgeErasesEveryCopyAndLeavesTheRestUndoable(t *testing.T) {
	w, secret, other := purgeWorld(t)
	Must(t, w.erase(mover.Erasure{Sessions: []string{secret.ID}}))
	Lacks(t, w.backupText()+w.Tree().Text(), "hunter2")
	Equal(t, len(w.log().Changes), 1)
	w.do(w.undo(""))
	Equal(t, len(w.all()), 1)
	Equal(t, w.Read(other.Place().Transcript()), string(other.Bytes()))
	Equal(t, strings.Count(w.Read(claude.HistoryFile), rawjson.Quote(other.Dir)), 1)
}

func TestAnInterruptedPurgeErasesNothingOrEverything(t *testing.T) {
	w, secret, _ := purgeWorld(t)
	tr := &trial{world: w, t: t, start: disktest.NewVolatile(w.Home.Dir).Cuts(nil)[0]}
	erase, before := func() error { return w.erase(mover.Erasure{Sessions: []string{secret.ID}}) }, w.backupText()
	seen := map[[32]byte]bool{}
	images, _ := tr.cutsDuring(func() { Must(t, erase()) }, rand.New(rand.NewPCG(1, 1)), seen)
	after := w.backupText()
	check := func() {
		_, err := w.engine.Settle(t.Context())
		Must(t, err)
		Equal(t, w.backupText() == before || w.backupText() == after, true)
	}
	tr.recoverEach(images, seen, check)
	failing := 0
	for reached := true; reached; failing++ {
		tr.reset(tr.start)
		ops := 0
		w.disk.Before = func(string, string) error { ops++; return map[bool]error{true: syscall.ENOSPC}[ops == failing+1] }
		_ = erase()
		w.disk.Before, reached = nil, ops > failing
		check()
	}
	t.Logf("%d runs; %d cuts, and %d during recovery", failing, len(images), len(seen)-len(images))
}

func TestTheBackupFolderCanBeOnAnotherDevice(t *testing.T) {
	elsewhere, err := os.MkdirTemp("/dev/shm", "ccs")
	if err != nil {
		t.Skip("no second device:", err)
	}
	defer func() { Must(t, os.RemoveAll(elsewhere)) }()
	w := with(New(t))
	w.engine = mover.New(w.Home)
	w.Dir("data/backups")
	Symlink(t, elsewhere, w.Path("backups/claude-cwd-sessions"))
	s := w.Full(w.Dir("a"), "Mine")
	before := w.Tree()
	w.do(w.move(w.Dir("b"), s.ID))
	w.do(w.move(s.Dir, s.ID))
	Equal(t, claude.PlaceOf(w.all()[0]), s.Place())
	w.do(w.remove(s.ID))
	for range 3 {
		w.do(w.undo(""))
	}
	Equal(t, w.Tree().Timeless().Diff(before.Timeless()), "")
}
