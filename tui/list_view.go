package tui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/wording"
	"ccs/sessions"
)

// linesPerSession is 2 in a pane that is too narrow for columns but tall enough for a second line, and otherwise 1.
func linesPerSession(f frame) int {
	const heightForTwoLines, widthForColumns = 22, 110
	if f.height >= heightForTwoLines && f.width < widthForColumns {
		return 2
	}
	return 1
}

func sessionsPerPage(f frame) int { return max(f.height/linesPerSession(f), 1) }

// rowText is the parts of a row, styled and with the query's matches highlighted. A part that a row lacks is empty.
type rowText struct {
	title, project, branch string
	// detail is the search's match, or else what the session waits for.
	detail             string
	age, context, cost string
	// amount is what the list is sorted by, unless that is the age.
	amount string
}

func (l *sessionList) styleRow(r row, projectName string, isCurrent bool, f frame) rowText {
	m := cmp.Or(r.match, &match{})
	styled := rowText{
		title:   f.Highlight(render.Line(r.Title), m.inTitle, f.Plain.Bold(isCurrent).Faint(r.Empty())),
		project: f.Highlight(projectName, m.inProject, f.Code),
		branch:  f.Highlight(render.Line(r.Facts.Branch), m.inBranch, f.Muted),
		detail:  f.Highlight(m.excerpt, m.inExcerpt, f.Muted),
		age:     f.Muted.Render(render.Age(r.LastActiveAt, f.now)),
		context: f.ContextPercent(r.Context),
	}
	if m.excerpt == "" && r.IsWaiting() {
		styled.detail = f.Warning.Render(render.Line(render.WaitWords(r.Running.Wait)))
	}
	if l.order != app.ByAge {
		styled.amount = wording.Amount(r.Session, l.order, l.costOf)
	}
	if l.order != app.ByCost && len(r.Spend) > 0 {
		styled.cost = f.Muted.Render(l.costOf(r.Session).String())
	}
	return styled
}

func (l *sessionList) costOf(s *sessions.Session) sessions.Cost { return l.rates.Cost(s.Spend...) }

// view draws the rows in view. They name their projects unless projectNames is nil.
func (l *sessionList) view(f frame, projectNames map[string]string) (lines []string) {
	const narrowestNumber = 2
	visible := slices.Collect(l.cursor.visibleRows(len(l.rows), sessionsPerPage(f)))
	if len(visible) == 0 {
		return nil
	}
	numberWidth := max(len(strconv.Itoa(visible[len(visible)-1])), narrowestNumber)
	// The cursor's mark, the space after the number and the right margin take a cell each.
	width := f.width - numberWidth - 3
	styled := make([]rowText, len(visible))
	for n, i := range visible {
		styled[n] = l.styleRow(l.rows[i], projectNames[l.rows[i].Dir], i == l.cursor.index, f)
	}
	hasTwoLines := linesPerSession(f) == 2
	columns := chooseColumns(styled, width, hasTwoLines)

	for n, i := range visible {
		r := l.rows[i]
		isCurrent := i == l.cursor.index
		number := f.Muted.Render(render.Right(strconv.Itoa(i), numberWidth)) + " "
		if l.selected[r.Key()] {
			number = f.Good.Bold(true).Render(render.Right("✓", numberWidth)) + " "
		}
		facts := drawColumns(columns, styled[n])
		titleWidth := width - render.Width(facts)
		title := f.TitleWithBadges(styled[n].title, r.Session, titleWidth)
		if !hasTwoLines {
			title = withDetail(title, styled[n].detail, titleWidth, f)
		}
		lines = append(lines, listRow(number+spread(title, facts, width), isCurrent, f))
		if hasTwoLines {
			second := render.Spaces(numberWidth+1) + secondLine(styled[n], width, f)
			lines = append(lines, listRow(second, isCurrent, f))
		}
	}
	return lines
}

// withDetail adds a row's detail to the title of a one-line row, if enough of it fits.
func withDetail(title, detail string, width int, f frame) string {
	const leastDetail = 26
	if width-render.Width(title) < leastDetail {
		return title
	}
	return joinFacts(f, title, detail)
}

// secondLine has the project, and then the detail, or else the branch and the cost. How full the context is stands below the age.
func secondLine(styled rowText, width int, f frame) string {
	const contextWidth = len("100%")
	detail := styled.detail
	figures := render.Right(styled.context, columnGap+contextWidth)
	if detail == "" {
		detail = styled.branch
		figures = render.Spaces(columnGap) + styled.cost + figures
	}
	return spread(joinFacts(f, render.CutPath(styled.project, width/3), detail), figures, width)
}

// joinFacts puts a dot between the facts that are not empty.
func joinFacts(f frame, facts ...string) string {
	facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
	return strings.Join(facts, f.Border.Render(factSeparator))
}

const factSeparator = " · "
