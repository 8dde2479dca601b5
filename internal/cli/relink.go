package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/relink"
	"ccs/internal/render"
	"ccs/internal/shell"
)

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
			"Where one directory clearly has them, move the project there. Between equals, list them and move nothing.\n" +
			"The sessions of a removed worktree go to its repository's main checkout.",
	}
	cmd.Flags().BoolVar(&settings, "copy-settings", false, settingsUsage)
	return c.changeCommand(cmd, func(ctx context.Context, args []string, options app.ChangeOptions) (change *app.Change, err error) {
		orphans, err := c.app.Orphans(ctx, c.caller, argOr(args, ""))
		if err != nil {
			return nil, err
		}
		if !c.json && !options.SkipRunning {
			c.printOrphans(orphans, c.app.LeftOutOfRelink(ctx))
		}
		if moves := app.SureMoves(orphans, settings); len(moves) > 0 {
			change, err = c.app.MoveProjects(ctx, c.caller, moves, options)
			c.offerSettings(change, moves...)
		}
		if err != nil || !c.json {
			return change, err
		}
		result := relinkJSON{changeJSON: c.plainChange("move", options, nil), Orphans: each(orphans, describeOrphan)}
		if change != nil {
			result.changeJSON, err = c.changeJSON(ctx, change)
			if err != nil {
				return nil, err
			}
		}
		return nil, c.printJSON(result)
	})
}

func describeOrphan(o *relink.Orphan) orphanJSON {
	j := orphanJSON{Dir: o.Dir, Sessions: len(o.Sessions), Candidates: each(o.Candidates, func(c relink.Candidate) candidateJSON {
		return candidateJSON{Dir: c.Dir, Evidence: c.Evidence()}
	})}
	if best := o.Best(); best != nil {
		j.To = best.Dir
	}
	return j
}

func (c *cli) printOrphans(orphans []*relink.Orphan, leftOut string) {
	c.noteLeftOut(leftOut)
	if len(orphans) == 0 && leftOut == "" {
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
