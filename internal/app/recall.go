package app

import (
	"context"
	"slices"
	"time"

	"ccs/internal/catalog"
	"ccs/internal/search"
	"ccs/internal/summary"
	"ccs/sessions"
)

// RecallRequest asks for past sessions that may bear on a query.
type RecallRequest struct {
	Query string
	// Wanted is how many sessions the user wants in the end, and Days how far back to look.
	Wanted, Days int
}

// Recall finds candidates for a model to choose from: exact matches first, then loose ones, about twice as many as are wanted.
// The calling session is not among them.
func (a *App) Recall(ctx context.Context, caller Caller, request RecallRequest) ([]search.Hit, error) {
	most := min(2*request.Wanted, mostJudged)
	query := search.Query{
		Text:   request.Query,
		Limit:  most + 1, // One of the hits may be the calling session.
		Filter: catalog.Filter{Since: time.Now().AddDate(0, 0, -request.Days)},
	}
	exact, err := a.Search(ctx, query)
	if err != nil {
		return nil, err
	}
	query.Loose = true
	loose, err := a.SearchIn(ctx, exact.Snapshot, query)
	if err != nil {
		return nil, err
	}
	var candidates []search.Hit
	seen := map[string]bool{caller.Session: true}
	for _, hit := range slices.Concat(exact.Hits, loose.Hits) {
		if !seen[hit.ID] && len(candidates) < most {
			seen[hit.ID] = true
			candidates = append(candidates, hit)
		}
	}
	return candidates, nil
}

// Recap is an earlier session, boiled down for a fresh one.
type Recap struct {
	Summary     sessions.Summary
	LastMessage string
	// Primer is both of those as text for a model, with secrets masked.
	Primer string
}

// Recap boils a session down.
func (a *App) Recap(s *sessions.Session) (Recap, error) {
	about, err := a.Summary(s)
	if err != nil {
		return Recap{}, err
	}
	lastMessage, err := summary.LastMessage(s)
	return Recap{Summary: about, LastMessage: lastMessage, Primer: summary.Primer(s, about, lastMessage)}, err
}
