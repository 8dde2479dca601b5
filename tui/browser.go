package tui

import (
	"context"
	"slices"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"ccs/sessions"
)

// browser is the three panes.
type browser struct {
	env
	data     sessionsLoadedMsg
	focus    pane
	projects projectList
	list     sessionList
	preview  preview
	// hideNoise hides sdk and empty sessions.
	hideNoise bool
	// touched is set once the user has moved, after which the app no longer picks the project.
	touched   bool
	lastClick time.Time
	// busy is set by the first key, after which no dialog opens unasked.
	busy bool
	// follow is a session to go to when it appears.
	follow string

	query  field
	typing bool
	// matches answers the query numbered generation, or an earlier one until that is done.
	matches      []row
	generation   int
	cancelFilter context.CancelFunc
	// answered is false while a newer query runs. An enter pressed meanwhile waits for it.
	answered bool
	held     []tea.Msg
	fullText
}

type filteredMsg struct {
	generation int
	rows       []row
}

func newBrowser(e env) *browser {
	return &browser{
		env: e, focus: sessionsPane, preview: preview{env: e}, cancelFilter: func() {}, answered: true,
		list:  sessionList{selected: map[sessions.Key]bool{}},
		query: newField("", `a title, anything said or done, "a phrase", -not, file:PATH`),
	}
}

func (b *browser) panes(f frame) [paneCount]rect {
	if b.typing || b.query.Value() != "" || len(b.data.expiring) > 0 {
		f.height--
	}
	return layout(f.width, f.height, b.focus)
}

// inside is a pane's frame. A pane that is not shown keeps the page size that it would have.
func (b *browser) inside(p pane, f frame) frame {
	r := b.panes(f)[p]
	if r.width == 0 {
		r.height = f.height
	}
	return r.inside(f)
}

func (b *browser) update(msg tea.Msg, f frame) effect {
	var e effect
	switch msg := msg.(type) {
	case sessionsLoadedMsg:
		e = b.load(msg, f)
	case filteredMsg:
		e = b.filtered(msg, f)
	case searchedMsg:
		e = b.searched(msg, f)
	case indexTickMsg:
		return effect{cmd: b.indexing.tick()}
	case summaryLoadedMsg:
		return effect{cmd: b.preview.receiveSummary(msg, b.inside(previewPane, f))}
	case previewLoadedMsg:
		return effect{cmd: b.preview.receive(msg, b.inside(previewPane, f))}
	case changedMsg:
		b.changed(msg)
	case orphansHereMsg:
		return b.offerRelink(msg)
	case tea.MouseClickMsg:
		e = b.click(msg, f)
	case tea.MouseWheelMsg:
		b.move(b.paneAt(msg.X, msg.Y, f), msg, f)
	case tea.KeyPressMsg, tea.PasteMsg:
		b.touched, b.busy = true, true
		e = b.press(msg, f)
	case resizedMsg:
	default:
		return effect{}
	}
	b.projects.place(b.projects.at, b.projects.len(), b.inside(projectsPane, f).height)
	b.list.place(b.list.at, len(b.list.rows), pageOf(b.inside(sessionsPane, f)))
	b.preview.find = b.find
	e.cmd = tea.Batch(e.cmd, b.narrow(), b.preview.show(b.list.current(), b.inside(previewPane, f)))
	return e
}

func (b *browser) load(msg sessionsLoadedMsg, f frame) effect {
	if msg.err != nil {
		b.data.err = msg.err
		return effect{}
	}
	changed := msg.Version != b.data.Version || b.data.here == "" || msg.Unread != b.data.Unread
	var e effect
	if msg.Unread == 0 && (b.data.here == "" || b.data.Unread > 0) {
		e.cmd = func() tea.Msg { return orphansHereMsg(b.app.OrphansLike(b.ctx, msg.here, msg.projects)) }
	}
	b.data = msg
	page := b.inside(projectsPane, f).height
	b.projects.set(msg.projects, page)
	if !b.touched {
		// Until the scan ends, a newer session may still turn up.
		changed, b.list.rows, b.list.at = true, nil, 0
		b.projects.show(msg.here, page)
		b.touched = msg.Unread == 0
	}
	switch {
	case !changed:
	case b.query.Value() != "":
		e.cmd = tea.Batch(e.cmd, b.startFilter().cmd)
	default:
		b.refill(f)
	}
	return e
}

func (b *browser) changed(msg changedMsg) {
	clear(b.list.selected)
	if len(msg.Sessions) == 1 && msg.Sessions[0].Before == nil {
		b.follow = msg.Sessions[0].ID
	}
}

