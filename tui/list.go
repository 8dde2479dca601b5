package tui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ccs/internal/render"
	"ccs/sessions"
)

// order is what the sessions are sorted by.
type order int

const (
	byAge order = iota
	bySize
	byTokens
	orderCount
)

func (o order) String() string { return [...]string{"age", "size", "tokens"}[o] }

// row is a session in the list, and how it matched the query.
type row struct {
	*sessions.Session
	*match
}

// sessionList is the middle pane.
type sessionList struct {
	rows     []row
	order    order
	selected map[sessions.Key]bool
	cursor
}

// current is the zero row in an empty list.
func (l *sessionList) current() row {
	if l.at >= len(l.rows) {
		return row{}
	}
	return l.rows[l.at]
}

// set takes rows ordered by age or by relevance. The cursor stays on its session, and on its line of the screen.
func (l *sessionList) set(rows []row, page int) {
	switch l.order {
	case bySize:
		slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(b.Bytes, a.Bytes) })
	case byTokens:
		slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(b.Tokens.Total(), a.Tokens.Total()) })
	}
	before := l.current()
	l.rows = rows
	if before.Session != nil {
		at := slices.IndexFunc(rows, func(r row) bool { return r.Key() == before.Key() })
		if at < 0 {
			at = slices.IndexFunc(rows, func(r row) bool { return r.ID == before.ID })
		}
		if at >= 0 && l.top > 0 {
			l.top += at - l.at
		}
		if at >= 0 {
			l.at = at
		}
	}
	l.place(l.at, len(rows), page)
}

// selection is the selected sessions that show. One that a filter hides is never acted on.
func (l *sessionList) selection() (list []*sessions.Session) {
	for i := 0; len(l.selected) > 0 && i < len(l.rows); i++ {
		if l.selected[l.rows[i].Key()] {
			list = append(list, l.rows[i].Session)
		}
	}
	return list
}

// toggle selects rows or, if they all are, deselects them.
func (l *sessionList) toggle(rows []row) {
	all := !slices.ContainsFunc(rows, func(r row) bool { return !l.selected[r.Key()] })
	for _, r := range rows {
		if l.selected[r.Key()] = true; all {
			delete(l.selected, r.Key())
		}
	}
}

// rowHeight is 2 where there is the height for it and not the width for columns.
func rowHeight(f frame) int {
	if f.height >= 14 && f.width < 110 {
		return 2
	}
	return 1
}

func pageOf(f frame) int { return max(f.height/rowHeight(f), 1) }

// view names each row's project if projectNames is set.
func (l *sessionList) view(f frame, projectNames map[string]string) (lines []string) {
	numberWidth := len(strconv.Itoa(len(l.rows) - 1))
	for i := range l.visible(len(l.rows), pageOf(f)) {
		r, current := l.rows[i], i == l.at
		m := cmp.Or(r.match, &match{})
		prefix := f.Muted.Render(render.Right(strconv.Itoa(i), numberWidth)) + " "
		if l.selected[r.Key()] {
			prefix = f.Good.Bold(true).Render(render.Right("✓", numberWidth)) + " "
		}
		width := f.width - 3 - numberWidth
		title := f.Highlight(render.Line(r.Title), m.title, f.Plain.Bold(current).Faint(r.Empty()))
		project, branch := f.Highlight(projectNames[r.Dir], m.project, f.Code), f.Highlight(render.Line(r.Facts.Branch), m.branch, f.Muted)
		if rowHeight(f) == 1 {
			columns := l.columns(r, project, branch, width, f)
			lines = append(lines, cursorRow(prefix+titled(r, title, width-render.Width(columns), f)+columns, current, f))
			continue
		}
		facts := []string{f.Muted.Render(render.Age(r.LastActiveAt, f.now)), f.Muted.Render(render.Count(r.Facts.Entries, "entry")), f.Muted.Render(l.amount(r)), project, branch}
		second := strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), f.Border.Render(" · "))
		if m.excerpt != "" {
			second = facts[0] + f.Border.Render(" · ") + f.Highlight(m.excerpt, m.inExcerpt, f.Muted)
		}
		lines = append(lines, cursorRow(prefix+titled(r, title, width, f), current, f), cursorRow(render.Spaces(numberWidth+1)+render.Cut(second, width), current, f))
	}
	return lines
}

func titled(r row, title string, width int, f frame) string {
	badges := f.BadgeLine(r.Session, width*2/3)
	return render.Fit(render.Cut(title, width-render.Width(badges))+badges, width)
}

// amount is the size, or the tokens when the list is sorted by them.
func (l *sessionList) amount(r row) string {
	if l.order == byTokens {
		return render.Compact(r.Tokens.Total()) + " tok"
	}
	return render.Size(r.Bytes)
}

// columns adds facts, most useful first, while the title keeps its share of the width.
func (l *sessionList) columns(r row, project, branch string, width int, f frame) string {
	room := width - max(width*45/100, 24)
	take := func(text string, columnWidth int) string {
		if room -= columnWidth + 1; room < 0 {
			return ""
		}
		return " " + render.Fit(text, columnWidth)
	}
	number := func(text string, columnWidth int) string {
		return take(f.Muted.Render(render.Right(text, columnWidth)), columnWidth)
	}
	amountWidth := len("999 kB")
	if l.order == byTokens {
		amountWidth = len("999k tok")
	}
	age, amount := number(render.Age(r.LastActiveAt, f.now), 4), number(l.amount(r), amountWidth)
	entries := number(render.Compact(r.Facts.Entries)+"≡", 5)
	if project != "" {
		project = take(" "+project, min(max(room/2, 9), 18))
	}
	return age + entries + amount + project + take(" "+branch, min(max(room-1, 8), 18))
}
