// Package stats sums up tokens, cost, time and disk use.
package stats

import (
	"context"

	"ccs/internal/catalog"
	"ccs/internal/config"
)

type (
	Report = catalog.Stats
	Totals = catalog.Totals
)

// Compute sums up the sessions that pass the filter. Its dates apply to each message.
func Compute(ctx context.Context, c *catalog.Catalog, filter catalog.Filter, prices config.Prices) (Report, error) {
	return c.Stats(ctx, filter, prices)
}
