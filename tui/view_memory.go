package tui

import (
	"log/slog"
	"sync"
	"sync/atomic"

	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
)

// viewMemory stores the list's order and scope for the next start.
type viewMemory struct {
	// unsaved is the latest view, until it is written. Keys never wait for the disk, and an older view never replaces a newer.
	unsaved atomic.Pointer[app.View]
	writing sync.Mutex
}

// restoreView sets the order and the scope as they were last time. What it does not know stays at the default.
func (b *browser) restoreView() {
	view := b.app.LastView()
	b.order, _ = app.ParseOrder(view.Sort)
	b.scope = parseScope(view.Show)
}

// rememberView returns the command that stores the order and the scope.
func (b *browser) rememberView() tea.Cmd {
	b.memory.unsaved.Store(&app.View{Sort: b.order.String(), Show: b.scope.name()})
	return func() tea.Msg {
		b.saveView()
		return nil
	}
}

// saveView writes the latest view, if that has not been done.
func (b *browser) saveView() {
	b.memory.writing.Lock()
	defer b.memory.writing.Unlock()
	view := b.memory.unsaved.Swap(nil)
	if view == nil {
		return
	}
	if err := b.app.RememberView(*view); err != nil {
		slog.Debug("tui could not remember its view", "error", err)
	}
}

// nextOrder sorts the list by the next order. One that is chosen during a search ends with it, so that each search starts by relevance.
func (b *browser) nextOrder(f frame) tea.Cmd {
	b.list.order = b.list.order.Next()
	if b.search.query() == "" {
		b.order = b.list.order
	}
	b.resetList(f)
	return b.rememberView()
}
