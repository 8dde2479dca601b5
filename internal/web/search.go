package web

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"ccs/internal/app"
	"ccs/internal/catalog"
	"ccs/internal/pages"
	"ccs/internal/search"
	"ccs/internal/text"
	"ccs/sessions"
)

const liveHits, pageHits, mostHits = 12, 20, 640

type hit struct {
	*sessions.Session
	Project  string
	Snippets []snippet
}

type snippet struct {
	Field, URL string
	Parts      []part
}

type part struct {
	Text  string
	Match bool
}

func snippetOf(s *sessions.Session, found search.Snippet) snippet {
	shown, done := snippet{Field: found.Field.String(), URL: pages.SessionURL(s)}, 0
	if found.Readable() {
		shown.URL = link(app.Conversation{Session: s, File: found.File}, "", "at", found.Offset) + "#" + anchor(found.Offset)
	} else if found.InSavedOutput() {
		shown.URL += "?output=" + url.QueryEscape(found.File)
	}
	for _, match := range found.Matches {
		if match[0] >= done && match[1] <= len(found.Text) {
			shown.Parts, done = append(shown.Parts, part{found.Text[done:match[0]], false}, part{found.Text[match[0]:match[1]], true}), match[1]
		}
	}
	shown.Parts = append(shown.Parts, part{Text: found.Text[done:]})
	return shown
}

func (s *Server) search(w http.ResponseWriter, r *http.Request) error {
	q, template := search.Query{Text: strings.TrimSpace(r.FormValue("q")), Limit: int(min(max(number(r, "limit"), pageHits), mostHits))}, "search"
	if strings.HasSuffix(r.URL.Path, "/live") {
		q.Limit, template = liveHits, "hits"
	}
	page := struct {
		frame
		Note, More string
		Hits       []hit
	}{frame: frame{Title: "Search", Query: text.Printable(q.Text)}}
	if q.Text == "" {
		return show(w, http.StatusOK, template, page)
	}
	results, err := s.app.Search(r.Context(), q)
	if err != nil {
		return err
	}
	if page.Note = results.Note; results.More && q.Limit < mostHits {
		page.More = fmt.Sprintf("/search?q=%s&limit=%d", url.QueryEscape(q.Text), 2*max(q.Limit, pageHits))
	}
	names := catalog.ProjectNames(results.Snapshot.Sessions)
	for _, found := range results.Hits {
		shown := hit{Session: found.Session, Project: names[found.Dir]}
		for _, match := range found.Snippets {
			if match.Field != search.InTitle || len(found.Snippets) == 1 {
				shown.Snippets = append(shown.Snippets, snippetOf(found.Session, match))
			}
		}
		page.Hits = append(page.Hits, shown)
	}
	return show(w, http.StatusOK, template, page)
}
