package app

import (
	"context"
	"time"

	"ccs/internal/catalog"
	"ccs/internal/redact"
	"ccs/internal/search"
	"ccs/internal/secrets"
	"ccs/internal/summary"
	"ccs/sessions"
)

// RecallRequest asks for past sessions that may bear on a query.
type RecallRequest struct {
	Query string
	// Wanted is how many sessions the user wants in the end, and Days how far back to look.
	Wanted, Days int
}

// Recall finds candidates for a model to choose from, about twice as many as are wanted. The calling session is not among them.
func (a *App) Recall(ctx context.Context, caller Caller, request RecallRequest) ([]search.Hit, error) {
	found, err := a.Search(ctx, search.Query{
		Text:   request.Query,
		Limit:  min(2*request.Wanted, mostJudged),
		Filter: catalog.Filter{Since: time.Now().AddDate(0, 0, -request.Days)},
		Except: caller.Session,
	})
	return found.Hits, err
}

// Recap is an earlier session, boiled down for a fresh one.
type Recap struct {
	Summary     sessions.Summary
	LastMessage string
	// Primer is both of those as text for a model, with secrets masked.
	Primer string
}

// Recap boils a session down.
func (a *App) Recap(ctx context.Context, s *sessions.Session) (Recap, error) {
	about, err := a.Summary(s)
	if err != nil {
		return Recap{}, err
	}
	masker, err := secrets.MaskerFor(ctx, s)
	if err != nil {
		return Recap{}, err
	}
	lastMessage, primer, err := summary.Primer(s, about, masker)
	return Recap{Summary: about, LastMessage: lastMessage, Primer: primer}, err
}

// MaskerFor returns a masker that knows a session's secrets, for a text about it that goes to a model.
func (a *App) MaskerFor(ctx context.Context, s *sessions.Session) (*redact.Masker, error) {
	return secrets.MaskerFor(ctx, s)
}
