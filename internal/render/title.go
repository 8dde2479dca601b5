package render

import "ccs/sessions"

// TitleWithBadges puts a session's badges after its styled title, within a width.
// The badges get all that the title leaves. A long title gives up two fifths of the width for them, and more for the first badge.
func (t *Theme) TitleWithBadges(title string, s *sessions.Session, width int) string {
	const narrowestTitle = 6
	badges := t.Badges(s)
	if len(badges) == 0 {
		return Cut(title, width)
	}
	roomForFirst := min(Width(t.textInLine(badges[0]))+1, width-narrowestTitle)
	line := t.BadgeLine(s, max(width-Width(title), width*2/5, roomForFirst))
	return Cut(title, width-Width(line)) + line
}
