package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ccs/backup"
	"ccs/internal/app"
	"ccs/internal/doctor"
	"ccs/internal/render"
	"ccs/internal/setup"
)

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
	return c.changeCommand(cmd, func(ctx context.Context, _ []string, options app.ChangeOptions) (_ *app.Change, err error) {
		status := c.app.Connection(ctx)
		var repaired *app.Change
		if repair {
			repaired, err = c.app.Repair(ctx, options)
			if err != nil {
				return nil, err
			}
		}
		findings, err := c.app.Examine(ctx)
		if err != nil {
			return nil, err
		}
		if c.json {
			return nil, c.printDoctorJSON(ctx, repaired, findings, status)
		}
		c.printFindings(repaired, findings)
		c.print(c.theme.Muted.Render(status.String()))
		for _, note := range status.Notes {
			c.print(render.Line(note))
		}
		return nil, nil
	})
}

// doctorJSON has the members of a change only after a repair.
type doctorJSON struct {
	*changeJSON
	Findings []findingJSON `json:"findings"`
	Setup    setup.Status  `json:"setup"`
}

func (c *cli) printDoctorJSON(ctx context.Context, repaired *app.Change, findings []doctor.Finding, status setup.Status) error {
	result := doctorJSON{Setup: status}
	result.Findings = each(findings, func(finding doctor.Finding) findingJSON {
		if finding.Session == nil {
			return findingJSON{Finding: finding}
		}
		return findingJSON{Finding: finding, ID: finding.Session.ID}
	})
	if repaired != nil {
		described, err := c.changeJSON(ctx, repaired)
		if err != nil {
			return err
		}
		described.Action = backup.Repair
		result.changeJSON = &described
	}
	return c.printJSON(result)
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
