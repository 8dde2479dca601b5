package tui

import (
	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/sessions"
)

// preview is the right pane.
type preview struct {
	env
	// summary is read apart from the turns, since the first one of a huge session takes a moment.
	summary     summaryLoadedMsg
	summarizing bool
	row
	loaded previewLoadedMsg
	// loading keeps a held key from queueing a read for every row that it passes.
	loading bool
	// find marks the search's matches.
	find finder
	scroller
}

type previewLoadedMsg struct {
	of  row
	err error
	app.Preview
}

type summaryLoadedMsg struct {
	of *sessions.Session
	sessions.Summary
}

// shows reports whether two rows have the same preview.
func (r row) shows(other row) bool {
	if r.Session == nil || other.Session == nil {
		return r.Session == other.Session
	}
	a, b := r.readable(), other.readable()
	return r.Key() == other.Key() && r.Origin == other.Origin && r.Bytes == other.Bytes && (a == b || a != nil && b != nil && a.File == b.File && a.Offset == b.Offset)
}

// show draws the facts at once, and reads the turns in the background.
func (p *preview) show(r row, f frame) tea.Cmd {
	if p.Session == nil || r.Session == nil || p.ID != r.ID {
		p.top, p.loaded, p.summary = 0, previewLoadedMsg{}, summaryLoadedMsg{}
	}
	p.row = r
	if p.write(f); r.Session == nil {
		return nil
	}
	return tea.Batch(p.loadSummary(r.Session), p.loadTurns(r))
}

func sameSummary(a, b *sessions.Session) bool {
	return a != nil && b != nil && a.ID == b.ID && a.Revision == b.Revision && a.SummaryKey == b.SummaryKey
}

func (p *preview) loadSummary(s *sessions.Session) tea.Cmd {
	if p.summarizing || sameSummary(p.summary.of, s) {
		return nil
	}
	p.summarizing = true
	return func() tea.Msg {
		summary, _ := p.app.Summary(s) // The turns say why a transcript cannot be read.
		return summaryLoadedMsg{s, summary}
	}
}

func (p *preview) receiveSummary(msg summaryLoadedMsg, f frame) tea.Cmd {
	if p.summarizing = false; sameSummary(msg.of, p.Session) {
		p.summary = msg
	}
	return p.show(p.row, f)
}

func (p *preview) loadTurns(r row) tea.Cmd {
	if p.loading || p.loaded.of.shows(r) {
		return nil
	}
	p.loading = true
	return func() tea.Msg {
		from, offset := app.Conversation{Session: r.Session}, int64(0)
		if match := r.readable(); match != nil {
			from.File, offset = match.File, match.Offset
		}
		glance, err := from.Preview(offset)
		return previewLoadedMsg{r, err, glance}
	}
}

func (p *preview) receive(msg previewLoadedMsg, f frame) tea.Cmd {
	if p.loading = false; msg.of.shows(p.row) {
		p.loaded = msg
	}
	return p.show(p.row, f)
}

func (p *preview) write(f frame) {
	if p.lines = nil; p.Session == nil || f.width == 0 {
		return
	}
	f.width -= 2
	lines := wrapped(p.Title, f.Strong, f.width)
	if badges := f.BadgeLine(p.Session, f.width); badges != "" {
		lines = append(lines, badges[1:])
	}
	lines = append(lines, p.facts(f)...)
	if p.match != nil && p.snippet != nil && !p.opensWithMatch() {
		lines = append(append(lines, rule("match in "+p.snippet.Field.String(), f)), wrapped(p.snippet.Text, f.Plain, f.width)...)
	}
	if p.summary.of != nil && p.readable() == nil && !p.Empty() {
		lines = append(append(lines, rule("", f)), f.Summary(p.summary.Summary, f.width, 5)...)
		if p.Origin == sessions.SummaryOnly {
			p.loaded.Preview = app.Preview{}
		}
		lines = append(lines, "")
	}
	lines = append(append(lines, rule("conversation", f)), p.turns(p.loaded.First, f)...)
	if p.loaded.Gap {
		lines = append(lines, "", rule("later", f))
	}
	if len(p.loaded.Last) > 0 {
		lines = append(append(lines, ""), p.turns(p.loaded.Last, f)...)
	}
	if p.loaded.err != nil {
		lines = append(lines, wrapped(p.loaded.err.Error(), f.Bad, f.width)...)
	}
	for i, line := range lines {
		lines[i] = p.find.highlight(line, f)
	}
	p.lines = render.Indent(lines, " ", " ")
}

// opensWithMatch reports whether the turns themselves show the match at once.
func (p *preview) opensWithMatch() bool {
	if p.find == nil || len(p.loaded.First) == 0 || p.loaded.First[0].Offset != p.snippet.Offset {
		return false
	}
	found := p.find(p.loaded.First[0].Text)
	return len(found) > 0 && found[0][0] < 200
}

// facts is dense, so that the turns show in a short pane too.
func (p *preview) facts(f frame) []string {
	facts := []string{
		render.Line(p.Facts.Branch), render.Date(p.StartedAt()), render.Duration(p.Duration()),
		render.Count(p.Facts.Entries, "entry"), render.Size(p.Bytes), render.Compact(p.Tokens.Total()) + " tokens",
	}
	var lines []string
	for _, fact := range facts {
		if last := len(lines) - 1; last >= 0 && render.Width(lines[last]+fact)+3 <= f.width {
			lines[last] += f.Border.Render(" · ") + f.Muted.Render(fact)
		} else if fact != "" {
			lines = append(lines, f.Muted.Render(fact))
		}
	}
	lines = append(lines, render.Verbatim(render.Line(p.ID), f.width, f.Muted)...)
	lines = append(lines, render.Verbatim(render.Path(p.Dir), f.width, f.Code)...)
	if p.Problem != "" {
		lines = append(lines, wrapped(p.Problem, f.Bad, f.width)...)
	}
	return lines
}

func (p *preview) turns(entries []sessions.Message, f frame) (lines []string) {
	for i, e := range entries {
		if i > 0 && spaced(entries[i-1], e) {
			lines = append(lines, "")
		}
		lines = append(lines, entryLines(e, p.Dir, f)...)
	}
	return lines
}
