package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/wording"
	"ccs/sessions"
)

type savedJSON struct {
	changeJSON
	New     int `json:"new"`
	Updated int `json:"updated"`
	Skipped int `json:"skipped"`
	Dropped int `json:"dropped"`
}

// saveOptions are the flags that save and import share.
type saveOptions struct {
	change app.ChangeOptions
	model  modelFlags
}

func (c *cli) saveCommand() *cobra.Command {
	var o saveOptions
	cmd := &cobra.Command{Use: "save [REF...]", Short: "Save a session to the archive, so that it outlives Claude Code's cleanup"}
	cmd.RunE = c.run(func(ctx context.Context, refs []string) error {
		return c.save(ctx, "save", o, func(options app.ChangeOptions) (app.SaveResult, error) {
			return c.app.Save(ctx, c.caller, orCurrent(refs), sessions.TagSnapshot, options)
		})
	})
	o.model.register(cmd)
	dryRunFlag(cmd, &o.change)
	return cmd
}

func (c *cli) importCommand() *cobra.Command {
	var o saveOptions
	var filters app.FilterRequest
	var limit int
	var mappings []string
	cmd := &cobra.Command{
		Use: "import [PATH]", Short: "Save every session, or take in a bundle or another data dir", Args: cobra.MaximumNArgs(1),
	}
	cmd.RunE = c.run(func(ctx context.Context, args []string) error {
		filter, err := filters.Parse(c.caller)
		if err != nil {
			return err
		}
		paths, err := parseMappings(mappings)
		if err != nil {
			return err
		}
		hasPath := len(args) == 1
		if hasPath && limit != 0 || !hasPath && paths != nil {
			return usagef("--map goes with a PATH, and --limit without one")
		}
		if hasPath {
			request := app.ImportRequest{Source: args[0], Paths: paths, Filter: filter}
			return c.change(ctx, o.change, func(options app.ChangeOptions) (*app.Change, error) {
				return c.app.ImportFrom(ctx, c.caller, request, options)
			})
		}
		return c.save(ctx, "import", o, func(options app.ChangeOptions) (app.SaveResult, error) {
			return c.app.Import(ctx, filter, limit, options)
		})
	})
	cmd.Flags().IntVar(&limit, "limit", 0, "only this many of the newest sessions")
	mapFlag(cmd, &mappings)
	addFilterFlags(cmd, &filters)
	o.model.register(cmd)
	dryRunFlag(cmd, &o.change)
	return cmd
}

// save runs a save with a progress bar, prints its result, and has the sessions summarized if the settings say to.
func (c *cli) save(ctx context.Context, action string, o saveOptions, do func(app.ChangeOptions) (app.SaveResult, error)) error {
	report, finish := c.progress("Saving")
	o.change.Progress = report
	saved, err := do(o.change)
	finish()
	if err != nil {
		if saved.New+saved.Updated > 0 {
			c.note("%s", wording.SaveCounts(saved))
		}
		return err
	}
	c.noteLeftOut(saved.LeftOut)
	if !saved.Dropped.Empty() {
		c.note("Retention %s %s.", tense(o.change, "dropped", "would drop"), wording.Dropped(saved.Dropped))
	}
	if !c.json {
		c.print(saveHeadline(action, saved, o.change))
	}
	if err := c.summarizeSaved(ctx, saved, o.model); err != nil {
		return err
	}
	if !c.json {
		return nil
	}
	current, err := c.app.Reload(ctx, saved.Sessions)
	if err != nil {
		return err
	}
	return c.printJSON(savedJSON{
		changeJSON: c.plainChange(action, o.change, current),
		New:        saved.New, Updated: saved.Updated, Skipped: saved.Skipped, Dropped: len(saved.Dropped.Transcripts),
	})
}

// saveHeadline names the session if just one was asked for, and otherwise gives the counts.
func saveHeadline(action string, saved app.SaveResult, options app.ChangeOptions) string {
	verb := tense(options, "Saved", "Would save")
	if action != "save" || len(saved.Sessions) != 1 {
		return verb + ": " + wording.SaveCounts(saved)
	}
	s := saved.Sessions[0]
	line := fmt.Sprintf("%s “%s” (%s)", verb, render.Line(s.Title), render.Line(s.ID))
	if saved.Skipped == 1 {
		line += "; nothing was new"
	}
	return line
}
