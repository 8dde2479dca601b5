package app

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"ccs/internal/archive"
	"ccs/internal/catalog"

	"ccs/internal/disk"
	"ccs/internal/llm"
	"ccs/internal/notes"
	"ccs/internal/secrets"
	"ccs/internal/summary"
	"ccs/mover"
	"ccs/sessions"
)

// Calls to the model run this many at a time.
const summariesAtOnce = 3

// model returns the client for the model that the settings name.
func (a *App) model() (*llm.Client, error) {
	settings, err := a.Settings()
	if err != nil {
		return nil, err
	}
	if err := mover.New(a.Home).Prepare(); err != nil {
		return nil, err
	}
	return llm.New(a.Home, string(settings.AIModel), time.Duration(settings.AITimeout)), nil
}

// CanSummarize reports whether a session has a conversation for a model to read.
func CanSummarize(s *sessions.Session) bool { return s.HasTranscript() && !s.Empty() }

// needsSummary reports whether a session has no summary by a model, or has gone on since one was written.
func needsSummary(s *sessions.Session) bool { return s.HasTranscript() && s.Summarized < s.Messages() }

// summariesDue lists the sessions that the ai_summaries setting wants summarized after they were saved.
func (a *App) summariesDue(saved []*sessions.Session) []*sessions.Session {
	settings, _ := a.Settings() // The save reports broken settings.
	if !settings.AISummaries {
		return nil
	}
	return where(saved, needsSummary)
}

// FindToSummarize is Find for a session that has to have a conversation.
func (a *App) FindToSummarize(ctx context.Context, caller Caller, ref string) (*sessions.Session, error) {
	s, err := a.Find(ctx, caller, ref)
	if err != nil {
		return nil, err
	}
	if !CanSummarize(s) {
		return nil, fmt.Errorf("%q has no conversation to summarize", s.Title)
	}
	return s, nil
}

// Unsummarized lists the newest sessions that pass a filter and need a summary, and counts those beyond the limit.
// A limit of 0 means all.
func (a *App) Unsummarized(ctx context.Context, filter catalog.Filter, limit int) (list []*sessions.Session, more int, err error) {
	snapshot, err := a.ShownSessions(ctx, nil)
	if err != nil {
		return nil, 0, err
	}
	list = where(filter.Apply(snapshot.Sessions), needsSummary)
	if limit > 0 && len(list) > limit {
		return list[:limit], len(list) - limit, nil
	}
	return list, 0, nil
}

// SummaryEstimate is what a batch of summaries would cost the user's API key.
type SummaryEstimate struct {
	Sessions int
	Model    string
	Cost     sessions.Cost
}

// EstimateSummaries prices the summaries of so many sessions. It returns nil if the user need not be asked first.
func (a *App) EstimateSummaries(count int) *SummaryEstimate {
	if count < 2 || !llm.SpendsKey() {
		return nil
	}
	settings, _ := a.Settings() // Summarize reports broken settings.
	model := llm.FullName(string(settings.AIModel))
	tokens := sessions.Tokens{Input: int64(count) * summary.TypicalTokensIn, Output: int64(count) * summary.TypicalTokensOut}
	cost := settings.Prices.Rates().Cost(sessions.Spend{Tariff: sessions.Tariff{Model: model}, Tokens: tokens})
	return &SummaryEstimate{Sessions: count, Model: model, Cost: cost}
}

// SummarizeRequest says which sessions to summarize.
type SummarizeRequest struct {
	Sessions []*sessions.Session
	// NoModel reports the summaries that exist or that the rules give, and writes nothing.
	NoModel bool
	// Report is called once for each session, never by two goroutines at a time.
	Report func(SummaryResult)
}

// SummaryResult is how one session's summary went.
type SummaryResult struct {
	Session *sessions.Session
	Summary sessions.Summary
	// Failure says why no model wrote one. An earlier summary then stays.
	Failure error
}

// Summarize has a model summarize sessions, and reports each as it is stored. What is done stays done if ctx ends.
func (a *App) Summarize(ctx context.Context, request SummarizeRequest) error {
	_, err := a.Settings()
	var model *llm.Client
	if err == nil && !request.NoModel {
		model, err = a.model()
	}
	if err != nil {
		return err
	}
	var oneAtATime sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(summariesAtOnce)
	for _, s := range request.Sessions {
		group.Go(func() error {
			result := a.writeSummary(ctx, model, s)
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			switch {
			case result.Failure == nil && result.Summary.Provider != summary.Rules:
				// The summary has been paid for, so it is stored even after an interruption.
				if err := a.storeSummary(context.WithoutCancel(ctx), s, result.Summary); err != nil {
					return err
				}
			case ctx.Err() != nil:
				return ctx.Err()
			default:
				result.Summary, _ = a.Summary(s) // The failure says why it cannot be read.
			}
			request.Report(result)
			return nil
		})
	}
	return group.Wait()
}

// writeSummary summarizes a session by the rules and then, unless model is nil, by the model.
func (a *App) writeSummary(ctx context.Context, model *llm.Client, s *sessions.Session) SummaryResult {
	result := SummaryResult{Session: s}
	result.Summary, result.Failure = a.summaryByRules(s)
	if result.Failure != nil || model == nil || ctx.Err() != nil {
		return result
	}
	masker, err := secrets.MaskerFor(ctx, s)
	if err != nil {
		return result
	}
	result.Summary, result.Failure = summary.ByModel(ctx, model, s, result.Summary, masker)
	settings, _ := a.Settings() // Summarize has checked them.
	if !settings.TaskExtraction {
		result.Summary.Completed = nil
		result.Summary.Pending = nil
	}
	return result
}

// storeSummary writes a model's summary to a session's notes, unless the session was deleted while the model worked.
func (a *App) storeSummary(ctx context.Context, s *sessions.Session, written sessions.Summary) error {
	engine := a.engine(unattended)
	return engine.Locked(ctx, func() error {
		hasTombstone := disk.Exists(a.Home.Path(notes.TombstoneFile(s.ID)))
		hasCopy := disk.Exists(a.Home.Path(archive.ManifestFile(s.ID))) || disk.Exists(a.Ref(s))
		if hasTombstone && !hasCopy {
			return nil
		}
		return notes.Update(engine.FS, a.Home, s.ID, func(n *notes.Notes) {
			n.Summary = &written
			n.Summarized = s.Messages()
		})
	})
}
