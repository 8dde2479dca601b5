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
	plain := ansi.Strip(line)
	var ranges []lipgloss.Range
	for _, found := range find(plain) {
		startCell := render.Width(plain[:found[0]])
		endCell := render.Width(plain[:found[1]])
		ranges = append(ranges, lipgloss.NewRange(startCell, endCell, f.Match))
	}
	return lipgloss.StyleRanges(line, ranges...)
}
