package cli

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"ccs/internal/launch"
	"ccs/internal/render"
	"ccs/internal/web"
)

// A server that nobody can see ends by itself.
const backgroundIdle = 4 * time.Hour

func (c *cli) uiCommand() *cobra.Command {
	var port int
	var noOpen, background bool
	var idle time.Duration
	cmd := &cobra.Command{
		Use: "ui", Short: "Read and search the sessions in your browser", Args: cobra.NoArgs,
		Long: "Serve the sessions on 127.0.0.1 and open the browser, or reuse the server that is running. It only reads.",
	}
	cmd.RunE = c.run(func(ctx context.Context, _ []string) error {
		if port < 0 || port > 65535 {
			return usagef("--port must be from 0 to 65535")
		}
		access, running := web.Running(ctx, c.app.Home)
		if running && (port == access.Port || !cmd.Flags().Changed("port")) {
			return c.announce(access, noOpen, "It is running already, in process "+strconv.Itoa(access.PID)+".")
		}
		if background {
			idle = cmp.Or(idle, backgroundIdle)
			access, err := c.startInBackground(ctx, port, idle)
			if err != nil {
				return err
			}
			return c.announce(access, noOpen, "It runs in the background, until it has been unused for "+render.Duration(idle)+".")
		}
		server, err := web.Listen(c.app, port)
		if err == nil {
			err = c.announce(server.Access, noOpen, "Ctrl+C stops it.")
		}
		if err != nil {
			return err
		}
		return server.Serve(ctx, idle)
	})
	cmd.Flags().IntVar(&port, "port", web.DefaultPort, "the port, or 0 for any")
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "do not open the browser")
	cmd.Flags().BoolVar(&background, "background", false, "return at once, and leave the server running")
	cmd.Flags().DurationVar(&idle, "idle", 0, "stop after this long without a request (default: never, or 4h in the background)")
	return cmd
}

// announce prints the server's address and state, and opens the browser.
func (c *cli) announce(access web.Access, noOpen bool, state string) (err error) {
	if c.json {
		err = c.printJSON(struct {
			URL string `json:"url"`
			PID int    `json:"pid"`
		}{URL: access.URL(), PID: access.PID})
	} else {
		c.print(access.URL())
	}
	c.note("%s", state)
	if !noOpen {
		if err := launch.Browse(access.OneTimeURL()); err != nil {
			c.note("No browser could be started (%s), so open that address yourself.", err)
		}
	}
	return err
}

func (c *cli) startInBackground(ctx context.Context, port int, idle time.Duration) (web.Access, error) {
	// The server has no one to tell of a busy port, so that is tried here.
	trial, err := web.Listen(c.app, port)
	if err != nil {
		return web.Access{}, err
	}
	if err := trial.Close(); err != nil {
		return web.Access{}, err
	}
	freePort := strconv.Itoa(trial.Port)
	server, err := launch.Detached("ui", "--claude-dir", c.app.Home.Dir, "--no-open", "--port", freePort, "--idle", idle.String())
	if err != nil {
		return web.Access{}, err
	}
	if err := server.Start(); err != nil {
		return web.Access{}, err
	}
	const patience, pollEvery = 5 * time.Second, 5 * time.Millisecond
	deadline := time.Now().Add(patience)
	for time.Now().Before(deadline) {
		access, running := web.Running(ctx, c.app.Home)
		if running && access.PID == server.Process.Pid {
			return access, nil
		}
		time.Sleep(pollEvery)
	}
	killErr := server.Process.Kill()
	return web.Access{}, errors.Join(errors.New("the server could not be reached; run `ccs ui` in a terminal"), killErr)
}
