package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"ccs/demo"
	"ccs/internal/app"
	"ccs/internal/disk"
	"ccs/sessions/claude"
	"ccs/tui"
)

// browse runs the terminal app, and then the session that was chosen in it.
func (c *cli) browse(ctx context.Context) error {
	chosen, err := tui.Run(ctx, c.app, c.caller, tui.Real)
	if err != nil || chosen == nil {
		return err
	}
	return c.exec(*chosen)
}

func (c *cli) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use: "demo", Short: "Look around with sample sessions", Args: cobra.NoArgs,
		Long: "Open the terminal app on sample sessions in a temporary folder. Your own are not read.",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			scratch, err := os.MkdirTemp("", "ccs-demo-")
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
			c.claudeDir = filepath.Join(disk.Resolve(scratch), "claude")
			c.agents = []string{claude.Format.Name()} // The other agents' data dirs are the user's own.
			return c.run(c.demo)(cmd, args)
		},
	}
}

func (c *cli) demo(ctx context.Context, _ []string) error {
	defer c.app.Close()
	workspace := filepath.Join(filepath.Dir(c.claudeDir), "code")
	options := demo.Options{Seed: 1, Now: time.Now(), Workspace: workspace, Stories: true}
	if err := demo.Generate(c.app.Home, options); err != nil {
		return err
	}
	switch {
	case c.json:
		return c.printProjects(ctx, app.FilterRequest{})
	case !c.outIsTerminal || !c.inIsTerminal:
		return c.list(ctx, listOptions{limit: defaultLimit, page: 1})
	}
	chosen, err := tui.Run(ctx, c.app, c.caller, tui.Demo)
	if chosen != nil {
		c.note("With a real session, ccs would now run:\n  %s", chosen)
	}
	return err
}
