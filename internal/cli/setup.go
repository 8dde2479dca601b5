package cli

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/internal/hooks"
	"ccs/internal/render"
	"ccs/internal/setup"
	"ccs/internal/wording"
	"ccs/sessions/claude"
)

type stepJSON struct {
	Does string `json:"does"`
	Path string `json:"path"`
}

// The settings that setup offers.
var offers = []struct{ key, flag, question string }{
	{"ask_title", "ask-title", "Have each fresh session ask what you are working on, for its title?"},
	{"start_context", "start-context", "Start each fresh session with a few lines on where the project's last one stopped?"},
}

func (c *cli) setupCommand() *cobra.Command {
	var options app.ChangeOptions
	var remove, hooksOnly bool
	cmd := &cobra.Command{
		Use: "setup", Short: "Save every session from now on, and add /sessions to Claude Code", Args: cobra.NoArgs,
		Long: "Install the plugin in the data dir, turn auto-save on, and archive the sessions that are there.\nIt needs no network, and can be run again, as after an upgrade.",
	}
	cmd.RunE = c.run(func(ctx context.Context, _ []string) error {
		mode, wasConnected := setup.Plugin, setup.Installed(c.app.Home).Connected()
		if remove {
			mode = setup.Nothing
		} else if hooksOnly {
			mode = setup.HooksOnly
		}
		steps, err := c.app.Setup(ctx, mode, options)
		if err != nil {
			return err
		}
		var saved app.SaveResult
		if !remove && disk.IsDir(c.app.Home.Dir) {
			if err := c.offerGreetings(ctx, cmd, !wasConnected, options); err != nil {
				return err
			}
			var finish func()
			options.Progress, finish = c.progress("Saving")
			saved, err = c.app.Import(ctx, catalog.Filter{}, 0, options)
			finish()
		}
		status := c.app.Connection(ctx)
		if !remove {
			defer c.noteConnection(status)
		}
		if c.json && err == nil {
			return c.printJSON(struct {
				changeJSON
				Steps []stepJSON   `json:"steps"`
				Setup setup.Status `json:"setup"`
			}{
				changeJSON: c.plainChange("setup", options, saved.Sessions),
				Steps:      each(steps, func(s setup.Step) stepJSON { return stepJSON{Does: s.Does, Path: s.Path} }),
				Setup:      status,
			})
		}
		if !c.json {
			c.printSetup(steps, saved, status, mode, options)
		}
		return err
	})
	cmd.Flags().BoolVar(&remove, "remove", false, "take the plugin and the hooks out again; the archive stays")
	cmd.Flags().BoolVar(&hooksOnly, "hooks-only", false, "put hooks in settings.json, and install no plugin")
	for _, offer := range offers {
		cmd.Flags().Bool(offer.flag, false, strings.ToLower(offer.question[:1])+strings.TrimSuffix(offer.question[1:], "?"))
	}
	dryRunFlag(cmd, &options)
	return cmd
}

func (c *cli) offerGreetings(ctx context.Context, cmd *cobra.Command, firstTime bool, options app.ChangeOptions) error {
	var unasked []string
	for _, offer := range offers {
		on, _ := cmd.Flags().GetBool(offer.flag)
		if given := cmd.Flags().Changed(offer.flag); !given && (!firstTime || options.DryRun) {
			continue
		} else if !given && (!c.canAsk() || c.json) {
			unasked = append(unasked, "--"+offer.flag)
			continue
		} else if !given {
			on = c.confirm(ctx, offer.question)
		}
		if _, err := c.app.Set(ctx, app.SettingRequest{Key: offer.key, Value: map[bool]string{true: "on", false: "off"}[on]}, options); err != nil {
			return err
		}
	}
	if unasked != nil {
		c.note("Also on offer: %s. `ccs setup --help` says what for.", strings.Join(unasked, " and "))
	}
	return ctx.Err()
}

func (c *cli) printSetup(steps []setup.Step, saved app.SaveResult, status setup.Status, mode setup.Mode, options app.ChangeOptions) {
	lead := map[bool]string{false: c.theme.Good.Render("✓ "), true: "would "}[options.DryRun]
	for _, step := range steps {
		c.print(lead + step.Does + ": " + render.Line(render.Path(step.Path)))
	}
	switch {
	case mode == setup.Nothing && steps == nil:
		c.print("There is nothing to remove.")
	case mode == setup.Nothing:
		c.print(lead + "turn auto-save off; the archive stays")
	default:
		c.print(lead+"turn auto-save on", lead+"archive the sessions: "+wording.SaveCounts(saved))
		if !options.DryRun {
			c.print("", setupOutcome(status))
		}
	}
	if mode == setup.Nothing && status.Marketplace {
		c.note("The plugin is also installed from a marketplace: `claude plugin uninstall sessions@ccs` removes that.")
	}
}

func setupOutcome(status setup.Status) string {
	switch {
	case status.Blocked:
		return status.String()
	case status.Plugin && !status.ClientTooOld:
		return "It takes effect when Claude Code next starts. There, try /sessions."
	}
	return "It takes effect when Claude Code next starts."
}

// noteConnection says what keeps sessions from being saved, or from being safe once they are.
func (c *cli) noteConnection(status setup.Status) {
	for _, p := range status.Problems {
		c.note("ccs: %s; %s", p.What, p.Fix)
	}
	for _, note := range status.Notes {
		c.note("%s", note)
	}
}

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
			role := hooks.FromSettings
			if worker {
				role = hooks.Worker
			} else if fromPlugin {
				role = hooks.FromPlugin
			}
			c.app = app.New(home)
			hooks.Handle(cmd.Context(), c.app, role, os.Stdin, os.Stdout)
		},
	}
	// Status 2 would make the client block the user's prompt.
	cmd.SetFlagErrorFunc(func(*cobra.Command, error) error { return nil })
	cmd.FParseErrWhitelist.UnknownFlags = true
	cmd.Flags().BoolVar(&fromPlugin, "plugin", false, "do nothing if settings.json has the same hook")
	cmd.Flags().BoolVar(&worker, "worker", false, "do the slow work, and wait for it")
	return cmd
}
