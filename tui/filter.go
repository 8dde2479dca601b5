package tui

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sahilm/fuzzy"

	"ccs/internal/render"
	"ccs/internal/search"
	"ccs/sessions"
)

// match is how a session matched the query.
type match struct {
	score                  int
	title, project, branch []render.Range
	// excerpt shows a match in something that the row does not show.
	excerpt   string
	inExcerpt []render.Range
	// snippet is the match in the conversation, if there is one.
	snippet *search.Snippet
}

// Fewer characters than this are found in any id or path by chance.
const shortestPart = 4

// filterSessions keeps the sessions in whose title, project, branch, id or path every word is found, best first.
func filterSessions(ctx context.Context, query string, list []*sessions.Session, projectNames map[string]string) (rows []row) {
	words := strings.Fields(strings.ToLower(query))
	for i, s := range list {
		if i%1024 == 0 && ctx.Err() != nil {
			return nil
		}
		var m match
		if !slices.ContainsFunc(words, func(word string) bool { return !m.add(word, s, projectNames[s.Dir]) }) {
			for _, ranges := range [][]render.Range{m.title, m.project, m.branch} {
				slices.SortFunc(ranges, func(a, b render.Range) int { return a[0] - b[0] })
			}
			rows = append(rows, row{s, new(m)})
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(b.score, a.score) })
	return rows
}

// add looks for one word. Whole runs of letters outrank scattered ones, and the title the rest.
func (m *match) add(word string, s *sessions.Session, project string) bool {
	if tag, ok := strings.CutPrefix(word, "#"); ok && s.HasTagStarting(tag) {
		return true
	}
	fields := [...]struct {
		text   string
		ranges *[]render.Range
	}{{render.Line(s.Title), &m.title}, {project, &m.project}, {render.Line(s.Facts.Branch), &m.branch}}
	for i, field := range fields {
		if at := indexFold(field.text, word); at >= 0 {
			*field.ranges = append(*field.ranges, render.Range{at, at + len(word)})
			m.score += 6 - i
			return true
		}
	}
	for _, text := range [...]string{s.ID, s.Dir} {
		if len(word) >= shortestPart && indexFold(text, word) >= 0 {
			m.excerpt, m.score = render.Line(text), m.score+3
			at := max(indexFold(m.excerpt, word), 0)
			m.inExcerpt = []render.Range{{at, at + len(word)}}
			return true
		}
	}
	for i, field := range fields {
		if ranges := scattered(word, field.text); ranges != nil {
			*field.ranges = append(*field.ranges, ranges...)
			m.score += 2 - min(i, 1)
			return true
		}
	}
	return false
}

func indexFold(text, lowerWord string) int { return strings.Index(lowerInPlace(text), lowerWord) }

// lowerInPlace keeps every offset, by sparing the few letters whose length changes with their case.
func lowerInPlace(text string) string {
	if lower := strings.ToLower(text); len(lower) == len(text) {
		return lower
	}
	return strings.Map(func(r rune) rune {
		if lower := unicode.ToLower(r); utf8.RuneLen(lower) == utf8.RuneLen(r) {
			return lower
		}
		return r
	}, strings.ToValidUTF8(text, "?"))
}

// scattered is a fuzzy match whose letters are close together, or start words. Any long title holds the others.
func scattered(word, text string) (ranges []render.Range) {
	rest := strings.ToLower(text)
	for _, r := range word { // Far cheaper than the match, and rules most texts out.
		at := strings.IndexRune(rest, r)
		if at < 0 {
			return nil
		}
		rest = rest[at+1:]
	}
	found := fuzzy.FindNoSort(word, []string{text})
	if len(found) == 0 {
		return nil
	}
	strays := 0
	for _, at := range found[0].MatchedIndexes {
		_, size := utf8.DecodeRuneInString(text[at:])
		last := len(ranges) - 1
		if last >= 0 && ranges[last][1] == at {
			ranges[last][1] += size
			continue
		}
		if startsWord := at == 0 || strings.ContainsAny(text[at-1:at], " -_/."); !startsWord && (last < 0 || at-ranges[last][1] > 3) {
			strays++
		}
		ranges = append(ranges, render.Range{at, at + size})
	}
	if strays > len(word)/5 {
		return nil
	}
	return ranges
}

// withHits adds the full-text hits to the quick matches, which stay first.
func withHits(quick []row, results search.Results) []row {
	if len(results.Hits) == 0 {
		return quick
	}
	hits, find := map[sessions.Key]*match{}, results.Matcher()
	for _, hit := range results.Hits {
		m := &match{title: find(render.Line(hit.Title))}
		if i := slices.IndexFunc(hit.Snippets, func(s search.Snippet) bool { return s.Field != search.InTitle }); i >= 0 {
			m.snippet = &hit.Snippets[i]
			m.excerpt = render.Line(m.snippet.Text)
			m.inExcerpt = find(m.excerpt)
			if len(m.inExcerpt) > 0 && m.inExcerpt[0][0] > 20 { // A row is narrow, and the match must show.
				m.excerpt = render.CutLeft(m.excerpt[:m.inExcerpt[0][0]], 14) + m.excerpt[m.inExcerpt[0][0]:]
				m.inExcerpt = find(m.excerpt)
			}
		}
		hits[hit.Key()] = m
	}
	rows := slices.Clone(quick)
	for i, r := range rows {
		if hit := hits[r.Key()]; hit != nil {
			rows[i].match = new(*r.match)
			rows[i].snippet = hit.snippet
			delete(hits, r.Key())
		}
	}
	for _, hit := range results.Hits {
		if m := hits[hit.Key()]; m != nil {
			rows = append(rows, row{hit.Session, m})
		}
	}
	return rows
}

// readable returns the row's match in a conversation, or nil.
func (r row) readable() *search.Snippet {
	if r.match == nil || r.snippet == nil || !r.snippet.Readable() {
		return nil
	}
	return r.snippet
}
