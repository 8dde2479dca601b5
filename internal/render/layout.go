package render

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// Width is how many cells styled text takes.
func Width(styled string) int { return ansi.StringWidth(styled) }

// Cut shortens styled text to a width, with an ellipsis.
func Cut(styled string, width int) string {
	if width <= 0 {
		return ""
	}
	return ansi.Truncate(styled, width, "…")
}

// CutLeft shortens styled text to a width by dropping its start, as suits a path.
func CutLeft(styled string, width int) string {
	excess := Width(styled) - width
	if excess <= 0 || width <= 0 {
		return Cut(styled, width)
	}
	// One more cell goes to make room for the ellipsis, and more where the cut falls in a wide character.
	for cells := excess + 1; ; cells++ {
		if cut := ansi.TruncateLeft(styled, cells, "…"); Width(cut) <= width {
			return cut
		}
	}
}

// CutPath is CutLeft, and also drops what is left of a cut folder's name if two names follow it.
func CutPath(styled string, width int) string {
	cut := CutLeft(styled, width)
	stub, rest, _ := strings.Cut(ansi.Strip(cut), "/")
	if cut == styled || !strings.Contains(rest, "/") {
		return cut
	}
	return CutLeft(styled, Width(cut)-Width(stub)+1)
}

// Fit cuts or pads styled text to exactly a width.
func Fit(styled string, width int) string {
	used := Width(styled)
	if used > width {
		styled = Cut(styled, width)
		used = Width(styled)
	}
	return styled + Spaces(width-used)
}

// Right aligns text to the right of a width.
func Right(styled string, width int) string { return Spaces(width-Width(styled)) + styled }

// Spaces is n spaces, or none if n is negative.
func Spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// narrowest is the least width that text is wrapped to, however little room there is.
const narrowest = 8

// Wrap breaks styled text into lines of a width. Each line opens and closes its own styles.
func Wrap(styled string, width int) []string {
	width = max(width, narrowest)
	if !strings.Contains(styled, "\x1b") {
		return strings.Split(ansi.Wrap(styled, width, ""), "\n")
	}
	return strings.Split(lipgloss.Wrap(styled, width, ""), "\n")
}

// Verbatim breaks text at the width and nowhere else, keeping its indentation.
func Verbatim(raw string, width int, style lipgloss.Style) []string {
	lines := hardWrap(strings.TrimRight(Text(raw), "\n"), width)
	for i := range lines {
		lines[i] = style.Render(lines[i])
	}
	return lines
}

// hardWrap breaks plain text at the width, and drops nothing.
func hardWrap(content string, width int) []string {
	const preserveSpaces = true
	return strings.Split(ansi.Hardwrap(content, max(width, narrowest), preserveSpaces), "\n")
}

// Indent puts first before the first line, and rest before the others. It changes the lines in place.
func Indent(lines []string, first, rest string) []string {
	prefix := first
	for i := range lines {
		lines[i] = prefix + lines[i]
		prefix = rest
	}
	return lines
}
