package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/render"
)

func (c *cli) showCommand() *cobra.Command {
	return &cobra.Command{
		Use: "show [REF]", Short: "Show one session", Args: cobra.MaximumNArgs(1),
		RunE: c.run(func(ctx context.Context, args []string) error {
			s, err := c.app.Find(ctx, refOr(args, app.Current))
			if err != nil {
				return err
			}
			cost, err := c.app.Cost(s)
			if err != nil {
				return err
			}
			if c.json {
				return c.printJSON(struct {
					sessionJSON
					costJSON
				}{c.sessionJSON(s), describeCost(cost)})
			}
			t := c.theme
			c.print(t.Heading.Render(s.Title)+t.BadgeLine(s, c.width), "")
			c.print(t.Fields(append(render.Facts(s, time.Now()), render.Field{Name: "Cost", Value: cost.String()}, render.Field{Name: "Resume", Value: c.app.ResumeCommand(s).String()}))...)
			return nil
		}),
	}
}
