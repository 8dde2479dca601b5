package tui

import (
	"slices"
	"strings"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/search"
	"ccs/internal/wording"
	"ccs/sessions"
)

// draw returns all the pane's lines, including those that are scrolled out of view. What matters most comes first:
// the session's state, then its match, or its latest messages if it is running, then its summary, and last its id and sizes.
func (p *preview) draw(f frame) []string {
	const summaryItems = 5
	s := p.row.Session
	if s == nil || f.width == 0 {
		return nil
	}
	f.width -= 2 // This leaves a margin on each side.

	var conversation []string
	if s.Origin != sessions.SummaryOnly { // Its turns would only repeat the summary.
		conversation = turnLines(p.turns.preview, s.Dir, f)
	}
	lines := p.heading(f)
	if snippet := p.row.snippet(); snippet != nil {
		lines = append(lines, matchLines(*snippet, f)...)
	} else if s.Running != nil && len(conversation) > 0 {
		lines = append(lines, liveLines(conversation, f.height-len(lines), f)...)
	}
	if p.summary.session != nil && p.row.conversationSnippet() == nil && !s.Empty() {
		lines = append(lines, divider("", f))
		lines = append(lines, f.Summary(withoutRepeats(p.summary.summary, s), f.width, summaryItems)...)
	}
	facts := append([]string{divider("", f)}, sessionFacts(s, f)...)
	conversation = append([]string{divider("conversation", f)}, conversation...)
	if p.turns.err != nil {
		conversation = append(conversation, wrapped(p.turns.err.Error(), f.Bad, f.width)...)
	}
	if p.row.conversationSnippet() != nil { // The turns from the match on stand in for the summary.
		lines = slices.Concat(lines, conversation, facts)
	} else {
		lines = slices.Concat(lines, facts, conversation)
	}

	for i, line := range lines {
		lines[i] = p.find.highlight(line, f)
	}
	return render.Indent(lines, " ", " ")
}

// heading draws the title, where the session is and how it stands, and what it needs.
func (p *preview) heading(f frame) []string {
	const titleLines, rowsPerNeedLine = 2, 3
	s := p.row.Session
	lines := firstLines(wrapped(s.Title, f.Strong, f.width), titleLines, f.width)

	var facts []string
	for _, badge := range f.Badges(s) {
		styled := badge.Style.Render(badge.Text)
		if detail := p.detailOf(badge); detail != "" {
			said := render.Wrap(styled+detail, f.width)
			lines = append(lines, firstLines(said, max(f.height/rowsPerNeedLine, 1), f.width)...)
		} else {
			facts = append(facts, styled)
		}
	}
	facts = append(facts, f.ContextGauge(s.Context))
	if len(s.Spend) > 0 {
		facts = append(facts, f.Muted.Render(p.rates.Cost(s.Spend...).String()))
	}
	facts = append(facts, f.Code.Render(render.Line(s.Repository().Name)))
	if branch := render.Line(s.Facts.Branch); branch != "" {
		facts = append(facts, f.Muted.Render(branch))
	}
	lines = append(lines, flowFacts(facts, f)...)

	if s.DealtWith {
		lines = append(lines, wrapped("Done, until it goes on", f.Muted, f.width)...)
	}
	if s.ContinuedIn != "" {
		lines = append(lines, wrapped("Went on as "+s.ContinuedIn, f.Accent, f.width)...)
	}
	for _, link := range render.CarryLinks(s) {
		lines = append(lines, wrapped(link.Name+" "+link.Value, f.Accent, f.width)...)
	}
	if s.Problem != "" {
		lines = append(lines, wrapped(s.Problem, f.Bad, f.width)...)
	}
	return lines
}

// detailOf continues a badge with what the session waits for, or why it is unfinished. A search's match needs the room more.
func (p *preview) detailOf(badge render.Badge) string {
	s := p.row.Session
	switch {
	case badge.Text == render.WaitingBadge && s.IsWaiting():
		return " for " + render.Line(render.WaitWords(s.Running.Wait))
	case badge.Text == render.UnfinishedWords(s.Unfinished) && s.UnfinishedDetail != "" && p.row.snippet() == nil:
		return ": " + render.Line(s.UnfinishedDetail)
	}
	return ""
}

// firstLines keeps at most so many lines, and marks the cut.
func firstLines(lines []string, most, width int) []string {
	if len(lines) <= most {
		return lines
	}
	lines[most-1] = render.Cut(lines[most-1]+" "+lines[most]+"…", width)
	return lines[:most]
}

// liveLines fills a height with the end of the conversation, so that what a running session does is in view without scrolling.
func liveLines(conversation []string, height int, f frame) []string {
	const fewestLines = 2
	room := max(height-1, fewestLines)
	latest := conversation[max(len(conversation)-room, 0):]
	return slices.Concat([]string{divider("live", f)}, latest)
}

// withoutRepeats drops the lines of a summary that the heading has already, unless none would be left.
func withoutRepeats(summary sessions.Summary, s *sessions.Session) sessions.Summary {
	outline := summary.Outline
	if strings.TrimSpace(outline.Asked) == s.Title {
		outline.Asked = ""
	}
	if outline.Ending == s.UnfinishedDetail {
		outline.Ending = ""
	}
	if outline != (sessions.Outline{}) {
		summary.Outline = outline
	}
	return summary
}

// matchLines draws a search's passage, and says where it is.
func matchLines(snippet search.Snippet, f frame) []string {
	return append([]string{divider("match in "+wording.SnippetSource(snippet), f)}, wrapped(snippet.Text, f.Plain, f.width)...)
}

// sessionFacts draws the session's times, sizes, id and directory.
func sessionFacts(s *sessions.Session, f frame) []string {
	facts := []string{
		render.Date(s.StartedAt()),
		render.Duration(s.Duration()),
		render.Count(s.Facts.Records, "entry"),
		render.Size(s.Bytes),
		render.CompactCount(s.Tokens.Total(), "token"),
	}
	for i, fact := range facts {
		facts[i] = f.Muted.Render(fact)
	}
	return slices.Concat(
		flowFacts(facts, f),
		render.Verbatim(render.Line(s.ID), f.width, f.Muted),
		render.Verbatim(render.Path(s.Dir), f.width, f.Code),
	)
}

// flowFacts puts as many styled facts on a line as fit. The last is cut instead, if a fair part of it has room.
func flowFacts(facts []string, f frame) (lines []string) {
	const fairPart = 10
	for i, fact := range facts {
		if fact == "" {
			continue
		}
		needed := render.Width(fact)
		if i == len(facts)-1 {
			needed = min(needed, fairPart)
		}
		last := len(lines) - 1
		if last >= 0 && render.Width(lines[last]+factSeparator)+needed <= f.width {
			lines[last] = render.Cut(joinFacts(f, lines[last], fact), f.width)
		} else {
			lines = append(lines, render.Cut(fact, f.width))
		}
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
