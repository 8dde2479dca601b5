package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"ccs/internal/config"
	"ccs/internal/render"
	"ccs/internal/stats"
	"ccs/sessions"
)

// StatsTable is the rows of one grouping.
type StatsTable struct {
	By   stats.Grouping
	Rows []*stats.Totals
}

// StatsTables returns the table of a grouping or, for the empty one, those of the overview. It may look at the disk.
func StatsTables(report stats.Report, by stats.Grouping) []StatsTable {
	if by != "" {
		return []StatsTable{{By: by, Rows: report.By(by)}}
	}
	return []StatsTable{
		{By: stats.ByDay, Rows: report.Days},
		{By: stats.ByRepository, Rows: report.By(stats.ByRepository)},
		{By: stats.ByModel, Rows: report.Models},
	}
}

// StatsReport draws statistics for a terminal. Its tables have at most so many rows each. An overview has an activity map too.
func StatsReport(report stats.Report, tables []StatsTable, theme *render.Theme, width, rows int, now time.Time) []string {
	lines := statsHeading(report, theme, width)
	if len(report.Days) == 0 {
		return lines
	}
	isOverview := len(tables) > 1
	if isOverview {
		lines = append(lines, "", theme.Heading.Render("Activity"))
		lines = append(lines, activityMap(report.Days, theme, width, now)...)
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
		render.Count(report.Sessions, "session"), render.CompactCount(tokens.Total(), "token"), report.Cost.String(),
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

// draw draws the table with a bar in each row. The bar shows what the rows are sorted by, or for periods the tokens.
func (t StatsTable) draw(theme *render.Theme, width, mostRows int) []string {
	const microdollars = 1e6
	rows := t.Rows
	if t.By.IsPeriod() {
		rows = slices.Clone(rows)
		slices.Reverse(rows)
	}
	bars := []render.Bar{{Label: t.title(), Columns: t.columnTitles()}}
	for _, row := range rows[:min(len(rows), mostRows)] {
		bar := render.Bar{Label: t.label(row), Value: int64(row.USD * microdollars), Columns: t.columns(row)}
		if t.By.IsPeriod() || rows[0].USD == 0 {
			bar.Value = row.Tokens.Total()
		}
		bars = append(bars, bar)
	}
	lines := theme.Bars(bars, width, t.hasLongLabels())
	if hidden := len(rows) - mostRows; hidden > 0 {
		lines = append(lines, theme.Muted.Render(fmt.Sprintf("and %s more", render.Number(hidden))))
	}
	return lines
}

func (t StatsTable) hasLongLabels() bool { return t.By == stats.BySession || t.By == stats.ByBranch }

func (t StatsTable) title() string {
	if t.By == stats.ByWeek {
		return "Week of"
	}
	return strings.ToUpper(string(t.By[:1])) + string(t.By[1:])
}

func (t StatsTable) label(row *stats.Totals) string {
	switch t.By {
	case stats.ByProject:
		return render.Path(row.Name)
	case stats.ByBranch:
		return render.Line(cmp.Or(row.Name, "(no branch)") + " in " + row.Repository.Name)
	}
	return render.Line(row.Name)
}

// columnTitles has an empty last title for a table without sizes, so that it lines up with the others.
func (t StatsTable) columnTitles() []string {
	switch {
	case t.By == stats.BySession:
		return []string{"Cost", "ID", "Tokens", "Active", "Disk"}
	case t.By.KeepsSessionsWhole():
		return []string{"Tokens", "Cost", "Sessions", "Active", "Disk"}
	}
	return []string{"Tokens", "Cost", "Sessions", "Active", ""}
}

func (t StatsTable) columns(row *stats.Totals) []string {
	tokens := render.Compact(row.Tokens.Total())
	size := ""
	if t.By.KeepsSessionsWhole() {
		size = render.Size(row.Bytes)
	}
	if t.By == stats.BySession {
		session := sessions.Session{ID: row.SessionID}
		return []string{row.Cost.String(), render.Line(session.ShortID()), tokens, render.Duration(row.Active), size}
	}
	return []string{tokens, row.Cost.String(), render.Number(row.Sessions), render.Duration(row.Active), size}
}
