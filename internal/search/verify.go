package search

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"ccs/internal/parallel"
	"ccs/internal/text"
	"ccs/internal/words"
	"ccs/sessions"
	"ccs/sessions/claude"
)

const mostSnippets = 2

// verifier reads just enough of each candidate to confirm its phrases and to cut its snippets.
type verifier struct {
	ctx       context.Context
	home      claude.Home
	lookup    lookup
	condition condition
	// terms is the wanted ones and then the unwanted, in step with each candidate's evidence.
	terms   []term
	ranking ranking
	// editedFile has, by position, the path that a file: term matched.
	editedFile map[int]string
	// chunks has those that the candidates need, by id. They are loaded first, since the database is for one goroutine.
	chunks map[int64]chunk
	// lineFilters, in step with terms, pick the lines that likely have each term.
	lineFilters []func() func(line string) bool
	// respelledRows, in order, have words that the filters miss.
	respelledRows []rowID
}

func newVerifier(ctx context.Context, s *wordSearch, cond condition, rank ranking) (v *verifier, err error) {
	v = &verifier{
		ctx: ctx, home: s.home, lookup: s.lookup, condition: cond, ranking: rank, editedFile: s.editedFile,
		terms: slices.Concat(cond.wanted, cond.unwanted), chunks: map[int64]chunk{},
	}
	for i, t := range v.terms {
		makeFilter := t.lineFilter
		if cond.needsReading(i) {
			makeFilter = t.phraseFilter
		}
		v.lineFilters = append(v.lineFilters, sync.OnceValue(makeFilter))
	}
	if v.needsReading() {
		v.respelledRows, err = s.lookup.db.matchingRows(`"` + respelledWord + `"`)
	}
	return v, err
}

func (v *verifier) verifyAll(batch []*candidate) error {
	for _, c := range batch {
		needed := v.snippetRows(c.evidence)
		if v.needsReading() { // Which rows are left for snippets is then not known yet.
			needed = slices.Concat(c.evidence.rows...)
		}
		if err := v.loadChunks(needed); err != nil {
			return err
		}
	}
	parallel.Each(batch, func(c *candidate) {
		if v.ctx.Err() == nil {
			v.verify(c)
		}
	})
	return v.ctx.Err()
}

func (v *verifier) needsReading() bool {
	for i := range v.terms {
		if v.condition.needsReading(i) {
			return true
		}
	}
	return false
}

func (v *verifier) loadChunks(rows []rowID) error {
	for _, row := range rows {
		if v.chunks[row.chunkID()] != nil {
			continue
		}
		ch, err := v.lookup.db.loadChunk(row.chunkID())
		if err != nil {
			return err
		}
		v.chunks[row.chunkID()] = ch
	}
	return nil
}

func (v *verifier) verify(c *candidate) {
	c.verified = true
	for i := range v.terms {
		if v.condition.needsReading(i) {
			c.evidence.rows[i] = v.confirmRows(c.session, i, c.evidence.rows[i])
		}
		if !v.condition.hasEnough(c.evidence) {
			c.rejected = true
			return
		}
	}
	c.excluded = c.verbatimBonus == 0 && v.condition.isExcluded(c.evidence, true)
	c.rejected = c.excluded
	if !c.rejected {
		c.score = v.ranking.score(c)
		c.snippets = v.snippets(c)
	}
}

// confirmRows reads a term's rows, best first, until one bears it out. It returns them without those that did not.
func (v *verifier) confirmRows(s *sessions.Session, position int, rows []rowID) []rowID {
	finder := newFinder(v.terms[position : position+1])
	within := v.condition.scope
	if position >= len(v.condition.wanted) {
		within = scope{fields: allFields}
	}
	likelyHasTerm := v.lineFilters[position]()
	isInRow := func(row rowID) bool {
		isLikely := likelyHasTerm
		if _, isRespelled := slices.BinarySearch(v.respelledRows, row); isRespelled {
			isLikely = func(line string) bool { return likelyHasTerm(line) || mayHaveAccents(line) }
		}
		hasTerm := func(p passage) bool { return isLikely(p.text) && len(finder.Find(p.text)) > 0 }
		return v.readUntil(s, row, within, isLikely, hasTerm)
	}
	left := slices.SortedStableFunc(slices.Values(rows), func(a, b rowID) int { return compareFields(b, a) })
	for len(left) > 0 {
		if isInRow(left[0]) {
			break
		}
		left = left[1:]
	}
	slices.Sort(left)
	return left
}

