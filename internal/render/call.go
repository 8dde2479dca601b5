package render

import (
	"strings"

	"ccs/internal/text"
	"ccs/sessions"
)

// Unmasked is the way to clean a call's texts where nothing is masked.
func Unmasked(_, content string) string { return text.Printable(content) }

// CallGist is the one line that a folded tool call shows.
func CallGist(call sessions.Call, dir string) string { return Argument(call.Gist(Unmasked), dir) }

// CallDetails is what an unfolded tool call shows.
type CallDetails struct {
	// Command is a shell command that the call runs.
	Command string
	Diff    []DiffLine
	// Inputs has the values that neither of those shows.
	Inputs []Field
}

// DescribeCall passes each of a call's values through clean, with the key that it is under.
func DescribeCall(call sessions.Call, clean func(key, text string) string) (details CallDetails) {
	details.Diff = CleanDiff(call.Edits, func(content string) string { return clean("", content) })
	call.Input.Fields(func(field sessions.InputField) {
		switch {
		case details.Diff != nil && (field.IsText || field.Value == "false"):
		case details.Command == "" && isCommandOf(call, field.Value):
			details.Command = clean(field.Key, call.Argument)
		default:
			details.Inputs = append(details.Inputs, Field{Name: Line(field.Name), Value: clean(field.Key, field.Value)})
		}
	})
	return details
}

// isCommandOf reports whether a value is the command that a call runs, or what a page has kept of that.
func isCommandOf(call sessions.Call, value string) bool {
	start, isCut := strings.CutSuffix(value, "…")
	return call.Action == sessions.RunsCommand && (value == call.Argument || isCut && strings.HasPrefix(call.Argument, start))
}
