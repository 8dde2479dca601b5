package cli

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/wording"
	"ccs/sessions"
)

func (c *cli) tagCommand() *cobra.Command {
	var options app.ChangeOptions
	var remove bool
	cmd := &cobra.Command{Use: "tag [REF [TAG...]]", Short: "Tag a session, or list the tags"}
	cmd.RunE = c.run(func(ctx context.Context, args []string) error {
		if len(args) == 0 {
			return c.listTags(ctx)
		}
		tags, err := app.ParseTags(args[1:]...)
		if err != nil {
			return err
		}
		change := app.LabelChange{Add: tags}
		if remove {
			change = app.LabelChange{Remove: tags}
		}
		if len(tags) == 0 {
			options.DryRun = true // With no tag, the command only shows the session's tags.
		}
		return c.label(ctx, "tag", args[:1], change, options)
	})
	cmd.Flags().BoolVar(&remove, "remove", false, "take the tags off")
	dryRunFlag(cmd, &options)
	return cmd
}

func (c *cli) listTags(ctx context.Context) error {
	counts, err := c.app.TagCounts(ctx)
	if err != nil {
		return err
	}
	if c.json {
		return c.printJSON(counts)
	}
	const countWidth = 6
	for _, tag := range slices.Sorted(maps.Keys(counts)) {
		c.print(render.Right(render.Number(counts[tag]), countWidth) + "  " + render.Line(tag))
	}
	return nil
}

func (c *cli) pinCommand() *cobra.Command {
	var options app.ChangeOptions
	var remove bool
	cmd := &cobra.Command{Use: "pin [REF...]", Aliases: []string{"unpin"}, Short: "Save a session, and exempt it from retention and clean"}
	cmd.RunE = c.run(func(ctx context.Context, refs []string) error {
		pin := !remove && cmd.CalledAs() != "unpin"
		return c.label(ctx, "pin", orCurrent(refs), app.LabelChange{Pin: &pin}, options)
	})
	cmd.Flags().BoolVar(&remove, "remove", false, "take the pin off")
	dryRunFlag(cmd, &options)
	return cmd
}

// label changes tags or pins, and prints what each session then has.
func (c *cli) label(ctx context.Context, action string, refs []string, change app.LabelChange, options app.ChangeOptions) error {
	list, err := c.app.Label(ctx, c.caller, refs, change, options)
	if err != nil {
		return err
	}
	if warning := wording.PinWarning(list, change); warning != "" {
		c.note("%s.", warning)
	}
	if c.json {
		return c.printJSON(c.plainChange(action, options, list))
	}
	for _, s := range list {
		c.print("“" + render.Line(s.Title) + "”: " + labelState(s, change))
	}
	changesSomething := change.Pin != nil || len(change.Add)+len(change.Remove) > 0
	if options.DryRun && changesSomething {
		c.note("That is how it would be; nothing was changed.")
	}
	return nil
}

// labelState describes a session's pin if the change is about that, and otherwise its tags.
func labelState(s *sessions.Session, change app.LabelChange) string {
	switch {
	case change.Pin != nil && s.Pinned:
		return "pinned"
	case change.Pin != nil:
		return "not pinned"
	case len(s.Tags) == 0:
		return "no tags"
	}
	return "tags: " + render.Line(strings.Join(s.Tags, ", "))
}
