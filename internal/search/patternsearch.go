package search

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"ccs/internal/catalog"
	"ccs/internal/parallel"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// patternSearch is one search that the index cannot help with, and that reads every session.
type patternSearch struct {
	home     claude.Home
	snapshot catalog.Snapshot
	pattern  pattern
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
	parallel.Each(candidates, func(c *candidate) {
		s.scan(ctx, c)
		if s.progress != nil {
			s.progress(done.Add(1), int64(len(candidates)))
		}
	})
	results, _ := pickHits(candidates, s.limit, nil) // All are verified, so there is nothing to call and nothing to fail.
	results.Matcher = func() func(string) [][2]int { return s.pattern.find }
	return results, ctx.Err()
}

// scan finds a session's match in the best field. After each match it reads on only for better fields.
func (s patternSearch) scan(ctx context.Context, c *candidate) {
	betterFields := allFields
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
	files := searchedFiles(s.snapshot, c.position)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if isSettled() {
			break
		}
		reader := passageReader{home: s.home, session: c.session, fields: betterFields, keepLine: s.pattern.mayMatch}
		// What cannot be read does not match.
		_ = reader.read(span{name: name, to: files[name].Read}, func(p passage) error {
			try(p)
			if isSettled() {
				return sessions.ErrStop
			}
			return nil
		})
	}
	c.verified = true
	c.rejected = c.snippets == nil
}
