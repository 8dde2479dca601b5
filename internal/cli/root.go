// Package cli is the command line: it parses arguments, calls app, and prints.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ccs/internal/app"
	"ccs/internal/config"
	"ccs/internal/disk"
	"ccs/internal/heap"
	"ccs/mover"
	"ccs/sessions/claude"
)

// The exit statuses.
const (
	exitDone    = 0
	exitFailed  = 1
	exitUsage   = 2
	exitRefused = 3
)

// version is also that of the changelog's newest release and of the plugin. A release build sets it from its tag.
var version = "0.2.0"

// usageError is a command line that makes no sense.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// cli is the state of one run.
type cli struct {
	*streams
	claudeDir string
	agents    []string
	json      bool
	// app is set once the command line has parsed.
	app    *app.App
	caller app.Caller
	// rates is nil until a session is first priced.
	rates *config.Rates
}

// Main runs the command line and returns the exit status.
func Main() int {
	heap.Configure()
	c := &cli{streams: standardStreams(), caller: app.ProcessCaller()}
	return c.execute(context.Background(), os.Args[1:])
}

// execute runs one command line, reports its error if it has one, and returns the exit status.
func (c *cli) execute(ctx context.Context, args []string) int {
	root := c.root()
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		c.addCompletions(root)
	}
	root.SetArgs(args)
	root.SetOut(c.out)
	cmd, err := root.ExecuteContextC(ctx)
	// An error from before the command started is about its flags or arguments.
	if err != nil && c.app == nil && !errors.As(err, new(usageError)) {
		err = usageError{err}
	}
	if c.app != nil {
		c.app.Close()
	}
	if flushErr := c.out.Flush(); err == nil {
		err = flushErr
	}
	return c.report(cmd, err)
}

// Commands is the command tree, for the manual.
func Commands() *cobra.Command { return new(cli).root() }

func (c *cli) report(cmd *cobra.Command, err error) int {
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, context.Canceled):
		c.note("ccs: interrupted")
		return exitFailed
	}
	c.note("ccs: %s", err)
	switch {
	case errors.Is(err, syscall.ENOSPC):
		c.note("A disk is full. If it is the data dir's, `ccs purge --backups` can free some room.")
	case errors.As(err, new(usageError)), errors.As(err, new(*app.RequestError)):
		c.note("See `%s --help`.", cmd.CommandPath())
		return exitUsage
	case isRefusal(err):
		return exitRefused
	}
	return exitFailed
}

// isRefusal reports whether a command failed only because something is in use, so that it may work later.
func isRefusal(err error) bool {
	return errors.As(err, new(*mover.RunningError)) || errors.As(err, new(*disk.LockedError)) ||
		errors.Is(err, mover.ErrDisturbed) || errors.Is(err, app.ErrAlreadyOpen)
}

func (c *cli) root() *cobra.Command {
	var filters app.FilterRequest
	root := &cobra.Command{
		Use:   "ccs [N]",
		Short: "Find, resume, move and keep Claude Code sessions",
		Long: "ccs finds, resumes, moves and keeps Claude Code sessions. With --agent it reads Codex's and Gemini's too.\n\n" +
			"With no command it opens the terminal app, or prints the list when its output is piped.\n" +
			"With a number it resumes that row of the list.\n\n" + refHelp,
		Example: "  ccs                          browse and search, in the app\n" +
			"  ccs search flaky websocket   find a session by anything in it\n" +
			"  ccs 0                        resume the first one found\n" +
			"  ccs relink                   get sessions back after renaming a folder\n" +
			"  ccs setup                    keep every session from now on",
		SilenceErrors: true, SilenceUsage: true, SuggestionsMinimumDistance: 2,
		Args: func(cmd *cobra.Command, args []string) error {
			own, _ := splitAtDash(cmd, args)
			if len(own) == 0 || len(own) == 1 && app.IsNumber(own[0]) {
				return nil
			}
			return unknownCommand(cmd, own)
		},
	}
	var resume resumeOptions
	runDefault := c.run(func(ctx context.Context, args []string) error {
		own, extra := splitAtDash(root, args)
		switch {
		case len(own) == 1:
			return c.resume(ctx, own[0], extra, resume)
		case c.json:
			return c.printProjects(ctx, filters)
		case c.outIsTerminal && c.inIsTerminal && filters == app.FilterRequest{}:
			return c.browse(ctx)
		}
		return c.list(ctx, listOptions{filters: filters, limit: defaultLimit, page: 1})
	})
	// Cobra's own flag can be reworded only with a template, which would make the binary 4 MB larger.
	showsVersion := root.Flags().BoolP("version", "v", false, "print the version")
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if !*showsVersion {
			return runDefault(cmd, args)
		}
		_, err := fmt.Fprintln(c.out, "ccs", version)
		return err
	}
	root.PersistentFlags().StringVar(&c.claudeDir, "claude-dir", "", "the data `dir` (default $CLAUDE_CONFIG_DIR, else ~/.claude)")
	root.PersistentFlags().StringArrayVar(&c.agents, "agent", nil,
		"whose sessions to show: `names` out of claude, codex and gemini, or all (default: the setting agents)")
	root.PersistentFlags().BoolVar(&c.json, "json", false, "print JSON")
	addFilterFlags(root, &filters)
	resume.register(root)
	c.addCommands(root)
	return root
}

