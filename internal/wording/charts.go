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

// StatsReport draws statistics for a terminal. Its tables of days, projects and models have at most so many rows each.
func StatsReport(report stats.Report, theme *render.Theme, width, rows int, now time.Time) []string {
	lines := statsHeading(report, theme, width)
	if len(report.Days) == 0 {
		return lines
	}
	lines = append(lines, "", theme.Heading.Render("Activity"))
	lines = append(lines, activityMap(report.Days, theme, width, now)...)
	latestFirst := slices.Clone(report.Days)
	slices.Reverse(latestFirst)
	tables := []statsTable{
		{title: "Day", rows: latestFirst, label: render.Line},
		{title: "Project", rows: report.Projects, label: render.Path, showsDisk: true},
		{title: "Model", rows: report.Models, label: render.Line},
	}
	for _, table := range tables {
		lines = append(lines, "")
		lines = append(lines, table.draw(theme, width, rows)...)
	}
	return lines
}

func statsHeading(report stats.Report, theme *render.Theme, width int) []string {
	tokens := report.Tokens
	totals := strings.Join([]string{
		render.Count(report.Sessions, "session"), render.Compact(tokens.Total()) + " tokens", report.Cost.String(),
		render.Duration(report.Active) + " active", render.Size(report.Bytes) + " on disk",
	}, " · ")
	details := fmt.Sprintf("%s in, %s out, %s cache writes, %s cache reads. Cost is an estimate at API prices of %s.",
		render.Compact(tokens.Input), render.Compact(tokens.Output),
		render.Compact(tokens.CacheWrite), render.Compact(tokens.CacheRead), config.PricesDate)
	if report.Unpriced != nil {
		details += " It leaves out unpriced models: " + render.Line(strings.Join(report.Unpriced, ", ")) + "."
	}
	return slices.Concat(render.Wrap(theme.Strong.Render(totals), width), render.Wrap(theme.Muted.Render(details), width))
}

// activityMap draws the tokens of each day up to today or, if the last activity was long ago, up to that.
func activityMap(days []*stats.Totals, theme *render.Theme, width int, now time.Time) []string {
	const longAgo = 60 * 24 * time.Hour
	tokensByDay := map[string]int64{}
	for _, day := range days {
		tokensByDay[day.Name] = day.Tokens.Total()
	}
	end := now
	lastActive, _ := time.ParseInLocation(time.DateOnly, days[len(days)-1].Name, time.Local)
	if now.Sub(lastActive) > longAgo {
		end = lastActive
	}
	return theme.HeatMap(tokensByDay, end, width)
}

// statsTable is a table with a bar in each row.
type statsTable struct {
	title     string
	rows      []*stats.Totals
	label     func(name string) string
	showsDisk bool
}

func (t statsTable) draw(theme *render.Theme, width, mostRows int) []string {
	// A table without the last column still leaves room for it, so that the tables line up.
	diskTitle := ""
	if t.showsDisk {
		diskTitle = "Disk"
	}
	bars := []render.Bar{{Label: t.title, Columns: []string{"Tokens", "Cost", "Sessions", "Active", diskTitle}}}
	for _, row := range t.rows[:min(len(t.rows), mostRows)] {
		size := ""
		if t.showsDisk {
			size = render.Size(row.Bytes)
		}
		tokens := row.Tokens.Total()
		columns := []string{render.Compact(tokens), row.Cost.String(), render.Number(row.Sessions), render.Duration(row.Active), size}
		bars = append(bars, render.Bar{Label: t.label(row.Name), Value: tokens, Columns: columns})
	}
	lines := theme.Bars(bars, width)
	if hidden := len(t.rows) - mostRows; hidden > 0 {
		lines = append(lines, theme.Muted.Render(fmt.Sprintf("and %s more", render.Number(hidden))))
	}
	return lines
}
