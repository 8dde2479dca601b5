package mover_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ccs/backup"
	"ccs/demo"
	. "ccs/internal/fixture"
	"ccs/internal/rawjson"
	"ccs/mover"
	"ccs/sessions/claude"
)

func (w *world) addJob(s *demo.Transcript) (name string) {
	name = "jobs/" + s.ID[:8] + "/state.json"
	w.Write(name, fmt.Sprintf(`{"intent": "quince", "linkScanOffset": 7, "linkScanPath": %s, "sessionId": %q, "cwd": %s}`,
		rawjson.Quote(w.Path(s.Place().Transcript())), s.ID, rawjson.Quote(s.Dir)))
	return name
}

func (w *world) addPaste(s *demo.Transcript, hash, text string) (name string) {
	name = "paste-cache/" + hash + ".txt"
	w.Write(name, text)
	const line = `{"display":"see","pastedContents":{"1":{"contentHash":%q}},"project":%s,"sessionId":%q}` + "\n"
	w.Append(claude.HistoryFile, fmt.Sprintf(line, hash, rawjson.Quote(s.Dir), s.ID))
	return name
}

// useTempDir gives the engine a temporary folder, and returns a session's own in it.
func (w *world) useTempDir(place claude.Place) string {
	w.engine.TempDir = filepath.Join(w.Dir("tmp"), filepath.Base(claude.TempDir()))
	return filepath.Join(w.engine.TempDir, place.Folder, place.ID)
}

func (w *world) deleted(id string) (backup.Log, backup.BackedUpSession) {
	log := w.log()
	for _, d := range log.Sessions() {
		if d.ID == id {
			return log, d
		}
	}
	w.T.Fatalf("no backup has %s", id)
	return log, backup.BackedUpSession{}
}

func (w *world) undelete(id string) mover.Planner {
	log, d := w.deleted(id)
	return func(p *mover.Plan) error { return p.Undelete(log, d) }
}

func TestDeleteReachesEveryPlaceAndUndoFillsThemAgain(t *testing.T) {
	w := newWorld(t)
	s := w.addSession("a")
	other := w.addSession("a")
	w.addJob(s)
	w.addPaste(s, "own", "quince")
	for _, name := range []string{
		"uploads/" + s.ID + "/u.txt", "tasks/session-" + s.ID[:8] + "/1.json", "tasks/crew/1.json", "teams/crew/inboxes/a.json",
		"usage-data/session-meta/" + s.ID + ".json", "usage-data/facets/" + s.ID + ".json",
	} {
		w.Write(name, "quince")
	}
	w.Write("teams/crew/config.json", `{"name":"quince","leadSessionId":"`+s.ID+`"}`)
	w.Write("teams/strangers/config.json", `{"leadSessionId":"`+other.ID+`"}`)
	image := filepath.Join(w.useTempDir(s.Place()), "images", "1.png")
	w.Write(image, "quince")
	before := w.Tree().Timeless()

	w.mustRun(w.remove(s.ID))
	Lacks(t, w.Tree().Text(), "quince")
	Equal(t, w.Has(w.useTempDir(s.Place())), false)
	Equal(t, w.Has("teams/strangers/config.json"), true)

	w.engine.TempDir = "" // The undo may run with another environment.
	w.mustRun(w.undo(""))
	Equal(t, w.Tree().Timeless().Diff(before), "")
	Equal(t, w.Read(image), "quince")

	w.useTempDir(s.Place())
	w.mustRun(w.remove(s.ID))
	Must(t, w.erase(mover.Erasure{Sessions: []string{s.ID}}))
	Lacks(t, w.Tree().Text()+w.backupText(), "quince")
}

func TestATemporaryFolderThatIsASymlinkIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	s := w.addSession("a")
	image := filepath.Join(w.useTempDir(s.Place()), "1.png")
	Symlink(t, w.Dir("elsewhere"), w.engine.TempDir)
	w.Write(image, "not the client's")
	w.mustRun(w.remove(s.ID))
	Equal(t, w.Has(image), true)
}

