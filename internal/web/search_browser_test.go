//go:build browser

package web

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "ccs/internal/fixture"
	"ccs/internal/search"
)

const sidebarIsReady = `document.querySelector("#live mark") && !liveResults.ariaBusy`

func (b *browser) goBack() {
	b.until(`(setTimeout(() => history.back()), true)`)
}

// paste puts a text in place of the one in the search box.
func (b *browser) paste(query string) *browser {
	b.run(`focusSearch()`)
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: query})
	Must(b.t, err)
	return b
}

func (b *browser) addKumquats(count int) {
	for i := range count {
		b.Add(b.Session(b.Dir("code/api")).Prompt(fmt.Sprint("Peel kumquat ", i)).Reply("Peeled."))
	}
}

func TestBackReturnsToTheSidebarsResults(t *testing.T) {
	b := browse(t)
	b.addKumquats(3)
	b.open("/sessions").paste("kumquat").until(sidebarIsReady).press(strings.Repeat(kb.ArrowDown, 3) + kb.Enter)
	b.until(`location.pathname.startsWith("/session/") && searchBox.value == "kumquat"`)
	// A later query belongs to the later page.
	b.paste("websocket").until(sidebarIsReady).goBack()
	b.until(`location.pathname == "/sessions" && searchBox.value == "kumquat" && document.activeElement == resultLinks()[2]`)
}

func TestMoreResultsAndBackKeepThePlaceOnTheSearchPage(t *testing.T) {
	b := browse(t)
	b.addKumquats(30)
	b.open("/").paste("websocket").until(sidebarIsReady)
	b.open("/search?q=kumquat").run(`scrollTo(0, 1e6), sessionStorage.top = scrollY`)
	const inPlace = `scrollY > 0 && scrollY == sessionStorage.top && document.activeElement.id == "hit21"`
	b.follow("More results").sees("That is all: 30 sessions.").until(inPlace)
	b.run(`document.activeElement.click()`)
	b.until(`location.pathname.startsWith("/session/") && searchBox.value == "kumquat"`).goBack()
	b.until(`location.pathname == "/search" && searchBox.value == "kumquat" && ` + inPlace)
}

func TestResultsSayWhenTheyAreCutOff(t *testing.T) {
	b := browse(t)
	b.addKumquats(maxHits + 1)
	b.open("/search?q=kumquat&limit=9999").sees("These are the best 640, and more match.")
}

func TestAPastedTextSearchesAsOnTheCommandLine(t *testing.T) {
	b := browse(t)
	// On one line, the dash would exclude the very session that has the text.
	const pasted = "compile the quince\n-marmalade since:never"
	want := b.Add(b.Session(b.Dir("code/api")).Prompt("Build it").Bash("make", pasted))
	results, err := b.app.Search(t.Context(), search.Query{Text: pasted, Limit: 1})
	Must(t, err)
	Equal(t, results.Hits[0].ID, want.ID)

	b.open("/").paste(pasted)
	b.until(fmt.Sprintf(`resultLinks()[0].href.includes(%q)`, want.ID)).press(kb.Enter)
	b.until(fmt.Sprintf(`hit1.href.includes(%q) && hit1.href.includes(%q)`, want.ID, url.QueryEscape(pasted)))
	b.until(fmt.Sprintf(`searchBox.value == %q`, pasted))
}

// seesMatch waits until the best match is what shows at its own place on the screen, in a line with the text.
func (b *browser) seesMatch(text string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`(() => {
		const match = document.querySelector("mark#match");
		const box = match.getClientRects()[0];
		return document.elementFromPoint(box.x + 2, box.y + 2) == match && match.parentElement.textContent.includes(%q);
	})()`, text))
}

func TestAHitOpensAtItsMatchHoweverDeep(t *testing.T) {
	b := browse(t)
	for _, word := range b.AddHidingPlaces() {
		b.open("/search?q=" + word).follow(word).seesMatch(word + " found")
	}
	common := strings.Repeat("The gateway is fine.\n\n", 60)
	b.Add(b.Session("/code").Prompt("Check it").Reply(common + "The gateway's `certificate` had expired.\n\n" + common).Title("Outage"))
	b.open("/search?q=" + url.QueryEscape("why had the gateway certificate expired")).follow("Outage")
	b.until(`document.querySelector("#match").closest("p").textContent.includes("had expired")`).seesMatch("")
}
