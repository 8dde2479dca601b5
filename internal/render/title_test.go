package render_test

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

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

func TestWithoutColoursABadgeDoesNotRunIntoTheTitle(t *testing.T) {
	theme := render.BasicTheme()
	theme.Colorless = true
	s := &sessions.Session{Facts: &sessions.Facts{}, Unfinished: sessions.CutOff, Machine: "laptop", Tags: []string{"api"}}
	Equal(t, ansi.Strip(theme.TitleWithBadges("Fix the power", s, 80)), "Fix the power [cut off] [from laptop] #api")
	Equal(t, ansi.Strip(theme.TitleWithBadges("Fix the power", s, 18)), "Fix the… [cut off]")
}
