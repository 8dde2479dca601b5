package search

import (
	"context"
	"slices"
	"strings"

	"ccs/internal/text"
	"ccs/sessions/claude"
)

// wordSearch is one search for words and phrases, in an index that is up to date.
type wordSearch struct {
	home   claude.Home
	lookup lookup
	query  parsedQuery
	limit  int
	// loose skips the search for sessions that have every term.
	loose bool
	// allowed says, by position, which sessions pass the filter.
	allowed []bool
	// editedFile has, by position, the path that a file: term matched.
	editedFile map[int]string
}

// run looks for the sessions that have every term. If there are none, it loosens the query.
func (s *wordSearch) run(ctx context.Context) (results Results, err error) {
	if len(s.query.files) > 0 {
		s.editedFile, err = s.lookup.editorsOf(s.query.files, s.allowed)
		if err != nil {
			return Results{}, err
		}
		s.allowed = make([]bool, len(s.allowed))
		for position := range s.editedFile {
			s.allowed[position] = true
		}
	}
	if s.loose {
		return s.findLoosely(ctx)
	}
	results, err = s.find(ctx, condition{wanted: s.query.wanted, unwanted: s.query.unwanted})
	askedForExactText := s.query.hasQuotes() && !s.query.pasted
	if err != nil || len(results.Hits) > 0 || askedForExactText {
		return results, err
	}
	return s.findLoosely(ctx)
}

// findLoosely takes other forms and near spellings of the words, and any of them.
func (s *wordSearch) findLoosely(ctx context.Context) (Results, error) {
	loosened := condition{unwanted: s.query.unwanted, anyWanted: true}
	var corrections []string
	for _, t := range s.query.wanted {
		corrected, err := correctSpelling(s.lookup, t)
		if err != nil {
			return Results{}, err
		}
		if corrected != "" && !newTerm(corrected).isFiller() {
			corrections = append(corrections, "“"+corrected+"” for “"+t.typed+"”")
			t = newTerm(corrected)
		}
		loosened.wanted = append(loosened.wanted, t.stemmed())
	}
	results, err := s.find(ctx, loosened)
	if len(results.Hits) == 0 {
		return results, err
	}
	results.Note = s.describeLoosening(loosened.wanted)
	if len(corrections) > 0 {
		results.Note += "; tried " + strings.Join(corrections, ", ")
	}
	return results, err
}

func (s *wordSearch) describeLoosening(used []term) string {
	const longestList = 120
	switch {
	case s.loose:
		typed := make([]string, len(used))
		for i, t := range used {
			typed[i] = t.typed
		}
		return "Ranked by the telling words: " + text.OneLine(strings.Join(typed, ", "), longestList)
	case len(used) > 1:
		return "No session has all the words; ranked by the telling ones"
	}
	return "No session has that word; showing near ones"
}

// find gathers the evidence, scores the sessions that may match, and reads the best ones.
func (s *wordSearch) find(ctx context.Context, cond condition) (Results, error) {
	terms := slices.Concat(cond.wanted, cond.unwanted)
	table, err := s.lookup.gather(terms)
	if err != nil {
		return Results{}, err
	}
	list := s.lookup.snapshot.Sessions
	rank := newRanking(table, len(list), len(cond.wanted))
	var positions []int
	for position := range list {
		if s.allowed[position] && cond.mayHold(table.of(position)) {
			positions = append(positions, position)
		}
	}
	// A common word is in most sessions, so the candidates share one allocation.
	storage := make([]candidate, len(positions))
	candidates := make([]*candidate, len(positions))
	for i, position := range positions {
		session, found := list[position], table.of(position)
		storage[i] = candidate{session: session, position: position, evidence: found, score: rank.score(found, session.Empty())}
		candidates[i] = &storage[i]
	}
	v := verifier{ctx: ctx, home: s.home, db: s.lookup.db, condition: cond, terms: terms, ranking: rank, editedFile: s.editedFile}
	results, err := pickHits(candidates, s.limit, v.verifyAll)
	results.Matcher = func() func(string) [][2]int { return rangeFinder(newFinder(cond.wanted)) }
	return results, err
}
