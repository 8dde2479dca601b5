package app

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"ccs/internal/anypath"
	"ccs/internal/archive"
	"ccs/internal/catalog"
	"ccs/internal/config"
	"ccs/internal/disk"
	"ccs/internal/launch"
	"ccs/internal/llm"
	"ccs/internal/notes"
	"ccs/internal/summary"
	"ccs/internal/text"
	"ccs/sessions"
)

// Calls to the model run this many at a time.
const summariesAtOnce = 3

// Summary says what happened in a session: the model's account if there is one, else the rules'. It calls no model.
func (a *App) Summary(s *sessions.Session) (sessions.Summary, error) {
	var n notes.Notes
	if s.SummaryKey != 0 {
		n, _ = notes.Load(a.Home, s.ID) // The listing names notes that cannot be read.
	}
	if n.Summary != nil && (!s.HasTranscript() || n.Summarized >= s.Messages()) {
		return n.Summary.Map(text.Printable), nil
	}
	rules, err := a.byRules(s)
	if n.Summary != nil && n.Summarized > 0 {
		rules = summary.Update(*n.Summary, rules)
	}
	return rules.Map(text.Printable), err
}

func (a *App) byRules(s *sessions.Session) (sessions.Summary, error) {
	states, err := a.catalog.Derive(s, summary.Version, func(state []byte, f sessions.Transcript, from, to int64) ([]byte, error) {
		var evidence summary.Evidence
		if state != nil {
			if err := json.Unmarshal(state, &evidence); err != nil {
				return nil, err
			}
		}
		if err := evidence.Read(f, from, to); err != nil {
			return nil, err
		}
		return json.Marshal(evidence)
	})
	if err != nil {
		return sessions.Summary{Provider: summary.Rules, Text: "The transcript cannot be read."}, err
	}
	all := make([]*summary.Evidence, len(states))
	for i, state := range states {
		all[i] = new(summary.Evidence)
		err = errors.Join(err, json.Unmarshal(state, all[i]))
	}
	settings, _ := a.Settings() // The default will do for a summary.
	return summary.ByRules(s, all[0], all[1:], bool(settings.TaskExtraction)), err
}

func (a *App) model() (*llm.Client, config.Config, error) {
	settings, err := a.Settings()
	if err == nil {
		err = a.engine(ChangeOptions{}).Prepare()
	}
	return llm.New(a.Home, string(settings.AIModel), time.Duration(settings.AITimeout)), settings, err
}

// NeedSummaries keeps the sessions that have no summary by a model, or that have gone on since.
func NeedSummaries(list []*sessions.Session) []*sessions.Session {
	return where(list, func(s *sessions.Session) bool { return s.HasTranscript() && s.Summarized < s.Messages() })
}

// Unsummarized lists the newest sessions that pass a filter and need a summary. A limit of 0 means all.
func (a *App) Unsummarized(ctx context.Context, filter catalog.Filter, limit int) (list []*sessions.Session, left int, err error) {
	snapshot, err := a.Sessions(ctx, nil)
	if list = NeedSummaries(filter.Apply(snapshot.Sessions)); limit > 0 && len(list) > limit {
		return list[:limit], len(list) - limit, err
	}
	return list, 0, err
}

// SummaryEstimate is what a batch of summaries would cost the user's API key.
type SummaryEstimate struct {
	Sessions int
	Model    string
	Cost     config.Cost
}

// EstimateSummaries prices the summaries of so many sessions. It returns nil if the user need not be asked first.
func (a *App) EstimateSummaries(count int) *SummaryEstimate {
	if count < 2 || !llm.SpendsKey() {
		return nil
	}
	settings, _ := a.Settings() // Summarize reports broken settings.
	model := llm.FullName(string(settings.AIModel))
	tokens := sessions.Tokens{Input: int64(count) * summary.TypicalTokensIn, Output: int64(count) * summary.TypicalTokensOut}
	cost := settings.Prices.Rates().Cost(sessions.Spend{Model: model, Tokens: tokens})
	return &SummaryEstimate{Sessions: count, Model: model, Cost: cost}
}

