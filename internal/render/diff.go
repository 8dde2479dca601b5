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
	const contextLines = 2
	for _, edit := range edits {
		before := asWholeLines(edit.Old)
		changes := udiff.Lines(before, asWholeLines(edit.New))
		diff, _ := udiff.ToUnifiedDiff("", "", before, changes, contextLines) // It fails only for changes that are not of this text.
		for _, hunk := range diff.Hunks {
			if len(lines) > 0 {
				lines = append(lines, DiffLine{Sign: " ", Text: "⋮"})
			}
			for _, line := range hunk.Lines {
				lines = append(lines, DiffLine{Sign: signOf(line.Kind), Text: strings.TrimSuffix(line.Content, "\n")})
			}
		}
	}
	return lines
}

// CleanDiff is Diff, with both sides of each edit passed through clean first.
func CleanDiff(edits []sessions.Edit, clean func(string) string) []DiffLine {
	cleaned := make([]sessions.Edit, len(edits))
	for i, edit := range edits {
		cleaned[i] = sessions.Edit{Old: clean(edit.Old), New: clean(edit.New)}
	}
	return Diff(cleaned)
}

// asWholeLines makes a text printable and ends it with a line feed, so that a missing one is not shown as a change.
func asWholeLines(text string) string {
	if text == "" {
		return ""
	}
	return strings.TrimSuffix(Text(text), "\n") + "\n"
}

func signOf(kind udiff.OpKind) string {
	switch kind {
	case udiff.Insert:
		return "+"
	case udiff.Delete:
		return "-"
	}
	return " "
}
