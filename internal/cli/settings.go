package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ccs/backup"
	"ccs/internal/app"
	"ccs/internal/config"
	"ccs/internal/doctor"
	"ccs/internal/render"
	"ccs/internal/setup"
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
		}{settings.Settings(), storage})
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
	edit, dropped := result.Edit, result.Dropped
	refused := errors.As(err, new(*app.WouldDropError))
	if (refused || options.DryRun) && !c.json {
		for _, s := range slices.Concat(dropped.Transcripts, dropped.Summaries) {
			c.note("  %s  %s  %s", s.ShortID(), render.Date(s.LastActiveAt), render.Cut(s.Title, c.width-32))
		}
	}
	switch {
	case refused && c.confirm(ctx, fmt.Sprintf("This erases %s, for good. Go on?", wording.Dropped(dropped))):
		return c.set(ctx, key, value, true, options)
	case refused:
		return fmt.Errorf("this would erase %s; nothing was changed, and --yes goes on", wording.Dropped(dropped))
	case errors.Is(err, app.ErrBadSetting):
		return usageError{err}
	case err != nil:
		return err
	}
	setting, _ := edit.Setting(edit.Key) // A price that was set back to its default is no longer listed.
	if !dropped.Empty() {
		c.note("%s %s.", map[bool]string{false: "Erased", true: "Would erase"}[options.DryRun], wording.Dropped(dropped))
	}
	if c.json {
		return c.printJSON(struct {
			changeJSON
			config.Setting
		}{c.plainChange("settings", options, slices.Concat(dropped.Transcripts, dropped.Summaries)), setting})
	}
	c.print(map[bool]string{true: "Would set "}[options.DryRun] + render.Line(edit.Key+" = "+cmp.Or(setting.Value, "default")))
	return nil
}

type findingJSON struct {
	doctor.Finding
	ID string `json:"id,omitempty"`
}

func (c *cli) doctorCommand() *cobra.Command {
	var repair bool
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check the data dir, and say options to fix what is wrong", Args: cobra.NoArgs,
		Long: "Check for interrupted changes, one id in two folders, missing directories, damage to the archive,\n" +
			"transcripts that fail to resume, and hooks that do not work. Without --repair it changes nothing.",
	}
	cmd.Flags().BoolVar(&repair, "repair", false, "mend what can be mended, as a change that can be undone")
	return c.changeCommand(cmd, func(ctx context.Context, _ []string, options app.ChangeOptions) (change *app.Change, err error) {
		result := struct {
			*changeJSON
			Findings []findingJSON `json:"findings"`
			Setup    setup.Status  `json:"setup"`
		}{Setup: c.app.Connection(ctx)}
		if repair {
			if change, err = c.app.Repair(ctx, options); err != nil {
				return nil, err
			}
		}
		findings, err := c.app.Examine(ctx)
		if err != nil {
			return nil, err
		}
		if !c.json {
			c.printFindings(change, findings)
			c.print(c.theme.Muted.Render(result.Setup.String()))
			for _, note := range result.Setup.Notes {
				c.print(render.Line(note))
			}
			return nil, nil
		}
		if repair {
			result.changeJSON = new(changeJSON)
			*result.changeJSON, err = c.changeJSON(ctx, change)
			result.Action = backup.Repair
		}
		result.Findings = each(findings, func(f doctor.Finding) findingJSON {
			if f.Session == nil {
				return findingJSON{Finding: f}
			}
			return findingJSON{f, f.Session.ID}
		})
		return nil, errors.Join(err, c.printJSON(result))
	})
}

func (c *cli) printFindings(repaired *app.Change, findings []doctor.Finding) {
	if repaired != nil && !repaired.Empty() {
		c.printChange(repaired)
	}
	for _, f := range findings {
		c.print(c.theme.Warning.Render("! ")+render.Line(f.Problem), "  "+c.theme.Muted.Render("fix: ")+render.Line(f.Fix))
	}
	if len(findings) == 0 {
		c.print(c.theme.Good.Render("✓ ") + "Nothing is wrong.")
	}
}
