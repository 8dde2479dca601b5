// Package search finds sessions by anything that was said or done in them.
//
// A search for words has four steps, each in files of its own. The index says which chunks of which sessions have the
// words (index_*.go, lookup.go). The ranking scores the sessions from that (ranking.go). The best ones are read, to find
// the query as it stands (verbatim.go), to confirm phrases (verify.go) and to cut their snippets (snippet.go).
// A regular expression reads every chunk that the index, if there is one, does not rule out (pattern*.go).
package search

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"ccs/internal/catalog"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Query is a search.
type Query struct {
	Text   string
	Regex  bool
	Filter catalog.Filter
	Limit  int
	// Except is the id of a session to leave out.
	Except string
	// Progress, if set, follows the indexing that the search has to do first.
	Progress func(done, total int64)
}

// Index is the full-text index of a catalog's sessions. It is safe for use by several goroutines, and beside other processes.
// It has a lock and a file of its own, so building it never holds up a listing.
type Index struct {
	catalog *catalog.Catalog
	home    claude.Home

	mu sync.Mutex
	db *indexDB
}

// New does not touch the disk.
func New(c *catalog.Catalog) *Index {
	return &Index{catalog: c, home: c.Location().Home, db: newIndexDB(c.Location())}
}

// Search finds the sessions that match, best first, in the files as they are now.
func (x *Index) Search(ctx context.Context, q Query) (Results, catalog.Snapshot, error) {
	var prefetching sync.WaitGroup
	var search func(catalog.Snapshot) (Results, error)
	prefetching.Go(func() { search = x.prepare(ctx, q, x.prefetch) })
	snapshot, err := x.catalog.Refresh(ctx, catalog.Options{OnlyShown: true})
	prefetching.Wait()
	if err != nil {
		return Results{}, snapshot, err
	}
	results, err := search(snapshot)
	return results, snapshot, err
}

// SearchIn is Search for a caller that follows the files itself.
func (x *Index) SearchIn(ctx context.Context, snapshot catalog.Snapshot, q Query) (Results, error) {
	return x.prepare(ctx, q, func(parsedQuery) {})(snapshot)
}

// prepare does the part of a search that needs no list of sessions, and returns the rest. It shows a query of words to prefetch.
func (x *Index) prepare(ctx context.Context, q Query, prefetch func(parsedQuery)) func(catalog.Snapshot) (Results, error) {
	if q.Regex {
		return x.prepareForPattern(ctx, q, q.Text)
	}
	parsed, err := parseQuery(q.Text, time.Now())
	if err != nil {
		return failingSearch(err)
	}
	if parsed.isEmpty() { // It has no words, as in "=>".
		return x.prepareForPattern(ctx, q, regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimSpace(q.Text), "")))
	}
	prefetch(parsed)
	return func(snapshot catalog.Snapshot) (Results, error) { return x.searchForWords(ctx, snapshot, q, parsed) }
}

func failingSearch(err error) func(catalog.Snapshot) (Results, error) {
	return func(catalog.Snapshot) (Results, error) { return Results{}, err }
}

// prefetch looks a query's terms up ahead of the search.
func (x *Index) prefetch(parsed parsedQuery) {
	var queries []rowQuery
	for _, t := range slices.Concat(parsed.wanted, parsed.unwanted) {
		ofWords, ofPhrases := t.queries()
		queries = slices.AppendSeq(append(queries, ofWords), maps.Keys(ofPhrases))
	}
	_ = x.useIfBuilt(func() error { return x.db.prefetch(queries) }) // The search itself will meet any failure again.
}

