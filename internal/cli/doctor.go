package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"ccs/backup"
	"ccs/internal/app"
	"ccs/internal/doctor"
	"ccs/internal/render"
	"ccs/internal/setup"
)

type findingJSON struct {
	doctor.Finding
	ID    string `json:"id,omitempty"`
	Agent string `json:"agent,omitempty"`
	// LeftOut is how many of its Messages a resume would not send.
	LeftOut  int `json:"leftOut,omitempty"`
	Messages int `json:"messages,omitempty"`
}

func (c *cli) doctorCommand() *cobra.Command {
	var repair bool
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check the data dir, and say how to fix what is wrong", Args: cobra.NoArgs,
		Long: "Check for interrupted changes, one id in two folders, missing directories, damage to the archive,\n" +
			"transcripts that fail to resume or lose history, and hooks that do not work. Without --repair it changes nothing.",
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
			if repaired.Empty() {
				c.noteLeftOut(repaired.LeftOut()) // A change that is printed says so itself.
			}
		}
		report, err := c.app.Examine(ctx)
		if err != nil {
			return nil, err
		}
		if c.json {
			return nil, c.printDoctorJSON(ctx, repaired, report, status)
		}
		c.printFindings(repaired, report.Findings)
		c.printUnknownKinds(report.UnknownKinds)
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
	Findings     []findingJSON        `json:"findings"`
	UnknownKinds []doctor.UnknownKind `json:"unknownKinds"`
	Setup        setup.Status         `json:"setup"`
}

func (c *cli) printDoctorJSON(ctx context.Context, repaired *app.Change, report doctor.Report, status setup.Status) error {
	result := doctorJSON{Setup: status, UnknownKinds: report.UnknownKinds}
	result.Findings = each(report.Findings, func(finding doctor.Finding) findingJSON {
		if finding.Session == nil {
			return findingJSON{Finding: finding}
		}
		s := finding.Session
		return findingJSON{Finding: finding, ID: s.ID, Agent: s.Agent(), LeftOut: finding.Damage.LeftOut, Messages: finding.Damage.Messages}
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

// printUnknownKinds names the most frequent of the kinds that ccs does not know.
func (c *cli) printUnknownKinds(kinds []doctor.UnknownKind) {
	const mostNamed = 8
	if len(kinds) == 0 {
		return
	}
	names := each(kinds[:min(len(kinds), mostNamed)], func(kind doctor.UnknownKind) string {
		return fmt.Sprintf("%s %s (%d)", kind.Group, kind.Name, kind.Count)
	})
	if len(kinds) > mostNamed {
		names = append(names, fmt.Sprintf("and %d more, which --json lists", len(kinds)-mostNamed))
	}
	c.print(c.theme.Muted.Render(render.Line("Kinds that ccs does not know, and keeps as they are: " + strings.Join(names, ", ") + ".")))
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
