package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/launch"
	"ccs/internal/render"
	"ccs/internal/setup"
	"ccs/sessions"
)

func (c *cli) reopenCommand() *cobra.Command {
	var dryRun, forget bool
	cmd := &cobra.Command{
		Use: "reopen", Short: "Bring back what was open before a reboot or a crash", Args: cobra.NoArgs,
		Long: "Bring back the sessions that were open before a reboot, a crash or a lost terminal, and not those that you closed.\n" +
			"Each gets a window in the tmux session that it was in. Without tmux, the commands are printed.\n" +
			"It is exact after `ccs setup`. Without that, it knows only of clients that were killed outright.",
	}
	cmd.RunE = c.run(func(ctx context.Context, _ []string) error {
		action := c.app.Reopen
		if dryRun {
			action = c.app.PreviewReopen
		} else if forget {
			action = c.app.ForgetLeftOpen
		}
		openings, err := action(ctx)
		switch {
		case err != nil:
			return err
		case len(openings) == 0:
			c.noteNothingToReopen()
		case forget && dryRun:
			c.note("Would forget %s.", render.Count(len(openings), "session"))
		case forget:
			c.note("Forgot %s.", render.Count(len(openings), "session"))
		case dryRun:
			c.note("Would reopen %s.", render.Count(len(openings), "session"))
		}
		if dryRun || forget {
			return c.printOpenings(openings)
		}
		return c.finishOpenings(openings)
	})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show what would open, and open nothing")
	cmd.Flags().BoolVar(&forget, "forget", false, "take those sessions off the list, and open nothing")
	return cmd
}

func (c *cli) noteNothingToReopen() {
	c.note("There is nothing to reopen.")
	if status := setup.Installed(c.app.Home); !status.Hooks && !status.Plugin && !status.Marketplace {
		c.note("After `ccs setup`, ccs also knows what was open when a terminal or a tmux server was lost.")
	}
}

// resumeSeveral opens each session in a tmux window. It opens none unless every REF names one.
func (c *cli) resumeSeveral(ctx context.Context, refs, extra []string, flags resumeOptions) error {
	if flags.here || flags.startFresh || app.AsksForPrintMode(extra) {
		return usagef("--here, --context and Claude Code's print mode take one REF; quote a title")
	}
	var list []*sessions.Session
	for _, ref := range refs {
		s, err := c.findToResume(ctx, ref)
		if err != nil {
			return fmt.Errorf("%w\nEach word is a REF: quote a title, and put Claude Code's arguments after --", err)
		}
		list = append(list, s)
	}
	options := app.ResumeOptions{Extra: flags.clientArgs(extra), EvenIfRunning: flags.evenIfRunning}
	if flags.printOnly || c.json {
		openings, err := c.app.PreviewResumeAll(ctx, list, options)
		if err != nil {
			return err
		}
		return c.printOpenings(openings)
	}
	openings, err := c.app.ResumeAll(ctx, list, options)
	if err != nil {
		return err
	}
	return c.finishOpenings(openings)
}

// finishOpenings reports on sessions that were to open, and takes a terminal that is outside tmux to the first.
func (c *cli) finishOpenings(openings []app.Opening) error {
	if len(openings) > 0 && !launch.HasTmux() {
		c.note("tmux is not installed, so run each of these in a terminal:")
	}
	if err := c.printOpenings(openings); err != nil {
		return err
	}
	failed := slices.DeleteFunc(slices.Clone(openings), func(o app.Opening) bool { return o.Err == nil })
	first := app.FirstPane(openings)
	if first != nil && !launch.InTmux() {
		if len(failed) == 0 && !c.json && c.inIsTerminal && c.outIsTerminal {
			return c.exec(launch.Command{Pane: first})
		}
		c.note("To see them: %s", first.AttachCommand())
	}
	if len(failed) > 0 {
		return fmt.Errorf("%d of %s did not open", len(failed), render.Count(len(openings), "session"))
	}
	return nil
}

type openingJSON struct {
	sessionJSON
	Command     string `json:"command"`
	TmuxSession string `json:"tmuxSession,omitempty"`
	Opened      bool   `json:"opened"`
	Error       string `json:"error,omitempty"`
}

// printOpenings prints a line for each session that opened, the command of each that is yet to, and on stderr why any cannot.
func (c *cli) printOpenings(openings []app.Opening) error {
	described := []openingJSON{}
	for _, o := range openings {
		entry := openingJSON{sessionJSON: c.sessionJSON(o.Session), TmuxSession: o.Place.Group, Opened: o.Pane != nil}
		entry.Command = o.Command.String()
		for _, note := range o.Command.Notes {
			c.note("ccs: %s", note)
		}
		if errors.Is(o.Err, launch.ErrDirGone) {
			o.Err = c.moveHint(o.Session, o.Err)
		}
		switch {
		case o.Err != nil:
			entry.Error = o.Err.Error()
			c.note("ccs: “%s”: %s", render.Line(o.Session.Title), o.Err)
		case c.json:
		case entry.Opened:
			c.print("Opened “" + render.Line(o.Session.Title) + "” in " + render.Path(o.Session.Dir))
		default:
			c.print(entry.Command)
		}
		described = append(described, entry)
	}
	if !c.json {
		return nil
	}
	return c.printJSON(struct {
		Sessions []openingJSON `json:"sessions"`
	}{Sessions: described})
}
