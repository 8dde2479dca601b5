package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	var filters filterFlags
	var options app.ChangeOptions
	var all bool
	var limit int
	cmd := &cobra.Command{
		Use: "summarize [REF]", Aliases: []string{"summarise"}, Short: "Have a model summarise sessions", Args: cobra.MaximumNArgs(1),
		Long: "Summarise the sessions that no model has, or that have gone on since, newest first.\n" +
			"It tries the claude CLI, then the Anthropic API (ANTHROPIC_API_KEY), then the rules.",
		RunE: c.run(func(ctx context.Context, args []string) error {
			filter, err := filters.parse()
			if err != nil {
				return err
			}
			if limit < 1 {
				return usagef("--limit must be 1 or more")
			}
			list, err := c.toSummarize(ctx, args, filter, map[bool]int{false: limit}[all])
			if err != nil {
				return err
			}
			results, err := c.summarize(ctx, list, model, options)
			if c.json && err == nil {
				return c.printJSON(struct {
					changeJSON
					Sessions []summarizedJSON `json:"sessions"`
				}{c.plainChange("summarize", options, nil), results})
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "with no limit")
	cmd.Flags().IntVar(&limit, "limit", defaultSummaries, "the most sessions to summarise")
	model.register(cmd)
	filters.register(cmd)
	dryRunFlag(cmd, &options)
	return cmd
}

func (c *cli) toSummarize(ctx context.Context, args []string, filter catalog.Filter, limit int) ([]*sessions.Session, error) {
	if len(args) == 1 {
		s, err := c.app.Find(ctx, c.caller, args[0])
		if err == nil && (s.Empty() || !s.HasTranscript()) {
			err = fmt.Errorf("%q has no conversation to summarise", s.Title)
		}
		return []*sessions.Session{s}, err
	}
	list, left, err := c.app.Unsummarized(ctx, filter, limit)
	if left > 0 {
		c.note("%s more can follow; --all takes them too.", render.Number(left))
	}
	return list, err
}

var errNotAgreed = errors.New("nothing was summarised, and --yes goes on")

// summarize prints a line for each session as it is done, and then the counts.
func (c *cli) summarize(ctx context.Context, list []*sessions.Session, model modelFlags, options app.ChangeOptions) (results []summarizedJSON, err error) {
	if estimate := c.app.EstimateSummaries(len(list)); estimate != nil && !model.noAI {
		cost := wording.SummaryCost(estimate)
		if model.yes || options.DryRun {
			c.note("%s.", cost)
		} else if !c.confirm(ctx, cost+". Go on?") {
			return nil, fmt.Errorf("%s; %w", strings.ToLower(cost[:1])+cost[1:], errNotAgreed)
		}
	}
	counts, lastFailure := map[string]int{}, ""
	results = []summarizedJSON{}
	err = c.app.Summarize(ctx, app.SummarizeRequest{Sessions: list, NoModel: model.noAI || options.DryRun, Report: func(done app.SummaryResult) {
		result, provider := summarizedJSON{c.sessionJSON(done.Session), done.Summary.Map(text.Printable), ""}, done.Summary.Provider
		if done.Failure != nil {
			if result.Failure = done.Failure.Error(); result.Failure != lastFailure {
				c.note("ccs: %s", result.Failure)
			}
		}
		if options.DryRun {
			provider = "to do"
		} else if provider != "rules" && (done.Failure != nil || model.noAI) {
			provider = "kept"
		}
		counts[provider]++
		if results, lastFailure = append(results, result), result.Failure; !c.json {
			c.print(c.theme.Muted.Render(render.Line(done.ShortID())) + "  " + render.Fit(provider, 14) + render.Cut(render.Line(done.Title), c.width-25))
			_ = c.out.Flush()
		}
	}})
	total := []string{render.Count(len(results), "session")}
	for _, provider := range slices.Sorted(maps.Keys(counts)) {
		total = append(total, fmt.Sprintf("%s: %d", provider, counts[provider]))
	}
	if !c.json {
		c.print(strings.Join(total, " · "))
	}
	return results, err
}

// summarizeSaved follows a save, if the settings ask for summaries.
func (c *cli) summarizeSaved(ctx context.Context, saved []*sessions.Session, model modelFlags, options app.ChangeOptions) error {
	list := app.NeedSummaries(saved)
	if settings, _ := c.app.Settings(); !bool(settings.AISummaries) || model.noAI || options.DryRun || len(list) == 0 {
		return nil
	}
	_, err := c.summarize(ctx, list, model, options)
	if errors.Is(err, errNotAgreed) {
		c.note("ccs: %s", err)
		return nil
	}
	return err
}
