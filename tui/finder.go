package tui

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"ccs/internal/render"
)

// finder returns the stretches of a text that match what the user is looking for.
type finder func(content string) []render.Range

// literalFinder looks for the query as it was typed, in any case. It returns nil for an empty query.
func literalFinder(query string) finder {
	if query == "" {
		return nil
	}
	query = strings.ToLower(query)
	return func(content string) (found []render.Range) {
		lower := lowerKeepingOffsets(content)
		end := 0
		for {
			skipped := strings.Index(lower[end:], query)
			if skipped < 0 {
				return found
			}
			start := end + skipped
			end = start + len(query)
			found = append(found, render.Range{start, end})
		}
	}
}

func (find finder) matches(content string) bool { return len(find(content)) > 0 }

// highlight marks the matches in a line that is already styled. A nil finder marks nothing.
func (find finder) highlight(line string, f frame) string {
	if find == nil {
		return line
	}
	return highlightRanges(line, find(ansi.Strip(line)), f)
}

// highlightPassage marks the matches in styled lines, also where a line break divides one.
func highlightPassage(lines []string, passage render.Passage, f frame) []string {
	marked := make([]string, len(lines))
	for i, matches := range passage.Mark(withoutStyles(lines)) {
		marked[i] = highlightRanges(lines[i], matches, f)
	}
	return marked
}

// highlightRanges marks stretches of a styled line. They are counted in bytes of its plain text.
func highlightRanges(line string, matches []render.Range, f frame) string {
	plain := ansi.Strip(line)
	var ranges []lipgloss.Range
	for _, found := range matches {
		startCell := render.Width(plain[:found[0]])
		endCell := render.Width(plain[:found[1]])
		ranges = append(ranges, lipgloss.NewRange(startCell, endCell, f.Match))
	}
	return lipgloss.StyleRanges(line, ranges...)
}

func withoutStyles(lines []string) []string {
	plain := make([]string, len(lines))
	for i, line := range lines {
		plain[i] = ansi.Strip(line)
	}
	return plain
}
