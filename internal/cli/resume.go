package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/launch"
	"ccs/internal/render"
	"ccs/sessions"
)

type resumeOptions struct{ print, skipPermissions, context, here, yes bool }

func (o *resumeOptions) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.print, "print", false, "print the command that resumes, and do not run it")
	cmd.Flags().BoolVar(&o.context, "context", false, "start a fresh session that is primed with this one's summary and last message")
	cmd.Flags().BoolVar(&o.here, "here", false, "in this terminal, and not through tmux")
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "open it even if it is running elsewhere")
	cmd.Flags().BoolVar(&o.skipPermissions, launch.SkipPermissions[2:], false, "resume without Claude Code's permission prompts")
}

func (c *cli) resumeCommand() *cobra.Command {
	var o resumeOptions
	cmd := &cobra.Command{
		Use: "resume [REF] [-- ARGS]", Short: "Continue a session in its own directory",
		Long: "Continue a session in its own directory; by default, this directory's latest.\n" +
			"It goes to the tmux pane where the session is running, else to a new tmux session if this is inside tmux.\n" +
			"A running background session is attached to. Arguments after -- go to Claude Code.\n\n" + refHelp,
	}
	cmd.RunE = c.run(func(ctx context.Context, args []string) error {
		own, extra := splitAtDash(cmd, args)
		if len(own) > 1 {
			return usagef("resume takes one REF; quote a title, and put Claude Code's arguments after --")
		}
		return c.resume(ctx, argOr(own, app.Previous), extra, o)
	})
	o.register(cmd)
	cmd.Flags().BoolVar(&o.print, "dry-run", false, "the same as --print")
	return cmd
}

type commandJSON struct {
	Command string      `json:"command"`
	Dir     string      `json:"dir"`
	Args    []string    `json:"args"`
	Session sessionJSON `json:"session"`
}

func (c *cli) resume(ctx context.Context, ref string, extra []string, o resumeOptions) error {
	s, err := c.findToResume(ctx, ref)
	if err != nil {
		return err
	}
	// The client's print mode answers on this process's own streams.
	// So does a resume by a script that is outside tmux.
	isScripted := !c.inIsTerminal && launch.OwnPane().Socket == ""
	o.here = o.here || app.AsksForPrintMode(extra) || isScripted
	if o.skipPermissions {
		extra = append([]string{launch.SkipPermissions}, extra...)
	}
	if o.context {
		return c.resumeAfresh(s, extra, o)
	}
	if err := c.app.CanResume(s); err != nil {
		return err
	}
	if o.print || c.json {
		if err := launch.CheckDir(s.Dir); err != nil {
			c.note("ccs: %s", moveHint(s, err))
		}
		return c.printCommand(s, c.app.ResumeCommand(s, extra...))
	}
	return c.reconnect(ctx, s, app.ResumeOptions{Extra: extra, Here: o.here, Twice: o.yes})
}

// reconnect resumes a session. If it is open elsewhere or its directory is gone, it asks what to do, and tries again.
func (c *cli) reconnect(ctx context.Context, s *sessions.Session, options app.ResumeOptions) error {
	command, err := c.app.Resume(ctx, s, options)
	switch {
	case errors.Is(err, app.ErrAlreadyOpen):
		options.Twice = c.confirm(ctx, err.Error()+". Open it a second time?")
		if !options.Twice {
			return fmt.Errorf("%w; `ccs fork` makes a copy to work in, and --yes opens it a second time", err)
		}
	case errors.Is(err, launch.ErrDirGone):
		s, err = c.offerMove(ctx, s, err)
		if err != nil {
			return err
		}
	case err != nil:
		return err
	default:
		if (command.Pane != nil || command.Attaches) && len(options.Extra) > 0 {
			c.note("It is running already, so the options for Claude Code do not apply.")
		}
		return c.exec(command)
	}
	return c.reconnect(ctx, s, options)
}

func (c *cli) printCommand(s *sessions.Session, command launch.Command) error {
	if c.json {
		return c.printJSON(commandJSON{Command: command.String(), Dir: command.Dir, Args: command.Args, Session: c.sessionJSON(s)})
	}
	c.print(command.String())
	return nil
}

func (c *cli) resumeAfresh(s *sessions.Session, extra []string, o resumeOptions) error {
	recap, err := c.app.Recap(s)
	if err != nil {
		return err
	}
	command, err := c.app.FreshCommand(c.caller, s, recap, extra)
	if err != nil {
		return err
	}
	if o.print || c.json {
		return c.printCommand(s, c.app.PrintableFreshCommand(s, command.Dir, extra))
	}
	width := min(c.width, widestCard)
	c.print(c.theme.Heading.Render(render.Line(s.Title)), "")
	c.print(c.theme.Summary(recap.Summary, width, 8)...)
	if recap.LastMessage != "" {
		c.print(append([]string{"", c.theme.Heading.Render("Last message")}, c.theme.Markdown(recap.LastMessage, width)...)...)
	}
	c.print("")
	command.Here = o.here
	return c.exec(command)
}

func moveHint(s *sessions.Session, gone error) error {
	return fmt.Errorf("%w; `ccs relink` looks for where it went, or say where: ccs move %s --to DIR", gone, s.ID)
}

func (c *cli) offerMove(ctx context.Context, s *sessions.Session, gone error) (*sessions.Session, error) {
	if !c.canAsk() {
		return nil, moveHint(s, gone)
	}
	to, err := c.ask(ctx, fmt.Sprintf("%s.\nMove “%s” to which directory? (. for this one, nothing to cancel)", gone, s.Title))
	if err != nil || to == "" {
		return nil, errors.Join(err, moveHint(s, gone))
	}
	s, err = c.app.Rehome(ctx, c.caller, s, to, app.ChangeOptions{})
	if err == nil {
		c.note("Moved to %s; `ccs undo` takes that back.", render.Path(s.Dir))
	}
	return s, err
}

// exec hands the terminal to the client.
func (c *cli) exec(command launch.Command) error {
	c.app.Close()
	for _, note := range command.Notes {
		c.note("ccs: %s", note)
	}
	if err := c.out.Flush(); err != nil {
		return err
	}
	err := command.Start()
	if errors.Is(err, launch.ErrOutOfSight) {
		c.note("ccs: %s", err)
		return nil
	}
	return err
}
