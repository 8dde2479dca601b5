package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/hooks"
	"ccs/sessions/claude"
)

func (c *cli) hookCommand() *cobra.Command {
	var fromPlugin, worker bool
	cmd := &cobra.Command{
		Use: "hook", Short: "Handle a Claude Code hook, given as JSON on stdin",
		Long: "Handle a Claude Code hook, given as JSON on stdin. `ccs setup` installs the hooks that call it.\n" +
			"It always exits with 0, and `ccs doctor` reports its failures.",
		Run: func(cmd *cobra.Command, _ []string) {
			if c.inIsTerminal {
				c.note("%s", cmd.Long)
				return
			}
			home, err := claude.FindHome(c.claudeDir)
			if err != nil {
				return // There is no place for a log either.
			}
			c.app = app.New(home)
			// A hook holds up Claude Code, so it never waits for other agents' sessions to be read.
			_ = c.app.ShowAgents(claude.Format.Name()) // That is always an agent.
			handler := hooks.Handler{App: c.app, Role: hooks.FromSettings, Commands: c.runForHook}
			if worker {
				handler.Role = hooks.Worker
			} else if fromPlugin {
				handler.Role = hooks.FromPlugin
			}
			handler.Handle(cmd.Context(), os.Stdin, os.Stdout)
		},
	}
	// Status 2 would make the client block the user's prompt.
	cmd.SetFlagErrorFunc(func(*cobra.Command, error) error { return nil })
	cmd.FParseErrWhitelist.UnknownFlags = true
	cmd.Flags().BoolVar(&fromPlugin, "plugin", false, "do nothing if settings.json has the same hook")
	cmd.Flags().BoolVar(&worker, "worker", false, "do the slow work, and wait for it")
	return cmd
}

// runForHook carries out a slash command in this process, for the hook's caller and on the hook's data dir.
func (c *cli) runForHook(ctx context.Context, command hooks.Command) {
	inner := &cli{streams: hookStreams(command.Out, command.Width), caller: command.Caller}
	args := append([]string{command.Name, "--claude-dir", c.app.Home.Dir}, command.Args...)
	inner.execute(ctx, args) // A failure has printed its cause.
}
