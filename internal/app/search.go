package app

import (
	"context"
	"errors"
	"strings"

	"ccs/internal/catalog"
	"ccs/internal/config"
	"ccs/internal/search"
	"ccs/internal/stats"
	"ccs/sessions"
)

// SearchResult is the hits of a search, and the sessions that were searched.
type SearchResult struct {
	search.Results
	Snapshot catalog.Snapshot
}

// Search finds sessions by anything that was said or done in them.
func (a *App) Search(ctx context.Context, q search.Query) (SearchResult, error) {
	if strings.TrimSpace(q.Text) == "" || q.Limit < 1 {
		return SearchResult{}, badRequest("give something to search for, and a --limit of 1 or more")
	}
	results, snapshot, err := a.index.Search(ctx, q)
	if errors.Is(err, search.ErrBadPattern) || errors.Is(err, search.ErrBadOperator) {
		err = &RequestError{Cause: err}
	}
	return SearchResult{Results: results, Snapshot: snapshot}, err
}

// SearchIn is Search for a caller that follows the disk itself.
func (a *App) SearchIn(ctx context.Context, snapshot catalog.Snapshot, q search.Query) (search.Results, error) {
	return a.index.SearchIn(ctx, snapshot, q)
}

// Index brings the search index up to date with a snapshot, and returns how many sessions it had to read.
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

// Rates returns the user's prices or, with an error, the list prices.
func (a *App) Rates() (config.Rates, error) {
	settings, err := a.Settings()
	return settings.Prices.Rates(), err
}

// Cost estimates what a session cost. With an error, that is at list prices.
func (a *App) Cost(s *sessions.Session) (sessions.Cost, error) {
	rates, err := a.Rates()
	return rates.Cost(s.Spend...), err
}
