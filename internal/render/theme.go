package render

import (
	"strings"

	"charm.land/lipgloss/v2"
)

// Theme names styles by their role. No role relies on colour alone.
type Theme struct {
	Plain, Strong, Muted, Border    lipgloss.Style
	Accent, Heading, Code, Match    lipgloss.Style
	Good, Warning, Bad, Info, Human lipgloss.Style
	// Cursor is the background of the current row.
	Cursor lipgloss.Style
	// Colorless is set when the output shows no colours, as in a pipe.
	Colorless bool
}

// BasicTheme uses the terminal's own palette, which suits any background.
func BasicTheme() *Theme {
	plain := lipgloss.NewStyle()
	return &Theme{
		Plain:   plain,
		Strong:  plain.Bold(true),
		Muted:   plain.Faint(true),
		Border:  plain.Faint(true),
		Accent:  plain.Foreground(lipgloss.Magenta),
		Heading: plain.Foreground(lipgloss.Magenta).Bold(true),
		Code:    plain.Foreground(lipgloss.Cyan),
		Match:   plain.Foreground(lipgloss.Red).Bold(true).Underline(true),
		Good:    plain.Foreground(lipgloss.Green),
		Warning: plain.Foreground(lipgloss.Yellow),
		Bad:     plain.Foreground(lipgloss.Red),
		Info:    plain.Foreground(lipgloss.Blue),
		Human:   plain.Foreground(lipgloss.Blue).Bold(true),
		Cursor:  plain,
	}
}

// NewTheme is for a terminal that has said how dark its background is.
func NewTheme(dark bool) *Theme {
	plain := lipgloss.NewStyle()
	pick := lipgloss.LightDark(dark)
	colored := func(onLight, onDark string) lipgloss.Style {
		return plain.Foreground(pick(lipgloss.Color(onLight), lipgloss.Color(onDark)))
	}
	accent := colored("#b4491c", "#f0946a")
	info := colored("#1d5fb8", "#7fb0f5")
	return &Theme{
		Plain:   plain,
		Strong:  plain.Bold(true),
		Muted:   colored("#626262", "#949494"),
		Border:  colored("#b2b2b2", "#585858"),
		Accent:  accent,
		Heading: accent.Bold(true),
		Code:    colored("#0b7078", "#6fcfd0"),
		Match:   colored("#a3138c", "#ffd75f").Bold(true).Underline(true),
		Good:    colored("#1b7a36", "#7fcf8f"),
		Warning: colored("#8f6200", "#e5c06b"),
		Bad:     colored("#c0262d", "#f47d85"),
		Info:    info,
		Human:   info.Bold(true),
		Cursor:  plain.Background(pick(lipgloss.Color("#e4e4e4"), lipgloss.Color("#303030"))),
	}
}

// Range is the start and the end of some bytes in a text.
type Range = [2]int

// Highlight gives the ranges of a text the style of a match, and the rest the base style. The ranges must be in order.
func (t *Theme) Highlight(text string, ranges []Range, base lipgloss.Style) string {
	var styled strings.Builder
	done := 0
	writeUpTo := func(style lipgloss.Style, to int) {
		to = min(to, len(text))
		if to > done {
			styled.WriteString(style.Render(text[done:to]))
			done = to
		}
	}
	for _, match := range ranges {
		writeUpTo(base, match[0])
		writeUpTo(t.Match, match[1])
	}
	writeUpTo(base, len(text))
	return styled.String()
}