const refHelp = "A REF is a session id, 5 or more of its first characters, an exact title, a transcript's path,\n" +
	"or a row number from the list or search just shown. show and resume also take a part of a title."

func (c *cli) addCommands(root *cobra.Command) {
	const setUpGroup = "Set up"
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Find a session", c.listCommand(), c.searchCommand(), c.blameCommand(), c.pickCommand(), c.uiCommand())
	group("Get back to work", c.resumeCommand(), c.reopenCommand(), c.statusCommand(), c.doneCommand())
	group("See what happened", c.showCommand(), c.diffCommand(), c.summarizeCommand(), c.exportCommand(), c.statsCommand())
	group("Organise", c.moveCommand(), c.relinkCommand(), c.forkCommand(), c.renameCommand(), c.tagCommand(), c.hideCommand())
	group("Keep sessions, here and on other machines",
		c.saveCommand(), c.importCommand(), c.pinCommand(), c.restoreCommand(), c.syncCommand())
	group("Delete, or take a change back", c.deleteCommand(), c.cleanCommand(), c.purgeCommand(), c.undoCommand(), c.backupsCommand())
	group("Deal with a leaked secret", c.secretsCommand(), c.scrubCommand())
	group(setUpGroup, c.demoCommand(), c.setupCommand(), c.settingsCommand(), c.doctorCommand())
	group("For other programs to call", c.indexCommand(), c.hookCommand(), c.mcpCommand())
	root.SetHelpCommandGroupID(setUpGroup)
	root.SetCompletionCommandGroupID(setUpGroup)
}

// run wraps a command that works on the data dir.
func (c *cli) run(work func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := checkNoEmptyFlag(cmd); err != nil {
			return err
		}
		home, err := claude.FindHome(c.claudeDir)
		if err != nil {
			return err
		}
		c.app = app.New(home)
		if err := c.applyAgentFlag(c.app); err != nil {
			return err
		}
		if c.inIsTerminal || c.outIsTerminal || c.errIsTerminal {
			c.caller.Terminal = cmp.Or(terminalID(), c.caller.Terminal)
		}
		ctx, stop := untilSignalled(cmd.Context())
		defer stop()
		dryRun, _ := cmd.Flags().GetBool("dry-run") // A command without the flag makes no dry run.
		onlyReads := dryRun || cmd.Name() == "doctor" || cmd.Name() == "mcp" || cmd.Name() == "status"
		if !onlyReads {
			c.settle(ctx)
		}
		return work(ctx, args)
	}
}

// checkNoEmptyFlag refuses a flag whose value is empty, as an unset shell variable leaves it. Taken for absent, it would
// mean the real data dir, or every session, or every backup. A command that only reads still takes an empty filter.
func checkNoEmptyFlag(cmd *cobra.Command) (err error) {
	makesChanges := cmd.Flags().Lookup("dry-run") != nil
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if (makesChanges || flag.Name == "claude-dir") && strings.TrimSpace(flag.Value.String()) == "" {
			err = usagef("--%s is empty", flag.Name)
		}
	})
	return err
}

// applyAgentFlag has --agent take the place of the setting, if it is given.
func (c *cli) applyAgentFlag(a *app.App) error {
	if c.agents == nil {
		return nil
	}
	return a.ShowAgents(strings.Join(c.agents, ","))
}

// settle deals with a change that a crash interrupted. The command goes on even if that fails.
func (c *cli) settle(ctx context.Context) {
	id, err := c.app.Settle(ctx)
	if err != nil {
		c.note("ccs: %s", err)
	} else if id != "" {
		c.note("Settled the interrupted change %s.", id)
	}
}

// untilSignalled is cancelled by a signal, after which the work rolls back. A second Ctrl+C ends the process
// even if it is stuck in a system call, and the next start then settles what is left.
func untilSignalled(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancel(parent)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		if _, open := <-signals; open {
			cancel()
			signal.Reset(os.Interrupt, syscall.SIGTERM)
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
		cancel()
	}
}

// splitAtDash separates ccs's arguments from those after --, which are the client's.
func splitAtDash(cmd *cobra.Command, args []string) (own, extra []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

// orCurrent returns the REFs or, if there are none, the one for the current session.
func orCurrent(refs []string) []string {
	if len(refs) == 0 {
		return []string{app.Current}
	}
	return refs
}

// argOr returns a command's one optional argument, or what is implied without it.
func argOr(args []string, implied string) string {
	if len(args) > 0 {
		return args[0]
	}
	return implied
}
