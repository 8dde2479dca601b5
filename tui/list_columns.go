package tui

import (
	"slices"
	"strings"

	"ccs/internal/render"
)

const columnGap = 2

// column is one of the facts to the right of the titles.
type column struct {
	text func(rowText) string
	// place orders the columns from left to right.
	place int
	// widest is set for a name, which is cut to fit. A figure is never cut, and is aligned to the right.
	widest int
	// titleNeeds is how wide the titles must stay for the column to be shown.
	titleNeeds int
	width      int
}

// chooseColumns picks the columns that there is room for, each as wide as the rows in view need. The titles come first.
func chooseColumns(rows []rowText, width int, hasSecondLine bool) (chosen []column) {
	const leastTitle, fairTitle, goodTitle, fullTitle, widestName = 12, 28, 50, 64, 24
	nameWidth := min(width/6, widestName)
	age := column{text: func(r rowText) string { return r.age }, place: 6, titleNeeds: leastTitle}
	amount := column{text: func(r rowText) string { return r.amount }, place: 4, titleNeeds: leastTitle}
	project := column{text: func(r rowText) string { return r.project }, place: 1, widest: nameWidth, titleNeeds: leastTitle}
	context := column{text: func(r rowText) string { return r.context }, place: 5, titleNeeds: fairTitle}
	cost := column{text: func(r rowText) string { return r.cost }, place: 3, titleNeeds: goodTitle}
	branch := column{text: func(r rowText) string { return r.branch }, place: 2, widest: nameWidth, titleNeeds: fullTitle}

	mostUsefulFirst := []column{age, amount, project, context, cost, branch}
	if hasSecondLine {
		mostUsefulFirst = []column{age, amount}
	}
	for _, c := range mostUsefulFirst {
		for _, r := range rows {
			c.width = max(c.width, render.Width(c.text(r)))
		}
		if c.widest > 0 {
			c.width = min(c.width, c.widest)
		}
		titleWidth := width - c.width - columnGap
		if c.width > 0 && titleWidth >= c.titleNeeds {
			chosen = append(chosen, c)
			width = titleWidth
		}
	}
	slices.SortFunc(chosen, func(a, b column) int { return a.place - b.place })
	return chosen
}

func drawColumns(columns []column, r rowText) string {
	var line strings.Builder
	for _, c := range columns {
		line.WriteString(render.Spaces(columnGap))
		text := c.text(r)
		switch {
		case c.widest == 0:
			line.WriteString(render.Right(text, c.width))
		case strings.Contains(text, "/"): // The end of a path or a branch says most.
			line.WriteString(render.Fit(render.CutPath(text, c.width), c.width))
		default:
			line.WriteString(render.Fit(text, c.width))
		}
	}
	return line.String()
}
