package render

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"ccs/sessions"
)

// Theme names styles by their role. No role relies on colour alone.
type Theme struct {
	Plain, Strong, Muted, Border    lipgloss.Style
	Accent, Heading, Code, Match    lipgloss.Style
	Good, Warning, Bad, Info, Human lipgloss.Style
	// Cursor is the background of the current row.
	Cursor lipgloss.Style
}

// BasicTheme uses the terminal's own palette, which suits any background.
func BasicTheme() *Theme {
	plain := lipgloss.NewStyle()
	return &Theme{
		Plain: plain, Strong: plain.Bold(true), Muted: plain.Faint(true), Border: plain.Faint(true), Cursor: plain,
		Accent: plain.Foreground(lipgloss.Magenta), Heading: plain.Foreground(lipgloss.Magenta).Bold(true),
		Code: plain.Foreground(lipgloss.Cyan), Match: plain.Foreground(lipgloss.Red).Bold(true).Underline(true),
		Good: plain.Foreground(lipgloss.Green), Warning: plain.Foreground(lipgloss.Yellow), Bad: plain.Foreground(lipgloss.Red),
		Info: plain.Foreground(lipgloss.Blue), Human: plain.Foreground(lipgloss.Blue).Bold(true),
	}
}

// NewTheme is for a terminal that has said how dark its background is.
func NewTheme(dark bool) *Theme {
	plain, pick := lipgloss.NewStyle(), lipgloss.LightDark(dark)
	ink := func(light, dark string) lipgloss.Style {
		return plain.Foreground(pick(lipgloss.Color(light), lipgloss.Color(dark)))
	}
	accent, info := ink("#b4491c", "#f0946a"), ink("#1d5fb8", "#7fb0f5")
	return &Theme{
		Plain: plain, Strong: plain.Bold(true), Muted: ink("#626262", "#949494"), Border: ink("#b2b2b2", "#585858"),
		Accent: accent, Heading: accent.Bold(true), Info: info, Human: info.Bold(true),
		Code: ink("#0b7078", "#6fcfd0"), Match: ink("#a3138c", "#ffd75f").Bold(true).Underline(true),
		Good: ink("#1b7a36", "#7fcf8f"), Warning: ink("#8f6200", "#e5c06b"), Bad: ink("#c0262d", "#f47d85"),
		Cursor: plain.Background(pick(lipgloss.Color("#e4e4e4"), lipgloss.Color("#303030"))),
	}
}

// Badge is a word that a session is marked with.
type Badge struct {
	Text  string
	Style lipgloss.Style
}

// Nearly every session has one of these, so as badges they would say nothing.
var routineTags = []string{sessions.TagImported, sessions.TagNoAISummary}

// Badges lists a session's marks, most important first.
func (t *Theme) Badges(s *sessions.Session) (badges []Badge) {
	add := func(when bool, text string, style lipgloss.Style) {
		if when {
			badges = append(badges, Badge{text, style})
		}
	}
	if s.Running != nil {
		add(s.Running.State() == "busy", "● running busy", t.Warning)
		add(s.Running.State() == "idle", "○ running idle", t.Good)
		add(s.Running.State() == "unknown", "◌ running?", t.Warning)
	}
	add(s.Problem != "", "unreadable", t.Bad)
	add(s.Pinned, "★", t.Warning)
	add(!s.IsLive(), s.Origin.String(), t.Accent)
	add(s.Facts.SDK, "sdk", t.Info)
	for _, tag := range s.Tags {
		add(!slices.Contains(routineTags, tag), "#"+Line(tag), t.Good)
	}
	return badges
}

// BadgeLine joins the badges that fit in a width, each after a space.
func (t *Theme) BadgeLine(s *sessions.Session, width int) string {
	var line strings.Builder
	for _, badge := range t.Badges(s) {
		if width -= Width(badge.Text) + 1; width >= 0 {
			line.WriteString(" " + badge.Style.Render(badge.Text))
		}
	}
	return line.String()
}

// Range is a stretch of bytes in a text.
type Range = [2]int

// Highlight styles text, and the ordered ranges in it as matches.
func (t *Theme) Highlight(text string, ranges []Range, base lipgloss.Style) string {
	var styled strings.Builder
	done := 0
	write := func(style lipgloss.Style, to int) {
		if to = min(to, len(text)); to > done {
			styled.WriteString(style.Render(text[done:to]))
			done = to
		}
	}
	for _, r := range ranges {
		write(base, r[0])
		write(t.Match, r[1])
	}
	write(base, len(text))
	return styled.String()
}
