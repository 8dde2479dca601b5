package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/config"
	"ccs/internal/render"
	"ccs/internal/stats"
	"ccs/internal/wording"
	"ccs/sessions"
)

type totalsJSON struct {
	Date   string          `json:"date,omitempty"`
	Dir    string          `json:"dir,omitempty"`
	Model  string          `json:"model,omitempty"`
	Tokens sessions.Tokens `json:"tokens"`
	render.CostJSON
	Sessions      int   `json:"sessions"`
	ActiveSeconds int64 `json:"activeSeconds"`
	Bytes         int64 `json:"bytes,omitempty"`
}

type statsJSON struct {
	totalsJSON
	PricesDate string         `json:"pricesDate"`
	Days       []totalsJSON   `json:"days"`
	Projects   []totalsJSON   `json:"projects"`
	Models     []totalsJSON   `json:"models"`
	By         stats.Grouping `json:"by,omitempty"`
	Groups     []groupJSON    `json:"groups,omitzero"`
}

type groupJSON struct {
	Name       string `json:"name"`
	ID         string `json:"id,omitempty"`
	Agent      string `json:"agent,omitempty"`
	Repository string `json:"repository,omitempty"`
	totalsJSON
}

func describeGroup(t *stats.Totals) groupJSON {
	return groupJSON{Name: t.Name, ID: t.SessionID, Agent: t.Agent, Repository: t.Repository.Dir, totalsJSON: describeTotals(t)}
}

func describeTotals(t *stats.Totals) totalsJSON {
	return totalsJSON{
		Tokens:        t.Tokens,
		CostJSON:      render.DescribeCost(t.Cost),
		Sessions:      t.Sessions,
		ActiveSeconds: int64(t.Active.Seconds()),
		Bytes:         t.Bytes,
	}
}

func describeStats(report stats.Report, by stats.Grouping) statsJSON {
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
	if by != "" {
		described.By = by
		described.Groups = each(report.By(by), describeGroup)
	}
	return described
}

func (c *cli) statsCommand() *cobra.Command {
	var filters app.FilterRequest
	var rows int
	var grouping string
	cmd := &cobra.Command{
		Use: "stats", Short: "Show tokens, cost, time and disk use", Args: cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			filter, err := filters.Parse(c.caller)
			if err != nil {
				return err
			}
			var by stats.Grouping
			if grouping != "" {
				by, err = stats.ParseGrouping(grouping)
				if err != nil {
					return usageError{err}
				}
			}
			report, err := c.app.Stats(ctx, filter)
			if err != nil {
				return err
			}
			if c.json {
				return c.printJSON(describeStats(report, by))
			}
			tables := wording.StatsTables(report, by)
			c.print(wording.StatsReport(report, tables, c.theme, c.width, max(rows, 1), time.Now())...)
			return nil
		}),
	}
	cmd.Flags().IntVar(&rows, "limit", defaultLimit, "rows in each table")
	cmd.Flags().StringVar(&grouping, "by", "", "one table, by `day`, week, month, repository, project, branch, session or model")
	addFilterFlags(cmd, &filters)
	return cmd
}
