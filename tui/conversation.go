package tui

import (
	"strings"

	"charm.land/lipgloss/v2"

	"ccs/internal/render"
	"ccs/internal/text"
	"ccs/sessions"
)

const (
	// maxOneLine is how much of a text is looked at to make one line of it.
	maxOneLine = 300
	// foldedDiffLines is how much of its diff a folded edit shows.
	foldedDiffLines = 10
	// clippedNote follows a text of which only the start was loaded.
	clippedNote = "… (the rest is in `ccs export --full`)"
)

// oneLine joins the start of a text into a single line that is safe for the terminal.
func oneLine(content string) string { return render.Line(text.OneLine(content, maxOneLine)) }

// foldedMessages draws a run of messages in their short form.
func foldedMessages(messages []sessions.Message, dir string, f frame) (lines []string) {
	for i, m := range messages {
		if i > 0 && needsBlankLine(messages[i-1], m) {
			lines = append(lines, "")
		}
		lines = append(lines, foldedMessage(m, dir, f)...)
	}
	return lines
}

// foldedMessage draws prompts and replies in full, and any other message as one line. Paths are shown relative to dir.
func foldedMessage(m sessions.Message, dir string, f frame) []string {
	content := m.Text
	if m.Clipped {
		content += "…"
	}
	var line string
	if label := m.Label(); label != "" {
		return []string{render.Cut(f.Muted.Render("▸ "+render.Line(label)+": "+oneLine(content)), f.width)}
	}
	switch m.Kind {
	case sessions.Prompt:
		return render.Indent(render.Typed(content, f.width-2, f.Human), f.Human.Render("❯ "), "  ")
	case sessions.Reply:
		return render.Indent(f.Markdown(content, f.width-2), f.Accent.Render("● "), "  ")
	case sessions.Compaction:
		return []string{divider("compacted", f)}
	case sessions.ToolCall:
		line = callLine(sessions.Item{Message: m}, dir, f)
	case sessions.Command:
		line = f.Human.Render("❯ ") + f.Code.Render(oneLine(content))
	case sessions.Thinking:
		line = f.Muted.Italic(true).Render("▸ Thinking: " + oneLine(content))
	case sessions.Image:
		line = f.Muted.Render("▣ image (" + render.Line(m.Name) + ")")
	default:
		line = f.Muted.Render("⎿ " + oneLine(content))
	}
	return []string{render.Cut(line, f.width)}
}

// callLine names a tool call, marks it if it was refused or failed, and says what it does.
func callLine(call sessions.Item, dir string, f frame) string {
	line := f.Muted.Render("▸ ") + f.Code.Render(render.Line(call.Name)) + " "
	if outcome := call.Outcome(); outcome != "" {
		line += f.Bad.Render(string(outcome)) + " "
	}
	return line + f.Muted.Render(render.CallGist(call.Call, dir))
}

// needsBlankLine reports whether a blank line goes between two messages. Runs of tool calls and results have none.
func needsBlankLine(before, after sessions.Message) bool {
	standsAlone := func(kind sessions.Kind) bool {
		return kind == sessions.Prompt || kind == sessions.Reply || kind == sessions.Compaction
	}
	return standsAlone(before.Kind) || standsAlone(after.Kind) || after.Kind == sessions.Command
}

// markedItemLines is itemLines with a bar beside a subagent's messages, which can stand among those of the main conversation.
func markedItemLines(item sessions.Item, unfolded bool, dir string, f frame) []string {
	if !item.FromSubagent {
		return itemLines(item, unfolded, dir, f)
	}
	f.width -= 2
	bar := f.Muted.Render("│ ")
	return render.Indent(itemLines(item, unfolded, dir, f), bar, bar)
}

// itemLines draws an item for the reader: a message or, for a tool, the call together with its result.
func itemLines(item sessions.Item, unfolded bool, dir string, f frame) (lines []string) {
	if item.Kind == sessions.ToolResult || item.Kind == sessions.CommandOutput {
		return render.Indent(outputLines(item.Message, unfolded, f), "  ", "  ")
	}
	if item.Rewound {
		lines = []string{divider("rewound", f), ""}
	}
	switch label := item.Label(); {
	case item.Kind == sessions.ToolCall:
		lines = append(lines, render.Cut(callLine(item, dir, f), f.width))
	case label != "" && unfolded:
		lines = append(lines, render.Cut(f.Muted.Render("▾ "+render.Line(label)), f.width))
	default:
		lines = append(lines, foldedMessage(item.Message, dir, f)...)
	}

	var details []string
	switch item.Kind {
	case sessions.ToolCall:
		details = inputLines(item.Message, unfolded, f)
		// The diff says all that matters about an edit that worked, so its result is hidden while it is folded.
		if result := item.Answer; result != nil && (unfolded || result.Failed || item.Call.EditedFile() == "") {
			details = append(details, outputLines(*result, unfolded, f)...)
		}
	case sessions.Thinking, sessions.Compaction, sessions.Notice, sessions.Command, sessions.Report, sessions.Attachment, sessions.Recap:
		if unfolded {
			details = render.Typed(item.Text, f.width-2, f.Muted)
		}
	}
	return append(lines, render.Indent(details, "  ", "  ")...)
}

// inputLines draws what a tool was given: the diff of an edit or, when unfolded, the arguments of any other call.
func inputLines(call sessions.Message, unfolded bool, f frame) (lines []string) {
	details := render.DescribeCall(call.Call, render.Unmasked)
	diff := details.Diff
	for i, line := range diff {
		if i == foldedDiffLines && !unfolded {
			return append(lines, f.Muted.Render("… "+render.Count(len(diff)-i, "more line")))
		}
		style := diffStyle(line.Sign, f)
		content := render.Verbatim(line.Text, f.width-4, style)
		lines = append(lines, render.Indent(content, style.Render(line.Sign+" "), "  ")...)
	}
	if !unfolded {
		return lines
	}
	if details.Command != "" {
		lines = append(lines, f.Source("sh", details.Command, f.width-2)...)
	}
	for _, input := range details.Inputs {
		lines = append(lines, render.Verbatim(input.Name+": "+input.Value, f.width-2, f.Code)...)
	}
	if call.Clipped {
		lines = append(lines, f.Muted.Render(clippedNote))
	}
	return lines
}

func diffStyle(sign string, f frame) lipgloss.Style {
	switch sign {
	case "+":
		return f.Good
	case "-":
		return f.Bad
	}
	return f.Muted
}

// outputLines draws a tool's result. Folded, that is its first line and a note of what else there is.
func outputLines(result sessions.Message, unfolded bool, f frame) []string {
	style := f.Muted
	if result.Failed {
		style = f.Bad
	}
	content := strings.TrimRight(result.Text, "\n")
	if result.Clipped {
		content += "\n" + clippedNote
	}
	marker := f.Muted.Render("⎿ ")
	width := f.width - 4 // The item's indent and the marker take two cells each.
	if unfolded {
		return render.Indent(render.Verbatim(content, width, style), marker, "  ")
	}

	note := ""
	if result.Result.Subagent != "" {
		note = " (enter opens the subagent)"
	} else if moreLines := strings.Count(content, "\n"); moreLines > 0 {
		note = " (+" + render.Count(moreLines, "line") + ")"
	}
	firstLine, _, _ := strings.Cut(strings.TrimSpace(content), "\n")
	firstLine = render.Cut(oneLine(firstLine), width-len(note))
	return []string{marker + style.Render(firstLine) + f.Muted.Render(note)}
}
