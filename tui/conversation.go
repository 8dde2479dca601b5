package tui

import (
	"strings"

	"ccs/internal/render"
	"ccs/sessions"
)

// entryLines draws an entry folded: tool traffic and thinking take one line.
func entryLines(e sessions.Entry, dir string, f frame) []string {
	text := e.Text
	if e.Clipped {
		text += "…"
	}
	oneLine := func(styled string) []string { return []string{render.Cut(styled, f.width)} }
	switch e.Kind {
	case sessions.Prompt:
		return render.Indent(wrapped(text, f.Human, f.width-2), f.Human.Render("❯ "), "  ")
	case sessions.Reply:
		return render.Indent(f.Markdown(text, f.width-2), f.Accent.Render("● "), "  ")
	case sessions.ToolCall:
		return oneLine(f.Muted.Render("▸ ") + f.Code.Render(render.Line(e.Name)) + " " + f.Muted.Render(render.Argument(e, dir)))
	case sessions.Command:
		return oneLine(f.Human.Render("❯ ") + f.Code.Render(render.Line(sessions.OneLine(text, 300))))
	case sessions.Thinking:
		return oneLine(f.Muted.Italic(true).Render("▸ Thinking: " + render.Line(sessions.OneLine(text, 300))))
	case sessions.Image:
		return oneLine(f.Muted.Render("▣ image (" + render.Line(e.Name) + ")"))
	case sessions.Compaction:
		return []string{rule("compacted", f)}
	}
	return oneLine(f.Muted.Render("⎿ " + render.Line(sessions.OneLine(text, 300))))
}

// rule is a horizontal line with a word in it.
func rule(word string, f frame) string {
	if word != "" {
		word = " " + word + " "
	}
	return f.Border.Render("──") + f.Muted.Render(word) + f.Border.Render(strings.Repeat("─", max(f.width-2-render.Width(word), 0)))
}

// spaced reports whether an entry is set off from the one before it.
func spaced(before, e sessions.Entry) bool {
	prose := func(k sessions.Kind) bool {
		return k == sessions.Prompt || k == sessions.Reply || k == sessions.Compaction
	}
	return prose(e.Kind) || prose(before.Kind) || e.Kind == sessions.Command
}
