package render

import (
	"strings"

	"charm.land/lipgloss/v2"

	"ccs/sessions"
)

// Summary lays a summary out in a width, with at most so many items of each part.
func (t *Theme) Summary(summary sessions.Summary, width, most int) (lines []string) {
	for line := range strings.SplitSeq(Text(summary.Text), "\n") {
		if label, rest, ok := strings.Cut(line, ": "); ok && len(label) <= len("Last asked") && (summary.Provider == "rules" || summary.Stale) {
			line = t.Muted.Render(label+":") + " " + rest
		}
		lines = append(lines, Wrap(line, width)...)
	}
	for _, part := range summary.Parts() {
		heading := t.Heading
		if part.Name == "Blockers" {
			heading = t.Bad.Bold(true)
		}
		lines = append(lines, "", heading.Render(part.Name))
		for i, item := range part.Items[:min(len(part.Items), most)] {
			mark := map[string]string{"": t.Muted.Render("• "), "[ ] ": t.Warning.Render("☐ "), "[x] ": t.Good.Render("✓ ")}[part.Mark(i)]
			lines = append(lines, Indent(Wrap(Line(item), width-2), mark, "  ")...)
		}
		if extra := len(part.Items) - most; extra > 0 {
			lines = append(lines, t.Muted.Render("  and "+Number(extra)+" more"))
		}
	}
	return lines
}

// Card puts a border around lines of a width.
func (t *Theme) Card(lines []string, width int) []string {
	return strings.Split(t.Plain.Border(lipgloss.RoundedBorder()).BorderForeground(t.Accent.GetForeground()).Padding(0, 1).Width(width+4).Render(strings.Join(lines, "\n")), "\n")
}
