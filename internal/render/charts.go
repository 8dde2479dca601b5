package render

import (
	"fmt"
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
// Long labels, such as titles, get half the width and are cut at their end. Others are cut at their start, as suits a path.
func (t *Theme) Bars(rows []Bar, width int, hasLongLabels bool) (lines []string) {
	const (
		narrowestLabel, widestLabel = 12, 32
		narrowestBar, widestBar     = 3, 40
		columnWidth                 = 10
	)
	labelWidth := min(max(width/4, narrowestLabel), widestLabel)
	cutLabel := CutPath
	if hasLongLabels {
		labelWidth = max(width/2, narrowestLabel)
		cutLabel = Cut
	}
	afterLabel := width - labelWidth - 1
	columns := min(len(rows[0].Columns), (afterLabel-narrowestBar)/columnWidth)
	barWidth := min(afterLabel-columns*columnWidth, widestBar)
	largest := int64(1)
	for _, row := range rows {
		largest = max(largest, row.Value)
	}
	for i, row := range rows {
		isHeading := i == 0
		var line string
		if isHeading {
			line = t.Heading.Render(row.Label) + Spaces(labelWidth+1+barWidth-Width(row.Label))
		} else {
			bar := drawBar(float64(row.Value)/float64(largest), barWidth)
			line = Fit(cutLabel(row.Label, labelWidth), labelWidth) + " " + Fit(t.Accent.Render(bar), barWidth)
		}
		for _, column := range row.Columns[:max(columns, 0)] {
			line += Right(t.Plain.Faint(isHeading).Render(column), columnWidth)
		}
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return lines
}

// drawBar fills a share of a width, to an eighth of a cell.
func drawBar(share float64, width int) string {
	partialCells := [8]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}
	eighths := int(share * float64(max(width, 0)*8))
	return strings.Repeat("█", eighths/8) + partialCells[eighths%8]
}

// Levels maps values to 1 to 4 by their quartile, so one great day does not flatten the rest. 0 stays 0.
func Levels(byDay map[string]int64) func(value int64) int {
	values := slices.Sorted(maps.Values(byDay))
	return func(value int64) int {
		if value <= 0 {
			return 0
		}
		notLarger, _ := slices.BinarySearch(values, value+1)
		return (notLarger*4 + len(values) - 1) / len(values) // The division rounds up.
	}
}

// HeatMap draws a column for each week up to the last day, as many as fit in a width. The keys of byDay are dates.
func (t *Theme) HeatMap(byDay map[string]int64, last time.Time, width int) []string {
	const labelWidth, cellWidth, mostWeeks = 4, 2, 53
	weeks := min((width-labelWidth)/cellWidth, mostWeeks)
	daysSinceMonday := (int(last.Weekday()) + 6) % 7
	firstMonday := last.AddDate(0, 0, -daysSinceMonday-7*(weeks-1))

	// A month is named above its first Monday. The last column has no room for a name.
	months := Spaces(labelWidth)
	for week := range weeks - 1 {
		if monday := firstMonday.AddDate(0, 0, 7*week); monday.Day() <= 7 {
			months = Fit(months, labelWidth+cellWidth*week) + monday.Format("Jan")
		}
	}

	weekdays := []string{"Mon ", "    ", "Wed ", "    ", "Fri ", "    ", "Sun "}
	for i, label := range weekdays {
		weekdays[i] = t.Muted.Render(label)
	}
	shades := []string{"░░", "▒▒", "▓▓", "██"}
	levelOf := Levels(byDay)
	for i := range weeks * 7 {
		date := firstMonday.AddDate(0, 0, i)
		if date.After(last) {
			break
		}
		cell := t.Border.Render("· ")
		if level := levelOf(byDay[date.Format(time.DateOnly)]); level > 0 {
			cell = t.Accent.Render(shades[level-1])
		}
		weekdays[i%7] += cell
	}
	return append([]string{t.Muted.Render(months)}, weekdays...)
}

// Progress is a bar of a width, with a percentage after it.
func Progress(done, total int64, width int) string {
	share := min(float64(done)/float64(max(total, 1)), 1)
	filled := int(share * float64(width))
	return fmt.Sprintf("%s%s %3.0f%%", strings.Repeat("█", filled), strings.Repeat("░", width-filled), share*100)
}
