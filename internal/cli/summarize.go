package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ccs/internal/summary"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/catalog"
	"ccs/internal/render"
	"ccs/internal/text"
	"ccs/internal/wording"
	"ccs/sessions"
)

const defaultSummaries = 50

// modelFlags is how a command may use the model.
type modelFlags struct{ noAI, yes bool }

func (m *modelFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&m.noAI, "no-ai", false, "call no model")
	cmd.Flags().BoolVarP(&m.yes, "yes", "y", false, "do not ask before spending an API key")
}

type summarizedJSON struct {
	sessionJSON
	Summary sessions.Summary `json:"summary"`
	Failure string           `json:"failure,omitempty"`
}

func (c *cli) summarizeCommand() *cobra.Command {
	var model modelFlags
	var filters app.FilterRequest
	var options app.ChangeOptions
	var all bool
	var limit int
	cmd := &cobra.Command{
		Use: "summarize [REF]", Aliases: []string{"summarise"}, Short: "Have a model summarize sessions", Args: cobra.MaximumNArgs(1),
		Long: "Summarize the sessions that no model has, or that have gone on since, newest first.\n" +
			"It tries the claude CLI, then the Anthropic API (ANTHROPIC_API_KEY), then the rules.",
		RunE: c.run(func(ctx context.Context, args []string) error {
			filter, err := filters.Parse(c.caller)
			if err != nil {
				return err
			}
			if limit < 1 {
				return usagef("--limit must be 1 or more")
			}
			if all {
				limit = 0
			}
			list, err := c.toSummarize(ctx, args, filter, limit)
			if err != nil {
				return err
			}
			results, err := c.summarize(ctx, list, model, options)
			if c.json && err == nil {
				return c.printJSON(struct {
					changeJSON
					Sessions []summarizedJSON `json:"sessions"`
				}{changeJSON: c.plainChange("summarize", options, nil), Sessions: results})
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "with no limit")
	cmd.Flags().IntVar(&limit, "limit", defaultSummaries, "the most sessions to summarize")
	model.register(cmd)
	addFilterFlags(cmd, &filters)
	dryRunFlag(cmd, &options)
	return cmd
}

func (c *cli) toSummarize(ctx context.Context, args []string, filter catalog.Filter, limit int) ([]*sessions.Session, error) {
	if len(args) == 1 {
		s, err := c.app.FindToSummarize(ctx, c.caller, args[0])
		return []*sessions.Session{s}, err
	}
	list, left, err := c.app.Unsummarized(ctx, filter, limit)
	if left > 0 {
		c.note("%s more can follow; --all takes them too.", render.Number(left))
	}
	return list, err
}

var errNotAgreed = errors.New("nothing was summarized, and --yes goes on")

// agreeToCost asks before a batch spends an API key. With --yes or in a dry run, it only names the cost.
func (c *cli) agreeToCost(ctx context.Context, count int, model modelFlags, options app.ChangeOptions) error {
	estimate := c.app.EstimateSummaries(count)
	if estimate == nil || model.noAI {
		return nil
	}
	cost := wording.SummaryCost(estimate)
	if model.yes || options.DryRun {
		c.note("%s.", cost)
		return nil
	}
	if !c.confirm(ctx, cost+". Go on?") {
		return fmt.Errorf("%s; %w", lowerFirst(cost), errNotAgreed)
	}
	return nil
}

// summarize prints a line for each session as it is done, and then the counts.
func (c *cli) summarize(
	ctx context.Context, list []*sessions.Session, model modelFlags, options app.ChangeOptions,
) ([]summarizedJSON, error) {
	if err := c.agreeToCost(ctx, len(list), model, options); err != nil {
		return nil, err
	}
	results := []summarizedJSON{}
	counts := map[string]int{}
	lastFailure := ""
	report := func(done app.SummaryResult) {
		result := summarizedJSON{sessionJSON: c.sessionJSON(done.Session), Summary: done.Summary.Map(text.Printable)}
		if done.Failure != nil {
			result.Failure = done.Failure.Error()
		}
		if result.Failure != "" && result.Failure != lastFailure {
			c.note("ccs: %s", result.Failure)
		}
		lastFailure = result.Failure
		results = append(results, result)
		outcome := summaryOutcome(done, model, options)
		counts[outcome]++
		if !c.json {
			c.printSummarized(done.Session, outcome)
		}
	}
	err := c.app.Summarize(ctx, app.SummarizeRequest{Sessions: list, NoModel: model.noAI || options.DryRun, Report: report})
	totals := []string{render.Count(len(results), "session")}
	for _, outcome := range slices.Sorted(maps.Keys(counts)) {
		totals = append(totals, fmt.Sprintf("%s: %d", outcome, counts[outcome]))
	}
	if !c.json {
		c.print(strings.Join(totals, " · "))
	}
	return results, err
}

// summaryOutcome names who wrote a summary just now, or says that an earlier one by a model stays.
func summaryOutcome(done app.SummaryResult, model modelFlags, options app.ChangeOptions) string {
	switch {
	case options.DryRun:
		return "to do"
	case done.Summary.Provider != summary.Rules && (done.Failure != nil || model.noAI):
		return "kept"
	}
	return done.Summary.Provider
}

func (c *cli) printSummarized(s *sessions.Session, outcome string) {
	const idWidth, outcomeWidth = 11, 14
	id := c.theme.Muted.Render(render.Line(s.ShortID()))
	c.print(id + "  " + render.Fit(outcome, outcomeWidth) + render.Cut(render.Line(s.Title), c.width-idWidth-outcomeWidth))
	_ = c.out.Flush() // The next line may be a while coming.
}

// summarizeSaved writes the summaries that are due after a save. Declining their cost does not fail the save.
func (c *cli) summarizeSaved(ctx context.Context, saved app.SaveResult, model modelFlags) error {
	if model.noAI || len(saved.SummariesDue) == 0 {
		return nil
	}
	_, err := c.summarize(ctx, saved.SummariesDue, model, app.ChangeOptions{})
	if errors.Is(err, errNotAgreed) {
		c.note("ccs: %s", err)
		return nil
	}
	return err
}
