package render

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"ccs/sessions"
)

// Badge is a word that a session is marked with.
type Badge struct {
	Text  string
	Style lipgloss.Style
}

// Nearly every session has one of these, so as badges they would say nothing.
var routineTags = []string{sessions.TagImported, sessions.TagNoAISummary}

// Badges lists a session's marks, most important first.
func (t *Theme) Badges(s *sessions.Session) (badges []Badge) {
	add := func(text string, style lipgloss.Style) {
		badges = append(badges, Badge{Text: text, Style: style})
	}
	if s.Running != nil {
		switch s.Running.State() {
		case "busy":
			add("● running busy", t.Warning)
		case "idle":
			add("○ running idle", t.Good)
		default:
			add("◌ running?", t.Warning)
		}
	}
	if s.Problem != "" {
		add("unreadable", t.Bad)
	}
	if s.Pinned {
		add("★", t.Warning)
	}
	if !s.IsLive() {
		add(s.Origin.String(), t.Accent)
	}
	if s.ContinuedIn != "" {
		add("continued", t.Accent)
	}
	if s.Facts.SDK {
		add("sdk", t.Info)
	}
	for _, tag := range s.Tags {
		if !slices.Contains(routineTags, tag) {
			add("#"+Line(tag), t.Good)
		}
	}
	return badges
}

// BadgeLine joins the badges that fit in a width, each after a space.
func (t *Theme) BadgeLine(s *sessions.Session, width int) string {
	var line strings.Builder
	for _, badge := range t.Badges(s) {
		width -= Width(badge.Text) + 1
		if width < 0 {
			break
		}
		line.WriteString(" " + badge.Style.Render(badge.Text))
	}
	return line.String()
}
