package cli

import (
	"context"
	"strings"

	"github.com/spf13/pflag"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/internal/render"
	"ccs/internal/setup"
	"ccs/internal/wording"
)

type stepJSON struct {
	Does string `json:"does"`
	Path string `json:"path"`
}

type setupJSON struct {
	changeJSON
	Steps []stepJSON   `json:"steps"`
	Setup setup.Status `json:"setup"`
}

// greetingOffers are the settings that setup offers to turn on.
var greetingOffers = []struct{ key, flag, question string }{
	{key: "ask_title", flag: "ask-title", question: "Have each fresh session ask what you are working on, for its title?"},
	{
		key: "start_context", flag: "start-context",
		question: "Start each fresh session with a few lines on where the project's last one stopped?",
	},
}

func (c *cli) setupCommand() *cobra.Command {
	var options app.ChangeOptions
	var remove, hooksOnly, withMCP bool
	cmd := &cobra.Command{
		Use: "setup", Short: "Save every session from now on, and add /sessions to Claude Code", Args: cobra.NoArgs,
		Long: "Install the plugin in the data dir, turn auto-save on, and save the sessions that are there.\n" +
			"It needs no network, and can be run again, as after an upgrade.",
	}
	cmd.RunE = c.run(func(ctx context.Context, _ []string) error {
		mode := setup.Plugin
		if remove {
			mode = setup.Nothing
		} else if hooksOnly {
			mode = setup.HooksOnly
		}
		return c.setup(ctx, cmd.Flags(), app.SetupRequest{Mode: mode, MCP: withMCP}, options)
	})
	cmd.Flags().BoolVar(&remove, "remove", false, "take the plugin, the hooks and the MCP server out again; the archive stays")
	cmd.Flags().BoolVar(&withMCP, "mcp", false, "also register the MCP server; with --remove, remove only that")
	cmd.Flags().BoolVar(&hooksOnly, "hooks-only", false, "put hooks in settings.json, and install no plugin")
	for _, offer := range greetingOffers {
		cmd.Flags().Bool(offer.flag, false, lowerFirst(strings.TrimSuffix(offer.question, "?")))
	}
	dryRunFlag(cmd, &options)
	return cmd
}

func lowerFirst(sentence string) string { return strings.ToLower(sentence[:1]) + sentence[1:] }

func (c *cli) setup(ctx context.Context, flags *pflag.FlagSet, request app.SetupRequest, options app.ChangeOptions) error {
	installing := request.Mode != setup.Nothing
	isFirstTime := !setup.Installed(c.app.Home).Connected()
	steps, err := c.app.Setup(ctx, request, options)
	if err != nil {
		return err
	}
	if installing {
		if err := c.offerAgents(ctx, options); err != nil {
			return err
		}
	}
	var saved app.SaveResult
	var saveErr error
	if installing && disk.IsDir(c.app.Home.Dir) {
		if err := c.offerGreetings(ctx, flags, isFirstTime, options); err != nil {
			return err
		}
		report, finish := c.progress("Saving")
		options.Progress = report
		saved, saveErr = c.app.Import(ctx, catalog.Filter{}, 0, options)
		finish()
	}
	status := c.app.Connection(ctx)
	if installing {
		defer c.noteConnection(status)
	}
	if !c.json {
		c.printSetup(steps, saved, status, request, options)
	}
	if !c.json || saveErr != nil {
		return saveErr
	}
	return c.printJSON(setupJSON{
		changeJSON: c.plainChange("setup", options, saved.Sessions),
		Steps:      each(steps, func(step setup.Step) stepJSON { return stepJSON{Does: step.Does, Path: step.Path} }),
		Setup:      status,
	})
}

// offerGreetings sets each offered setting whose flag is given. In a first setup, it asks about the others.
func (c *cli) offerGreetings(ctx context.Context, flags *pflag.FlagSet, isFirstTime bool, options app.ChangeOptions) error {
	var unasked []string
	for _, offer := range greetingOffers {
		var wanted bool
		switch {
		case flags.Changed(offer.flag):
			wanted, _ = flags.GetBool(offer.flag)
		case !isFirstTime || options.DryRun:
			continue
		case !c.canAsk() || c.json:
			unasked = append(unasked, "--"+offer.flag)
			continue
		default:
			wanted = c.confirm(ctx, offer.question)
		}
		request := app.SettingRequest{Key: offer.key, Value: "off"}
		if wanted {
			request.Value = "on"
		}
		if _, err := c.app.Set(ctx, request, options); err != nil {
			return err
		}
	}
	if unasked != nil {
		c.note("Also on offer: %s. `ccs setup --help` says what for.", strings.Join(unasked, " and "))
	}
	return ctx.Err()
}

// offerAgents asks, once, whether to show the other agents that have sessions here. With nobody to ask, it only says how.
func (c *cli) offerAgents(ctx context.Context, options app.ChangeOptions) error {
	offer, found := c.app.OfferAgents()
	if !found {
		return nil
	}
	if options.DryRun || c.json || !c.canAsk() {
		c.note("There are sessions of %s here too. `ccs settings agents all` shows them.", offer.Labels())
		return nil
	}
	wanted := c.confirm(ctx, "Show the sessions of "+offer.Labels()+" too? ccs never changes their files.")
	if err := ctx.Err(); err != nil {
		return err
	}
	if wanted {
		if err := c.app.AcceptOffer(ctx, offer); err != nil {
			return err
		}
	}
	return c.app.MarkOffered(offer)
}

func (c *cli) printSetup(
	steps []setup.Step, saved app.SaveResult, status setup.Status, request app.SetupRequest, options app.ChangeOptions,
) {
	mode := request.Mode
	lead := tense(options, c.theme.Good.Render("✓ "), "would ")
	for _, step := range steps {
		c.print(lead + step.Does + ": " + render.Line(render.Path(step.Path)))
	}
	switch {
	case mode == setup.Nothing && steps == nil:
		c.print("There is nothing to remove.")
	case request.RemovesOnlyServer():
		return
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
