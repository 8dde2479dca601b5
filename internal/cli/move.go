package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/relink"
	"ccs/internal/render"
	"ccs/internal/shell"
)

const settingsUsage = "also copy the project's trust and MCP servers in .claude.json"

func (c *cli) moveCommand() *cobra.Command {
	var move app.ProjectMove
	cmd := &cobra.Command{
		Use: "move (REF... | --project OLD) --to DIR", Aliases: []string{"mv"}, Short: "Move sessions, or a whole project, to another directory",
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

func (c *cli) offerSettings(change *app.Change, moves ...app.ProjectMove) {
	for _, move := range moves {
		if change != nil && !move.Settings && c.app.HasSettings(c.caller, move) {
			change.Notes = append(change.Notes, "its trust and MCP servers stay behind; `"+
				shell.Join("ccs", "move", "--project", move.From, "--to", move.To, "--copy-settings")+"` copies them")
		}
	}
}

type relinkJSON struct {
	changeJSON
	Orphans []orphanJSON `json:"orphans"`
}

type orphanJSON struct {
	Dir      string `json:"dir"`
	Sessions int    `json:"sessions"`
	// To is empty unless one candidate is clearly the best.
	To         string          `json:"to"`
	Candidates []candidateJSON `json:"candidates"`
}

type candidateJSON struct {
	Dir      string `json:"dir"`
	Evidence string `json:"evidence"`
}

func (c *cli) relinkCommand() *cobra.Command {
	var settings bool
	cmd := &cobra.Command{
		Use: "relink [OLD]", Short: "Find where missing directories went, and move their sessions there", Args: cobra.MaximumNArgs(1),
		Long: "For each directory that no longer exists, look for the files and branches that its sessions used.\n" +
			"Where one directory clearly has them, move the project there. Between equals, list them and move nothing.",
	}
	cmd.Flags().BoolVar(&settings, "copy-settings", false, settingsUsage)
	return c.changeCommand(cmd, func(ctx context.Context, args []string, options app.ChangeOptions) (change *app.Change, err error) {
		orphans, err := c.app.Orphans(ctx, c.caller, refOr(args, ""))
		if err != nil {
			return nil, err
		}
		if !c.json && !options.SkipRunning {
			c.printOrphans(orphans)
		}
		if moves := app.SureMoves(orphans, settings); len(moves) > 0 {
			change, err = c.app.MoveProjects(ctx, c.caller, moves, options)
			c.offerSettings(change, moves...)
		}
		if err != nil || !c.json {
			return change, err
		}
		result := relinkJSON{changeJSON{Action: "move", DryRun: options.DryRun, Sessions: []sessionJSON{}}, each(orphans, describeOrphan)}
		if change != nil {
			if result.changeJSON, err = c.changeJSON(ctx, change); err != nil {
				return nil, err
			}
		}
		return nil, c.printJSON(result)
	})
}

func describeOrphan(o *relink.Orphan) orphanJSON {
	j := orphanJSON{Dir: o.Dir, Sessions: len(o.Sessions), Candidates: each(o.Candidates, func(c relink.Candidate) candidateJSON {
		return candidateJSON{c.Dir, c.Evidence()}
	})}
	if best := o.Best(); best != nil {
		j.To = best.Dir
	}
	return j
}

func (c *cli) printOrphans(orphans []*relink.Orphan) {
	if len(orphans) == 0 {
		c.note("Every session's directory exists.")
	}
	for _, o := range orphans {
		c.print(c.theme.Strong.Render(render.Path(o.Dir)) + " (" + render.Count(len(o.Sessions), "session") + ")")
		for i, candidate := range o.Candidates {
			mark := "  ? "
			if i == 0 && o.Best() != nil {
				mark = c.theme.Good.Render("  → ")
			}
			c.print(mark + render.Path(candidate.Dir) + " " + c.theme.Muted.Render(candidate.Evidence()))
		}
		if o.Best() == nil {
			c.print("  No clear match. To choose: " + shell.Join("ccs", "move", "--project", o.Dir, "--to", "DIR"))
		}
		c.print("")
	}
}
