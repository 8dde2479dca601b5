package search

import (
	"cmp"
	"context"
	"slices"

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
	db        *indexDB
	condition condition
	// terms is the wanted ones and then the unwanted, in step with each candidate's evidence.
	terms   []term
	ranking ranking
	// editedFile has, by position, the path that a file: term matched.
	editedFile map[int]string
	// chunks has those that the candidates need, by id. They are loaded first, since the database is for one goroutine.
	chunks map[int64]chunk
}

func (v *verifier) verifyAll(batch []*candidate) error {
	if err := v.loadChunks(batch); err != nil {
		return err
	}
	parallel.Each(batch, func(c *candidate) {
		if v.ctx.Err() == nil {
			v.verify(c)
		}
	})
	return v.ctx.Err()
}

func (v *verifier) loadChunks(batch []*candidate) error {
	v.chunks = map[int64]chunk{}
	hasPhrase := slices.ContainsFunc(v.terms, term.isPhrase)
	for _, c := range batch {
		needed := v.snippetRows(c.evidence)
		if hasPhrase {
			needed = slices.Concat(c.evidence.rows...)
		}
		for _, row := range needed {
			if v.chunks[row.chunkID()] != nil {
				continue
			}
			ch, err := v.db.loadChunk(row.chunkID())
			if err != nil {
				return err
			}
			v.chunks[row.chunkID()] = ch
		}
	}
	return nil
}

func (v *verifier) verify(c *candidate) {
	c.verified = true
	c.rejected = !v.confirmPhrases(c)
	if !c.rejected {
		c.score = v.ranking.score(c.evidence, c.session.Empty())
		c.snippets = v.snippets(c)
	}
}

// confirmPhrases narrows each phrase's evidence to what the text bears out, and reports whether the session still matches.
func (v *verifier) confirmPhrases(c *candidate) bool {
	for i, t := range v.terms {
		if !t.isPhrase() {
			continue
		}
		c.evidence.rows[i] = v.bestRowWithPhrase(c.session, t, c.evidence.rows[i])
		if !v.condition.mayHold(c.evidence) {
			return false
		}
	}
	return v.condition.holds(c.evidence)
}

// bestRowWithPhrase returns, of the rows that have a phrase's words, the best one that has the phrase, or none.
func (v *verifier) bestRowWithPhrase(s *sessions.Session, phrase term, rows []rowID) []rowID {
	finder := newFinder([]term{phrase})
	hasPhrase := func(p passage) bool { return len(finder.Find(p.text)) > 0 }
	bestFirst := slices.SortedStableFunc(slices.Values(rows), func(a, b rowID) int { return compareFields(b, a) })
	for _, row := range bestFirst {
		if v.readUntil(s, row, hasPhrase) {
			return []rowID{row}
		}
	}
	return nil
}

func compareFields(a, b rowID) int { return cmp.Compare(a.field(), b.field()) }

// readUntil shows a row's passages to isEnough until it returns true, and reports whether it did.
func (v *verifier) readUntil(s *sessions.Session, row rowID, isEnough func(passage) bool) (enough bool) {
	reader := passageReader{home: v.home, session: s, fields: row.fields()}
	for _, sp := range v.chunks[row.chunkID()] {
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
	eachLabel(c.session, inLabels.consider)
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
		if onlyElsewhere && rarity > highestRarity {
			rows = []rowID{best, slices.MaxFunc(found.rows[t], compareFields)}
			highestRarity = rarity
		}
	}
	return rows
}

// bestSnippetInRow stops reading at a snippet that shows every term of the row. The result has no weight if nothing matched.
func (v *verifier) bestSnippetInRow(c *candidate, row rowID, finder *words.Finder) Snippet {
	const roundingAllowance = 0.999
	bestPossible := 0.0
	for t := range v.condition.wanted {
		if slices.Contains(c.evidence.rows[t], row) {
			bestPossible += v.ranking.termWeight(t, row.field())
		}
	}
	picker := snippetPicker{finder: finder, weigh: v.ranking.termWeight}
	v.readUntil(c.session, row, func(p passage) bool {
		picker.consider(p)
		return picker.best.weight >= bestPossible*roundingAllowance
	})
	return picker.best
}
