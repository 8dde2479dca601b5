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
	score int
	// isScattered is set if a word was found only as letters that stand apart.
	isScattered bool
	// These are the matched stretches of what the row shows.
	inTitle, inProject, inBranch []render.Range
	// excerpt shows a match in something that the row does not show, and inExcerpt is where in it the match is.
	excerpt   string
	inExcerpt []render.Range
	// snippet is the full-text match, if there is one.
	snippet *search.Snippet
}

// A word adds one of these scores, by where it was found. A word found whole outranks one whose letters are scattered.
const (
	scoreTitle      = 6
	scoreProject    = 5
	scoreBranch     = 4
	scoreIDOrPath   = 3
	scoreFuzzyTitle = 2
	scoreFuzzyOther = 1
)

// A word must be this long to match an id or a path, since shorter ones are in any of them by chance.
const minIDOrPathMatch = 4

// filterSessions returns the sessions that have every word of the query in their title, project, branch, id or path, best first.
func filterSessions(ctx context.Context, query string, list []*sessions.Session, projectNames map[string]string) (rows []row) {
	const cancelCheckInterval = 1024
	words := strings.Fields(strings.ToLower(query))
	for i, s := range list {
		if i%cancelCheckInterval == 0 && ctx.Err() != nil {
			return nil
		}
		if m, ok := matchSession(words, s, projectNames[s.Dir]); ok {
			rows = append(rows, row{Session: s, match: new(m)})
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(b.match.score, a.match.score) })
	return withShippersFirst(rows, query, list)
}

// withShippersFirst puts the sessions that shipped a commit or a pull request ahead of the rows, if the query names one.
func withShippersFirst(rows []row, query string, list []*sessions.Session) []row {
	ref, ok := sessions.ParseShippedRef(query)
	if !ok {
		return rows
	}
	var first []row
	for _, shipment := range ref.Find(list) {
		first = append(first, row{Session: shipment.Session, match: &match{excerpt: render.Line(shipment.String())}})
		rows = slices.DeleteFunc(rows, func(r row) bool { return r.Session == shipment.Session })
	}
	return append(first, rows...)
}

// matchSession looks for all the words, which must be in lower case.
func matchSession(words []string, s *sessions.Session, project string) (m match, ok bool) {
	for _, word := range words {
		if found := m.addWord(word, s, project); !found {
			return match{}, false
		}
	}
	for _, ranges := range [][]render.Range{m.inTitle, m.inProject, m.inBranch} {
		slices.SortFunc(ranges, func(a, b render.Range) int { return a[0] - b[0] })
	}
	return m, true
}

// addWord looks for one word, and records the best place where it is found. It returns false if there is none.
func (m *match) addWord(word string, s *sessions.Session, project string) bool {
	if tag, ok := strings.CutPrefix(word, "#"); ok && s.HasTagStarting(tag) {
		return true
	}
	fields := [...]struct {
		text              string
		ranges            *[]render.Range
		score, fuzzyScore int
	}{
		{text: render.Line(s.Title), ranges: &m.inTitle, score: scoreTitle, fuzzyScore: scoreFuzzyTitle},
		{text: project, ranges: &m.inProject, score: scoreProject, fuzzyScore: scoreFuzzyOther},
		{text: render.Line(s.Facts.Branch), ranges: &m.inBranch, score: scoreBranch, fuzzyScore: scoreFuzzyOther},
	}
	for _, field := range fields {
		if at := indexFold(field.text, word); at >= 0 {
			*field.ranges = append(*field.ranges, render.Range{at, at + len(word)})
			m.score += field.score
			return true
		}
	}
	for _, idOrPath := range [...]string{s.ID, s.Dir} {
		if len(word) >= minIDOrPathMatch && indexFold(idOrPath, word) >= 0 {
			m.excerpt = render.Line(idOrPath)
			at := max(indexFold(m.excerpt, word), 0)
			m.inExcerpt = []render.Range{{at, at + len(word)}}
			m.score += scoreIDOrPath
			return true
		}
	}
	for _, field := range fields {
		if ranges := fuzzyMatch(word, field.text); ranges != nil {
			*field.ranges = append(*field.ranges, ranges...)
			m.score += field.fuzzyScore
			m.isScattered = true
			return true
		}
	}
	return false
}

// indexFold is like strings.Index, but ignores the case of s.
func indexFold(s, lowerWord string) int { return strings.Index(lowerKeepingOffsets(s), lowerWord) }

