package tui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"ccs/demo"
	. "ccs/internal/fixture"
)

func TestABulkChangeNamesRunningSessionsAndIsOneUndo(t *testing.T) {
	d := drive(t, demoWorld(t))
	d.Register(d.browser().list.current().ID, "")
	d.press("space", "space", "space").sees("3 selected")
	d.press("d").sees("3 sessions (")
	d.press("enter")
	d.sees("Some sessions are running", "off-by-one")
	d.press("y").sees("Deleted 2 sessions", "10 by age")
	d.press("b").sees("1 backup,").fitsEverySize()
	d.press("enter").sees("(undone) Deleted 2 sessions")
	d.press("X", "down", "down", "enter").sees("cannot be undone")
	d.press("y").sees("No backups")
	d.press("esc").sees("12 by age")
}

func TestSelectionActsOnlyOnWhatShows(t *testing.T) {
	w := demoWorld(t)
	t.Chdir(w.Root)
	d := drive(t, w).press("a").sees("12 selected")
	d.press("/", "invoice", "enter").sees("2 selected")
	d.press("e", "m", "enter").sees("Wrote 2 files in ~/ccs-export")
	d.press("e", "m", "enter").sees("already exists")
	d.press("y").sees("Wrote 2 files")
}

func TestRenameAndFork(t *testing.T) {
	d := drive(t, demoWorld(t)).press("j", "R", "ctrl+u", "Throttling", "enter").sees("1 Throttling")
	d.press("f").sees("Would fork")
	d.press("enter").until("the fork", func() bool { return d.currentTitle() == "Throttling (fork)" })
}

func TestMoveAProjectWithItsSettings(t *testing.T) {
	w := demoWorld(t)
	w.Write(w.Home.StateFile(), `{"projects":{"`+InJSON(w.Dir("code/api"))+`":{"trusted":true}}}`)
	d := drive(t, w).press("left", "j", "m", w.Dir("new")).sees("Would move 5 sessions")
	d.press("enter")
	d.sees("Copy the project's settings?")
	d.press("y").sees("Moved 5 sessions")
	Equal(t, strings.Count(w.Read(w.Home.StateFile()), "trusted"), 2)
}

func TestARenamedFolderIsOfferedAtStartAndMovedOnOneKey(t *testing.T) {
	w := demoWorld(t)
	t.Chdir(w.Dir("code/billing"))
	d := drive(t, w).sees("Was this directory renamed?", "has 2 of the 2 files").fitsEverySize()
	d.press("enter").sees("Moved 2 sessions").stopsSeeing("✗")
}

func TestTheReaderMarksFoldsAndOpensSubagents(t *testing.T) {
	d := drive(t, demoWorld(t))
	d.press("v").sees("- ", "+     return items[n*size : min(", "(+5 lines)").fitsEverySize()
	d.press("t").sees("package orders")
	d.press("esc")
	d.press("/", "job queue", "enter", "v").sees("── rewound", "── compacted", "Postgres      │ No new service")
	d.press("esc", "esc")
	d.press("/", "mobile", "enter", "v").sees("enter opens the subagent")
	d.press("j", "j", "enter").sees("Subagent of", "du -h")
	d.press("esc", "a").sees("Subagents")
	d.press("1").sees("Subagent of", "du -h")
	d.press("c").sees("Copied: Find the largest")
}

func TestTheReaderPagesThroughALongTranscript(t *testing.T) {
	w := New(t)
	s := demo.New(1, "/code", time.Now())
	for i := 1; i <= 900; i++ {
		s.Prompt(fmt.Sprintf("question %d.", i)).Bash("run", fmt.Sprintf("first line\nhidden %d.", i))
	}
	w.Add(s)
	d := drive(t, w).press("v").sees("question 1.")
	r := d.model.top().(*reader)
	awaitPage := func() *driver { return d.until("the page", func() bool { return !r.loading }) }
	for !strings.Contains(d.screen(), "question 400.") {
		d.press("pgdown")
		awaitPage()
	}
	Equal(t, r.window.from > 0 && len(r.window.messages) <= messagesPerWindow, true)
	d.press("G").sees("question 900.", "100%")
	d.press("/", "HIDDEN 70", "enter").sees("hidden 70.", "Went round")
	awaitPage().press("n").sees("hidden 700.")
	awaitPage().press("N").sees("hidden 70.")
	awaitPage().press("]").sees("▌ ❯ question 71.")
	awaitPage().press("[").sees("▌ ❯ question 70.")
	d.press("f").sees("Fork after turn 70")
	d.press("enter").sees("Forked")
}

func TestExpiringSessionsAreSavedOnOneKeyAndOutliveTheCleanup(t *testing.T) {
	w := demoWorld(t)
	w.Write("settings.json", `{"cleanupPeriodDays": 20}`)
	d := drive(t, w).sees("deletes 3 unsaved sessions this week").fitsEverySize()
	d.press("W").stopsSeeing("unsaved")
	d.press("G")
	oldest := d.browser().list.current().ID
	d.press("g")
	newest := d.browser().list.current().ID
	w.Sweep(oldest)
	w.Sweep(newest) // This one was not about to expire, so it was not saved.
	d.press("r").sees("archived #snapshot", "is missing prompts only")
	d.press("G").sees("cert-manager")
	d.press("w").sees("Restored").stopsSeeing("archived #snapshot")
}

func TestTagsPinsAndSettings(t *testing.T) {
	d := drive(t, demoWorld(t)).press("t", "Bug, urgent", "enter").sees("pagination #bug #urgent")
	d.press("G", "p").sees("automatically ★")
	d.press("k", "w").sees("1 new")
	d.press("/", "#urg").sees("1 by relevance")
	d.press("esc")
	d.press(",").sees("The archive has 2 sessions").fitsEverySize()
	d.press("enter", "1").sees("This erases 1 saved transcript")
	d.press("y").sees("7d", "has 1 session")
	d.press("j", "j", "enter", "ctrl+u", "lots", "enter").sees("storage_cap:", "not a size")
}

func TestSummarisingWithNoModelSaysWhy(t *testing.T) {
	d := drive(t, demoWorld(t)).sees("Asked: ")
	d.press("A").sees("no model is available")
}
