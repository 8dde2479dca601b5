package render

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"ccs/sessions"
)

// DiffLine is a line of a diff. Its Sign is "+", "-" or " ".
type DiffLine struct{ Sign, Text string }

// Diff compares the two sides of a tool call's edits, line by line.
func Diff(edits []sessions.Edit) (lines []DiffLine) {
	ended := func(text string) string {
		if text == "" {
			return ""
		}
		return strings.TrimSuffix(Text(text), "\n") + "\n"
	}
	for _, edit := range edits {
		before := ended(edit.Old)
		diff, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, ended(edit.New)), 2) // Its own edits always apply.
		for _, hunk := range diff.Hunks {
			if len(lines) > 0 {
				lines = append(lines, DiffLine{" ", "⋮"})
			}
			for _, line := range hunk.Lines {
				sign := map[udiff.OpKind]string{udiff.Insert: "+", udiff.Delete: "-", udiff.Equal: " "}[line.Kind]
				lines = append(lines, DiffLine{sign, strings.TrimSuffix(line.Content, "\n")})
			}
		}
	}
	return lines
}
