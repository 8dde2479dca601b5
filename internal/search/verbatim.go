package search

import (
	"regexp"
	"slices"
	"strings"

	"ccs/internal/parallel"
	"ccs/internal/words"
)

// verbatimText is a query's text as something to find, in any case and with any spacing.
type verbatimText struct {
	pattern pattern
	pairs   []uint64
	bonus   float64
}

// newVerbatimText reports false for a query whose one term already says all.
func newVerbatimText(q parsedQuery) (verbatimText, bool) {
	const mostPieces = 200
	pieces := strings.Fields(q.verbatim)
	isOneQuotation := len(q.wanted) == 1 && q.wanted[0].isQuoted() && len(pieces) == len(strings.Fields(q.wanted[0].typed))
	if len(pieces) < 2 || len(q.wanted) == 0 || isOneQuotation {
		return verbatimText{}, false
	}
	pieces = pieces[:min(len(pieces), mostPieces)]
	phrase := words.NewTerm(strings.Join(pieces, " "))
	phrase.Prefix = true
	for i, piece := range pieces {
		pieces[i] = regexp.QuoteMeta(piece)
	}
	compiled, err := compilePattern(strings.Join(pieces, `\s+`))
	text := verbatimText{pattern: compiled, pairs: pairsOf(phrase), bonus: plainWordsBonus}
	if q.looksPasted() {
		text.bonus = pastedBonus
	}
	return text, err == nil
}

// findVerbatim gives a bonus to the best candidates that have the query's text as it stands. Such a session is
// not excluded, since the dashes in its text were flags. The candidates must be in order.
func (v *verifier) findVerbatim(candidates []*candidate, q parsedQuery, limit int) error {
	text, isWorthIt := newVerbatimText(q)
	if !isWorthIt {
		return nil
	}
	if !q.looksPasted() { // The bonus is small, and lifts nothing from far down.
		candidates = candidates[:min(len(candidates), 2*limit)]
	}
	for found := 0; found < limit && len(candidates) > 0; {
		var batch []*candidate
		for len(batch) < limit-found+1 && len(candidates) > 0 {
			c := candidates[0]
			candidates = candidates[1:]
			if err := v.selectVerbatimRows(c, text); err != nil {
				return err
			}
			if c.verbatimRows != nil || v.titleHasAll(c) {
				batch = append(batch, c)
			}
		}
		parallel.Each(batch, func(c *candidate) { v.readVerbatim(c, text) })
		found += len(slices.DeleteFunc(batch, func(c *candidate) bool { return c.verbatimBonus == 0 }))
		if err := v.ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (v *verifier) titleHasAll(c *candidate) bool {
	return !slices.ContainsFunc(c.evidence.labels, func(fields fieldSet) bool { return !fields.has(InTitle) })
}

// selectVerbatimRows notes the rows that have every typed term, in a chunk that may have the words in their order.
func (v *verifier) selectVerbatimRows(c *candidate, text verbatimText) error {
	var best rowID
	if text.bonus < pastedBonus {
		best, _ = v.ranking.bestRow(c.evidence)
	}
	var withEveryTerm []rowID
	for _, row := range c.evidence.rows[0] {
		// Tool traffic is slow to read. For a small bonus, that is worth it only if the snippet will come from there anyway.
		isTooCostly := text.bonus < pastedBonus && row.tier() == workTier && row != best
		if !isTooCostly && v.rowHasEveryTerm(c.evidence, row) {
			withEveryTerm = append(withEveryTerm, row)
		}
	}
	for chunkID, rows := range byChunk(withEveryTerm) {
		mayHave, err := v.lookup.chunkMayHave(chunkID, text.pairs)
		if err != nil {
			return err
		}
		if mayHave {
			c.verbatimRows = append(c.verbatimRows, rows...)
		}
	}
	slices.SortStableFunc(c.verbatimRows, func(a, b rowID) int { return compareFields(b, a) })
	return v.loadChunks(c.verbatimRows)
}

func (v *verifier) rowHasEveryTerm(found evidence, row rowID) bool {
	for i, t := range v.terms {
		if _, has := slices.BinarySearch(found.rows[i], row); !has && t.substitute == nil {
			return false
		}
	}
	return true
}

// readVerbatim looks for the text in a candidate's rows and in its title. A match in a row becomes the candidate's snippet.
func (v *verifier) readVerbatim(c *candidate, text verbatimText) {
	hasText := func(p passage) bool {
		matches := text.pattern.find(p.text)
		if matches != nil {
			c.snippets = []Snippet{cutSnippet(p, matches[0][0], v.findEither(text))}
		}
		return matches != nil
	}
	inRow := func(row rowID) bool {
		return v.readUntil(c.session, row, v.condition.scope, text.pattern.mayMatch, hasText)
	}
	c.verified = slices.ContainsFunc(c.verbatimRows, inRow)
	inTitle := v.titleHasAll(c) && text.pattern.find(c.session.Title) != nil
	if c.verified || inTitle {
		c.verbatimBonus = text.bonus
		c.score = v.ranking.score(c)
		c.excluded = false
	}
}

// findEither marks the whole text in a snippet or, if that is too long to fit, its terms.
func (v *verifier) findEither(text verbatimText) func(string) [][2]int {
	return func(line string) [][2]int {
		if whole := text.pattern.find(line); whole != nil {
			return whole
		}
		return rangeFinder(newFinder(v.condition.wanted))(line)
	}
}
