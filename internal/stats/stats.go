// Package stats sums up tokens, cost, time and disk use.
package stats

import (
	"context"
	"slices"
	"time"

	"ccs/internal/catalog"
	"ccs/internal/config"
	"ccs/sessions"
)

// Compute sums up the sessions that pass the filter. Its dates apply to each message.
func Compute(ctx context.Context, c *catalog.Catalog, filter catalog.Filter, prices config.Prices) (report Report, err error) {
	err = c.WithUsage(ctx, func(table catalog.UsageTable) error {
		listed := slices.Clone(filter.Apply(table.Sessions))
		listed = slices.DeleteFunc(listed, func(s *sessions.Session) bool { return !s.HasTranscript() })
		shareRepositories(table)
		withStrays := slices.Concat(listed, filterStrays(table.Strays, filter))
		t := newTally(filter.Since, filter.Until)
		if err := t.addEachMessageOnce(table.Of(withStrays)); err != nil {
			return err
		}
		report = buildReport(t.cells, withStrays, len(listed), prices)
		return nil
	})
	return report, err
}

// filterStrays applies all of a filter but its dates, since a stray has no transcript to say when it was active.
func filterStrays(strays []*sessions.Session, filter catalog.Filter) []*sessions.Session {
	filter.Since = time.Time{}
	filter.Until = time.Time{}
	return filter.Apply(strays)
}

// shareRepositories lets the strays find their repositories as the listed sessions do.
func shareRepositories(table catalog.UsageTable) {
	if len(table.Sessions) == 0 {
		return
	}
	for _, stray := range table.Strays {
		stray.Repositories = table.Sessions[0].Repositories
	}
}
