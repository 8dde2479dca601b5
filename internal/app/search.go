package app

import (
	"context"

	"ccs/internal/catalog"
	"ccs/internal/config"
	"ccs/sessions"
)

// Search finds sessions by anything that was said or done in them.
func (a *App) Search(ctx context.Context, q catalog.Query) (catalog.Results, catalog.Snapshot, error) {
	return a.catalog.Search(ctx, q)
}

// SearchIn is Search for a caller that follows the disk itself.
func (a *App) SearchIn(ctx context.Context, snapshot catalog.Snapshot, q catalog.Query) (catalog.Results, error) {
	return a.catalog.SearchIn(ctx, snapshot, q)
}

// Index brings the search index up to date with a snapshot, and returns how many sessions it had to read.
func (a *App) Index(ctx context.Context, snapshot catalog.Snapshot, progress func(done, total int64)) (int, error) {
	return a.catalog.Index(ctx, snapshot, progress)
}

// Stats sums up tokens, cost, time and disk use.
func (a *App) Stats(ctx context.Context, filter catalog.Filter) (catalog.Stats, error) {
	settings, err := a.Settings()
	if err != nil {
		return catalog.Stats{}, err
	}
	return a.catalog.Stats(ctx, filter, settings.Prices)
}

// Cost estimates what a session cost.
func (a *App) Cost(s *sessions.Session) (config.Cost, error) {
	settings, err := a.Settings()
	return settings.Prices.Rates().Cost(s.Spend...), err
}
