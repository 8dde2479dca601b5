package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"
)

func (b *browser) typeQuery(msg tea.Msg, f frame) effect {
	press, isKey := msg.(tea.KeyPressMsg)
	switch {
	case pressed(msg, keys.back):
		b.clearQuery(f)
	case pressed(msg, keys.accept, keys.complete):
		if b.typing = false; !b.answered {
			b.held = []tea.Msg{}
		}
	case isKey && press.Text == "" && pressed(msg, keys.up, keys.down, bind("", "", "pgup", "pgdown")):
		b.move(sessionsPane, msg, f)
	default:
		empty := b.query.Value() == ""
		if !b.query.edit(msg) {
			break
		}
		if empty {
			b.projects.at = 0 // A search is for something whose project one has forgotten.
		}
		b.answered = false
		return b.startFilter()
	}
	return effect{}
}

func (b *browser) clearQuery(f frame) {
	b.cancelFilter()
	b.query.set("")
	b.typing, b.matches, b.answered = false, nil, true
	b.generation++
	b.refill(f)
}

// startFilter matches in the background, and drops the work on the query before.
func (b *browser) startFilter() effect {
	b.cancelFilter()
	b.generation++
	var ctx context.Context
	ctx, b.cancelFilter = context.WithCancel(b.ctx)
	generation, query, list, names := b.generation, b.query.Value(), b.data.Sessions, b.projects.names
	return effect{cmd: func() tea.Msg { return filteredMsg{generation, filterSessions(ctx, query, list, names)} }}
}

func (b *browser) filtered(msg filteredMsg, f frame) effect {
	if msg.generation != b.generation {
		return effect{}
	}
	if b.matches = msg.rows; b.answered {
		b.refill(f)
		return effect{}
	}
	b.restart(f)
	held := b.held
	b.answered, b.held = true, nil
	return effect{replay: held}
}
