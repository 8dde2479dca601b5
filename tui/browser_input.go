package tui

import tea "charm.land/bubbletea/v2"

// handleKey takes the keys that move about or change the view, and leaves the others to handleActionKey.
func (b *browser) handleKey(msg tea.Msg, f frame) effect {
	if b.search.holdingKeys {
		b.search.heldKeys = append(b.search.heldKeys, msg)
		return effect{}
	}
	if b.search.typing {
		return b.handleQueryKey(msg, f)
	}
	if moved := b.handleMovement(b.focus, msg, f); moved {
		return effect{}
	}
	switch {
	case pressed(msg, keys.complete): // Tab wraps round, and the arrows do not.
		b.focus = (b.focus + 1) % paneCount
	case pressed(msg, keys.nextPane):
		b.focus = min(b.focus+1, previewPane)
	case pressed(msg, keys.previousPane):
		b.focus = max(b.focus-1, projectsPane)
	case pressed(msg, keys.accept) && b.focus == projectsPane:
		b.focus = sessionsPane
	case pressed(msg, keys.filter):
		b.search.typing = true
		b.focus = sessionsPane
		return effect{cmd: b.startIndexing()}
	case pressed(msg, keys.fold) && b.focus == projectsPane && b.projects.length() > 0:
		b.projects.toggleFold()
		b.refreshList(f)
	case pressed(msg, keys.toggle) && b.list.current().Session != nil:
		b.list.toggleSelected([]row{b.list.current()})
		b.list.cursor.index++
	case pressed(msg, keys.toggleAll):
		b.list.toggleSelected(b.list.rows)
	case pressed(msg, keys.back) && len(b.list.selection()) > 0:
		clear(b.list.selected)
	case pressed(msg, keys.back):
		b.clearSearch(f)
	case pressed(msg, keys.sort):
		return effect{cmd: b.nextOrder(f)}
	case pressed(msg, keys.hide):
		b.scope = (b.scope + 1) % scopeCount
		b.refreshList(f)
		return effect{cmd: b.rememberView()}
	default:
		return b.handleActionKey(msg)
	}
	return effect{}
}

// handleMovement moves within a pane if msg is a movement, and reports whether it was.
func (b *browser) handleMovement(p pane, msg tea.Msg, f frame) bool {
	inner := b.paneFrame(p, f)
	switch p {
	case projectsPane:
		isMovement := b.projects.cursor.handleMovement(msg, b.projects.length(), inner.height)
		if b.projects.followCursor() {
			b.resetList(f)
		}
		return isMovement
	case sessionsPane:
		return b.list.cursor.handleMovement(msg, len(b.list.rows), sessionsPerPage(inner))
	default:
		return b.preview.scroller.handleMovement(msg, inner.height)
	}
}

// paneAt returns the pane at a position on the screen, or the focused one if none is there.
func (b *browser) paneAt(x, y int, f frame) pane {
	for p, r := range b.paneRects(f) {
		if r.contains(x, y) {
			return pane(p)
		}
	}
	return b.focus
}

// handleClick focuses the pane and picks the row under the mouse. A double click or a right click on a session opens its menu.
func (b *browser) handleClick(msg tea.MouseClickMsg, f frame) effect {
	clicked := b.paneAt(msg.X, msg.Y, f)
	inner := b.paneFrame(clicked, f)
	line := msg.Y - b.paneRects(f)[clicked].y - borderWidth
	soonAfterLast := f.now.Sub(b.lastClick) < doubleClickTime

	b.focus = clicked
	b.projectChosen = true
	b.search.typing = false
	b.lastClick = f.now
	if line < 0 || line >= inner.height {
		return effect{}
	}
	switch clicked {
	case projectsPane:
		index := b.projects.cursor.top + line
		if index < b.projects.length() && index != b.projects.cursor.index {
			b.projects.cursor.index = index
			b.projects.followCursor()
			b.resetList(f)
		} else if index == b.projects.cursor.index && b.projects.chosen.canUnfold() {
			b.projects.toggleFold()
			b.refreshList(f)
		}
	case sessionsPane:
		index := b.list.cursor.top + line/linesPerSession(inner)
		if index >= len(b.list.rows) {
			return effect{}
		}
		isDoubleClick := soonAfterLast && index == b.list.cursor.index
		b.list.cursor.index = index
		if isDoubleClick || msg.Button == tea.MouseRight {
			return b.openSessionMenu()
		}
	}
	return effect{}
}