func TestASharedPasteStaysForTheOtherSession(t *testing.T) {
	w := newWorld(t)
	first := w.addSession("a")
	second := w.addSession("a")
	paste := w.addPaste(first, "both", "quince")
	w.addPaste(second, "both", "quince")
	erasure := mover.Erasure{Sessions: []string{first.ID}}

	w.mustRun(w.remove(first.ID))
	Equal(t, w.Read(paste), "quince")
	Equal(t, w.engine.Remaining(w.log(), erasure)[0].Path, w.Path(paste))
	w.mustRun(w.undo(""))

	both := w.mustRun(w.remove(first.ID, second.ID))
	Equal(t, w.Has(paste), false)
	Equal(t, w.engine.Remaining(w.log(), erasure)[0].Path, w.engine.Backups().Original(both.ID, paste))
	for _, id := range []string{first.ID, second.ID} {
		w.mustRun(w.undelete(id))
		Equal(t, w.Read(paste), "quince")
		w.mustRun(w.undo(""))
	}
	Must(t, w.erase(erasure))
	w.mustRun(w.undelete(second.ID))
	Equal(t, w.Read(paste), "quince")
}

func TestJobsTeamsAndTemporaryFilesFollowAMove(t *testing.T) {
	w := newWorld(t)
	s := w.Full(w.Dir("a"), "Mine")
	to := w.Dir("b")
	job := w.addJob(s)
	moved := placeIn(to, s.ID)
	w.Write("teams/crew/config.json", `{"leadSessionId":"`+s.ID+`","members":[{"cwd":`+rawjson.Quote(s.Dir)+`}]}`)
	w.Write(filepath.Join(w.useTempDir(s.Place()), "tasks", "shell.output"), "printed")
	Symlink(t, w.Path(s.Place().Sidecar()+"/subagents/a.jsonl"), filepath.Join(w.useTempDir(s.Place()), "tasks", "agent.output"))
	before := w.Tree()

	w.mustRun(w.move(to, s.ID))
	Contains(t, w.Read(job), `"cwd": `+rawjson.Quote(to), rawjson.Quote(w.Path(moved.Transcript())), `"linkScanOffset": 0`)
	Contains(t, w.Read("teams/crew/config.json"), rawjson.Quote(to))
	Equal(t, w.Read(filepath.Join(w.useTempDir(moved), "tasks", "shell.output")), "printed")
	link, err := os.Readlink(filepath.Join(w.useTempDir(moved), "tasks", "agent.output"))
	Must(t, err)
	Equal(t, link, w.Path(moved.Sidecar()+"/subagents/a.jsonl"))
	w.mustRun(w.undo(""))
	Equal(t, w.Tree().Diff(before), "")
	Equal(t, w.Read(filepath.Join(w.useTempDir(s.Place()), "tasks", "shell.output")), "printed")

	// The job runs again, and the system clears its temporary files.
	w.mustRun(w.move(to, s.ID))
	w.Write(job, strings.Replace(w.Read(job), "quince", "newer", 1))
	Must(t, os.RemoveAll(w.engine.TempDir))
	w.mustRun(w.undo(""))
	Contains(t, w.Read(job), "newer", `"cwd": `+rawjson.Quote(s.Dir), rawjson.Quote(w.Path(s.Place().Transcript())))
}

func TestUploadsAndTeamTasksAreSavedAndARestoreOutlivesTheCleanup(t *testing.T) {
	w := newWorld(t)
	s := w.addSession("a")
	old := time.Now().AddDate(0, 0, -90)
	sweptAlone := map[string]bool{
		s.Place().Sidecar() + "/precompact.json": true, s.Place().Sidecar() + "/mcp-tasks/m.meta.json": true,
		"uploads/" + s.ID + "/u.txt": false, s.Place().TeamTasks() + "/1.json": false,
	}
	for name := range sweptAlone {
		w.Write(name, "{}")
		Must(t, os.Chtimes(w.Path(name), old, old))
	}
	w.save(s.ID)
	w.Sweep(s.ID)
	Must(t, os.RemoveAll(w.Path(s.Place().TeamTasks())))
	w.mustRun(w.restore(s.ID))
	for name, fresh := range sweptAlone {
		Equal(t, w.Read(name), "{}")
		Equal(t, time.Since(w.Tree()["/"+name].ModTime) < time.Hour, fresh)
	}
	w.mustRun(w.fork(s.ID, "", 0))
	Equal(t, w.Has(placeIn("", "fork-001").TeamTasks()+"/1.json"), true)
}

func TestAPurgeNamesTheTargetOfALinkedTranscript(t *testing.T) {
	w := newWorld(t)
	s := w.addSession("a")
	link := w.Path(s.Place().Transcript())
	target := filepath.Join(w.Dir("elsewhere"), "kept.jsonl")
	Must(t, os.Rename(link, target))
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	w.mustRun(w.remove(s.ID))
	Equal(t, w.engine.Remaining(w.log(), mover.Erasure{Sessions: []string{s.ID}})[0].Path, target)
}
