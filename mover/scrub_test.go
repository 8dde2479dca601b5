package mover_test

import (
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"ccs/demo"
	"ccs/internal/archive"
	. "ccs/internal/fixture"
	"ccs/internal/scrub"
	"ccs/mover"
)

const leaked = "plum-otter-4471"

// addLeak writes a session that has the text in a prompt, in thinking and in tool output.
func (w *world) addLeak(dir string) *demo.Transcript {
	return w.Add(w.Session(w.Dir(dir)).Prompt("Log in with "+leaked).Think("Try "+leaked).Bash("cat .env", "PASS="+leaked).Reply("Done"))
}

func (w *world) scrub(text string) mover.Planner { return w.reportedScrub(text, new(mover.Scrubbing)) }

func (w *world) reportedScrub(text string, report *mover.Scrubbing) mover.Planner {
	all := w.all()
	record := scrub.NewRecord(text)
	return func(p *mover.Plan) error {
		planned, err := p.Scrub([]string{text}, all)
		if err != nil {
			return err
		}
		*report = *planned
		return p.RememberScrubs([]scrub.Record{record})
	}
}

// holders names the files that hold the text, raw or inside zstd.
func (w *world) holders() (names []string) {
	Must(w.T, filepath.WalkDir(w.Home.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content := w.Read(path)
		if strings.HasSuffix(path, ".zst") {
			unpacker, err := zstd.NewReader(strings.NewReader(content))
			Must(w.T, err)
			defer unpacker.Close()
			unpacked, err := io.ReadAll(unpacker)
			Must(w.T, err)
			content = string(unpacked)
		}
		if strings.Contains(content, leaked) {
			names = append(names, filepath.ToSlash(strings.TrimPrefix(path, w.Home.Dir+string(filepath.Separator))))
		}
		return nil
	}))
	return names
}

func (w *world) checkScrubbed() {
	w.T.Helper()
	Equal(w.T, strings.Join(w.holders(), " "), "")
}

func TestScrubChangesNothingButTheText(t *testing.T) {
	w := newWorld(t)
	s := w.Add(w.Session(w.Dir("a")).Prompt("Log in with " + leaked).Reply("Done"))
	w.Full(w.Dir("b"), "Other")
	w.addPaste(s, "own", "pasted "+leaked)
	for _, name := range []string{
		s.Place().Sidecar() + "/tool-results/a.txt", "plans/plan.md", "debug/" + s.ID + ".txt", memoryFile(s.Dir, "MEMORY.md"),
		"shell-snapshots/one.sh", "ccs/hooks.log",
	} {
		w.Write(name, "before "+leaked+" after")
	}
	w.Write("tasks/"+s.ID+"/1.json", "{\n  \"subject\": \""+leaked+"\"\n}")
	for _, name := range []string{"data.json", "data.jsonl"} {
		w.Write("uploads/"+s.ID+"/"+name, `{"client_id":"`+leaked+`"}`)
	}
	want := w.Tree()
	for name, node := range want {
		node.Content = strings.ReplaceAll(node.Content, leaked, scrub.Marker(len(leaked)))
		want[name] = node
	}
	w.Write("ccs/cache/old.db-wal", leaked)
	w.mustRun(w.scrub(leaked))
	Equal(t, w.Tree().Without("/"+archive.ScrubsDir).Diff(want), "")
	w.checkScrubbed()
}

func TestEarlierChangesCanBeUndoneAfterAScrub(t *testing.T) {
	for _, saved := range []bool{false, true} {
		w := newWorld(t)
		s := w.addLeak("a")
		w.addPaste(s, "own", "pasted "+leaked)
		if saved {
			w.save(s.ID)
		}
		w.mustRun(w.rename(s.ID, "About "+leaked))
		w.mustRun(w.move(w.Dir("b"), s.ID))
		w.Append(placeIn(w.Dir("b"), s.ID).Transcript(), `{"type":"tag","tag":"`+leaked+`"}`+"\n")
		w.mustRun(w.fork(s.ID, w.Dir("c"), 0))
		w.mustRun(w.remove(s.ID))
		w.mustRun(w.undo(""))
		w.mustRun(w.remove(s.ID))
		earlier := w.log().Changes

		w.mustRun(w.scrub(leaked))
		w.checkScrubbed()
		w.refuses(w.undo(""), "a scrub keeps no copy")
		for _, change := range earlier {
			if change.InEffect() {
				Equal(t, len(w.mustRun(w.undo(change.ID)).Notes), 0)
				w.checkScrubbed()
			}
		}
		Equal(t, len(w.all()), 1)
		Contains(t, w.Read(s.Place().Transcript()), "Log in with [scrubbed", `"tag":"[scrubbed`, s.Dir)
		Contains(t, w.Read("history.jsonl"), s.ID)
		if saved {
			w.Sweep(s.ID)
			w.mustRun(w.restore(s.ID))
			Contains(t, w.Read(s.Place().Transcript()), "Log in with [scrubbed")
			Lacks(t, w.Read(s.Place().Transcript()), `"signature"`)
			w.checkScrubbed()
		}
	}
}

