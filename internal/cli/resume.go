package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/launch"
	"ccs/internal/render"
	"ccs/internal/shell"
	"ccs/sessions"
)

// resumeOptions holds the flags of the commands that resume a session.
type resumeOptions struct {
	// printOnly (--print) shows the command, and does not run it.
	printOnly bool
	// startFresh (--context) starts a new session from a recap of this one.
	startFresh bool
	// evenIfRunning (--yes) opens a second client on a session that is running.
	evenIfRunning bool
	// here (--here) runs the client in this terminal, and not through tmux.
	here            bool
	skipPermissions bool
	// in (--in) is the agent to go on in, and to (--to) the directory.
	in, to string
}

func (flags *resumeOptions) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&flags.printOnly, "print", false, "print the command that resumes, and do not run it")
	cmd.Flags().BoolVar(&flags.startFresh, "context", false,
		"start a fresh session that is primed with this one's summary and last message")
	cmd.Flags().BoolVar(&flags.here, "here", false, "in this terminal, and not through tmux")
	cmd.Flags().BoolVarP(&flags.evenIfRunning, "yes", "y", false, "open it even if it is running elsewhere")
	cmd.Flags().BoolVar(&flags.skipPermissions, launch.SkipPermissions[2:], false, "resume without the client's permission prompts")
}

// clientArgs adds to the arguments for the client those that the flags stand for.
func (flags *resumeOptions) clientArgs(extra []string) []string {
	if flags.skipPermissions {
		return append([]string{launch.SkipPermissions}, extra...)
	}
	return extra
}

func (c *cli) resumeCommand() *cobra.Command {
	var flags resumeOptions
	cmd := &cobra.Command{
		Use: "resume [REF...] [-- ARGS]", Short: "Continue a session in its own directory",
		Long: "Continue a session in its own directory; by default, this directory's latest.\n" +
			"It goes to the tmux pane where the session is running, else to a new window if this is inside tmux.\n" +
			"Several sessions each get a tmux window; without tmux, their commands are printed.\n" +
			"A running background session is attached to. Arguments after -- go to the agent's client.\n" +
			"With --in, the conversation goes on in a new session of another agent, whose provider then gets its text.\n\n" + refHelp,
	}
	cmd.RunE = c.run(func(ctx context.Context, args []string) error {
		own, extra := splitAtDash(cmd, args)
		if (flags.in != "" || flags.to != "") && (len(own) > 1 || flags.startFresh) {
			return usagef("--in and --to take one REF, and do not go with --context")
		}
		if len(own) > 1 {
			return c.resumeSeveral(ctx, own, extra, flags)
		}
		return c.resume(ctx, argOr(own, app.Previous), extra, flags)
	})
	flags.register(cmd)
	cmd.Flags().StringVar(&flags.in, "in", "", "continue in a new session of this `agent`: claude, codex or gemini")
	cmd.Flags().StringVar(&flags.to, "to", "", "go on in this `dir`, as when the session's own was renamed")
	_ = cmd.RegisterFlagCompletionFunc("in", cobra.FixedCompletions(app.ClientNames(), cobra.ShellCompDirectiveNoFileComp))
	cmd.Flags().BoolVar(&flags.printOnly, "dry-run", false, "the same as --print")
	return cmd
}

type commandJSON struct {
	Command string      `json:"command"`
	Dir     string      `json:"dir"`
	Args    []string    `json:"args"`
	Session sessionJSON `json:"session"`
	// Carry is set for a resume in a copy.
	Carry *carryJSON `json:"carry,omitempty"`
}

func (c *cli) resume(ctx context.Context, ref string, extra []string, flags resumeOptions) error {
	s, err := c.findToResume(ctx, ref)
	if err != nil {
		return err
	}
	// The client's print mode answers on this process's own streams.
	// So does a resume by a script that is outside tmux.
	isScripted := !c.inIsTerminal && !launch.InTmux()
	flags.here = flags.here || app.AsksForPrintMode(extra) || isScripted
	extra = flags.clientArgs(extra)
	if flags.startFresh {
		return c.resumeAfresh(ctx, s, extra, flags)
	}
	options := app.ResumeOptions{
		Extra:         extra,
		Here:          flags.here,
		EvenIfRunning: flags.evenIfRunning,
		OfferRepair:   c.canAsk() && !app.AsksForPrintMode(extra),
	}
	options.To, err = c.caller.DirToResumeIn(flags.to)
	if err != nil {
		return err
	}
	if flags.in != "" && app.NeedsCopy(s, flags.in, options.To) {
		return c.resumeInCopy(ctx, s, options, flags)
	}
	if err := c.app.CanResume(s); err != nil {
		return err
	}
	if flags.printOnly || c.json {
		return c.printResumeCommand(s, options)
	}
	if options.To != "" {
		s, err = c.goOnIn(ctx, s, options.To, &options)
		if err != nil {
			return err
		}
	}
	return c.reconnect(ctx, s, options)
}

// printResumeCommand prints the command that resumes a session, and says on stderr what would go wrong with it.
func (c *cli) printResumeCommand(s *sessions.Session, options app.ResumeOptions) error {
	if options.To != "" {
		command, err := c.app.ResumeCommandIn(s, options.To, options.Extra)
		if err != nil {
			return err
		}
		return c.printCommand(s, command)
	}
	if err := c.app.CheckDir(s); err != nil {
		c.note("ccs: %s", c.moveHint(s, err))
	}
	if damage := c.app.CheckHistory(s); damage != nil {
		c.note("ccs: %s", damage.Advice())
	}
	return c.printCommand(s, c.app.PrintableResumeCommand(s, options.Extra...))
}

