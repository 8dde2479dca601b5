package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/shell"
)

const settingsUsage = "also copy the project's trust and MCP servers in .claude.json"

func (c *cli) moveCommand() *cobra.Command {
	var move app.ProjectMove
	cmd := &cobra.Command{
		Use: "move (REF... | --project OLD) --to DIR", Aliases: []string{"mv"},
		Short: "Move sessions, or a whole project, to another directory",
		Long: "Move sessions to another directory, so that Claude Code finds them there.\n" +
			"A project takes along its subdirectories' sessions, its memory and its prompt history.\n\n" + refHelp,
	}
	cmd.Flags().StringVar(&move.To, "to", "", "the `directory` to move to")
	cmd.Flags().StringVar(&move.From, "project", "", "move everything filed under this exact `path`")
	cmd.Flags().BoolVar(&move.Settings, "copy-settings", false, settingsUsage)
	return c.changeCommand(cmd, func(ctx context.Context, refs []string, options app.ChangeOptions) (*app.Change, error) {
		switch {
		case move.To == "" || (len(refs) == 0) == (move.From == ""):
			return nil, usagef("name either sessions or a --project, and a directory with --to")
		case move.From == "" && move.Settings:
			return nil, usagef("--copy-settings goes with --project")
		case move.From == "":
			return c.app.Move(ctx, c.caller, refs, move.To, options)
		}
		if !cmd.Flags().Changed("copy-settings") && !options.DryRun && !options.SkipRunning && c.app.HasSettings(c.caller, move) {
			move.Settings = c.confirm(ctx, "Copy the project's trust and MCP servers too?")
		}
		change, err := c.app.MoveProjects(ctx, c.caller, []app.ProjectMove{move}, options)
		c.offerSettings(change, move)
		return change, err
	})
}

// offerSettings adds a note to a change for each project whose settings it leaves behind.
func (c *cli) offerSettings(change *app.Change, moves ...app.ProjectMove) {
	for _, move := range moves {
		if change != nil && !move.Settings && c.app.HasSettings(c.caller, move) {
			change.Notes = append(change.Notes, "its trust and MCP servers stay behind; `"+
				shell.Join("ccs", "move", "--project", move.From, "--to", move.To, "--copy-settings")+"` copies them")
		}
	}
}
