package render_test

import (
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/render"
	"ccs/sessions"
)

func TestARunningSessionKeepsItsBadgeBesideAnyTitle(t *testing.T) {
	theme := render.BasicTheme()
	s := &sessions.Session{Facts: &sessions.Facts{}, Running: &sessions.Process{Busy: true}}
	badge := theme.BadgeLine(s, 80)
	for length := 1; length < 60; length++ {
		title := strings.Repeat("x", length)
		for _, width := range []int{render.Width(title + badge), 24, 40} {
			line := theme.TitleWithBadges(title, s, width)
			Contains(t, line, "x", badge)
			Equal(t, render.Width(line) <= width, true)
		}
	}
}
