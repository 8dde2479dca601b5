package cli

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ccs/backup"
	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/wording"
	"ccs/sessions"
)

func dryRunFlag(cmd *cobra.Command, options *app.ChangeOptions) {
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "say what would change, and change nothing")
}

// plainChange describes a change that needs no backup.
func (c *cli) plainChange(action string, options app.ChangeOptions, list []*sessions.Session) changeJSON {
	return changeJSON{Action: backup.Action(action), DryRun: options.DryRun, Sessions: each(list, c.sessionJSON)}
}

type savedJSON struct {
	changeJSON
	New     int `json:"new"`
	Updated int `json:"updated"`
	Skipped int `json:"skipped"`
	Dropped int `json:"dropped"`
}

// saving shows a save's progress and its counts.
func (c *cli) saving(ctx context.Context, action string, options app.ChangeOptions, model modelFlags, save func(app.ChangeOptions) (app.SaveResult, error)) error {
	report, finish := c.progress("Saving")
	options.Progress = report
	saved, err := save(options)
	if finish(); err != nil {
		if saved.New+saved.Updated > 0 {
			c.note("%s", wording.SaveCounts(saved))
		}
		return err
	}
	if !saved.Dropped.Empty() {
		c.note("Retention %s %s.", map[bool]string{false: "dropped", true: "would drop"}[options.DryRun], wording.Dropped(saved.Dropped))
	}
	verb := map[bool]string{false: "Saved", true: "Would save"}[options.DryRun]
	switch {
	case c.json:
		err := c.summarizeSaved(ctx, saved.Sessions, model, options)
		now, againErr := c.app.Again(ctx, saved.Sessions)
		if err = errors.Join(err, againErr); err != nil {
			return err
		}
		return c.printJSON(savedJSON{c.plainChange(action, options, now), saved.New, saved.Updated, saved.Skipped, len(saved.Dropped.Transcripts)})
	case action == "save" && len(saved.Sessions) == 1:
		c.print(verb + " “" + render.Line(saved.Sessions[0].Title) + "” (" + render.Line(saved.Sessions[0].ID) + ")" + map[bool]string{true: "; nothing was new"}[saved.Skipped == 1])
	default:
		c.print(verb + ": " + wording.SaveCounts(saved))
	}
	return c.summarizeSaved(ctx, saved.Sessions, model, options)
}

func (c *cli) saveCommand() *cobra.Command {
	var model modelFlags
	var options app.ChangeOptions
	cmd := &cobra.Command{
		Use: "save [REF...]", Short: "Archive a session, so that it outlives Claude Code's cleanup",
		RunE: c.run(func(ctx context.Context, refs []string) error {
			if len(refs) == 0 {
				refs = []string{app.Current}
			}
			return c.saving(ctx, "save", options, model, func(options app.ChangeOptions) (app.SaveResult, error) {
				return c.app.Save(ctx, c.caller, refs, sessions.TagSnapshot, options)
			})
		}),
	}
	model.register(cmd)
	dryRunFlag(cmd, &options)
	return cmd
}

func (c *cli) importCommand() *cobra.Command {
	var model modelFlags
	var options app.ChangeOptions
	var filters filterFlags
	var limit int
	var mappings []string
	cmd := &cobra.Command{
		Use: "import [PATH]", Short: "Archive every session, or take in a bundle or another data dir", Args: cobra.MaximumNArgs(1),
		RunE: c.run(func(ctx context.Context, args []string) error {
			filter, err := filters.parse()
			if err != nil {
				return err
			}
			if limit < 0 {
				return usagef("--limit cannot be negative")
			}
			paths, err := parseMappings(mappings)
			switch {
			case err != nil:
				return err
			case len(args) == 0 && paths != nil, len(args) == 1 && limit > 0:
				return usagef("--map goes with a PATH, and --limit without one")
			case len(args) == 1:
				return c.change(ctx, options, func(options app.ChangeOptions) (*app.Change, error) {
					return c.app.ImportFrom(ctx, c.caller, args[0], paths, filter, options)
				})
			}
			return c.saving(ctx, "import", options, model, func(options app.ChangeOptions) (app.SaveResult, error) {
				return c.app.Import(ctx, filter, limit, options)
			})
		}),
	}
	cmd.Flags().IntVar(&limit, "limit", 0, "only this many of the newest sessions")
	mapFlag(cmd, &mappings)
	filters.register(cmd)
	model.register(cmd)
	dryRunFlag(cmd, &options)
	return cmd
}

func (c *cli) tagCommand() *cobra.Command {
	var options app.ChangeOptions
	var remove bool
	cmd := &cobra.Command{
		Use: "tag [REF [TAG...]]", Short: "Tag a session, or list the tags",
		RunE: c.run(func(ctx context.Context, args []string) error {
			if len(args) == 0 {
				return c.listTags(ctx)
			}
			tags, err := app.ParseTags(args[1:]...)
			if err != nil {
				return usageError{err}
			}
			labels := app.LabelChange{Add: tags}
			if remove {
				labels = app.LabelChange{Remove: tags}
			}
			options.DryRun = options.DryRun || len(tags) == 0
			return c.label(ctx, "tag", args[:1], labels, options)
		}),
	}
	cmd.Flags().BoolVar(&remove, "remove", false, "take the tags off")
	dryRunFlag(cmd, &options)
	return cmd
}

func (c *cli) listTags(ctx context.Context) error {
	snapshot, err := c.app.Sessions(ctx, nil)
	if err != nil {
		return err
	}
	counts := map[string]int{}
	for _, s := range snapshot.Sessions {
		for _, tag := range s.Tags {
			counts[tag]++
		}
	}
	if c.json {
		return c.printJSON(counts)
	}
	for _, tag := range slices.Sorted(maps.Keys(counts)) {
		c.print(render.Right(render.Number(counts[tag]), 6) + "  " + render.Line(tag))
	}
	return nil
}

func (c *cli) pinCommand() *cobra.Command {
	var options app.ChangeOptions
	var remove bool
	cmd := &cobra.Command{
		Use: "pin [REF...]", Aliases: []string{"unpin"}, Short: "Save a session, and exempt it from retention and clean",
	}
	cmd.RunE = c.run(func(ctx context.Context, refs []string) error {
		if len(refs) == 0 {
			refs = []string{app.Current}
		}
		return c.label(ctx, "pin", refs, app.LabelChange{Pin: new(!remove && cmd.CalledAs() != "unpin")}, options)
	})
	cmd.Flags().BoolVar(&remove, "remove", false, "take the pin off")
	dryRunFlag(cmd, &options)
	return cmd
}

func (c *cli) label(ctx context.Context, action string, refs []string, labels app.LabelChange, options app.ChangeOptions) error {
	list, err := c.app.Label(ctx, c.caller, refs, labels, options)
	if err != nil {
		return err
	}
	if c.json {
		return c.printJSON(c.plainChange(action, options, list))
	}
	for _, s := range list {
		state := "tags: " + render.Line(strings.Join(s.Tags, ", "))
		if labels.Pin != nil {
			state = map[bool]string{false: "not pinned", true: "pinned"}[s.Pinned]
		} else if len(s.Tags) == 0 {
			state = "no tags"
		}
		c.print("“" + render.Line(s.Title) + "”: " + state)
	}
	return nil
}
