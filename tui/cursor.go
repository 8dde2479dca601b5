package tui

import (
	"iter"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"
)

// allTheWay is more rows than any list has.
const allTheWay = 1 << 30

// movement returns how many rows a key or the wheel moves down, in a view of pageSize rows. ok is false for any other message.
func movement(msg tea.Msg, pageSize int) (rows int, ok bool) {
	if wheel, isWheel := msg.(tea.MouseWheelMsg); isWheel {
		switch wheel.Button {
		case tea.MouseWheelUp:
			return -wheelLines, true
		case tea.MouseWheelDown:
			return wheelLines, true
		}
		return 0, true
	}
	page := max(pageSize-1, 1) // One row of the old page stays in view.
	switch {
	case pressed(msg, keys.up):
		return -1, true
	case pressed(msg, keys.down):
		return 1, true
	case pressed(msg, keys.pageUp):
		return -page, true
	case pressed(msg, keys.pageDown):
		return page, true
	case pressed(msg, keys.first):
		return -allTheWay, true
	case pressed(msg, keys.last):
		return allTheWay, true
	}
	return 0, false
}

// cursor is a position in a list. Its methods take the length of the list, and how many of its rows fit in the view.
type cursor struct {
	// index is the current row, and top is the first row in view.
	index, top int
}

// moveTo goes to a row, as far as the list allows, and scrolls to show it.
func (c *cursor) moveTo(index, length, pageSize int) {
	c.index = max(min(index, length-1), 0)
	c.top = max(c.top, c.index-pageSize+1)
	c.top = min(c.top, c.index, length-pageSize)
	c.top = max(c.top, 0)
}

// clamp brings the cursor back inside the list and into view, after either has changed.
func (c *cursor) clamp(length, pageSize int) { c.moveTo(c.index, length, pageSize) }

// handleMovement moves the cursor if msg is a movement, and reports whether it was. The wheel moves one row at a time.
func (c *cursor) handleMovement(msg tea.Msg, length, pageSize int) bool {
	rows, ok := movement(msg, pageSize)
	if _, isWheel := msg.(tea.MouseWheelMsg); isWheel {
		rows /= wheelLines
	}
	c.moveTo(c.index+rows, length, pageSize)
	return ok
}

// visibleRows iterates over the indexes of the rows in view.
func (c cursor) visibleRows(length, pageSize int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := c.top; i < min(length, c.top+pageSize); i++ {
			if !yield(i) {
				return
			}
		}
	}
}

// scroller shows a part of some lines, with no cursor.
type scroller struct {
	lines []string
	// top is the first line in view.
	top int
}

// handleMovement scrolls if msg is a movement, and reports whether it was.
func (s *scroller) handleMovement(msg tea.Msg, height int) bool {
	rows, ok := movement(msg, height)
	s.top = max(min(s.top+rows, len(s.lines)-height), 0)
	return ok
}

// visibleLines returns a copy of the lines in view.
func (s *scroller) visibleLines(height int) []string {
	top := max(min(s.top, len(s.lines)-height), 0)
	return slices.Clone(s.lines[top:min(len(s.lines), top+height)])
}

// percentage says how far down the view ends, such as "40%". It is empty when everything is in view.
func (s *scroller) percentage(height int) string {
	if len(s.lines) <= height {
		return ""
	}
	return strconv.Itoa(min(100, (s.top+height)*100/len(s.lines))) + "%"
}
