package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/config"
	"ccs/internal/render"
	"ccs/internal/wording"
)

func (c *cli) settingsCommand() *cobra.Command {
	var options app.ChangeOptions
	var yes bool
	cmd := &cobra.Command{
		Use: "settings [KEY [VALUE]]", Aliases: []string{"config"}, Short: "Show or change settings",
		Long: "Show the settings and the archive's state, show one setting, or change it.\nA value that has flags in it goes in quotes.",
		RunE: c.run(func(ctx context.Context, args []string) error {
			if len(args) > 1 {
				return c.set(ctx, args[0], strings.Join(args[1:], " "), yes, options)
			}
			settings, err := c.app.Settings()
			if err != nil {
				return err
			}
			if len(args) == 0 {
				return c.listSettings(ctx, settings)
			}
			setting, err := settings.Setting(args[0])
			if err != nil {
				return usageError{err}
			}
			if c.json {
				return c.printJSON(setting)
			}
			c.print(render.Line(setting.Value))
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask before a change erases saved sessions")
	dryRunFlag(cmd, &options)
	return cmd
}

func (c *cli) listSettings(ctx context.Context, settings config.Config) error {
	storage, err := c.app.Storage(ctx)
	if err != nil {
		return err
	}
	for _, key := range settings.Unknown {
		c.note("ccs: %s has the unknown setting %q.", c.app.Home.Path(config.File), key)
	}
	if c.json {
		return c.printJSON(struct {
			Settings []config.Setting `json:"settings"`
			Storage  app.Storage      `json:"storage"`
		}{Settings: settings.Settings(), Storage: storage})
	}
	for _, s := range settings.Settings() {
		if len(s.Choices) > 2 {
			s.Help += " (" + strings.Join(s.Choices, ", ") + ")"
		}
		c.print(c.theme.Strong.Render(render.Line(s.Key)) + " = " + c.theme.Accent.Render(render.Line(s.Value)))
		c.print(render.Indent(render.Wrap(c.theme.Muted.Render(s.Help), c.width-4), "    ", "    ")...)
	}
	c.print("", wording.Storage(storage))
	return nil
}

func (c *cli) set(ctx context.Context, key, value string, yes bool, options app.ChangeOptions) error {
	result, err := c.app.Set(ctx, app.SettingRequest{Key: key, Value: value, AllowErasing: yes}, options)
	edit := result.Edit
	dropped := result.Dropped
	refused := errors.As(err, new(*app.WouldDropError))
	if (refused || options.DryRun) && !c.json {
		for _, s := range dropped.Sessions() {
			c.note("  %s  %s  %s", s.ShortID(), render.Date(s.LastActiveAt), render.Cut(s.Title, c.width-32))
		}
	}
	switch {
	case refused && c.confirm(ctx, fmt.Sprintf("This erases %s, for good. Go on?", wording.Dropped(dropped))):
		return c.set(ctx, key, value, true, options)
	case refused:
		return fmt.Errorf("this would erase %s; nothing was changed, and --yes goes on", wording.Dropped(dropped))
	case err != nil:
		return err
	}
	setting, _ := edit.Setting(edit.Key) // A price that was set back to its default is no longer listed.
	if !dropped.Empty() {
		c.note("%s %s.", tense(options, "Erased", "Would erase"), wording.Dropped(dropped))
	}
	if c.json {
		return c.printJSON(struct {
			changeJSON
			config.Setting
		}{changeJSON: c.plainChange("settings", options, dropped.Sessions()), Setting: setting})
	}
	c.print(tense(options, "", "Would set ") + render.Line(edit.Key+" = "+cmp.Or(setting.Value, "default")))
	return nil
}
