package render

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// Bar is a row of a bar chart.
type Bar struct {
	Label   string
	Value   int64
	Columns []string
}

// Bars draws a chart whose first row is its heading. In a narrow width it drops the last columns.
func (t *Theme) Bars(rows []Bar, width int) (lines []string) {
	const columnWidth, eighths = 10, " ▏▎▍▌▋▊▉"
	labelWidth := min(max(width/4, 12), 32)
	columns := min(len(rows[0].Columns), (width-labelWidth-4)/columnWidth)
	barWidth, most := min(width-labelWidth-1-columns*columnWidth, 40), int64(1)
	for _, row := range rows {
		most = max(most, row.Value)
	}
	for i, row := range rows {
		length := int(float64(row.Value) / float64(most) * float64(barWidth*8))
		bar := strings.Repeat("█", length/8) + strings.TrimSpace(string([]rune(eighths)[length%8]))
		line := Fit(CutLeft(row.Label, labelWidth), labelWidth) + " " + Fit(t.Accent.Render(bar), barWidth)
		if i == 0 {
			line = t.Heading.Render(row.Label) + Spaces(labelWidth+1+barWidth-Width(row.Label))
		}
		for _, column := range row.Columns[:max(columns, 0)] {
			line += Right(t.Plain.Faint(i == 0).Render(column), columnWidth)
		}
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return lines
}

// Levels maps values to 1 to 4 by their quartile, so one great day does not flatten the rest. 0 stays 0.
func Levels(byDay map[string]int64) func(value int64) int {
	values := slices.Sorted(maps.Values(byDay))
	return func(value int64) int {
		if value <= 0 {
			return 0
		}
		above, _ := slices.BinarySearch(values, value+1)
		return (above*4 + len(values) - 1) / len(values)
	}
}

// HeatMap draws a column for each week up to a day, as many as fit in a width. Its keys are dates.
func (t *Theme) HeatMap(byDay map[string]int64, last time.Time, width int) []string {
	weeks, level := min((width-4)/2, 53), Levels(byDay)
	first := last.AddDate(0, 0, -(int(last.Weekday())+6)%7-7*(weeks-1))
	lines := []string{"    ", "Mon ", "    ", "Wed ", "    ", "Fri ", "    ", "Sun "}
	for week := range weeks {
		if monday := first.AddDate(0, 0, 7*week); monday.Day() <= 7 && week < weeks-1 {
			lines[0] = Fit(lines[0], 4+2*week) + monday.Format("Jan")
		}
	}
	for i := range lines {
		lines[i] = t.Muted.Render(lines[i])
	}
	for i := 0; i < weeks*7 && !first.AddDate(0, 0, i).After(last); i++ {
		cell := t.Border.Render("· ")
		if n := level(byDay[first.AddDate(0, 0, i).Format(time.DateOnly)]); n > 0 {
			cell = t.Accent.Render([]string{"░░", "▒▒", "▓▓", "██"}[n-1])
		}
		lines[1+i%7] += cell
	}
	return lines
}
