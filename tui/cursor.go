package tui

import (
	"strconv"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

const farthest = 1 << 30

// movement is how many rows a key or the wheel moves, in a view of page rows.
func movement(msg tea.Msg, page int) (rows int, ok bool) {
	switch msg := msg.(type) {
	case tea.MouseWheelMsg:
		return map[tea.MouseButton]int{tea.MouseWheelUp: -wheelLines, tea.MouseWheelDown: wheelLines}[msg.Button], true
	case tea.KeyPressMsg:
		page = max(page-1, 1)
		for _, move := range []struct {
			key.Binding
			rows int
		}{{keys.up, -1}, {keys.down, 1}, {keys.pageUp, -page}, {keys.pageDown, page}, {keys.first, -farthest}, {keys.last, farthest}} {
			if key.Matches(msg, move.Binding) {
				return move.rows, true
			}
		}
	}
	return 0, false
}

func pressed(msg tea.Msg, bindings ...key.Binding) bool {
	press, ok := msg.(tea.KeyPressMsg)
	return ok && key.Matches(press, bindings...)
}

// cursor is a position in a list, and the first row that shows.
type cursor struct{ at, top int }

// place moves to a row, as far as the list allows, and scrolls to show it.
func (c *cursor) place(at, count, page int) {
	c.at = max(min(at, count-1), 0)
	c.top = max(min(max(c.top, c.at-page+1), c.at, count-page), 0)
}

// follow applies a movement, and reports whether msg was one. The wheel moves a list row by row.
func (c *cursor) follow(msg tea.Msg, count, page int) bool {
	rows, ok := movement(msg, page)
	if _, isWheel := msg.(tea.MouseWheelMsg); isWheel {
		rows /= wheelLines
	}
	c.place(c.at+rows, count, page)
	return ok
}

// visible iterates over the rows that show.
func (c cursor) visible(count, page int) func(func(int) bool) {
	return func(yield func(int) bool) {
		for i := c.top; i < min(count, c.top+page) && yield(i); i++ {
		}
	}
}

// scroller shows a part of some lines.
type scroller struct {
	lines []string
	top   int
}

func (s *scroller) follow(msg tea.Msg, height int) bool {
	rows, ok := movement(msg, height)
	s.top = max(min(s.top+rows, len(s.lines)-height), 0)
	return ok
}

func (s *scroller) view(height int) []string {
	top := max(min(s.top, len(s.lines)-height), 0)
	return append([]string(nil), s.lines[top:min(len(s.lines), top+height)]...)
}

// position is empty when everything shows.
func (s *scroller) position(height int) string {
	if len(s.lines) <= height {
		return ""
	}
	return strconv.Itoa(min(100, (s.top+height)*100/len(s.lines))) + "%"
}
