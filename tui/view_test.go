package tui

import (
	"strings"
	"testing"
	"time"

	. "ccs/internal/fixture"
)

func TestTheOrderAndTheScopeOutlastTheApp(t *testing.T) {
	w := demoWorld(t)
	first := drive(t, w).press("s", "s", "s", ".").sees("by cost", "empty shown")
	costliest := first.currentTitle()
	first.model.stop()

	second := drive(t, w).sees("by cost", "empty shown")
	Equal(t, second.currentTitle(), costliest)
	rows := second.browser().list.rows
	for i := 1; i < len(rows); i++ {
		Equal(t, second.browser().list.costOf(rows[i-1].Session).USD >= second.browser().list.costOf(rows[i].Session).USD, true)
	}
	second.press("/", "invoice", "enter").sees("by relevance").press("s").sees("by size").press("esc").sees("by cost")
}

func TestADamagedViewIsReplacedAndANewerOneKept(t *testing.T) {
	const newer = `{"version":2,"sort":"cost"}`
	const bySize = `"sort": "size"`
	for stored, want := range map[string]string{"{broken": bySize, `{"version":1,"sort":"colour"}`: bySize, newer: newer} {
		w := demoWorld(t)
		w.Write("ccs/view.json", stored)
		drive(t, w).sees("by age").press("s").model.stop()
		Contains(t, w.Read("ccs/view.json"), want)
	}
}

func TestASmallScreenGoesToTitlesAndSummaries(t *testing.T) {
	w := demoWorld(t)
	const title = "Work out why the nightly import drops accents"
	s := w.Add(w.Session(w.Dir("importer")).Prompt("The names are garbled").Reply("It was the encoding.").Rename(title))
	d := drive(t, w).resize(80, 24).press("/", "accents", "enter").sees("Last reply: It was the encoding.", "context")
	firstRow := strings.Split(d.screen(), "\n")[1]
	Contains(t, firstRow, title, "importer", "%")
	Equal(t, strings.Index(d.screen(), "Last reply") < strings.Index(d.screen()+s.ID, s.ID), true)

	// With two lines to a row, the project stands before the match.
	d.resize(200, 50).press("esc", "/", "garbled", "enter").sees("importer · The names are garbled")
}

func TestThePreviewFollowsARunningSession(t *testing.T) {
	w := New(t)
	s := w.Session(w.Dir("api"))
	for range 30 {
		s.Prompt("Go on").Reply("Going on.")
	}
	w.Add(s)
	w.Register(s.ID, "")
	d := drive(t, w).resize(80, 24).sees("live", "Going on.")
	w.Add(s.Prompt("And then?").Reply("The newest words."))
	d.sees("live", "The newest words.").fitsEverySize()

	s.Prompt("Tidy up").Call("Bash", `{"command":"rm -r build"}`)
	w.Add(s)
	w.RegisterWaiting(s.ID, "permission prompt", time.Now())
	d.resize(80, 24).sees("waiting for permission: rm -r build", "waiting · permission: rm -r")
}
