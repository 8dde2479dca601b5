package web

import (
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
	"testing"

	. "ccs/internal/fixture"
)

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

func TestMarkedTextStaysText(t *testing.T) {
	s := startSite(t, "x")
	_, results := s.request("GET", "/search?q=iframe", s.withCookie)
	link := regexp.MustCompile(`href="([^"]*)#match"`).FindStringSubmatch(results)[1]
	_, page := s.request("GET", html.UnescapeString(link), s.withCookie)
	Contains(t, page, `&lt;<mark id="match">iframe</mark>`)
	Lacks(t, page, "<script>window", "<iframe", "<img src=x")
	status, _ := s.request("GET", sessionPath(s.hostile)+"?output=../../.claude.json", s.withCookie)
	Equal(t, status, 404)
}

func TestAFoldedReportShowsItsStart(t *testing.T) {
	s := startSite(t, "x")
	session := s.Add(s.Session("/code").Prompt("Go").Reply("Done").Recap("Next comes **the importer**"))
	_, page := s.request("GET", sessionPath(session), s.withCookie)
	Contains(t, page, `Recap<span class="gist">: Next comes`, "<strong>the importer</strong>")
}

func TestTheSearchBoxTakesOperators(t *testing.T) {
	s := startSite(t, "x")
	search := func(query string) string {
		status, page := s.request("GET", "/search/live?q="+url.QueryEscape(query), s.withCookie)
		Equal(t, status, 200)
		return page
	}
	Contains(t, search("needle150x in:output"), "tool output, turn 151:", "api · "+s.long.Branch+" · ")
	Lacks(t, search("needle150x in:prompt"), s.long.ID)
	Contains(t, search("needle150x since:soon"), "the query is not valid")
}
