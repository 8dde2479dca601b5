package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/search"
	"ccs/internal/wording"
	"ccs/sessions"
)

// preview is the right pane. It shows a session's facts at once, and its summary and some turns when they have been read.
type preview struct {
	env
	row row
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

// draw returns all the pane's lines, including those that are scrolled out of view.
func (p *preview) draw(f frame) []string {
	const summaryItems = 5
	s := p.row.Session
	if s == nil || f.width == 0 {
		return nil
	}
	f.width -= 2 // This leaves a margin on each side.

	lines := wrapped(s.Title, f.Strong, f.width)
	if badges := f.BadgeLine(s, f.width); badges != "" {
		lines = append(lines, strings.TrimPrefix(badges, " "))
	}
	lines = append(lines, needLines(s, f)...)
	if snippet := p.row.snippet(); snippet != nil {
		lines = append(lines, matchLines(s, *snippet, f)...)
	}
	lines = append(lines, sessionFacts(s, f)...)

	turns := p.turns.preview
	if p.summary.session != nil && p.row.conversationSnippet() == nil && !s.Empty() {
		lines = append(lines, divider("", f))
		lines = append(lines, f.Summary(p.summary.summary, f.width, summaryItems)...)
		lines = append(lines, "")
		if s.Origin == sessions.SummaryOnly { // Its turns would only repeat the summary.
			turns = app.Preview{}
		}
	}
	lines = append(lines, divider("conversation", f))
	lines = append(lines, turnLines(turns, s.Dir, f)...)
	if p.turns.err != nil {
		lines = append(lines, wrapped(p.turns.err.Error(), f.Bad, f.width)...)
	}

	for i, line := range lines {
		lines[i] = p.find.highlight(line, f)
	}
	return render.Indent(lines, " ", " ")
}

// matchLines draws a search's passage and where it is. It goes above the facts, so that a short pane shows it too.
func matchLines(s *sessions.Session, snippet search.Snippet, f frame) []string {
	place := f.Code.Render(render.CutLeft(render.Path(s.Dir), f.width/2))
	if branch := render.Line(s.Facts.Branch); branch != "" {
		place += f.Muted.Render(" · " + branch)
	}
	lines := []string{render.Cut(place, f.width), divider("match in "+wording.SnippetSource(snippet), f)}
	lines = append(lines, wrapped(snippet.Text, f.Plain, f.width)...)
	return append(lines, divider("", f))
}

// sessionFacts puts as many facts on a line as fit, so that the turns show in a short pane too.
func sessionFacts(s *sessions.Session, f frame) []string {
	const separator = " · "
	facts := []string{
		render.Line(s.Facts.Branch),
		render.Date(s.StartedAt()),
		render.Duration(s.Duration()),
		render.Count(s.Facts.Records, "entry"),
		render.Size(s.Bytes),
		render.Compact(s.Tokens.Total()) + " tokens",
	}
	var lines []string
	for _, fact := range facts {
		last := len(lines) - 1
		if last >= 0 && render.Width(lines[last]+separator+fact) <= f.width {
			lines[last] += f.Border.Render(separator) + f.Muted.Render(fact)
		} else if fact != "" {
			lines = append(lines, f.Muted.Render(fact))
		}
	}
	lines = append(lines, render.Verbatim(render.Line(s.ID), f.width, f.Muted)...)
	lines = append(lines, render.Verbatim(render.Path(s.Dir), f.width, f.Code)...)
	if s.ContinuedIn != "" {
		lines = append(lines, wrapped("Went on as "+s.ContinuedIn, f.Accent, f.width)...)
	}
	if s.Problem != "" {
		lines = append(lines, wrapped(s.Problem, f.Bad, f.width)...)
	}
	return lines
}

// turnLines draws the first and the last turns of a conversation, and marks the gap between them.
func turnLines(turns app.Preview, dir string, f frame) []string {
	lines := foldedMessages(turns.First, dir, f)
	if turns.Gap {
		lines = append(lines, "", divider("later", f))
	}
	if len(turns.Last) > 0 {
		lines = append(lines, "")
		lines = append(lines, foldedMessages(turns.Last, dir, f)...)
	}
	return lines
}
