package tui

import (
	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/internal/config"
	"ccs/internal/search"
	"ccs/sessions"
)

// preview is the right pane. It shows a session's facts at once, and its summary and some turns when they have been read.
type preview struct {
	env
	row   row
	rates config.Rates
	// The summary is read separately from the turns, since the first summary of a huge session takes a moment.
	summary summaryLoadedMsg
	turns   turnsLoadedMsg
	// Only one read of each kind runs at a time, so a key that is held down does not queue one for every row that it passes.
	loadingSummary, loadingTurns bool
	// find locates the search's matches, to highlight them.
	find     finder
	scroller scroller
}

type turnsLoadedMsg struct {
	row     row
	preview app.Preview
	err     error
}

type summaryLoadedMsg struct {
	session *sessions.Session
	summary sessions.Summary
}

// sameTurns reports whether the preview would show the same turns for both rows.
func sameTurns(a, b row) bool {
	if a.Session == nil || b.Session == nil {
		return a.Session == b.Session
	}
	sameContent := a.Key() == b.Key() && a.Origin == b.Origin && a.Bytes == b.Bytes
	return sameContent && samePosition(a.conversationSnippet(), b.conversationSnippet())
}

// samePosition reports whether two snippets are in the same message, or are both nil.
func samePosition(a, b *search.Snippet) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.File == b.File && a.Offset == b.Offset
}

// sameSummary reports whether a summary of a also holds for b.
func sameSummary(a, b *sessions.Session) bool {
	return a != nil && b != nil && a.ID == b.ID && a.Revision == b.Revision && a.SummaryKey == b.SummaryKey
}

// show draws what is known of a row, and returns the command that reads the rest.
func (p *preview) show(r row, f frame) tea.Cmd {
	sameSession := p.row.Session != nil && r.Session != nil && p.row.ID == r.ID
	if !sameSession {
		p.scroller.top = 0
		p.turns = turnsLoadedMsg{}
		p.summary = summaryLoadedMsg{}
	}
	p.row = r
	p.scroller.lines = p.draw(f)
	if r.Session == nil {
		return nil
	}
	return tea.Batch(p.loadSummary(r.Session), p.loadTurns(r))
}

func (p *preview) loadSummary(s *sessions.Session) tea.Cmd {
	if p.loadingSummary || sameSummary(p.summary.session, s) {
		return nil
	}
	p.loadingSummary = true
	return func() tea.Msg {
		summary, _ := p.app.Summary(s) // If the transcript cannot be read, loadTurns reports that.
		return summaryLoadedMsg{session: s, summary: summary}
	}
}

// receiveSummary uses a summary if the cursor is still on its session. Otherwise show asks for the right one.
func (p *preview) receiveSummary(msg summaryLoadedMsg, f frame) tea.Cmd {
	p.loadingSummary = false
	if sameSummary(msg.session, p.row.Session) {
		p.summary = msg
	}
	return p.show(p.row, f)
}

// loadTurns reads the turns from the row's match on, or from the start if it has none.
func (p *preview) loadTurns(r row) tea.Cmd {
	if p.loadingTurns || sameTurns(p.turns.row, r) {
		return nil
	}
	p.loadingTurns = true
	return func() tea.Msg {
		conversation := app.Conversation{Session: r.Session}
		var offset int64
		if snippet := r.conversationSnippet(); snippet != nil {
			conversation.File = snippet.File
			offset = snippet.Offset
		}
		turns, err := conversation.Preview(offset)
		return turnsLoadedMsg{row: r, preview: turns, err: err}
	}
}

// receiveTurns uses the turns if the cursor is still on their row. Otherwise show asks for the right ones.
func (p *preview) receiveTurns(msg turnsLoadedMsg, f frame) tea.Cmd {
	p.loadingTurns = false
	if sameTurns(msg.row, p.row) {
		p.turns = msg
	}
	return p.show(p.row, f)
}
