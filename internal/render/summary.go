package render

import (
	"strings"

	"charm.land/lipgloss/v2"

	"ccs/sessions"
)

// Summary lays a summary out in a width, with at most so many items of each part.
func (t *Theme) Summary(summary sessions.Summary, width, most int) (lines []string) {
	for _, prose := range summary.Lines() {
		line := Line(prose.Text)
		if prose.Label != "" {
			line = t.Muted.Render(prose.Label+":") + " " + line
		}
		lines = append(lines, Wrap(line, width)...)
	}
	for _, part := range summary.Parts() {
		heading := t.Heading
		if part.Name == sessions.BlockersPart {
			heading = t.Bad.Bold(true)
		}
		lines = append(lines, "", heading.Render(part.Name))
		for i, item := range part.Items[:min(len(part.Items), most)] {
			lines = append(lines, Indent(Wrap(Line(item), width-2), t.bullet(part.Mark(i)), "  ")...)
		}
		if extra := len(part.Items) - most; extra > 0 {
			lines = append(lines, t.Muted.Render("  and "+Number(extra)+" more"))
		}
	}
	return lines
}

// bullet is the symbol that stands for the mark of a summary's item.
func (t *Theme) bullet(mark string) string {
	switch mark {
	case sessions.PendingMark:
		return t.Warning.Render("☐ ")
	case sessions.InProgressMark:
		return t.Accent.Render("◐ ")
	case sessions.CompletedMark:
		return t.Good.Render("✓ ")
	}
	return t.Muted.Render("• ")
}

// Box puts a border around lines of a width.
func (t *Theme) Box(lines []string, width int) []string {
	const borderAndPadding = 4
	style := t.Plain.Border(lipgloss.RoundedBorder()).BorderForeground(t.Accent.GetForeground()).Padding(0, 1)
	card := style.Width(width + borderAndPadding).Render(strings.Join(lines, "\n"))
	return strings.Split(card, "\n")
}
