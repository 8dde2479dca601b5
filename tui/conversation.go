package tui

import (
	"strings"

	"charm.land/lipgloss/v2"

	"ccs/internal/render"
	"ccs/internal/text"
	"ccs/sessions"
)

// entryLines draws an entry folded: tool traffic and thinking take one line.
func entryLines(e sessions.Message, dir string, f frame) []string {
	content := e.Text
	if e.Clipped {
		content += "…"
	}
	oneLine := func(styled string) []string { return []string{render.Cut(styled, f.width)} }
	switch e.Kind {
	case sessions.Prompt:
		return render.Indent(wrapped(content, f.Human, f.width-2), f.Human.Render("❯ "), "  ")
	case sessions.Reply:
		return render.Indent(f.Markdown(content, f.width-2), f.Accent.Render("● "), "  ")
	case sessions.ToolCall:
		return oneLine(f.Muted.Render("▸ ") + f.Code.Render(render.Line(e.Name)) + " " + f.Muted.Render(render.Argument(e.Call.Argument, dir)))
	case sessions.Command:
		return oneLine(f.Human.Render("❯ ") + f.Code.Render(render.Line(text.OneLine(content, 300))))
	case sessions.Thinking:
		return oneLine(f.Muted.Italic(true).Render("▸ Thinking: " + render.Line(text.OneLine(content, 300))))
	case sessions.Image:
		return oneLine(f.Muted.Render("▣ image (" + render.Line(e.Name) + ")"))
	case sessions.Compaction:
		return []string{rule("compacted", f)}
	}
	return oneLine(f.Muted.Render("⎿ " + render.Line(text.OneLine(content, 300))))
}

// rule is a horizontal line with a word in it.
func rule(word string, f frame) string {
	if word != "" {
		word = " " + word + " "
	}
	return f.Border.Render("──") + f.Muted.Render(word) + f.Border.Render(strings.Repeat("─", max(f.width-2-render.Width(word), 0)))
}

// spaced reports whether an entry is set off from the one before it.
func spaced(before, e sessions.Message) bool {
	prose := func(k sessions.Kind) bool {
		return k == sessions.Prompt || k == sessions.Reply || k == sessions.Compaction
	}
	return prose(e.Kind) || prose(before.Kind) || e.Kind == sessions.Command
}

// A folded edit shows this much of its diff.
const foldedDiff = 10

// itemLines draws an item for the reader.
func itemLines(item sessions.Item, unfolded bool, dir string, f frame) (lines []string) {
	if item.Rewound {
		lines = []string{rule("rewound", f), ""}
	}
	lines = append(lines, entryLines(item.Message, dir, f)...)
	detail := func(more []string) { lines = append(lines, render.Indent(more, "  ", "  ")...) }
	switch item.Kind {
	case sessions.ToolCall:
		detail(inputLines(item.Message, unfolded, f))
		if result := item.Answer; result != nil && (unfolded || result.Failed || item.Call.EditedFile() == "") {
			detail(outputLines(*result, unfolded, f))
		}
	case sessions.ToolResult, sessions.CommandOutput:
		lines = render.Indent(outputLines(item.Message, unfolded, f), "  ", "  ")
	case sessions.Thinking, sessions.Compaction, sessions.Notice, sessions.Command:
		if unfolded {
			detail(wrapped(item.Text, f.Muted, f.width-2))
		}
	}
	return lines
}

func inputLines(call sessions.Message, unfolded bool, f frame) (lines []string) {
	diff := render.Diff(call.Call.Edits)
	for i, line := range diff {
		if i == foldedDiff && !unfolded {
			return append(lines, f.Muted.Render("… "+render.Count(len(diff)-i, "more line")))
		}
		style := map[string]lipgloss.Style{"+": f.Good, "-": f.Bad, " ": f.Muted}[line.Sign]
		lines = append(lines, render.Indent(render.Verbatim(line.Text, f.width-4, style), style.Render(line.Sign+" "), "  ")...)
	}
	if unfolded && diff == nil {
		call.Call.Input.Texts(func(key, text string) { lines = append(lines, render.Verbatim(key+": "+text, f.width-2, f.Code)...) })
	}
	return lines
}

func outputLines(result sessions.Message, unfolded bool, f frame) []string {
	style, content := f.Muted, strings.TrimRight(result.Text, "\n")
	if result.Failed {
		style = f.Bad
	}
	if result.Clipped {
		content += "\n… (the rest is in `ccs export --full`)"
	}
	if unfolded {
		return render.Indent(render.Verbatim(content, f.width-4, style), f.Muted.Render("⎿ "), "  ")
	}
	first, _, _ := strings.Cut(strings.TrimSpace(content), "\n")
	more := ""
	if result.Result.Subagent != "" {
		more = " (enter opens the subagent)"
	} else if n := strings.Count(content, "\n"); n > 0 {
		more = " (+" + render.Count(n, "line") + ")"
	}
	return []string{f.Muted.Render("⎿ ") + style.Render(render.Cut(render.Line(text.OneLine(first, 300)), f.width-4-len(more))) + f.Muted.Render(more)}
}
