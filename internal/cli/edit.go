package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"ccs/internal/app"
)

func (c *cli) forkCommand() *cobra.Command {
	var to string
	var turn int
	var slim bool
	cmd := &cobra.Command{
		Use: "fork REF", Short: "Copy a session under a new id, whole or up to a turn", Args: cobra.ExactArgs(1),
		Long: "Copy a session under a new id. The copy owns its tool results, subagents and checkpoints.\n" +
			"A turn is a prompt and the work on it; `ccs export` numbers them.\n\n" + refHelp,
	}
	cmd.Flags().StringVar(&to, "to", "", "the fork's `directory` (default: the session's own)")
	cmd.Flags().IntVar(&turn, "at", 0, "the last `turn` to keep, counted from 1")
	cmd.Flags().BoolVar(&slim, "slim", false, "leave out old images and long tool output, for a smaller context")
	return c.changeCommand(cmd, func(ctx context.Context, args []string, options app.ChangeOptions) (*app.Change, error) {
		if cmd.Flags().Changed("at") && turn < 1 {
			return nil, usagef("--at counts turns from 1")
		}
		return c.app.Fork(ctx, c.caller, app.ForkRequest{Ref: args[0], To: to, Turn: turn, Slim: slim}, options)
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
		Use: "delete REF...", Aliases: []string{"rm"}, Short: "Delete sessions, in a way that undo takes back", Args: cobra.MinimumNArgs(1),
		Long: "Move sessions, with all that belongs to them, to a backup.\n" +
			"`ccs undo` brings them back, and `ccs purge` erases them.\n\n" + refHelp,
	}
	return c.changeCommand(cmd, func(ctx context.Context, refs []string, options app.ChangeOptions) (*app.Change, error) {
		return c.app.Delete(ctx, c.caller, refs, options)
	})
}
