package cli

import (
	"context"
	"math"
	"time"

	"github.com/spf13/cobra"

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
	j := costJSON{new(math.Round(cost.USD*1e6) / 1e6), append([]string{}, cost.Unpriced...)}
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
	return totalsJSON{Tokens: t.Tokens, costJSON: describeCost(t.Cost), Sessions: t.Sessions, ActiveSeconds: int64(t.Active.Seconds()), Bytes: t.Bytes}
}

func describeStats(report stats.Report) statsJSON {
	named := func(rows []*stats.Totals, field func(*totalsJSON) *string) []totalsJSON {
		return each(rows, func(t *stats.Totals) totalsJSON {
			j := describeTotals(t)
			*field(&j) = t.Name
			return j
		})
	}
	return statsJSON{
		describeTotals(&report.Totals), config.PricesDate, named(report.Days, func(j *totalsJSON) *string { return &j.Date }),
		named(report.Projects, func(j *totalsJSON) *string { return &j.Dir }), named(report.Models, func(j *totalsJSON) *string { return &j.Model }),
	}
}

func (c *cli) statsCommand() *cobra.Command {
	var filters filterFlags
	var rows int
	cmd := &cobra.Command{
		Use: "stats", Short: "Show tokens, cost, time and disk use", Args: cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			filter, err := filters.parse()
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
	filters.register(cmd)
	return cmd
}
