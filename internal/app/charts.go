package app

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ccs/internal/catalog"
	"ccs/internal/config"
	"ccs/internal/render"
)

// StatsReport draws statistics for a terminal, with at most rows days, projects and models.
func StatsReport(stats catalog.Stats, t *render.Theme, width, rows int, now time.Time) []string {
	total := stats.Tokens
	lines := render.Wrap(t.Strong.Render(strings.Join([]string{
		render.Count(stats.Sessions, "session"), render.Compact(total.Total()) + " tokens", stats.Cost.String(),
		render.Duration(stats.Active) + " active", render.Size(stats.Bytes) + " on disk",
	}, " · ")), width)
	notes := fmt.Sprintf("%s in, %s out, %s cache writes, %s cache reads. Cost is an estimate at API prices of %s.",
		render.Compact(total.Input), render.Compact(total.Output), render.Compact(total.CacheWrite), render.Compact(total.CacheRead), config.PricesDate)
	if stats.Unpriced != nil {
		notes += " It leaves out unpriced models: " + render.Line(strings.Join(stats.Unpriced, ", ")) + "."
	}
	lines = append(lines, render.Wrap(t.Muted.Render(notes), width)...)
	if len(stats.Days) == 0 {
		return lines
	}
	activity := map[string]int64{}
	for _, day := range stats.Days {
		activity[day.Name] = day.Tokens.Total()
	}
	if last, _ := time.ParseInLocation(time.DateOnly, stats.Days[len(stats.Days)-1].Name, time.Local); now.Sub(last) > 60*24*time.Hour {
		now = last
	}
	lines = append(append(lines, "", t.Heading.Render("Activity")), t.HeatMap(activity, now, width)...)
	days := slices.Clone(stats.Days)
	slices.Reverse(days)
	for _, table := range []struct {
		title string
		rows  []*catalog.Totals
		name  func(string) string
	}{{"Day", days, render.Line}, {"Project", stats.Projects, render.Path}, {"Model", stats.Models, render.Line}} {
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
