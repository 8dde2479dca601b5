package web

import (
	"html"
	"net/url"
	"regexp"
	"testing"

	. "ccs/internal/fixture"
)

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
