package web

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"ccs/internal/app"
	"ccs/internal/pages"
	"ccs/internal/render"
	"ccs/internal/search"
	"ccs/internal/text"
	"ccs/internal/wording"
	"ccs/sessions"
)

const (
	// liveHits is how many hits the sidebar shows while a query is typed.
	liveHits = 12
	// The search page starts with defaultHits. Its link to more results doubles that each time, up to maxHits.
	defaultHits = 20
	maxHits     = 640
	// longestHeading is how many characters of the query the page's heading has.
	longestHeading = 120
)

type searchPage struct {
	pageFrame
	Note string
	// More links to the same search with a higher limit. It is empty if that would show no more.
	More string
	// End says why the list ends, if there is no link to more.
	End  string
	Hits []searchHit
}

type searchHit struct {
	*sessions.Session
	Project string
	// Anchor is its HTML id. It is empty in the sidebar.
	Anchor string
	// URL opens the session at its best passage.
	URL      string
	Snippets []snippet
}

// snippet is a passage that matched, with a link to its place in the conversation.
type snippet struct {
	Source, URL string
	Parts       []snippetPart
}

// snippetPart is a stretch of a snippet that is either all match, or has none.
type snippetPart struct {
	Text  string
	Match bool
}

func (p searchPage) html() g.Node {
	return p.around(h.H1(g.Text("Search "), h.Small(pages.Name(text.OneLine(p.Query, longestHeading)))), p.hitList())
}

func (p searchPage) hitList() g.Node {
	whyNone := "Nothing matches."
	if p.Query == "" {
		whyNone = "Type something to search for."
	}
	return g.Group{
		g.If(p.Note != "", metaLine(g.Text(p.Note))),
		h.Ol(h.Class("hits"), g.Map(p.Hits, searchHit.html), g.If(len(p.Hits) == 0, h.Li(h.Class("muted"), g.Text(whyNone)))),
		pages.MoreLink(p.More, "More results", steppable(), g.Attr("data-more")),
		g.If(p.End != "", metaLine(g.Text(p.End))),
	}
}

func (hit searchHit) html() g.Node {
	return h.Li(
		itemLink(hit.URL, h.Class("title"), g.If(hit.Anchor != "", h.ID(hit.Anchor)), pages.Name(hit.Title)),
		pages.Badges(hit.Session),
		metaLine(pages.Line(hit.Project), branchName(hit.Session), lastActive(hit.Session)),
		g.Map(hit.Snippets, snippet.html),
	)
}

func (s snippet) html() g.Node {
	source := h.Span(h.Class("muted"), g.Text(s.Source+":"))
	return itemLink(s.URL, h.Class("snippet"), source, g.Text(" "), g.Map(s.Parts, snippetPart.html))
}

func (part snippetPart) html() g.Node {
	if part.Match {
		return h.Mark(g.Text(part.Text))
	}
	return g.Text(part.Text)
}

// serveSearch serves the whole page of results.
func (s *Server) serveSearch(w http.ResponseWriter, r *http.Request) error {
	limit := min(max(numberParam(r, "limit"), defaultHits), maxHits)
	page, err := s.runSearch(r, int(limit))
	if err != nil {
		return err
	}
	for i := range page.Hits {
		page.Hits[i].Anchor = hitAnchor(i + 1)
	}
	if page.More != "" {
		page.More += "#" + hitAnchor(len(page.Hits)+1)
	}
	return writePage(w, http.StatusOK, page.html())
}

func hitAnchor(rank int) string { return "hit" + strconv.Itoa(rank) }

// serveLiveSearch serves only the list of results, for the sidebar.
func (s *Server) serveLiveSearch(w http.ResponseWriter, r *http.Request) error {
	page, err := s.runSearch(r, liveHits)
	if err != nil {
		return err
	}
	return writePage(w, http.StatusOK, page.hitList())
}

// runSearch searches for the parameter q.
func (s *Server) runSearch(r *http.Request, limit int) (searchPage, error) {
	// A form sends each line break as CRLF.
	query := strings.TrimSpace(strings.ReplaceAll(r.FormValue(queryParam), "\r\n", "\n"))
	page := searchPage{pageFrame: pageFrame{Title: "Search", Query: text.Printable(query)}}
	if query == "" {
		return page, nil
	}
	results, err := s.app.Search(r.Context(), search.Query{Text: query, Limit: limit})
	if errors.As(err, new(*app.RequestError)) { // A query that is half typed can have a bad date, for example.
		page.Note = text.Printable(err.Error())
		return page, nil
	}
	if err != nil {
		return page, err
	}
	page.Note = results.Note
	if results.More && limit < maxHits {
		page.More = fmt.Sprintf("/search?q=%s&limit=%d", url.QueryEscape(query), 2*max(limit, defaultHits))
	} else {
		page.End = endOfResults(len(results.Hits), results.More)
	}
	for i, hit := range results.Hits {
		shown := searchHit{Session: hit.Session, Project: hit.Repository().Name, URL: pages.SessionURL(hit.Session)}
		shown.Snippets = snippetsOf(hit, query, i+1)
		if len(shown.Snippets) > 0 {
			shown.URL = shown.Snippets[0].URL
		}
		page.Hits = append(page.Hits, shown)
	}
	return page, nil
}

// endOfResults is the line below the last hit. It is empty if there are no hits.
func endOfResults(shown int, hasMore bool) string {
	switch {
	case hasMore:
		return fmt.Sprintf("These are the best %d, and more match. Add a word or a filter, or use ccs search --limit.", shown)
	case shown > 0:
		return "That is all: " + render.Count(shown, "session") + "."
	}
	return ""
}

// snippetsOf leaves out a match in the title, which is shown anyway, unless it is the only one.
func snippetsOf(hit search.Hit, query string, rank int) (snippets []snippet) {
	for _, found := range hit.Snippets {
		if found.Field == search.InTitle && len(hit.Snippets) > 1 {
			continue
		}
		snippets = append(snippets, snippet{
			Source: wording.SnippetSource(found),
			URL:    snippetURL(hit.Session, found, query, rank),
			Parts:  splitAtMatches(found),
		})
	}
	return snippets
}

// splitAtMatches cuts a snippet's text into parts. It skips a match that overlaps the one before, or runs past the end.
func splitAtMatches(found search.Snippet) (parts []snippetPart) {
	done := 0
	for _, match := range found.Matches {
		start, end := match[0], match[1]
		if start < done || end > len(found.Text) {
			continue
		}
		parts = append(parts, snippetPart{Text: found.Text[done:start]}, snippetPart{Text: found.Text[start:end], Match: true})
		done = end
	}
	return append(parts, snippetPart{Text: found.Text[done:]})
}