// CanSummarize reports whether a session has a conversation for a model to read.
func CanSummarize(s *sessions.Session) bool { return s.HasTranscript() && !s.Empty() }

// summariesDue lists the sessions that the ai_summaries setting wants summarised after they were saved.
func (a *App) summariesDue(saved []*sessions.Session) []*sessions.Session {
	settings, _ := a.Settings() // The save reports broken settings.
	if !settings.AISummaries {
		return nil
	}
	return NeedSummaries(saved)
}

// SummarizeRequest says which sessions to summarise.
type SummarizeRequest struct {
	Sessions []*sessions.Session
	// NoModel reports the summaries that exist or that the rules give, and stores nothing.
	NoModel bool
	// Report is called once for each session, never by two goroutines at a time.
	Report func(SummaryResult)
}

// SummaryResult is options one session's summary went.
type SummaryResult struct {
	*sessions.Session
	Summary sessions.Summary
	// Failure says why no model wrote one. An earlier summary then stays.
	Failure error
}

// Summarize has a model summarise sessions, and reports each as it is stored. What is done stays done if ctx ends.
func (a *App) Summarize(ctx context.Context, request SummarizeRequest) error {
	list, useModel, report := request.Sessions, !request.NoModel, request.Report
	model, settings, err := a.model()
	if err != nil {
		return err
	}
	var reporting sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(summariesAtOnce)
	for _, s := range list {
		group.Go(func() (err error) {
			result := SummaryResult{Session: s}
			if result.Summary, result.Failure = a.byRules(s); result.Failure == nil && useModel && ctx.Err() == nil {
				result.Summary, result.Failure = summary.ByModel(ctx, model, s, result.Summary)
			}
			reporting.Lock()
			defer reporting.Unlock()
			switch {
			case result.Failure == nil && result.Summary.Provider != summary.Rules:
				if !settings.TaskExtraction {
					result.Summary.Completed, result.Summary.Pending = nil, nil
				}
				err = a.keepSummary(context.WithoutCancel(ctx), s, result.Summary)
			case ctx.Err() != nil:
				return ctx.Err()
			default:
				result.Summary, _ = a.Summary(s) // The failure says why it cannot be read.
			}
			if err == nil {
				report(result)
			}
			return err
		})
	}
	return group.Wait()
}

func (a *App) keepSummary(ctx context.Context, s *sessions.Session, written sessions.Summary) error {
	engine := a.engine(unattended) // It has been paid for.
	return engine.Locked(ctx, func() error {
		wasDeleted := disk.Exists(a.Home.Path(notes.TombstoneFile(s.ID))) && !disk.Exists(a.Home.Path(archive.ManifestFile(s.ID)))
		if wasDeleted && !disk.Exists(a.Ref(s)) {
			return nil
		}
		return notes.Update(engine.FS, a.Home, s.ID, func(n *notes.Notes) { n.Summary, n.Summarized = &written, s.Messages() })
	})
}

// Context is an earlier session, boiled down for a fresh one.
type Recap struct {
	Summary     sessions.Summary
	LastMessage string
	// Primer is for a model, with secrets masked.
	Primer string
}

// Recap boils a session down.
func (a *App) Recap(s *sessions.Session) (c Recap, err error) {
	if c.Summary, err = a.Summary(s); err != nil {
		return c, err
	}
	c.LastMessage, err = summary.LastMessage(s)
	c.Primer = summary.Primer(s, c.Summary, c.LastMessage)
	return c, err
}

// FreshCommand is the command that starts a fresh session with a context: in the old one's directory, or here if that is gone.
func (a *App) FreshCommand(caller Caller, s *sessions.Session, c Recap, extra []string) (launch.Command, error) {
	settings, err := a.Settings()
	command := launch.Command{
		Home:   a.Home,
		Dir:    s.Dir,
		Args:   slices.Concat(settings.ResumeCommand.Words(), extra),
		Prompt: c.Primer + "\n\nSay in two or three lines where the work stands, and wait for me.",
		Name:   anypath.Base(s.Dir),
	}
	if !disk.IsDir(s.Dir) && err == nil {
		command.Dir, err = caller.absolute(".")
	}
	return command, err
}