// offerRepair repairs a session if the person agrees.
func (c *cli) offerRepair(ctx context.Context, damage *app.DamageError) error {
	if !c.confirm(ctx, damage.Problem+".\nRepair it first?") {
		return ctx.Err()
	}
	if _, err := c.app.RepairSession(ctx, damage.Ref, app.ChangeOptions{}); err != nil {
		return err
	}
	c.note("Repaired; `ccs undo` takes that back.")
	return nil
}

// reconnect resumes a session. If it is open elsewhere, is damaged or has lost its directory, it asks what to do, and tries again.
func (c *cli) reconnect(ctx context.Context, s *sessions.Session, options app.ResumeOptions) error {
	command, err := c.app.Resume(ctx, s, options)
	var damage *app.DamageError
	switch {
	case errors.As(err, &damage):
		// Resume may have restored or moved the session.
		s, err = c.app.Find(ctx, c.caller, damage.Ref)
		if err != nil {
			return err
		}
		if err := c.offerRepair(ctx, damage); err != nil {
			return err
		}
		options.OfferRepair = false
	case errors.Is(err, app.ErrAlreadyOpen):
		options.EvenIfRunning = c.confirm(ctx, err.Error()+". Open it a second time?")
		if !options.EvenIfRunning && command.Other != nil {
			return fmt.Errorf("%w; --yes starts the client all the same", err)
		}
		if !options.EvenIfRunning {
			return fmt.Errorf("%w; `ccs fork` makes a copy to work in, and --yes opens it a second time", err)
		}
	case errors.Is(err, launch.ErrDirGone):
		s, err = c.offerMove(ctx, s, err, &options)
		if err != nil {
			return err
		}
	case err != nil:
		return err
	default:
		if (command.Pane != nil || command.Attaches) && len(options.Extra) > 0 {
			c.note("It is running already, so the options for the client do not apply.")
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

func (c *cli) resumeAfresh(ctx context.Context, s *sessions.Session, extra []string, flags resumeOptions) error {
	recap, err := c.app.Recap(ctx, s)
	if err != nil {
		return err
	}
	command, err := c.app.FreshCommand(c.caller, s, recap, extra)
	if err != nil {
		return err
	}
	if flags.printOnly || c.json {
		return c.printCommand(s, c.app.PrintableFreshCommand(s, command.Dir, extra))
	}
	width := min(c.width, widestCard)
	c.print(c.theme.Heading.Render(render.Line(s.Title)), "")
	c.print(c.theme.Summary(recap.Summary, width, 8)...)
	if recap.LastMessage != "" {
		c.print(append([]string{"", c.theme.Heading.Render("Last message")}, c.theme.Markdown(recap.LastMessage, width)...)...)
	}
	c.print("")
	command.Here = flags.here
	return c.exec(command)
}

func (c *cli) moveHint(s *sessions.Session, gone error) error {
	if !errors.Is(gone, launch.ErrDirGone) { // The session cannot go on elsewhere, and the error says what else can be done.
		return gone
	}
	if s.Client().Program().Relinks {
		return fmt.Errorf("%w; say where it is now: ccs resume %s --agent %s --to DIR", gone, s.ID, s.Format.Name())
	}
	if checkout := c.app.MainCheckout(s); checkout != "" {
		return fmt.Errorf("%w; to go on in its repository's main checkout: ccs move %s --to %s", gone, s.ID, shell.Quote(checkout))
	}
	return fmt.Errorf("%w; `ccs relink` looks for where it went, or say where: ccs move %s --to DIR", gone, s.ID)
}

func (c *cli) offerMove(ctx context.Context, s *sessions.Session, gone error, options *app.ResumeOptions) (*sessions.Session, error) {
	if !c.canAsk() {
		return nil, c.moveHint(s, gone)
	}
	to, err := c.askWhereToMove(ctx, s, gone)
	if err != nil || to == "" {
		return nil, errors.Join(err, c.moveHint(s, gone))
	}
	return c.goOnIn(ctx, s, to, options)
}

// goOnIn readies a session, or the options of its resume, for another directory.
func (c *cli) goOnIn(ctx context.Context, s *sessions.Session, to string, options *app.ResumeOptions) (*sessions.Session, error) {
	ready, err := c.app.Redirect(ctx, c.caller, s, to, options, app.ChangeOptions{})
	if err == nil && ready.Dir != s.Dir {
		c.note("Moved to %s; `ccs undo` takes that back.", render.Path(ready.Dir))
	}
	return ready, err
}

// askWhereToMove offers the main checkout for a removed worktree, and otherwise asks for a directory.
func (c *cli) askWhereToMove(ctx context.Context, s *sessions.Session, gone error) (string, error) {
	c.note("%s.", gone)
	checkout := c.app.MainCheckout(s)
	if checkout != "" && c.confirm(ctx, fmt.Sprintf("Move “%s” to the main checkout, %s?", s.Title, render.Path(checkout))) {
		return checkout, nil
	}
	return c.ask(ctx, fmt.Sprintf("Move “%s” to which directory? (. for this one, nothing to cancel)", s.Title))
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