// lowerKeepingOffsets is like strings.ToLower, but leaves alone the few letters whose length in bytes changes with their case.
// So an offset in the result is also an offset in s.
func lowerKeepingOffsets(s string) string {
	if lower := strings.ToLower(s); len(lower) == len(s) {
		return lower
	}
	return strings.Map(func(r rune) rune {
		if lower := unicode.ToLower(r); utf8.RuneLen(lower) == utf8.RuneLen(r) {
			return lower
		}
		return r
	}, strings.ToValidUTF8(s, "?"))
}

// fuzzyMatch finds the letters of word in s, in order, and returns their stretches. Any long title holds most words in that way,
// so it returns nil unless nearly all the letters are close to the one before, or start a word.
func fuzzyMatch(word, s string) (ranges []render.Range) {
	const maxGap, lettersPerStray = 3, 5
	// This check is far cheaper than the match, and rules most texts out.
	if !containsInOrder(strings.ToLower(s), word) {
		return nil
	}
	found := fuzzy.FindNoSort(word, []string{s})
	if len(found) == 0 {
		return nil
	}
	strays := 0
	for _, at := range found[0].MatchedIndexes {
		_, size := utf8.DecodeRuneInString(s[at:])
		last := len(ranges) - 1
		if last >= 0 && ranges[last][1] == at {
			ranges[last][1] += size
			continue
		}
		startsWord := at == 0 || strings.ContainsAny(s[at-1:at], " -_/.")
		isClose := last >= 0 && at-ranges[last][1] <= maxGap
		if !startsWord && !isClose {
			strays++
		}
		ranges = append(ranges, render.Range{at, at + size})
	}
	if strays > len(word)/lettersPerStray {
		return nil
	}
	return ranges
}

// containsInOrder reports whether s has all the letters, in order, with anything between them.
func containsInOrder(s, letters string) bool {
	for _, letter := range letters {
		at := strings.IndexRune(s, letter)
		if at < 0 {
			return false
		}
		s = s[at+1:]
	}
	return true
}

// rankedRows lists the full-text hits in their own order, and then the quick matches that are not among them.
func rankedRows(quickMatches []row, results search.Results) []row {
	if len(results.Hits) == 0 {
		return quickMatches
	}
	find := results.Matcher()
	var rows []row
	isHit := map[sessions.Key]bool{}
	for _, hit := range results.Hits {
		rows = append(rows, row{Session: hit.Session, match: matchOfHit(hit, find)})
		isHit[hit.Key()] = true
	}
	return append(rows, rowsWhere(quickMatches, func(s *sessions.Session) bool { return !isHit[s.Key()] })...)
}

// mergeHits adds the full-text hits after the quick matches. A session that is in both keeps its place, and gains the hit's snippet.
// Quick matches whose letters are scattered come last, since a session that has the word itself is more likely the one.
func mergeHits(quickMatches []row, results search.Results) []row {
	if len(results.Hits) == 0 {
		return quickMatches
	}
	find := results.Matcher()
	unplaced := map[sessions.Key]*match{}
	for _, hit := range results.Hits {
		unplaced[hit.Key()] = matchOfHit(hit, find)
	}
	var rows, scattered []row
	for _, r := range quickMatches {
		if !r.match.isScattered {
			rows = append(rows, r)
		} else if unplaced[r.Key()] == nil {
			scattered = append(scattered, r)
		}
	}
	for i, r := range rows {
		if hit := unplaced[r.Key()]; hit != nil {
			merged := *r.match
			merged.snippet = hit.snippet
			rows[i].match = &merged
			delete(unplaced, r.Key())
		}
	}
	for _, hit := range results.Hits {
		if m := unplaced[hit.Key()]; m != nil {
			rows = append(rows, row{Session: hit.Session, match: m})
		}
	}
	return append(rows, scattered...)
}

// matchOfHit describes a full-text hit for the list. Its excerpt is the first snippet that is not the title.
func matchOfHit(hit search.Hit, find finder) *match {
	m := &match{inTitle: find(render.Line(hit.Title))}
	i := slices.IndexFunc(hit.Snippets, func(s search.Snippet) bool { return s.Field != search.InTitle })
	if i < 0 {
		return m
	}
	m.snippet = &hit.Snippets[i]
	m.excerpt = render.Line(m.snippet.Text)
	m.inExcerpt = find(m.excerpt)

	// A row is narrow, so a long lead-in is shortened to keep the match in view.
	const maxLeadIn, shortenedLeadIn = 20, 14
	if len(m.inExcerpt) > 0 && m.inExcerpt[0][0] > maxLeadIn {
		start := m.inExcerpt[0][0]
		m.excerpt = render.CutLeft(m.excerpt[:start], shortenedLeadIn) + m.excerpt[start:]
		m.inExcerpt = find(m.excerpt)
	}
	return m
}
