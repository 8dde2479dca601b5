package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ccs/sessions/claude"
)

// wordSearch is one search for words and phrases, in an index that is up to date.
type wordSearch struct {
	home   claude.Home
	lookup lookup
	query  parsedQuery
	limit  int
	// allowed says, by position, which sessions pass the filter.
	allowed []bool
	// editedFile has, by position, the path that a file: term matched.
	editedFile map[int]string
}

// run gathers the evidence, scores the sessions that may match, and reads the best ones.
func (s *wordSearch) run(ctx context.Context) (Results, error) {
	if err := s.narrowByFiles(); err != nil {
		return Results{}, err
	}
	if err := s.narrowByTool(); err != nil {
		return Results{}, err
	}
	table, notes, err := s.gather()
	if err != nil {
		return Results{}, err
	}
	cond := condition{wanted: s.query.wanted, unwanted: s.query.unwanted, scope: s.query.scope}
	v, err := newVerifier(ctx, s, cond, newRanking(table, s.lookup.indexed, s.query))
	if err != nil {
		return Results{}, err
	}
	candidates := s.scoreSessions(table, v)
	if err := v.findVerbatim(candidates, s.query, s.limit); err != nil {
		return Results{}, err
	}
	results, err := pickHits(dropWeak(candidates, cond), s.limit, v.verifyAll)
	results.CutOffAllMatch = !v.needsReading()
	results.Matcher = func() func(string) [][2]int { return rangeFinder(newFinder(cond.wanted)) }

	hasAll := func(c *candidate) bool { return !c.rejected && cond.hasAll(c.evidence) }
	if len(results.Hits) > 0 && !slices.ContainsFunc(candidates, hasAll) {
		notes = append(notes, "No session has all the words")
	}
	if note := describeExclusion(candidates, cond.unwanted); note != "" {
		notes = append(notes, note)
	}
	results.Note = strings.Join(notes, ". ")
	return results, err
}

func (s *wordSearch) narrowByFiles() (err error) {
	if len(s.query.files) == 0 {
		return nil
	}
	s.editedFile, err = s.lookup.editorsOf(s.query.files, s.allowed)
	for position := range s.allowed {
		s.allowed[position] = s.editedFile[position] != ""
	}
	return err
}

func (s *wordSearch) narrowByTool() error {
	if s.query.scope.tool == "" {
		return nil
	}
	usedIt := make([]bool, len(s.allowed))
	rows, err := s.lookup.db.matchingRows(`"` + s.query.scope.tool + `"`)
	s.lookup.eachLiveChunk(rows, func(position int, _ []rowID) { usedIt[position] = s.allowed[position] })
	s.allowed = usedIt
	return err
}

// gather looks up the query's terms. It adds substitutes for those that little matches, with a note on each.
func (s *wordSearch) gather() (table *evidenceTable, notes []string, err error) {
	table, err = s.lookup.gather(s.query)
	if err != nil {
		return nil, nil, err
	}
	substitutes, notes, err := findSubstitutes(s.lookup, s.query.wanted, table)
	if err != nil || len(substitutes) == 0 {
		return table, nil, err
	}
	s.query.wanted = slices.Concat(s.query.wanted, substitutes)
	table, err = s.lookup.gather(s.query)
	return table, notes, err
}

// scoreSessions returns the sessions that have enough of the query, best first. Those that it excludes are among them.
func (s *wordSearch) scoreSessions(table *evidenceTable, v *verifier) []*candidate {
	var positions []int
	for position, isAllowed := range s.allowed {
		if isAllowed && v.condition.hasEnough(table.of(position)) {
			positions = append(positions, position)
		}
	}
	// A common word is in most sessions, so the candidates share one allocation.
	storage := make([]candidate, len(positions))
	candidates := make([]*candidate, len(positions))
	for i, position := range positions {
		c := &storage[i]
		c.session = s.lookup.snapshot.Sessions[position]
		c.position = position
		c.proseWords = s.lookup.indexed[position].proseWords
		c.evidence = table.of(position)
		c.score = v.ranking.score(c)
		c.excluded = v.condition.isExcluded(c.evidence, false)
		candidates[i] = c
	}
	slices.SortFunc(candidates, compareCandidates)
	return candidates
}

func compareCandidates(a, b *candidate) int {
	return cmp.Or(cmp.Compare(b.score, a.score), a.position-b.position)
}

// dropWeak returns the candidates without the excluded ones, and without those that have too little of the query.
func dropWeak(candidates []*candidate, cond condition) []*candidate {
	kept := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return c.excluded })
	best := 0.0
	for _, c := range kept {
		best = max(best, c.score)
	}
	return slices.DeleteFunc(kept, func(c *candidate) bool { return c.score < best*leastShareOfBest && !cond.hasAll(c.evidence) })
}

// describeExclusion says that unwanted terms left sessions out, since the dash may have been meant as a flag.
func describeExclusion(candidates []*candidate, unwanted []term) string {
	if !slices.ContainsFunc(candidates, func(c *candidate) bool { return c.excluded }) {
		return ""
	}
	var quoted []string
	for _, t := range unwanted {
		quoted = append(quoted, "“"+t.typed+"”")
	}
	return fmt.Sprintf("Left out sessions with %s", strings.Join(quoted, " or "))
}
