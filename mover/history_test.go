package mover_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/rawjson"
	"ccs/mover"
	"ccs/sessions/claude"
)

// prompts makes count lines of history.jsonl, each with a prompt of the given length.
func prompts(id, dir string, count, length int) string {
	var lines strings.Builder
	for i := range count {
		fmt.Fprintf(&lines, `{"display":%q,"timestamp":%d,"project":%s,"sessionId":%q}`+"\n",
			strings.Repeat("x", length), i, rawjson.Quote(dir), id)
	}
	return lines.String()
}

func TestABackupHasOnlyTheHistoryLinesThatChanged(t *testing.T) {
	w := newWorld(t)
	s := w.addSession("a")
	w.Append(claude.HistoryFile, prompts("bystander", "/x", 100, 10)+prompts(s.ID, s.Dir, 2, 20_000))
	w.Append(claude.HistoryFile, "{\"display\":\"\xff\",\"sessionId\":\""+s.ID+"\"}\n")
	before := w.Read(claude.HistoryFile)
	w.mustRun(w.remove(s.ID))
	Lacks(t, w.backupText(), "bystander")
	w.mustRun(w.undo(""))
	Equal(t, w.Read(claude.HistoryFile), before)
}

func TestEditedHistoryLinesAreNotHeldInMemory(t *testing.T) {
	const count, length = 4000, 4000
	w := newWorld(t)
	s := w.addSession("a")
	other := w.addSession("a")
	w.Append(claude.HistoryFile, prompts(s.ID, s.Dir, count, length))
	liveHeap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	// bounded runs work, and checks during it that the heap never grows by a quarter of the edited lines.
	bounded := func(work func()) {
		t.Helper()
		start := liveHeap()
		writes := 0
		w.disk.Before = func(op, _ string) error {
			writes++
			if op == "sync" || writes%32 == 0 {
				Equal(t, liveHeap()-start < count*length/4, true)
			}
			return nil
		}
		work()
		w.disk.Before = nil
	}
	bounded(func() { w.mustRun(w.move(w.Dir("b"), s.ID, other.ID)) })
	bounded(func() { w.mustRun(w.undo("")) })
	bounded(func() { w.mustRun(w.remove(s.ID, other.ID)) })
	bounded(func() { Must(t, w.erase(mover.Erasure{Sessions: []string{other.ID}})) })
	bounded(func() { w.mustRun(w.undo("")) })
	Equal(t, strings.Count(w.Read(claude.HistoryFile), s.ID), count+1)
}

func TestDamagedHistoryEditsAreNamedAndNeverApplied(t *testing.T) {
	w := newWorld(t)
	s := w.addSession("a")
	other := w.addSession("b")
	deletion := w.mustRun(w.remove(s.ID, other.ID))
	edits := w.engine.Backups().EditsFile(deletion.ID)
	w.Write(edits, strings.ReplaceAll(w.Read(edits), "Hello", "Jello"))
	erasure := mover.Erasure{Sessions: []string{other.ID}}
	Contains(t, w.engine.Remaining(w.log(), erasure)[0].Reason, "cannot be read")
	Must(t, w.erase(erasure))

	plan := w.mustRun(w.undo(""))
	Contains(t, strings.Join(plan.Notes, "\n"), "damaged")
	Equal(t, w.Read(s.Place().Transcript()), string(s.Bytes()))
	Equal(t, w.Read(claude.HistoryFile), "")
}
