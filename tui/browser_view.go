package tui

import (
	"fmt"
	"strings"

	"ccs/internal/render"
)

func (b *browser) view(f frame) []string {
	lines := make([]string, f.height)
	for i, r := range b.panes(f) {
		if r.width == 0 {
			continue
		}
		border, body := b.paneView(pane(i), r.inside(f))
		border.focused = pane(i) == b.focus
		for row, line := range border.draw(body, r.width, r.height, f) {
			lines[r.y+row] += line
		}
	}
	if query := b.query.Value(); b.typing || query != "" {
		status := " " + f.Muted.Render(render.Cut(b.status(), f.width*2/3)) + " "
		line := f.Muted.Render(" / ") + render.Line(query) + f.Muted.Render("  esc clears")
		if b.typing {
			line = f.Heading.Render(" / ") + b.query.view(f.width-3-render.Width(status), f)
		}
		lines[f.height-1] = spread(line, status, f.width)
	} else if warning := b.expiryWarning(f); warning != "" {
		lines[f.height-1] = warning
	}
	return lines
}

func (b *browser) paneView(p pane, f frame) (box, []string) {
	switch p {
	case projectsPane:
		return box{title: "Projects"}, b.projects.view(b.orMore, f)
	case previewPane:
		return box{title: "Preview", footer: b.preview.position(f.height)}, b.preview.view(f.height)
	}
	border, names := box{title: "Sessions", footer: b.listFooter()}, b.projects.names
	if project := b.projects.current(); project != nil {
		border.title, names = "Sessions in "+render.CutLeft(render.Path(project.Dir), f.width-23), nil
		if !project.Exists {
			border.title += " (gone)"
		}
	}
	if len(b.list.rows) == 0 {
		return border, paragraph("\n"+b.whyNoRows(), f.Muted, f.width)
	}
	return border, b.list.view(f, names)
}

func (b *browser) listFooter() string {
	var parts []string
	add := func(when bool, text string) {
		if when {
			parts = append(parts, text)
		}
	}
	add(b.data.err != nil, "scan failed")
	add(len(b.data.Problems) > 0, render.Number(len(b.data.Problems))+" unreadable")
	add(b.data.Unread > 0, "reading "+render.Number(b.data.Unread)+" more")
	selected := len(b.list.selection())
	add(selected > 0, render.Number(selected)+" selected")
	add(b.hideNoise, "sdk and empty hidden")
	add(len(b.list.rows) > 0, fmt.Sprintf("%s%s by %s", render.Number(len(b.list.rows)), b.orMore(b.projects.current()), b.sortedBy()))
	return strings.Join(parts, " · ")
}

func (b *browser) sortedBy() string {
	if b.list.order == byAge && b.query.Value() != "" {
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
	case b.searching:
		return "Searching…"
	case b.query.Value() != "":
		return "Nothing matches."
	}
	return "Every session here is hidden. Press . to show sdk and empty sessions."
}
