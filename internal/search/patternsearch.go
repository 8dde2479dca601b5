package search

import (
	"context"
	"slices"
	"sync/atomic"

	"ccs/internal/catalog"
	"ccs/internal/parallel"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// patternSearch is one search for a pattern. It reads all of every session that the hints do not rule out.
type patternSearch struct {
	home     claude.Home
	snapshot catalog.Snapshot
	pattern  pattern
	hints    patternHints
	limit    int
	// allowed says, by position, which sessions pass the filter.
	allowed []bool
	// progress, if set, gets the sessions done and the sessions to do.
	progress func(done, total int64)
}

func (s patternSearch) run(ctx context.Context) (Results, error) {
	var candidates []*candidate
	for position, isAllowed := range s.allowed {
		if isAllowed {
			candidates = append(candidates, &candidate{session: s.snapshot.Sessions[position], position: position})
		}
	}
	var done atomic.Int64
	hits := cutoff{enough: s.limit + 1}
	parallel.Each(candidates, func(c *candidate) {
		s.scan(ctx, c, hits.fieldsThatCount(c.position))
		if !c.rejected {
			hits.add(c)
		}
		if s.progress != nil {
			s.progress(done.Add(1), int64(len(candidates)))
		}
	})
	results := s.pick(candidates)
	// A hit counts its forks that match, however poorly.
	if forks := rejectedForks(candidates, results.Hits); results.More && len(forks) > 0 {
		parallel.Each(forks, func(c *candidate) { s.scan(ctx, c, allFields) })
		results = s.pick(candidates)
	}
	for _, c := range candidates {
		if c.rejected && c.isPartlyRead {
			results.CutOff = append(results.CutOff, c.session)
		}
	}
	results.Matcher = func() func(string) [][2]int { return s.pattern.find }
	return results, ctx.Err()
}

func (s patternSearch) pick(candidates []*candidate) Results {
	results, _ := pickHits(slices.Clone(candidates), s.limit, nil) // All are verified, so there is nothing to call and nothing to fail.
	return results
}

// rejectedForks returns the rejected candidates that began as the same conversation as one of the hits.
func rejectedForks(candidates []*candidate, hits []Hit) (forks []*candidate) {
	roots := map[uint64]bool{}
	for _, hit := range hits {
		roots[hit.Facts.Root] = true
	}
	for _, c := range candidates {
		root := c.session.Facts.Root
		if c.rejected && root != 0 && roots[root] {
			forks = append(forks, c)
		}
	}
	return forks
}

func (s patternSearch) matchesSummary(session *sessions.Session) (matches bool) {
	if session.SummaryKey == 0 {
		return false
	}
	reader := passageReader{home: s.home, session: session, fields: 1 << InSummary}
	// What cannot be read does not match.
	_ = reader.read(span{name: summaryName}, func(p passage) error {
		matches = matches || s.pattern.find(p.text) != nil
		return nil
	})
	return matches
}

// scan finds a session's match in the best of the given fields. After each match it reads on only for better fields.
func (s patternSearch) scan(ctx context.Context, c *candidate, fields fieldSet) {
	betterFields := fields
	if !fields.has(InPrompt) && s.matchesSummary(c.session) {
		betterFields = allFields // The files are read after all, so that the session scores as it would with a higher limit.
	}
	try := func(p passage) {
		if !betterFields.has(p.field) {
			return
		}
		if matches := s.pattern.find(p.text); matches != nil {
			c.snippets = []Snippet{cutSnippet(p, matches[0][0], s.pattern.find)}
			c.score = p.field.weight()
			betterFields = fieldsAbove(p.field)
		}
	}
	// A prompt is the best that a transcript has.
	isSettled := func() bool { return !betterFields.has(InPrompt) || ctx.Err() != nil }

	eachLabel(c.session, try)
	for _, sp := range s.hints.spansToRead(s.snapshot, c.position, betterFields) {
		if isSettled() {
			break
		}
		reader := passageReader{home: s.home, session: c.session, fields: betterFields, keepLine: s.pattern.mayMatchRecord}
		// What cannot be read does not match.
		_ = reader.read(sp, func(p passage) error {
			try(p)
			if isSettled() {
				return sessions.ErrStop
			}
			return nil
		})
	}
	c.verified = true
	c.isPartlyRead = fields != allFields
	c.rejected = c.snippets == nil
}
