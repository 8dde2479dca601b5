package render

import (
	"strconv"
	"strings"
	"sync"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const narrowest = 8

var markdownParser = sync.OnceValue(goldmark.New(goldmark.WithExtensions(extension.Table, extension.TaskList)).Parser)

// Wrap breaks styled text into lines of a width, each of which stands alone.
func Wrap(styled string, width int) []string {
	width = max(width, narrowest)
	if !strings.Contains(styled, "\x1b") {
		return strings.Split(ansi.Wrap(styled, width, ""), "\n")
	}
	return strings.Split(lipgloss.Wrap(styled, width, ""), "\n")
}

// Text makes any text printable, with spaces for tabs.
func Text(raw string) string { return strings.ReplaceAll(printable(raw), "\t", "    ") }

// Verbatim breaks text at the width and nowhere else, keeping its indentation.
func Verbatim(raw string, width int, style lipgloss.Style) []string {
	lines := strings.Split(ansi.Hardwrap(strings.TrimRight(Text(raw), "\n"), max(width, narrowest), true), "\n")
	for i := range lines {
		lines[i] = style.Render(lines[i])
	}
	return lines
}

// Indent puts first before the first line, and rest before the others.
func Indent(lines []string, first, rest string) []string {
	for i := range lines {
		lines[i], first = first+lines[i], rest
	}
	return lines
}

// Markdown renders untrusted Markdown as terminal lines of at most a width.
func (t *Theme) Markdown(raw string, width int) []string {
	m := markdown{t, []byte(Text(raw))}
	return m.blocks(markdownParser().Parse(text.NewReader(m.source)), width, true)
}

type markdown struct {
	*Theme
	source []byte
}

func (m markdown) blocks(parent ast.Node, width int, spaced bool) (lines []string) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if spaced && len(lines) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, m.block(node, width)...)
	}
	return lines
}

func (m markdown) block(node ast.Node, width int) []string {
	switch node := node.(type) {
	case *ast.Heading:
		return Wrap(m.inline(node, m.Heading), width)
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		return Indent(Verbatim(string(node.Lines().Value(m.source)), width-2, m.Code), "  ", "  ")
	case *ast.HTMLBlock:
		raw := node.Lines().Value(m.source)
		if node.HasClosure() {
			raw = append(raw, node.ClosureLine.Value(m.source)...)
		}
		return Verbatim(string(raw), width, m.Plain)
	case *ast.Blockquote:
		bar := m.Border.Render("│ ")
		return Indent(m.blocks(node, width-2, true), bar, bar)
	case *ast.List:
		return m.list(node, width)
	case *ast.ThematicBreak:
		return []string{m.Border.Render(strings.Repeat("─", max(width, 0)))}
	case *tables.Table:
		return m.table(node, width)
	}
	return Wrap(m.inline(node, m.Plain), width)
}

func (m markdown) list(list *ast.List, width int) (lines []string) {
	number := list.Start
	for item := list.FirstChild(); item != nil; item, number = item.NextSibling(), number+1 {
		marker := "• "
		if list.IsOrdered() {
			marker = strconv.Itoa(number) + ". "
		}
		lines = append(lines, Indent(m.blocks(item, width-Width(marker), false), m.Muted.Render(marker), Spaces(Width(marker)))...)
	}
	return lines
}

// table aligns its columns if they fit, and otherwise wraps each row as a sentence.
func (m markdown) table(table *tables.Table, width int) (lines []string) {
	var rows [][]string
	widths := make([]int, len(table.Alignments))
	for row, style := table.FirstChild(), m.Strong; row != nil; row, style = row.NextSibling(), m.Plain {
		var cells []string
		for cell := row.FirstChild(); cell != nil && len(cells) < len(widths); cell = cell.NextSibling() {
			content := m.inline(cell, style)
			widths[len(cells)] = max(widths[len(cells)], Width(content))
			cells = append(cells, content)
		}
		rows = append(rows, cells)
	}
	total := -3
	for _, w := range widths {
		total += w + 3
	}
	for _, cells := range rows {
		for i := 0; total <= width && i < len(cells)-1; i++ {
			cells[i] = Fit(cells[i], widths[i])
		}
		lines = append(lines, Wrap(strings.Join(cells, m.Border.Render(" │ ")), width)...)
	}
	return lines
}

func (m markdown) inline(parent ast.Node, style lipgloss.Style) string {
	var styled strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			value := node.Segment.Value(m.source)
			if !node.IsRaw() {
				value = util.UnescapePunctuations(value)
			}
			styled.WriteString(style.Render(strings.ReplaceAll(string(value), "\n", " ")))
			if node.SoftLineBreak() || node.HardLineBreak() {
				styled.WriteString("\n")
			}
		case *ast.CodeSpan:
			styled.WriteString(m.inline(node, m.Code))
		case *ast.Emphasis:
			styled.WriteString(m.inline(node, style.Bold(node.Level > 1 || style.GetBold()).Italic(node.Level == 1)))
		case *ast.Link:
			styled.WriteString(m.inline(node, style) + m.Muted.Render(" ("+string(node.Destination)+")"))
		case *ast.AutoLink:
			styled.WriteString(m.Info.Render(string(node.URL(m.source))))
		case *ast.RawHTML:
			styled.WriteString(style.Render(strings.ReplaceAll(string(node.Segments.Value(m.source)), "\n", " ")))
		case *tables.TaskCheckBox:
			styled.WriteString(map[bool]string{true: "[x] ", false: "[ ] "}[node.IsChecked])
		default:
			styled.WriteString(m.inline(node, style))
		}
	}
	return styled.String()
}