func (x *Index) searchForWords(ctx context.Context, snapshot catalog.Snapshot, q Query, parsed parsedQuery) (results Results, err error) {
	allowed := allowedSessions(snapshot, q)
	parsed.filter.WorkingDir = q.Filter.WorkingDir
	parsed.files = filesFrom(q.Filter.WorkingDir, parsed.files)
	for i, passes := range allowedSessions(snapshot, Query{Filter: parsed.filter}) {
		allowed[i] = allowed[i] && passes && (!parsed.onlyArchived || snapshot.Sessions[i].Origin == sessions.Archived)
	}
	err = x.use(func() error {
		indexed, _, err := indexUpdate{home: x.home, db: x.db, snapshot: snapshot, progress: q.Progress}.run(ctx)
		if err != nil {
			return err
		}
		search := wordSearch{
			home:    x.home,
			lookup:  newLookup(x.db, snapshot, indexed),
			query:   parsed,
			limit:   q.Limit,
			allowed: slices.Clone(allowed),
		}
		return x.db.store.Read(func() error {
			results, err = search.run(ctx)
			return err
		})
	})
	if err != nil {
		return Results{}, err
	}
	results.putShippersFirst(parsed.verbatim, snapshot, allowed, q.Limit)
	x.addTurns(ctx, snapshot, results.Hits)
	return results, nil
}

func (x *Index) prepareForPattern(ctx context.Context, q Query, source string) func(catalog.Snapshot) (Results, error) {
	compiled, err := compilePattern(source)
	if err != nil {
		return failingSearch(err)
	}
	search := patternSearch{home: x.home, pattern: compiled, hints: x.hintsFor(compiled), limit: q.Limit, progress: q.Progress}
	return func(snapshot catalog.Snapshot) (Results, error) {
		search.snapshot = snapshot
		if source != "" { // An empty query finds nothing.
			search.allowed = allowedSessions(snapshot, q)
		}
		results, err := search.run(ctx)
		x.addTurns(ctx, snapshot, results.Hits)
		return results, err
	}
}

// allowedSessions says, in step with the snapshot, which sessions the query's Filter and Except let through.
func allowedSessions(snapshot catalog.Snapshot, q Query) []bool {
	allowed := make([]bool, len(snapshot.Sessions))
	passing := q.Filter.Apply(snapshot.Sessions) // These are in the snapshot's order.
	for i, s := range snapshot.Sessions {
		if len(passing) > 0 && passing[0] == s {
			allowed[i] = s.ID != q.Except
			passing = passing[1:]
		}
	}
	return allowed
}

// Update brings the index up to date with a snapshot, and returns how many sessions it read.
// progress, if set, gets the bytes done and the bytes to do.
func (x *Index) Update(ctx context.Context, snapshot catalog.Snapshot, progress func(done, total int64)) (read int, err error) {
	err = x.use(func() (err error) {
		_, read, err = indexUpdate{home: x.home, db: x.db, snapshot: snapshot, progress: progress}.run(ctx)
		return err
	})
	return read, err
}

// ForgetGone removes every trace of the sessions that are gone, from the index and from its catalog, and keeps the rest.
// Where that fails, as on a full disk, it erases both.
func (x *Index) ForgetGone(ctx context.Context) error {
	if err := x.compactBoth(ctx); err != nil {
		slog.Debug("erasing the cache, because it could not be compacted", "error", err)
		return x.Erase()
	}
	return nil
}

func (x *Index) compactBoth(ctx context.Context) error {
	snapshot, err := x.catalog.Refresh(ctx, catalog.Options{})
	if err != nil {
		return err
	}
	if err := x.catalog.Compact(); err != nil {
		return err
	}
	if !x.db.store.HasFile() {
		return nil
	}
	return x.use(func() error {
		if err := x.db.eraseAllBut(snapshot); err != nil {
			return err
		}
		return x.db.store.Compact()
	})
}

// Erase removes the files of the index and of its catalog.
func (x *Index) Erase() error {
	catalogErr := x.catalog.Erase()
	x.mu.Lock()
	defer x.mu.Unlock()
	indexErr := x.db.store.Erase()
	return errors.Join(catalogErr, indexErr)
}

// Close releases the index and its catalog.
func (x *Index) Close() {
	x.catalog.Close()
	x.mu.Lock()
	defer x.mu.Unlock()
	x.db.store.Close()
}

// useIfBuilt is use for work that only reads, and that is not worth making a file for.
func (x *Index) useIfBuilt(work func() error) error {
	if !x.db.store.HasFile() {
		return nil
	}
	return x.use(func() error { return x.db.store.Read(work) })
}

// use runs work on the index, under its lock. work must be repeatable, and must not assume that the index is up to date.
func (x *Index) use(work func() error) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.db.store.RetryFile()
	return x.db.store.Use(work)
}