func compareFields(a, b rowID) int { return cmp.Compare(a.field(), b.field()) }

// readUntil shows a row's passages to isEnough until it returns true, and reports whether it did.
// keepLine, which may be nil, picks the lines that are worth parsing.
func (v *verifier) readUntil(s *sessions.Session, row rowID, within scope, keepLine func(string) bool, isEnough func(passage) bool) bool {
	reader := passageReader{home: v.home, session: s, fields: row.fields() & within.fields, tool: within.tool}
	if within.tool == "" { // Otherwise every call must be seen, to know whose a result is.
		reader.keepLine = keepLine
	}
	enough := false
	for _, sp := range v.chunks[row.chunkID()].spansOf(row) {
		// What cannot be read does not match.
		_ = reader.read(sp, func(p passage) error {
			enough = isEnough(p)
			if enough {
				return sessions.ErrStop
			}
			return v.ctx.Err()
		})
		if enough {
			return true
		}
	}
	return false
}

// snippets cuts a candidate's snippets from its best rows and from its labels, best first.
func (v *verifier) snippets(c *candidate) []Snippet {
	finder := newFinder(v.condition.wanted)
	var snippets []Snippet
	for _, row := range v.snippetRows(c.evidence) {
		snippets = append(snippets, v.bestSnippetInRow(c, row, finder))
	}
	inLabels := snippetPicker{finder: finder, weigh: v.ranking.termWeight}
	eachLabel(c.session, func(p passage) {
		if v.condition.scope.fields.has(p.field) {
			inLabels.consider(p)
		}
	})
	snippets = append(snippets, inLabels.best)

	snippets = slices.DeleteFunc(snippets, func(s Snippet) bool { return s.weight == 0 })
	slices.SortStableFunc(snippets, func(a, b Snippet) int { return cmp.Compare(b.weight, a.weight) })
	if path := v.editedFile[c.position]; path != "" {
		snippets = append(snippets, Snippet{Field: InToolInput, Text: text.OneLine(path, snippetLength), Offset: noOffset})
	}
	return snippets[:min(len(snippets), mostSnippets)]
}

// snippetRows picks the row with most of the query, and one for the rarest term that this row lacks.
func (v *verifier) snippetRows(found evidence) []rowID {
	best, _ := v.ranking.bestRow(found)
	if best == 0 {
		return nil
	}
	rows := []rowID{best}
	highestRarity := 0.0
	for t, rarity := range v.ranking.rarity {
		onlyElsewhere := len(found.rows[t]) > 0 && !slices.Contains(found.rows[t], best)
		if !onlyElsewhere || rarity <= highestRarity {
			continue
		}
		// Tool traffic is slow to read, and among several terms it adds little.
		if other := slices.MaxFunc(found.rows[t], compareFields); other.tier() != workTier || len(v.ranking.rarity) <= mostSnippets {
			rows = []rowID{best, other}
			highestRarity = rarity
		}
	}
	return rows
}

// bestSnippetInRow stops reading at a snippet that shows every term of the row. The result has no weight if nothing matched.
func (v *verifier) bestSnippetInRow(c *candidate, row rowID, finder *words.Finder) Snippet {
	const roundingAllowance = 0.999
	bestPossible := 0.0
	rarest := -1
	for t, rarity := range v.ranking.rarity {
		if !slices.Contains(c.evidence.rows[t], row) {
			continue
		}
		bestPossible += v.ranking.termWeight(t, row.field())
		if rarest < 0 || rarity > v.ranking.rarity[rarest] {
			rarest = t
		}
	}
	picker := snippetPicker{finder: finder, weigh: v.ranking.termWeight}
	isBest := func(p passage) bool {
		picker.consider(p)
		return picker.best.weight >= bestPossible*roundingAllowance
	}
	if row.line() == wholeChunk { // Most of it is not worth parsing.
		isLikely := v.lineFilters[rarest]()
		v.readUntil(c.session, row, v.condition.scope, isLikely, func(p passage) bool { return isLikely(p.text) && isBest(p) })
	}
	if picker.best.weight == 0 {
		v.readUntil(c.session, row, v.condition.scope, nil, isBest)
	}
	return picker.best
}
