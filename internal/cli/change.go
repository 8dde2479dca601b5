package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/render"
)

// changeCommand completes a command that makes one undoable change.
func (c *cli) changeCommand(cmd *cobra.Command, do func(ctx context.Context, args []string, how app.How) (*app.Change, error)) *cobra.Command {
	var how app.How
	cmd.Flags().BoolVar(&how.DryRun, "dry-run", false, "say what would change, and change nothing")
	cmd.Flags().BoolVar(&how.AssumeStopped, "assume-stopped", false, "take a session for stopped where its process cannot be checked")
	cmd.RunE = c.run(func(ctx context.Context, args []string) error {
		return c.change(ctx, how, func(how app.How) (*app.Change, error) { return do(ctx, args, how) })
	})
	return cmd
}

// change shows a change's progress, and then its result. A nil change has nothing to show.
func (c *cli) change(ctx context.Context, how app.How, do func(app.How) (*app.Change, error)) error {
	report, finish := c.progress("Writing")
	how.Progress = report
	change, err := do(how)
	if finish(); err != nil || change == nil {
		return err
	}
	if c.json {
		// The change is made, so a signal must not turn it into a reported failure.
		described, err := c.changesJSON(context.WithoutCancel(ctx), &change.Manifest)
		if err != nil {
			return err
		}
		described[0].DryRun, described[0].Notes = change.DryRun, change.Notes
		return c.printJSON(described[0])
	}
	c.print(change.Headline())
	if len(change.Sessions) > 1 {
		for _, s := range change.Sessions {
			c.print("  " + c.theme.Muted.Render(render.Line(s.ID)) + "  " + render.Cut(render.Line(s.Latest().Title), c.width-42))
		}
	}
	for _, detail := range change.Details() {
		c.note("%s.", detail)
	}
	if change.Restore != "" && change.Undoes != "" {
		c.note("To redo: %s", change.Restore)
	} else if change.Restore != "" {
		c.note("To undo: %s", change.Restore)
	}
	return nil
}

func (c *cli) moveCommand() *cobra.Command {
	var to string
	cmd := &cobra.Command{
		Use: "move REF... --to DIR", Aliases: []string{"mv"}, Short: "Move sessions to another directory",
		Long: "Move sessions to another directory, so that Claude Code finds them there.\n\n" + refHelp,
	}
	cmd.Flags().StringVar(&to, "to", "", "the `directory` to move to")
	return c.changeCommand(cmd, func(ctx context.Context, refs []string, how app.How) (*app.Change, error) {
		if to == "" || len(refs) == 0 {
			return nil, usagef("name the sessions to move, and a directory with --to")
		}
		return c.app.Move(ctx, refs, to, how)
	})
}

func (c *cli) undoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "undo [BACKUP]", Short: "Take a change back", Args: cobra.MaximumNArgs(1),
		Long: "Take a change back; by default, the latest that still stands, so repeating it walks back.\nNaming an undo redoes what it took back.",
	}
	return c.changeCommand(cmd, func(ctx context.Context, args []string, how app.How) (*app.Change, error) {
		if len(args) == 1 && args[0] == "" {
			return nil, usagef("the backup's name is empty")
		}
		return c.app.Undo(ctx, refOr(args, ""), how)
	})
}
