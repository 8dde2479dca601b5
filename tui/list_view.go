package tui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ccs/internal/render"
)

// linesPerSession is 2 in a pane that is too narrow for columns but tall enough for a second line, and otherwise 1.
func linesPerSession(f frame) int {
	const heightForTwoLines, widthForColumns = 14, 110
	if f.height >= heightForTwoLines && f.width < widthForColumns {
		return 2
	}
	return 1
}

func sessionsPerPage(f frame) int { return max(f.height/linesPerSession(f), 1) }

// rowText is the parts of a row that a query can match, styled and with the matches highlighted.
type rowText struct{ title, project, branch, excerpt string }

func styleRow(r row, projectName string, isCurrent bool, f frame) rowText {
	m := cmp.Or(r.match, &match{})
	styled := rowText{
		title:   f.Highlight(render.Line(r.Title), m.inTitle, f.Plain.Bold(isCurrent).Faint(r.Empty())),
		project: f.Highlight(projectName, m.inProject, f.Code),
		branch:  f.Highlight(render.Line(r.Facts.Branch), m.inBranch, f.Muted),
	}
	if m.excerpt != "" {
		styled.excerpt = f.Highlight(m.excerpt, m.inExcerpt, f.Muted)
	}
	return styled
}

// view draws the rows in view. They name their projects unless projectNames is nil.
func (l *sessionList) view(f frame, projectNames map[string]string) (lines []string) {
	numberWidth := len(strconv.Itoa(len(l.rows) - 1))
	// The cursor's mark, the space after the number and the right margin take a cell each.
	width := f.width - numberWidth - 3
	for i := range l.cursor.visibleRows(len(l.rows), sessionsPerPage(f)) {
		r := l.rows[i]
		isCurrent := i == l.cursor.index
		number := f.Muted.Render(render.Right(strconv.Itoa(i), numberWidth)) + " "
		if l.selected[r.Key()] {
			number = f.Good.Bold(true).Render(render.Right("✓", numberWidth)) + " "
		}
		styled := styleRow(r, projectNames[r.Dir], isCurrent, f)
		if linesPerSession(f) == 1 {
			columns := l.factColumns(r, styled, width, f)
			title := titleWithBadges(r, styled.title, width-render.Width(columns), f)
			lines = append(lines, listRow(number+title+columns, isCurrent, f))
			continue
		}
		first := number + titleWithBadges(r, styled.title, width, f)
		second := render.Spaces(numberWidth+1) + render.Cut(l.factLine(r, styled, f), width)
		lines = append(lines, listRow(first, isCurrent, f), listRow(second, isCurrent, f))
	}
	return lines
}

// titleWithBadges fills a width with the title and the session's badges, and cuts the title to make room for them.
func titleWithBadges(r row, title string, width int, f frame) string {
	badges := f.BadgeLine(r.Session, width*2/3)
	return render.Fit(render.Cut(title, width-render.Width(badges))+badges, width)
}

// sizeText is the session's size in bytes, or in tokens when the list is sorted by them.
func (l *sessionList) sizeText(r row) string {
	if l.order == byTokens {
		return render.Compact(r.Tokens.Total()) + " tok"
	}
	return render.Size(r.Bytes)
}

// factLine is the second line of a two-line row. An excerpt with the match takes the place of all facts but the age.
func (l *sessionList) factLine(r row, styled rowText, f frame) string {
	separator := f.Border.Render(" · ")
	age := f.Muted.Render(render.Age(r.LastActiveAt, f.now))
	if styled.excerpt != "" {
		return age + separator + styled.excerpt
	}
	entries := f.Muted.Render(render.Count(r.Facts.Records, "entry"))
	facts := []string{age, entries, f.Muted.Render(l.sizeText(r)), styled.project, styled.branch}
	facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
	return strings.Join(facts, separator)
}

// factColumns is the right part of a one-line row. Columns get space in order of usefulness, until only the title's share is left.
func (l *sessionList) factColumns(r row, styled rowText, width int, f frame) string {
	const minTitleWidth, minProjectWidth, minBranchWidth, maxNameWidth = 24, 9, 8, 18
	spaceLeft := width - max(width*45/100, minTitleWidth)
	// Once one column does not fit, all later ones are left out too.
	column := func(content string, columnWidth int) string {
		spaceLeft -= columnWidth + 1
		if spaceLeft < 0 {
			return ""
		}
		return " " + render.Fit(content, columnWidth)
	}
	numberColumn := func(content string, columnWidth int) string {
		return column(f.Muted.Render(render.Right(content, columnWidth)), columnWidth)
	}

	sizeWidth := len("999 kB")
	if l.order == byTokens {
		sizeWidth = len("999k tok")
	}
	age := numberColumn(render.Age(r.LastActiveAt, f.now), 4)
	size := numberColumn(l.sizeText(r), sizeWidth)
	entries := numberColumn(render.Compact(r.Facts.Records)+"≡", 5)
	project := ""
	if styled.project != "" {
		project = column(" "+styled.project, min(max(spaceLeft/2, minProjectWidth), maxNameWidth))
	}
	branch := column(" "+styled.branch, min(max(spaceLeft-1, minBranchWidth), maxNameWidth))
	return age + entries + size + project + branch
}
