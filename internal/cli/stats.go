package cli

import (
	"context"
	"math"
	"time"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/config"
	"ccs/internal/stats"
	"ccs/internal/wording"
	"ccs/sessions"
)

type costJSON struct {
	// CostUSD is null when no model has a price.
	CostUSD        *float64 `json:"costUSD"`
	UnpricedModels []string `json:"unpricedModels"`
}

func describeCost(cost config.Cost) costJSON {
	j := costJSON{CostUSD: new(math.Round(cost.USD*1e6) / 1e6), UnpricedModels: orEmpty(cost.Unpriced)}
	if cost.USD == 0 && cost.Unpriced != nil {
		j.CostUSD = nil
	}
	return j
}

type totalsJSON struct {
	Date   string          `json:"date,omitempty"`
	Dir    string          `json:"dir,omitempty"`
	Model  string          `json:"model,omitempty"`
	Tokens sessions.Tokens `json:"tokens"`
	costJSON
	Sessions      int   `json:"sessions"`
	ActiveSeconds int64 `json:"activeSeconds"`
	Bytes         int64 `json:"bytes,omitempty"`
}

type statsJSON struct {
	totalsJSON
	PricesDate string       `json:"pricesDate"`
	Days       []totalsJSON `json:"days"`
	Projects   []totalsJSON `json:"projects"`
	Models     []totalsJSON `json:"models"`
}

func describeTotals(t *stats.Totals) totalsJSON {
	return totalsJSON{
		Tokens: t.Tokens, costJSON: describeCost(t.Cost), Sessions: t.Sessions, ActiveSeconds: int64(t.Active.Seconds()), Bytes: t.Bytes,
	}
}

func describeStats(report stats.Report) statsJSON {
	described := statsJSON{
		totalsJSON: describeTotals(&report.Totals),
		PricesDate: config.PricesDate,
		Days:       each(report.Days, describeTotals),
		Projects:   each(report.Projects, describeTotals),
		Models:     each(report.Models, describeTotals),
	}
	for i, day := range report.Days {
		described.Days[i].Date = day.Name
	}
	for i, project := range report.Projects {
		described.Projects[i].Dir = project.Name
	}
	for i, model := range report.Models {
		described.Models[i].Model = model.Name
	}
	return described
}

func (c *cli) statsCommand() *cobra.Command {
	var filters app.FilterRequest
	var rows int
	cmd := &cobra.Command{
		Use: "stats", Short: "Show tokens, cost, time and disk use", Args: cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			filter, err := filters.Parse(c.caller)
			if err != nil {
				return err
			}
			stats, err := c.app.Stats(ctx, filter)
			if err != nil {
				return err
			}
			if c.json {
				return c.printJSON(describeStats(stats))
			}
			c.print(wording.StatsReport(stats, c.theme, c.width, max(rows, 1), time.Now())...)
			return nil
		}),
	}
	cmd.Flags().IntVar(&rows, "limit", defaultLimit, "rows in each table")
	addFilterFlags(cmd, &filters)
	return cmd
}