func TestTheStepsByHandStillWorkAfterAScrub(t *testing.T) {
	path := os.Getenv("PATH")
	w := newWorld(t)
	s := w.addLeak("a")
	w.save(s.ID)
	w.mustRun(w.move(w.Dir("b"), s.ID))
	w.mustRun(w.remove(s.ID))
	w.mustRun(w.scrub(leaked))
	for _, change := range w.log().Changes {
		cmd := exec.Command("/bin/sh", "-ec", strings.Join(slices.Collect(change.StepsByHand), "\n"))
		cmd.Dir = w.Home.Dir
		cmd.Env = []string{"PATH=" + path}
		Must(t, cmd.Run())
	}
	w.Sweep(s.ID)
	w.mustRun(w.restore(s.ID))
	Contains(t, w.Read(s.Place().Transcript()), "Log in with [scrubbed")
	w.checkScrubbed()
}

func TestAnUndoCanBeRedoneAfterAScrub(t *testing.T) {
	w := newWorld(t)
	s := w.addLeak("a")
	w.mustRun(w.remove(w.save(s.ID)))
	undo := w.mustRun(w.undo(""))
	w.mustRun(w.scrub(leaked))
	w.mustRun(w.undo(undo.ID))
	Equal(t, len(w.all()), 0)
	packs, _ := os.ReadDir(w.Path(archive.PacksDir))
	Equal(t, len(packs), 0)
	w.checkScrubbed()
}

func TestBackedUpFilesWithOneHashKeepTheirOwnAfterAScrub(t *testing.T) {
	w := newWorld(t)
	s := w.addLeak("a")
	checkpoint := "file-history/" + s.ID + "/0a@v1"
	w.Write(checkpoint, leaked)
	w.Write(s.Place().Sidecar()+"/tool-results/a.txt", leaked)
	w.save(s.ID)
	// The move's backup has the archive's manifest without its packs, and the delete's has the same one with them.
	w.mustRun(w.move(w.Dir("b"), s.ID))
	w.mustRun(w.undo(""))
	deletion := w.mustRun(w.remove(s.ID))
	w.mustRun(w.scrub(leaked))
	w.mustRun(w.undo(deletion.ID))
	for _, name := range w.holders() {
		Contains(t, name, checkpoint)
	}
	Equal(t, w.Read(checkpoint), leaked)
}

func TestScrubLeavesAndNamesWhatItMustNotEdit(t *testing.T) {
	w := newWorld(t)
	running := w.addLeak("a")
	stopped := w.addLeak("b")
	checkpoint := "file-history/" + stopped.ID + "/0a@v1"
	w.Write(checkpoint, "PASS="+leaked)
	w.Write("settings.json", `{"env":{"PASS":"`+leaked+`"}}`)
	entry := w.Register(running.ID, "")

	var report mover.Scrubbing
	w.mustRun(w.reportedScrub(leaked, &report))
	left := []string{checkpoint, running.Place().Transcript(), "settings.json"}
	Equal(t, strings.Join(w.holders(), " "), strings.Join(left, " "))
	Equal(t, slices.EqualFunc(report.Remaining, left, func(r mover.Remainder, name string) bool { return r.Path == w.Path(name) }), true)
	Contains(t, report.Remaining[1].Reason, "is running")

	w.save(running.ID)
	Must(t, os.Remove(w.Path(entry)))
	w.mustRun(w.reportedScrub(leaked, &report))
	Equal(t, strings.Join(report.Files, " "), running.Place().Transcript()) // The save did not take the text.
	Equal(t, strings.Join(w.holders(), " "), checkpoint+" settings.json")

	live := w.Read(running.Place().Transcript())
	w.Sweep(running.ID)
	w.mustRun(w.restore(running.ID))
	Equal(t, w.Read(running.Place().Transcript()), live)
}

func TestScrubRefusesStructure(t *testing.T) {
	w := newWorld(t)
	s := w.addLeak("a")
	check := func() {
		for _, text := range []string{s.ID, s.Dir, s.LastUUID(), "assistant", "parentUuid"} {
			w.refuses(w.scrub(text), "the text is part of")
		}
	}
	check()
	w.Write("ccs/notes/"+s.ID+".json", "{\n  \"version\": 1,\n  \"pinned\": true\n}\n")
	w.refuses(w.scrub("pinned"), "the name of a field")
	w.save(s.ID)
	w.Sweep(s.ID)
	check()
}

func TestScrubFollowsALinkedProjectsFolder(t *testing.T) {
	w := newWorld(t)
	s := w.addLeak("a")
	elsewhere := filepath.Join(w.Root, "elsewhere")
	Must(t, os.Rename(w.Path("projects"), elsewhere))
	Must(t, os.Symlink(elsewhere, w.Path("projects")))
	w.mustRun(w.scrub(leaked))
	Lacks(t, w.Read(s.Place().Transcript()), leaked)
}

func TestAPromptTypedDuringAScrubIsKept(t *testing.T) {
	w := newWorld(t)
	w.addPaste(w.addLeak("a"), "own", "pasted")
	w.Append("history.jsonl", `{"display":"`+leaked+`"}`+"\n")
	w.onceBefore("create", ".new", func() { w.Append("history.jsonl", `{"display":"again `+leaked+`"}`+"\n") })
	w.mustRun(w.scrub(leaked))
	Contains(t, w.Read("history.jsonl"), "again [scrubbed")
	w.checkScrubbed()
}
