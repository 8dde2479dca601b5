package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/catalog"
	"ccs/internal/config"
	"ccs/internal/dates"
	"ccs/internal/render"
	"ccs/sessions"
)

func (c *cli) forkCommand() *cobra.Command {
	var to string
	var turn int
	cmd := &cobra.Command{
		Use: "fork REF", Short: "Copy a session under a new id, whole or up to a turn", Args: cobra.ExactArgs(1),
		Long: "Copy a session under a new id. The copy owns its tool results, subagents and checkpoints.\n" +
			"A turn is a prompt and the work on it; `ccs export` numbers them.\n\n" + refHelp,
	}
	cmd.Flags().StringVar(&to, "to", "", "the fork's `directory` (default: the session's own)")
	cmd.Flags().IntVar(&turn, "at", 0, "the last `turn` to keep, counted from 1")
	return c.changeCommand(cmd, func(ctx context.Context, args []string, options app.ChangeOptions) (*app.Change, error) {
		if cmd.Flags().Changed("at") && turn < 1 {
			return nil, usagef("--at counts turns from 1")
		}
		return c.app.Fork(ctx, c.caller, app.ForkRequest{Ref: args[0], To: to, Turn: turn}, options)
	})
}

func (c *cli) renameCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "rename REF TITLE", Short: "Give a session a title, as /rename does", Args: cobra.MinimumNArgs(2)}
	return c.changeCommand(cmd, func(ctx context.Context, args []string, options app.ChangeOptions) (*app.Change, error) {
		return c.app.Rename(ctx, c.caller, args[0], strings.Join(args[1:], " "), options)
	})
}

func (c *cli) deleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "delete REF...", Aliases: []string{"rm"}, Short: "Move sessions to the backup folder", Args: cobra.MinimumNArgs(1),
		Long: "Move sessions, with all that belongs to them, to the backup folder. `ccs purge` erases them for good.\n\n" + refHelp,
	}
	return c.changeCommand(cmd, func(ctx context.Context, refs []string, options app.ChangeOptions) (*app.Change, error) {
		return c.app.Delete(ctx, c.caller, refs, options)
	})
}

// parseAge turns "30d" or a date into the time that things must be older than.
func parseAge(typed string) (time.Time, error) {
	span, err := dates.Parse(typed, time.Now())
	if err != nil {
		return span.From, usagef("--older-than: %w", err)
	}
	return span.From, nil
}

func (c *cli) cleanCommand() *cobra.Command {
	var filters filterFlags
	var rule app.CleanRule
	var age, size string
	cmd := &cobra.Command{
		Use: "clean", Short: "Delete sessions by age, size or emptiness", Args: cobra.NoArgs,
		Long: "Delete the sessions that meet every rule given, as one change that can be undone.\nWith no rule, list what some rules would take.",
	}
	cmd.Flags().StringVar(&age, "older-than", "", "sessions idle for this `age`, such as 90d")
	cmd.Flags().StringVar(&size, "larger-than", "", "sessions over this `size`, such as 50MB")
	cmd.Flags().BoolVar(&rule.Empty, "empty", false, "sessions with no prompt and no reply")
	filters.register(cmd)
	return c.changeCommand(cmd, func(ctx context.Context, _ []string, options app.ChangeOptions) (_ *app.Change, err error) {
		if rule.Filter, err = filters.parse(); err != nil {
			return nil, err
		}
		if age != "" {
			if rule.IdleSince, err = parseAge(age); err != nil {
				return nil, err
			}
		}
		if size != "" {
			if rule.LargerThan, err = config.ParseSize(size); err != nil {
				return nil, usagef("--larger-than: %w", err)
			}
		}
		if age == "" && size == "" && !rule.Empty {
			return nil, c.suggestCleaning(ctx, rule.Filter)
		}
		return c.app.Clean(ctx, rule, options)
	})
}

func (c *cli) suggestCleaning(ctx context.Context, filter catalog.Filter) error {
	snapshot, err := c.app.Sessions(ctx, nil)
	if err != nil {
		return err
	}
	result, names, seen := changeJSON{Action: "delete", DryRun: true, Sessions: []sessionJSON{}}, catalog.ProjectNames(snapshot.Sessions), map[*sessions.Session]bool{}
	for _, suggestion := range []struct {
		flags string
		app.CleanRule
	}{
		{"--empty", app.CleanRule{Filter: filter, Empty: true}},
		{"--older-than 90d", app.CleanRule{Filter: filter, IdleSince: time.Now().AddDate(0, 0, -90)}},
		{"--larger-than 50MB", app.CleanRule{Filter: filter, LargerThan: 50e6}},
	} {
		list, bytes := suggestion.Pick(snapshot.Sessions), int64(0)
		for _, s := range list {
			if bytes += s.DiskBytes; !seen[s] {
				seen[s], result.Sessions = true, append(result.Sessions, c.sessionJSON(s))
			}
		}
		if c.json {
			continue
		}
		c.print(fmt.Sprintf("%s would take %s (%s)", c.theme.Strong.Render("ccs clean "+suggestion.flags), render.Count(len(list), "session"), render.Size(bytes)))
		for _, s := range list[:min(len(list), defaultLimit)] {
			c.print(render.Cut("  "+c.theme.Muted.Render(render.Line(s.ShortID()))+"  "+c.theme.Code.Render(render.Line(names[s.Dir]))+"  "+render.Line(s.Title), c.width))
		}
		if len(list) > defaultLimit {
			c.print("  and more, which --dry-run lists")
		}
	}
	if c.json {
		return c.printJSON(result)
	}
	c.note("Nothing was deleted.")
	return nil
}
