package app

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"

	"ccs/internal/llm"
	"ccs/internal/redact"
	"ccs/internal/search"
	"ccs/internal/secrets"
	"ccs/internal/summary"
	"ccs/internal/text"
	"ccs/sessions"
)

// mostJudged is how many candidates a model is given at most.
const mostJudged = 24

// SearchByMeaning has a model widen the query and score the best candidates from 0 to 10.
// Where no model answers, it gives the plain results, with a note that says why.
func (a *App) SearchByMeaning(ctx context.Context, query search.Query) (SearchResult, error) {
	if query.Regex {
		return SearchResult{}, badRequest("--ai and --regex do not go together")
	}
	plain, err := a.Search(ctx, query)
	if err != nil || len(plain.Snapshot.Sessions) == 0 {
		return plain, err
	}
	if ref, ok := sessions.ParseShippedRef(query.Text); ok && ref.Find(plain.Snapshot.Sessions) != nil {
		return plain, nil // The answer is known, and a model could only make it worse.
	}
	judged, err := a.searchWithModel(ctx, query, plain)
	if err != nil && ctx.Err() == nil {
		slog.Debug("search by meaning falls back on the plain ranking")
		plain.Note = "This is the plain ranking, because " + err.Error()
		return plain, nil
	}
	return SearchResult{Results: judged, Snapshot: plain.Snapshot}, err
}

func (a *App) searchWithModel(ctx context.Context, query search.Query, plain SearchResult) (search.Results, error) {
	model, err := a.model()
	if err != nil {
		return search.Results{}, err
	}
	related, err := summary.Widen(ctx, model, query.Text)
	if err != nil {
		return search.Results{}, err
	}
	wide := query
	wide.Text += " " + strings.Join(related, " ")
	wide.Limit = mostJudged
	results, err := a.SearchIn(ctx, plain.Snapshot, wide)
	if err != nil {
		return search.Results{}, err
	}
	// The best plain hits take up to a third of the places, and the widened search fills the rest.
	candidates := slices.Clone(plain.Hits[:min(len(plain.Hits), mostJudged/3)])
	for _, hit := range results.Hits {
		isListed := slices.ContainsFunc(candidates, func(other search.Hit) bool { return other.Session == hit.Session })
		if !isListed && len(candidates) < mostJudged {
			candidates = append(candidates, hit)
		}
	}
	scored, err := a.score(ctx, model, query.Text, candidates)
	results.Hits = scored[:min(len(scored), query.Limit)]
	results.More = false
	results.Note = "Also searched for: " + strings.Join(related, ", ")
	return results, err
}

// score returns the candidates that the model finds relevant, best first, with its scores and reasons.
func (a *App) score(ctx context.Context, model *llm.Client, query string, candidates []search.Hit) ([]search.Hit, error) {
	if len(candidates) == 0 {
		return nil, nil
	}
	excerpts, err := a.Excerpts(ctx, candidates)
	if err != nil {
		return nil, err
	}
	verdicts, err := summary.Judge(ctx, model, query, excerpts)
	if err != nil {
		return nil, err
	}
	var scored []search.Hit
	taken := map[int]bool{}
	for _, verdict := range verdicts {
		if verdict.Score <= 0 || taken[verdict.Session] {
			continue
		}
		taken[verdict.Session] = true
		hit := candidates[verdict.Session-1]
		hit.Score = verdict.Score
		hit.Reason = verdict.Reason
		scored = append(scored, hit)
	}
	slices.SortStableFunc(scored, func(x, y search.Hit) int { return cmp.Compare(y.Score, x.Score) })
	return scored, nil
}

// Excerpts are what a model is shown of hits. A secret of one session is masked in all.
func (a *App) Excerpts(ctx context.Context, hits []search.Hit) ([]string, error) {
	masker, err := maskerForHits(ctx, hits)
	if err != nil {
		return nil, err
	}
	excerpts := make([]string, len(hits))
	for i, hit := range hits {
		excerpts[i] = masked(masker, a.excerpt(masker, hit))
	}
	return excerpts, nil
}

func maskerForHits(ctx context.Context, hits []search.Hit) (*redact.Masker, error) {
	list := make([]*sessions.Session, len(hits))
	for i, hit := range hits {
		list[i] = hit.Session
	}
	return secrets.MaskerFor(ctx, list...)
}

func (a *App) excerpt(masker *redact.Masker, hit search.Hit) string {
	about, _ := a.Summary(hit.Session) // The title and the snippets may do.
	excerpt := "Title: " + hit.Title + "\nSummary: " + text.OneLine(about.Text, longestSummary)
	for _, snippet := range hit.Snippets {
		if snippet.Field != search.InTitle {
			excerpt += "\nIn " + snippet.Field.String() + ": " + snippet.Masked(masker)
		}
	}
	return excerpt
}
