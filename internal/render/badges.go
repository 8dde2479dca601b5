package render

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"charm.land/lipgloss/v2"

	"ccs/sessions"
)

// Badge is a word that a session is marked with.
type Badge struct {
	Text  string
	Style lipgloss.Style
}

// WaitingBadge marks a session that waits for the user.
const WaitingBadge = "◆ waiting"

// Nearly every session has one of these, so as badges they would say nothing.
var routineTags = []string{sessions.TagImported, sessions.TagNoAISummary}

// Badges lists a session's marks, most important first.
func (t *Theme) Badges(s *sessions.Session) (badges []Badge) {
	add := func(text string, style lipgloss.Style) {
		badges = append(badges, Badge{Text: text, Style: style})
	}
	if s.Running != nil {
		switch s.Running.State() {
		case sessions.StateWaiting:
			add(WaitingBadge, t.needStyle(s, t.Bad))
		case sessions.StateBusy:
			add("● running busy", t.Warning)
		case sessions.StateIdle:
			add("○ running idle", t.Good)
		default:
			add("◌ running?", t.Warning)
		}
	}
	if s.IsReadOnly() {
		add(s.Agent(), t.Info)
	}
	if s.Unfinished != sessions.Finished {
		add(UnfinishedWords(s.Unfinished), t.needStyle(s, t.Warning))
	}
	if s.Problem != "" {
		add("unreadable", t.Bad)
	}
	if s.Pinned {
		add("★", t.Warning)
	}
	if s.Machine != "" {
		add("from "+Line(s.Machine), t.Accent)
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

// needStyle lets a badge stand out only while the session needs the user.
func (t *Theme) needStyle(s *sessions.Session, urgent lipgloss.Style) lipgloss.Style {
	if s.NeedsMe() {
		return urgent
	}
	return t.Muted
}

// UnfinishedWords names a reason for people.
func UnfinishedWords(reason sessions.Unfinished) string {
	return [...]string{"", "question", "cut off", "hit a limit", "open tasks"}[reason]
}

// WaitWords says what a client waits for, such as "permission: rm -r build".
func WaitWords(wait *sessions.Wait) string { return withDetail(wait.For, wait.Request) }

// Need says what a session waits for, or why it is unfinished, such as "open tasks: Write the tests". Without either, it is zero.
func Need(s *sessions.Session) Field {
	switch {
	case s.IsWaiting():
		return Field{Name: "Waiting for", Value: Line(WaitWords(s.Running.Wait))}
	case s.Unfinished != sessions.Finished:
		return Field{Name: "Unfinished", Value: Line(withDetail(UnfinishedWords(s.Unfinished), s.UnfinishedDetail))}
	}
	return Field{}
}

// StateWords says in a few words, none of them the session's own, what it is doing or why it is unfinished. It may be empty.
func StateWords(s *sessions.Session) string {
	switch {
	case s.Running != nil:
		return "running, " + s.Running.State()
	case s.Unfinished != sessions.Finished:
		return "unfinished, " + UnfinishedWords(s.Unfinished)
	}
	return ""
}

func withDetail(words, detail string) string {
	if detail == "" {
		return words
	}
	return words + ": " + detail
}

// BadgeLine joins the badges that fit in a width, each after a space.
func (t *Theme) BadgeLine(s *sessions.Session, width int) string {
	var line strings.Builder
	for _, badge := range t.Badges(s) {
		text := t.textInLine(badge)
		width -= Width(text) + 1
		if width < 0 {
			break
		}
		line.WriteString(" " + badge.Style.Render(text))
	}
	return line.String()
}

// textInLine puts a badge in brackets if neither a colour nor a symbol sets it off from the words before it.
func (t *Theme) textInLine(badge Badge) string {
	first, _ := utf8.DecodeRuneInString(badge.Text)
	if t.Colorless && unicode.IsLetter(first) {
		return "[" + badge.Text + "]"
	}
	return badge.Text
}
