package web

import (
	"fmt"
	"strconv"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"ccs/internal/render"
)

// bar is a day in a chart.
type bar struct {
	Label string
	// Height is a percentage of the chart's height.
	Height int64
	Idle   bool
}

// dailyChart returns a bar for each of the given number of days, which end on lastDay. values is keyed by date, such as "2026-01-31".
// unit is a noun in the singular.
func dailyChart(values map[string]int64, lastDay time.Time, days int, unit string) []bar {
	const minHeight = 4 // An idle day still shows.
	dates := make([]string, days)
	highest := int64(1)
	for i := range dates {
		dates[i] = lastDay.AddDate(0, 0, i+1-days).Format(time.DateOnly)
		highest = max(highest, values[dates[i]])
	}
	bars := make([]bar, days)
	for i, date := range dates {
		value := values[date]
		bars[i] = bar{
			Label:  date + ": " + render.CompactCount(value, unit),
			Height: minHeight + (100-minHeight)*value/highest,
			Idle:   value == 0,
		}
	}
	return bars
}

// chartHTML draws the bars, each one unit wide with its gap, and 100 units high at most.
func chartHTML(bars []bar) g.Node {
	var rectangles g.Group
	for i, day := range bars {
		rectangles = append(rectangles, g.El("rect",
			g.Attr("x", strconv.Itoa(i)+".1"), h.Width("0.8"),
			g.Attr("y", "0"), h.Height(strconv.FormatInt(day.Height, 10)),
			g.If(day.Idle, h.Class("idle")),
			h.TitleEl(g.Text(day.Label)),
		))
	}
	return h.SVG(h.Class("chart"),
		g.Attr("viewBox", fmt.Sprintf("0 0 %d 100", len(bars))), g.Attr("preserveAspectRatio", "none"),
		h.Role("img"), h.Aria("label", fmt.Sprintf("Activity over %d days", len(bars))),
		rectangles,
	)
}
