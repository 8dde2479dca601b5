package tui

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"ccs/demo"
	. "ccs/internal/fixture"
)

// searchFor types a query, and waits for its full-text hits.
func (d *driver) searchFor(query string) *driver {
	d.t.Helper()
	return d.press("/", query).until("the hits", func() bool {
		s := &d.browser().search
		return !s.awaitingHits && !s.awaitingMatches
	}).press("enter")
}

// seesAtCursor waits until the reader's cursor is on a line with the text.
func (d *driver) seesAtCursor(text string) *driver {
	d.t.Helper()
	return d.until(text+" at the cursor", func() bool {
		r, ok := d.model.layers[len(d.model.layers)-1].(*reader)
		return ok && !r.isEmpty() && !r.loading && strings.Contains(ansi.Strip(r.window.lines[r.cursor.index]), text)
	})
}

func TestAHitOpensAtItsMatchHoweverDeep(t *testing.T) {
	w := New(t)
	words := w.AddHidingPlaces()
	d := drive(t, w).resize(80, 24)
	for _, word := range words {
		d.searchFor(word).press("v").seesAtCursor(word + " found").sees(word + " found")
		d.press("esc", "esc")
	}
}

func TestAQuestionOpensAtItsBestPassage(t *testing.T) {
	w := New(t)
	common := strings.Repeat("The server is fine.\n\n", 60)
	w.Add(w.Session("/code").Prompt("Check the server").Reply(common + "The server's **certificate** had expired.\n\n" + common))
	drive(t, w).searchFor("why had the server certificate expired").press("v").seesAtCursor("certificate had expired")
}

func TestFindSeesToolNamesAndMatchesPastTheClip(t *testing.T) {
	w := New(t)
	filler := strings.Repeat("nothing to see here\n", 5000)
	s := w.Session("/code").Prompt("Go").Bash("make", filler+"needle one\n"+filler+"needle two\n")
	w.Add(s.WebSearch("weather", "Sun", "https://example.com").Reply("Done"))
	d := drive(t, w).press("v").seesAtCursor("Go")
	d.press("/", "needle", "enter").seesAtCursor("needle one")
	d.press("n").seesAtCursor("needle two").press("up", "up", "up", "up", "up", "up").sees("left out")
	d.press("/", "web_search", "enter").seesAtCursor("web_search")
}

func TestTitlesDoNotPushTheBestHitDown(t *testing.T) {
	w := New(t)
	w.Add(demo.New(2, "/code", time.Now()).Prompt("Hello").Title("Prepare a list of clocks"))
	w.Add(demo.New(3, "/code", time.Now().Add(-time.Hour)).Prompt("Why is pare lock slow?").Title("Contention"))
	d := drive(t, w).searchFor("pare lock").sees("2 by relevance")
	Equal(t, d.currentTitle(), "Contention")
}

func TestASmallScreenShowsTheHitsPassageAndTheWholeNote(t *testing.T) {
	d := drive(t, demoWorld(t)).resize(80, 24)
	d.searchFor("libpango").sees("· invoicing", "match in tool output", "libpango-").press("esc")
	d.searchFor("which queue did we choose for the bakground jobs").sees("“bakground”").fitsEverySize()
}

func TestAnUnfoldedReportIsShownOnce(t *testing.T) {
	w := New(t)
	w.Add(w.Session("/code").Prompt("Go").Reply("Done").Recap("Next comes the importer"))
	d := drive(t, w).press("v").seesAtCursor("Go").sees("▸ Recap: Next comes")
	d.press("G").seesAtCursor("Recap").press("enter").sees("▾ Recap")
	Equal(t, strings.Count(d.screen(), "Next comes"), 1)
}

func TestOperatorsRuleTitlesOutToo(t *testing.T) {
	w := New(t)
	w.Add(demo.New(2, w.Dir("one"), time.Now()).Prompt("Hello").Reply("A walrus").Title("walrus in: prompt, -tusk"))
	w.Add(demo.New(3, w.Dir("two"), time.Now()).Prompt("Draw a walrus").Title("Asked for"))
	d := drive(t, w)
	d.browser().caller.Dir = w.Dir("two")
	for _, query := range []string{"walrus in:prompt", "walrus -tusk", "walrus project:."} {
		Equal(t, d.searchFor(query).sees("1 by relevance", "match in prompt, turn 1").currentTitle(), "Asked for")
		d.press("esc")
	}
	d.searchFor("walrus since:soon").sees("the query is not valid")
}
