package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/wording"
	"ccs/mover"
)

func dryRunFlag(cmd *cobra.Command, options *app.ChangeOptions) {
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "say what would change, and change nothing")
}

// tense picks the words for what was done or, in a dry run, for what would be.
func tense(options app.ChangeOptions, done, wouldDo string) string {
	if options.DryRun {
		return wouldDo
	}
	return done
}

// changeFunc makes a command's change. It returns nil if it has printed its own result.
type changeFunc func(ctx context.Context, args []string, options app.ChangeOptions) (*app.Change, error)

// changeCommand completes a command that makes one undoable change.
func (c *cli) changeCommand(cmd *cobra.Command, do changeFunc) *cobra.Command {
	var options app.ChangeOptions
	dryRunFlag(cmd, &options)
	cmd.Flags().BoolVar(&options.AssumeStopped, "assume-stopped", false, "take a session for stopped where its process cannot be checked")
	cmd.Flags().BoolVar(&options.SkipRunning, "skip-running", false, "leave running sessions out, and change the others")
	cmd.RunE = c.run(func(ctx context.Context, args []string) error {
		return c.change(ctx, options, func(options app.ChangeOptions) (*app.Change, error) { return do(ctx, args, options) })
	})
	return cmd
}

// change makes a change and prints the result. A nil change has printed its own.
func (c *cli) change(ctx context.Context, options app.ChangeOptions, do func(app.ChangeOptions) (*app.Change, error)) error {
	change, err := c.perform(ctx, options, do)
	if err != nil || change == nil {
		return err
	}
	if !c.json {
		c.printChange(change)
		return nil
	}
	described, err := c.changeJSON(ctx, change)
	if err != nil {
		return err
	}
	return c.printJSON(described)
}

// perform shows a change's progress, and offers to leave out the running sessions that stop it.
func (c *cli) perform(
	ctx context.Context, options app.ChangeOptions, do func(app.ChangeOptions) (*app.Change, error),
) (*app.Change, error) {
	report, finish := c.progress("Writing")
	options.Progress = report
	change, err := do(options)
	finish()
	var running *mover.RunningError
	if !errors.As(err, &running) || running.Others == 0 || options.SkipRunning {
		return change, err
	}
	others := render.Count(running.Others, "other")
	if !c.confirm(ctx, fmt.Sprintf("%s.\nGo on with the %s?", err, others)) {
		return nil, fmt.Errorf("%w\nnothing was changed; --skip-running goes on with the %s", err, others)
	}
	options.SkipRunning = true
	return c.perform(ctx, options, do)
}

// noteLeftOut says which read-only sessions a bulk change has left out, if any.
func (c *cli) noteLeftOut(leftOut string) {
	if leftOut != "" {
		c.note("%s.", leftOut)
	}
}

func (c *cli) changeJSON(ctx context.Context, change *app.Change) (changeJSON, error) {
	// The change is made, so a signal must not turn it into a reported failure.
	described, err := c.changesJSON(context.WithoutCancel(ctx), &change.Manifest)
	described[0].DryRun = change.DryRun
	described[0].Slim = change.Slimming
	described[0].Notes = wording.Notes(change)
	return described[0], err
}

func (c *cli) printChange(change *app.Change) {
	if change.Empty() {
		for _, detail := range wording.Details(change) {
			c.note("%s.", detail)
		}
		c.note("Nothing to change.")
		return
	}
	c.print(wording.Headline(change))
	if len(change.Sessions) > 1 {
		for _, s := range change.Sessions {
			c.print("  " + c.theme.Muted.Render(render.Line(s.ID)) + "  " + render.Cut(render.Line(s.Latest().Title), c.width-42))
		}
	}
	for _, detail := range wording.Details(change) {
		c.note("%s.", detail)
	}
	if change.Restore != "" && change.Undoes != "" {
		c.note("To redo: %s", change.Restore)
	} else if change.Restore != "" {
		c.note("To undo: %s", change.Restore)
	}
}
