package render

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	extended "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/text"
)

// Markdown renders untrusted Markdown as terminal lines of at most a width.
func (t *Theme) Markdown(raw string, width int) []string {
	if len(raw) > LongestMarkdown {
		return Typed(raw, width, t.Plain)
	}
	document, source := ParseMarkdown(Text(raw))
	return markdown{Theme: t, source: source}.blocks(document, width)
}

// markdown renders the nodes of one parsed text. The nodes point into source.
type markdown struct {
	*Theme
	source []byte
}

// blocks renders the children of a node. Blank lines separate them, except within an item of a list.
func (m markdown) blocks(parent ast.Node, width int) (lines []string) {
	spaced := parent.Kind() != ast.KindListItem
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
	case *ast.CodeBlock:
		return Indent(m.code(CodeBlockOf(node, m.source), width-2), "  ", "  ")
	case *ast.LinkReferenceDefinition:
		return Verbatim(Definition(node, m.source), width, m.Muted)
	case *ast.HTMLBlock:
		return Verbatim(node.Value.Str(m.source), width, m.Plain)
	case *ast.Blockquote:
		bar := m.Border.Render("│ ")
		return Indent(m.blocks(node, width-2), bar, bar)
	case *ast.List:
		return m.list(node, width)
	case *ast.ThematicBreak:
		return []string{m.Border.Render(strings.Repeat("─", max(width, 0)))}
	case *extended.Table:
		return m.table(node, width)
	}
	return Wrap(checkBoxBefore(node)+m.inline(node, m.Plain), width)
}

func (m markdown) code(block CodeBlock, width int) (lines []string) {
	if block.Caption != "" {
		lines = Verbatim(block.Caption, width, m.Muted)
	}
	return append(lines, m.Source(block.Language, block.Code, width)...)
}

// checkBoxBefore returns the box of a task, if a paragraph is the first of one.
func checkBoxBefore(paragraph ast.Node) string {
	status, isTask := extension.TaskStatusOf(paragraph.Parent())
	switch {
	case !isTask || paragraph.PreviousSibling() != nil:
		return ""
	case status == extension.TaskStatusActive:
		return "[ ] "
	}
	return "[x] "
}

func (m markdown) list(list *ast.List, width int) (lines []string) {
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := "• "
		if list.IsOrdered() {
			marker = ItemNumber(item, m.source) + ". "
		}
		content := m.blocks(item, width-Width(marker))
		if content == nil {
			content = []string{""}
		}
		lines = append(lines, Indent(content, m.Muted.Render(marker), Spaces(Width(marker)))...)
	}
	return lines
}

// table aligns its columns if they fit, and otherwise wraps each row as a sentence.
func (m markdown) table(table *extended.Table, width int) (lines []string) {
	const separator = " │ "
	rows, widths := m.tableCells(table)
	alignedWidth := Width(separator) * (len(widths) - 1)
	for _, columnWidth := range widths {
		alignedWidth += columnWidth
	}
	for _, cells := range rows {
		if alignedWidth <= width {
			for i := range len(cells) - 1 {
				cells[i] = Fit(cells[i], widths[i])
			}
		}
		lines = append(lines, Wrap(strings.Join(cells, m.Border.Render(separator)), width)...)
	}
	return lines
}

// tableCells renders each cell of a table, the first row's in bold, and measures the columns.
func (m markdown) tableCells(table *extended.Table) (rows [][]string, widths []int) {
	header := table.FirstChild()
	widths = make([]int, header.ChildCount())
	rowNodes := []ast.Node{header}
	if body := header.NextSibling(); body != nil {
		rowNodes = slices.AppendSeq(rowNodes, body.Children())
	}
	style := m.Strong
	for _, row := range rowNodes {
		var cells []string
		for cell := row.FirstChild(); cell != nil && len(cells) < len(widths); cell = cell.NextSibling() {
			column := len(cells)
			content := m.inline(cell, style)
			widths[column] = max(widths[column], Width(content))
			cells = append(cells, content)
		}
		rows = append(rows, cells)
		style = m.Plain
	}
	return rows, widths
}

// inline renders the text within a block, in a style that emphasis adds to.
func (m markdown) inline(parent ast.Node, style lipgloss.Style) string {
	var styled strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			styled.WriteString(style.Render(m.decoded(node.Value)))
			if node.SoftLineBreak() || node.HardLineBreak() {
				styled.WriteString("\n")
			}
		case *ast.CodeSpan:
			styled.WriteString(m.Code.Render(m.decoded(node.Value)))
		case *ast.Emphasis:
			styled.WriteString(m.inline(node, style.Italic(true)))
		case *ast.Strong:
			styled.WriteString(m.inline(node, style.Bold(true)))
		case *extended.Strikethrough: // Not every terminal can strike text through, and without a sign it would read as meant.
			styled.WriteString(m.Muted.Render("~~") + m.inline(node, style) + m.Muted.Render("~~"))
		case *ast.Link, *ast.Image:
			styled.WriteString(m.inline(node, style) + m.Muted.Render(TargetNote(node, m.source)))
		case *ast.AutoLink:
			styled.WriteString(m.Info.Render(m.decoded(node.Label)))
		case *ast.RawHTML:
			styled.WriteString(style.Render(m.decoded(node.Value)))
		default:
			styled.WriteString(m.inline(node, style))
		}
	}
	return styled.String()
}

// decoded returns a value on one line. It is made printable again, since an entity such as &#27; can stand for a control character.
func (m markdown) decoded(value text.Value) string {
	return strings.ReplaceAll(Text(value.Value(m.source)), "\n", " ")
}
