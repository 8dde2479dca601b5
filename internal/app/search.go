package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"ccs/internal/catalog"
	"ccs/internal/config"
	"ccs/internal/search"
	"ccs/internal/stats"
	"ccs/internal/summary"
	"ccs/internal/text"
	"ccs/sessions"
)

// SearchResult is the hits of a search, and the sessions that were searched.
type SearchResult struct {
	search.Results
	Snapshot catalog.Snapshot
}

// Search finds sessions by anything that was said or done in them.
func (a *App) Search(ctx context.Context, q search.Query) (SearchResult, error) {
	results, snapshot, err := a.index.Search(ctx, q)
	return SearchResult{Results: results, Snapshot: snapshot}, err
}

// SearchIn is Search for a caller that follows the disk itself.
func (a *App) SearchIn(ctx context.Context, snapshot catalog.Snapshot, q search.Query) (search.Results, error) {
	return a.index.SearchIn(ctx, snapshot, q)
}

// Index brings the search index up to date with a snapshot, and returns options many sessions it had to read.
func (a *App) Index(ctx context.Context, snapshot catalog.Snapshot, progress func(done, total int64)) (int, error) {
	return a.index.Update(ctx, snapshot, progress)
}

// Stats sums up tokens, cost, time and disk use.
func (a *App) Stats(ctx context.Context, filter catalog.Filter) (stats.Report, error) {
	settings, err := a.Settings()
	if err != nil {
		return stats.Report{}, err
	}
	return stats.Compute(ctx, a.catalog, filter, settings.Prices)
}

// Cost estimates what a session cost.
func (a *App) Cost(s *sessions.Session) (config.Cost, error) {
	settings, err := a.Settings()
	return settings.Prices.Rates().Cost(s.Spend...), err
}

// The model judges this many candidates at most.
const mostJudged = 24

// SearchByMeaning has a model widen the query and score the best candidates from 0 to 10.
// Where no model answers, it gives the plain results, with a note that says why.
func (a *App) SearchByMeaning(ctx context.Context, q search.Query) (search.Results, catalog.Snapshot, error) {
	plain, snapshot, err := a.index.Search(ctx, q)
	if err != nil || len(snapshot.Sessions) == 0 {
		return plain, snapshot, err
	}
	judged, err := a.judge(ctx, snapshot, q, plain.Hits)
	if err != nil && ctx.Err() == nil {
		plain.Note = "This is the plain ranking, because " + err.Error()
		return plain, snapshot, nil
	}
	return judged, snapshot, err
}

func (a *App) judge(ctx context.Context, snapshot catalog.Snapshot, q search.Query, plain []search.Hit) (results search.Results, err error) {
	model, _, err := a.model()
	if err != nil {
		return results, err
	}
	related, err := summary.Widen(ctx, model, q.Text)
	if err != nil {
		return results, err
	}
	wide := q
	wide.Text, wide.Loose, wide.Limit = q.Text+" "+strings.Join(related, " "), true, mostJudged
	if results, err = a.SearchIn(ctx, snapshot, wide); err != nil {
		return results, err
	}
	candidates := slices.Clone(plain[:min(len(plain), mostJudged/3)])
	for _, hit := range results.Hits {
		if len(candidates) < mostJudged && !slices.ContainsFunc(candidates, func(c search.Hit) bool { return c.Session == hit.Session }) {
			candidates = append(candidates, hit)
		}
	}
	results.Hits, results.More, results.Note = nil, false, "Also searched for: "+strings.Join(related, ", ")
	if len(candidates) == 0 {
		return results, nil
	}
	excerpts := make([]string, len(candidates))
	for i, hit := range candidates {
		excerpts[i] = a.Excerpt(hit)
	}
	verdicts, err := summary.Judge(ctx, model, q.Text, excerpts)
	for _, v := range verdicts {
		if hit := &candidates[v.Session-1]; hit.Session != nil && v.Score > 0 {
			hit.Score, hit.Reason = v.Score, v.Reason
			results.Hits, hit.Session = append(results.Hits, *hit), nil
		}
	}
	slices.SortStableFunc(results.Hits, func(a, b search.Hit) int { return cmp.Compare(b.Score, a.Score) })
	results.Hits = results.Hits[:min(len(results.Hits), q.Limit)]
	return results, err
}

// Excerpt is what a model is shown of a hit.
func (a *App) Excerpt(hit search.Hit) string {
	about, _ := a.Summary(hit.Session) // The title and the snippets may do.
	text := "Title: " + hit.Title + "\nSummary: " + text.OneLine(about.Text, 400)
	for _, snippet := range hit.Snippets {
		if snippet.Field != search.InTitle {
			text += "\nIn " + snippet.Field.String() + ": " + snippet.Masked()
		}
	}
	return text
}
