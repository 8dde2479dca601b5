package wording

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ccs/internal/config"
	"ccs/internal/render"
	"ccs/internal/stats"
)

// StatsReport draws statistics for a terminal, with at most rows days, projects and models.
func StatsReport(report stats.Report, t *render.Theme, width, rows int, now time.Time) []string {
	total := report.Tokens
	lines := render.Wrap(t.Strong.Render(strings.Join([]string{
		render.Count(report.Sessions, "session"), render.Compact(total.Total()) + " tokens", report.Cost.String(),
		render.Duration(report.Active) + " active", render.Size(report.Bytes) + " on disk",
	}, " · ")), width)
	notes := fmt.Sprintf("%s in, %s out, %s cache writes, %s cache reads. Cost is an estimate at API prices of %s.",
		render.Compact(total.Input), render.Compact(total.Output), render.Compact(total.CacheWrite), render.Compact(total.CacheRead), config.PricesDate)
	if report.Unpriced != nil {
		notes += " It leaves out unpriced models: " + render.Line(strings.Join(report.Unpriced, ", ")) + "."
	}
	lines = append(lines, render.Wrap(t.Muted.Render(notes), width)...)
	if len(report.Days) == 0 {
		return lines
	}
	activity := map[string]int64{}
	for _, day := range report.Days {
		activity[day.Name] = day.Tokens.Total()
	}
	if last, _ := time.ParseInLocation(time.DateOnly, report.Days[len(report.Days)-1].Name, time.Local); now.Sub(last) > 60*24*time.Hour {
		now = last
	}
	lines = append(append(lines, "", t.Heading.Render("Activity")), t.HeatMap(activity, now, width)...)
	days := slices.Clone(report.Days)
	slices.Reverse(days)
	for _, table := range []struct {
		title string
		rows  []*stats.Totals
		name  func(string) string
	}{{"Day", days, render.Line}, {"Project", report.Projects, render.Path}, {"Model", report.Models, render.Line}} {
		bars := []render.Bar{{Label: table.title, Columns: []string{"Tokens", "Cost", "Sessions", "Active", ""}}}
		for _, row := range table.rows[:min(len(table.rows), rows)] {
			columns := []string{render.Compact(row.Tokens.Total()), row.Cost.String(), render.Number(row.Sessions), render.Duration(row.Active), ""}
			if table.title == "Project" {
				bars[0].Columns[4], columns[4] = "Disk", render.Size(row.Bytes)
			}
			bars = append(bars, render.Bar{Label: table.name(row.Name), Value: row.Tokens.Total(), Columns: columns})
		}
		lines = append(append(lines, ""), t.Bars(bars, width)...)
		if extra := len(table.rows) - rows; extra > 0 {
			lines = append(lines, t.Muted.Render(fmt.Sprintf("and %s more", render.Number(extra))))
		}
	}
	return lines
}
