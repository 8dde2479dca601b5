package tui

import (
	"slices"

	"ccs/internal/app"
	"ccs/internal/config"
	"ccs/internal/search"
	"ccs/sessions"
)

// row is a session in the list.
type row struct {
	*sessions.Session
	// match says how the session matched the query. It is nil when there is no query.
	match *match
}

// snippet returns the row's full-text match, or nil.
func (r row) snippet() *search.Snippet {
	if r.match == nil {
		return nil
	}
	return r.match.snippet
}

// conversationSnippet returns the row's full-text match if that is in a message, and otherwise nil.
func (r row) conversationSnippet() *search.Snippet {
	if snippet := r.snippet(); snippet != nil && snippet.Readable() {
		return snippet
	}
	return nil
}

// sessionList is the middle pane.
type sessionList struct {
	rows  []row
	order app.Order
	rates config.Rates
	// waitingFirst puts the waiting sessions at the top, whatever the order.
	waitingFirst bool
	selected     map[sessions.Key]bool
	cursor       cursor
}

// current returns the row under the cursor. In an empty list, that is a row with no session.
func (l *sessionList) current() row {
	if l.cursor.index >= len(l.rows) {
		return row{}
	}
	return l.rows[l.cursor.index]
}

// set replaces the rows, which must be ordered by age or by relevance.
// The cursor stays on its session and, if the list is scrolled, on its line of the screen.
func (l *sessionList) set(rows []row, pageSize int) {
	rows = app.Sorted(rows, func(r row) *sessions.Session { return r.Session }, l.order, l.rates)
	if l.waitingFirst {
		slices.SortStableFunc(rows, func(a, b row) int { return sessions.CompareWaitingFirst(a.Session, b.Session) })
	}
	newIndex := indexOfSession(rows, l.current().Session)
	l.rows = rows
	if newIndex >= 0 {
		if l.cursor.top > 0 {
			l.cursor.top += newIndex - l.cursor.index
		}
		l.cursor.index = newIndex
	}
	l.cursor.clamp(len(rows), pageSize)
}

// indexOfSession finds a session among rows, even if it has been moved since. It returns -1 if it is not there, or is nil.
func indexOfSession(rows []row, s *sessions.Session) int {
	if s == nil {
		return -1
	}
	if i := slices.IndexFunc(rows, func(r row) bool { return r.Key() == s.Key() }); i >= 0 {
		return i
	}
	return slices.IndexFunc(rows, func(r row) bool { return r.ID == s.ID })
}

// selection returns the selected sessions that are in the list. One that a filter hides is never acted on.
func (l *sessionList) selection() []*sessions.Session {
	if len(l.selected) == 0 {
		return nil
	}
	var list []*sessions.Session
	for _, r := range l.rows {
		if l.selected[r.Key()] {
			list = append(list, r.Session)
		}
	}
	return list
}

// toggleSelected selects the rows, or deselects them if all of them were selected.
func (l *sessionList) toggleSelected(rows []row) {
	anyUnselected := slices.ContainsFunc(rows, func(r row) bool { return !l.selected[r.Key()] })
	for _, r := range rows {
		if anyUnselected {
			l.selected[r.Key()] = true
		} else {
			delete(l.selected, r.Key())
		}
	}
}
