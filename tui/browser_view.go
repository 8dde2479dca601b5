package tui

import (
	"strings"

	"ccs/internal/app"
	"ccs/internal/render"
)

func (b *browser) view(f frame) []string {
	lines := make([]string, f.height)
	for i, r := range b.paneRects(f) {
		if r.width == 0 {
			continue
		}
		outer := f.sized(r)
		border, body := b.paneView(pane(i), outer.insideBorder())
		border.focused = pane(i) == b.focus
		for y, line := range border.draw(body, outer) {
			lines[r.y+y] += line
		}
	}
	switch {
	case b.search.isShown():
		note := b.noteLines(f)
		copy(lines[f.height-1-len(note):], note)
		lines[f.height-1] = b.searchLine(f)
	case len(b.data.expiring) > 0:
		lines[f.height-1] = b.expiryWarning(f)
	}
	return lines
}

// searchPrefix stands before a query, here and in the reader.
const searchPrefix = " / "

// noteLines draws what the search says about its results, which goes above the search line.
func (b *browser) noteLines(f frame) []string {
	const rowsPerNoteLine = 8
	note := b.search.results.Note
	if note == "" {
		return nil
	}
	lines := wrapped(render.Line(note), f.Muted, f.width-2)
	return render.Indent(lines[:min(len(lines), f.height/rowsPerNoteLine)], " ", " ")
}

func (b *browser) searchLine(f frame) string {
	status := " " + f.Muted.Render(render.Cut(b.search.status(), f.width*2/3)) + " "
	if b.search.typing {
		input := b.search.input.view(f.width-len(searchPrefix)-render.Width(status), f)
		return spread(f.Heading.Render(searchPrefix)+input, status, f.width)
	}
	query := f.Muted.Render(searchPrefix) + render.Line(b.search.query()) + f.Muted.Render("  esc clears")
	return spread(query, status, f.width)
}

// expiryWarning is the line that says how many sessions the client is about to delete.
func (b *browser) expiryWarning(f frame) string {
	const widthForLongWarning = 72
	count := render.Count(len(b.data.expiring), "unsaved session")
	warning := "Claude Code deletes " + count + " this week."
	if f.width < widthForLongWarning {
		warning = count + " at risk."
	}
	remedy := f.Strong.Render(keys.saveExpiring.Help().Key) + f.Muted.Render(" to save")
	return render.Cut(" "+f.Warning.Render("⚠ "+warning)+" "+remedy, f.width)
}

// paneView returns the border and the content of a pane. f is the space inside the border.
func (b *browser) paneView(p pane, f frame) (box, []string) {
	switch p {
	case projectsPane:
		return box{title: "Projects"}, b.projects.view(b.search.describeCount, f)
	case sessionsPane:
		return b.sessionsView(f)
	default:
		return box{title: "Preview", footer: b.preview.scroller.percentage(f.height)}, b.preview.scroller.visibleLines(f.height)
	}
}

func (b *browser) sessionsView(f frame) (box, []string) {
	const restOfTitle = len("Sessions in  (gone)") + 4
	border := box{title: b.projects.sessionsTitle(), footer: b.sessionsFooter()}
	projectNames := b.projects.namesInRows()
	if project := b.projects.current(); project != nil {
		border.title = "Sessions in " + render.CutLeft(render.Path(project.Dir), f.width-restOfTitle)
		if !project.Exists {
			border.title += " (gone)"
		}
	}
	if len(b.list.rows) == 0 {
		return border, paragraph("\n"+b.whyNoRows(), f.Muted, f.width)
	}
	return border, b.list.view(f, projectNames)
}

func (b *browser) sessionsFooter() string {
	var parts []string
	if b.data.err != nil {
		parts = append(parts, "scan failed")
	}
	if unreadable := len(b.data.Problems); unreadable > 0 {
		parts = append(parts, render.Number(unreadable)+" unreadable")
	}
	if b.data.Unread > 0 {
		parts = append(parts, "reading "+render.Number(b.data.Unread)+" more")
	}
	if selected := len(b.list.selection()); selected > 0 {
		parts = append(parts, render.Number(selected)+" selected")
	}
	if label := b.scope.label(); label != "" {
		parts = append(parts, label)
	}
	if len(b.list.rows) > 0 {
		count := render.Number(len(b.list.rows)) + b.search.countSuffix(b.projects.current())
		parts = append(parts, count+" by "+b.orderName())
	}
	return strings.Join(parts, " · ")
}

// orderName says what the list is sorted by. During a search, relevance takes the place of age.
func (b *browser) orderName() string {
	if b.list.order == app.ByAge && b.search.query() != "" {
		return "relevance"
	}
	return b.list.order.String()
}

func (b *browser) whyNoRows() string {
	switch {
	case b.data.err != nil:
		return b.data.err.Error()
	case b.data.whyEmpty != "":
		return b.data.whyEmpty
	case len(b.data.Sessions) == 0:
		return "Reading…"
	case b.search.awaitingHits:
		return "Searching…"
	case b.search.query() != "":
		return "Nothing matches."
	case b.projects.chosen.kind == needsMeRow:
		return "No session is waiting or unfinished."
	case b.projects.chosen.kind == allRow && len(b.projects.shown) == 0:
		return "Every project is hidden. They are under Hidden, where H unhides one."
	}
	return "Every session here is hidden. Press . to show more."
}
