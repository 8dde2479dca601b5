package cli

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/sessions"
)

const widestCard = 100

type showJSON struct {
	sessionJSON
	Summary sessions.Summary `json:"summary"`
	Resume  string           `json:"resume"`
}

func (c *cli) showCommand() *cobra.Command {
	return &cobra.Command{
		Use: "show [REF]", Short: "Show a session's summary and facts", Args: cobra.MaximumNArgs(1),
		RunE: c.run(func(ctx context.Context, args []string) error { return c.show(ctx, argOr(args, app.Current)) }),
	}
}

func (c *cli) show(ctx context.Context, ref string) error {
	s, err := c.app.FindToOpen(ctx, c.caller, ref)
	if err != nil {
		return err
	}
	summary, _ := c.app.Summary(s) // The facts say why a transcript cannot be read.
	resume := c.app.OfferResume(s).Command
	if c.json {
		return c.printJSON(showJSON{sessionJSON: c.sessionJSON(s), Summary: summary, Resume: resume})
	}
	const cardBorder, itemsPerPart = 4, 15
	t := c.theme
	width := min(c.width, widestCard) - cardBorder
	facts := append(render.Facts(s, time.Now()),
		render.Field{Name: "Cost", Value: c.costOf(s).String()},
		render.Field{Name: "Summary", Value: "by " + render.Line(summary.Provider)})
	title := render.Wrap(t.Heading.Render(render.Line(s.Title))+t.BadgeLine(s, width), width)
	lines := slices.Concat(title, []string{""}, t.Summary(summary, width, itemsPerPart), []string{""}, t.Fields(facts))
	if c.outIsTerminal {
		lines = t.Box(lines, width)
	}
	c.print(append(lines, "", resume)...)
	return nil
}
