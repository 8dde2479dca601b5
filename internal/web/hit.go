package web

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"ccs/internal/app"
	"ccs/internal/pages"
	"ccs/internal/render"
	"ccs/internal/search"
	"ccs/sessions"
)

// A link to a hit has these parameters besides atParam. It repeats the search, and does not hold the passage,
// so that nothing from a transcript gets into the browser's history.
const (
	queryParam = "q"
	// rankParam is the hit's position in the results, counted from 1.
	rankParam = "rank"
	// outputParam names the saved tool output that has the match. atParam is then an offset in that file.
	outputParam = "output"
)

// maxHitText is how many bytes are shown of the message that a link to a hit points at.
const maxHitText = 4 * maxTextOnPage

// snippetURL links to the place that a snippet is from, or else to the session's start.
func snippetURL(s *sessions.Session, found search.Snippet, query string, rank int) string {
	params := url.Values{queryParam: {query}, rankParam: {strconv.Itoa(rank)}, atParam: {strconv.FormatInt(found.Offset, 10)}}
	switch {
	case found.InSavedOutput():
		params.Set(outputParam, found.File)
	case !found.Readable():
		return pages.SessionURL(s)
	case found.File != "":
		params.Set("agent", found.File)
	}
	return pages.SessionURL(s) + "?" + params.Encode() + "#" + pages.MatchAnchor
}

// requestedPlace returns the place of the hit that a request links to, or nil if it is not such a link.
func (s *Server) requestedPlace(r *http.Request, c app.Conversation) (*app.Place, error) {
	output := r.FormValue(outputParam)
	if output == "" && r.FormValue(queryParam) == "" {
		return nil, nil
	}
	offset := numberParam(r, atParam)
	if output == "" {
		return &app.Place{Conversation: c, Offset: offset, Passage: s.findPassage(r, c.Session, c.File)}, nil
	}
	if !slices.Contains(c.Files, output) || c.Format.Role(output) != sessions.SavedOutput {
		return nil, notFoundError("The session has no such output.")
	}
	place := app.PlaceInOutput(c.Session, output, offset, s.findPassage(r, c.Session, output))
	return new(place.Resolve(r.Context())), nil
}

// findPassage repeats a link's search to get its snippet. If the results have changed since, the passage has only the query's matches.
func (s *Server) findPassage(r *http.Request, session *sessions.Session, file string) render.Passage {
	limit := int(min(max(numberParam(r, rankParam), 1), maxHits))
	results, err := s.app.Search(r.Context(), search.Query{Text: r.FormValue(queryParam), Limit: limit})
	if err != nil || results.Matcher == nil { // The conversation is still worth showing, with nothing marked.
		return render.Passage{Find: func(string) []render.Range { return nil }}
	}
	passage := render.Passage{Find: results.Matcher()}
	for _, hit := range results.Hits {
		for _, snippet := range hit.Snippets {
			isInFile := hit.Key() == session.Key() && snippet.File == file && (snippet.Readable() || snippet.InSavedOutput())
			if isInFile && snippet.Offset == numberParam(r, atParam) {
				passage.Text = snippet.Text
				passage.Matches = snippet.Matches
				return passage
			}
		}
	}
	return passage
}

// readPageAt reads the page around a place, with the match in p.
func readPageAt(place *app.Place) (app.Page, error) {
	page, err := readPageAround(place.Conversation, place.Offset)
	if err != nil {
		return page, err
	}
	err = place.Reveal(&page, maxHitText)
	return page, err
}

// markHit marks the matches in the messages that are unfolded, which are the ones that the link points at.
func (p *sessionPage) markHit(passage render.Passage) (err error) {
	first := slices.IndexFunc(p.Messages, func(m pages.Message) bool { return m.Open })
	if first < 0 {
		return nil
	}
	end := first
	for i, m := range p.Messages {
		if m.Open {
			end = i + 1
		}
	}
	p.Hit, err = pages.RenderMarked(p.Messages[first:end], passage)
	p.AfterHit = p.Messages[end:]
	p.Messages = p.Messages[:first]
	return err
}