// refill rebuilds the list from the data, the query, the project and the settings.
func (b *browser) refill(f frame) {
	rows := withHits(b.matches, b.results)
	if b.query.Value() == "" {
		rows = make([]row, len(b.data.Sessions))
		for i, s := range b.data.Sessions {
			rows[i].Session = s
		}
	}
	keep := func(wanted func(*sessions.Session) bool) {
		kept := make([]row, 0, len(rows))
		for _, r := range rows {
			if wanted(r.Session) {
				kept = append(kept, r)
			}
		}
		rows = kept
	}
	if b.hideNoise {
		keep(func(s *sessions.Session) bool {
			return !s.Facts.SDK && !s.Empty() && s.Origin != sessions.PromptsOnly
		})
	}
	b.projects.count(rows)
	keep(b.projects.has)
	b.list.set(rows, pageOf(b.inside(sessionsPane, f)))
	if b.follow != "" {
		if at := slices.IndexFunc(rows, func(r row) bool { return r.ID == b.follow }); at >= 0 {
			b.list.at, b.follow = at, ""
		}
	}
}

// restart refills the list and goes to its first row.
func (b *browser) restart(f frame) {
	b.list.rows, b.list.cursor = nil, cursor{}
	b.refill(f)
}

func (b *browser) press(msg tea.Msg, f frame) effect {
	if b.held != nil {
		b.held = append(b.held, msg)
		return effect{}
	}
	if b.typing {
		return b.typeQuery(msg, f)
	}
	switch {
	case b.move(b.focus, msg, f):
	case pressed(msg, keys.complete):
		b.focus = (b.focus + 1) % paneCount
	case pressed(msg, keys.nextPane):
		b.focus = min(b.focus+1, previewPane)
	case pressed(msg, keys.previousPane):
		b.focus = max(b.focus-1, projectsPane)
	case pressed(msg, keys.accept) && b.focus == projectsPane:
		b.focus = sessionsPane
	case pressed(msg, keys.filter):
		b.typing, b.focus = true, sessionsPane
		return b.startIndexing()
	case pressed(msg, keys.toggle) && b.list.current().Session != nil:
		b.list.toggle([]row{b.list.current()})
		b.list.at++
	case pressed(msg, keys.toggleAll):
		b.list.toggle(b.list.rows)
	case pressed(msg, keys.back) && len(b.list.selection()) > 0:
		clear(b.list.selected)
	case pressed(msg, keys.back):
		b.clearQuery(f)
	case pressed(msg, keys.sort):
		b.list.order = (b.list.order + 1) % orderCount
		b.restart(f)
	case pressed(msg, keys.hide):
		b.hideNoise = !b.hideNoise
		b.refill(f)
	default:
		return b.act(msg)
	}
	return effect{}
}

// move applies a movement to a pane, and reports whether msg was one.
func (b *browser) move(p pane, msg tea.Msg, f frame) (moved bool) {
	inner := b.inside(p, f)
	switch p {
	case projectsPane:
		before := b.projects.at
		if moved = b.projects.follow(msg, b.projects.len(), inner.height); b.projects.at != before {
			b.restart(f)
		}
	case sessionsPane:
		moved = b.list.follow(msg, len(b.list.rows), pageOf(inner))
	default:
		moved = b.preview.follow(msg, inner.height)
	}
	return moved
}

func (b *browser) paneAt(x, y int, f frame) pane {
	for p, r := range b.panes(f) {
		if r.contains(x, y) {
			return pane(p)
		}
	}
	return b.focus
}

func (b *browser) click(msg tea.MouseClickMsg, f frame) effect {
	p := b.paneAt(msg.X, msg.Y, f)
	line, inner, again := msg.Y-b.panes(f)[p].y-1, b.inside(p, f), f.now.Sub(b.lastClick) < doubleClick
	b.focus, b.touched, b.typing, b.lastClick = p, true, false, f.now
	if line < 0 || line >= inner.height {
		return effect{}
	}
	if at := b.projects.top + line; p == projectsPane && at < b.projects.len() && at != b.projects.at {
		b.projects.at = at
		b.restart(f)
	}
	if at := b.list.top + line/rowHeight(inner); p == sessionsPane && at < len(b.list.rows) {
		again, b.list.at = again && at == b.list.at, at
		if again || msg.Button == tea.MouseRight {
			return b.openMenu()
		}
	}
	return effect{}
}

func (b *browser) hints() []key.Binding {
	if b.typing {
		return []key.Binding{bind("↑↓", "pick"), as(keys.accept, "done"), as(keys.back, "clear")}
	}
	hints := []key.Binding{keys.accept, keys.filter, keys.read, keys.move, keys.remove, keys.undo, keys.toggle, as(keys.sort, "sort"), as(keys.complete, "pane")}
	switch {
	case b.focus == projectsPane:
		hints = []key.Binding{as(keys.accept, "sessions"), as(keys.move, "move project"), as(keys.relink, "relink"), keys.filter, keys.undo}
	case len(b.list.selected) > 0:
		hints = []key.Binding{keys.toggle, keys.toggleAll, keys.move, keys.remove, keys.export, as(keys.back, "deselect")}
	}
	return append(hints, keys.help, keys.quit)
}
