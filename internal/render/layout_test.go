package render_test

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	. "ccs/internal/fixture"
	"ccs/internal/render"
	"ccs/sessions"
)

// unstyled joins lines, and removes their colours.
func unstyled(lines []string) string { return ansi.Strip(strings.Join(lines, "\n")) }

func TestWideCharactersNeverOverflowAWidth(t *testing.T) {
	const styled = "\x1b[1m项目\x1b[0m/a/项目"
	for width := range 14 {
		Equal(t, render.Width(render.Fit(styled, width)), width)
		Equal(t, render.Width(render.CutLeft(styled, width)) <= width, true)
	}
	Equal(t, render.Cut("abcdef", 4), "abc…")
	Equal(t, render.CutLeft("abcdef", 4), "…def")
	Equal(t, render.CutLeft("abcd", 4), "abcd")
	Equal(t, render.Right("ab", 4), "  ab")
}

func TestMarkdownInATerminal(t *testing.T) {
	const table = "| a | b |\n|---|---|\n| long | x |"
	for _, test := range []struct {
		markdown, want string
		width          int
	}{
		{markdown: "# Title\n**one** two three", width: 9, want: "Title\n\none two\nthree"},
		{markdown: "3. a\n   - [x] b\n4. c", width: 20, want: "3. a\n   • [x] b\n4. c"},
		{markdown: "> a\n>\n> b", width: 20, want: "│ a\n│ \n│ b"},
		{markdown: "```\n\tx *y*\n```", width: 20, want: "      x *y*"},
		{markdown: "[a](http://b) <i>", width: 20, want: "a (http://b) <i>"},
		{markdown: "1. a\n3. b\n   > 9. c\n   > 2. d\n7.", width: 20, want: "1. a\n3. b\n   │ 9. c\n   │ 2. d\n7. "},
		{markdown: `![a](b.png "c") [d](d) ~~e~~`, width: 40, want: `a (image: b.png "c") d ~~e~~`},
		{markdown: "[a][1]\n\n[1]: b 'c'\n[2]: d", width: 20, want: "a (b \"c\")\n\n[1]: b \"c\"\n\n[2]: d"},
		{markdown: "|a|b|\n|-|-|\n|`x||y`|z|\n|1|2|3|", width: 20, want: "a    │ b\nx||y │ z\n1    │ 2|3"},
		{markdown: "> a|b\n> -|-\n>  1|2|3", width: 20, want: "│ a │ b\n│ 1 │ 2|3"},
		{markdown: "```go a.go\nx := 1\n```", width: 20, want: "  go a.go\n  x := 1"},
		{markdown: table, width: 8, want: "a    │ b\nlong │ x"},
		{markdown: table, width: 7, want: "a │ b\nlong │ x"},
	} {
		Equal(t, unstyled(render.BasicTheme().Markdown(test.markdown, test.width)), test.want)
	}
	Lacks(t, strings.Join(render.BasicTheme().Markdown("a\x1b[2Jb &#27;[2J", 20), ""), "\x1b[2J")
}

func TestADiffSeparatesEditsAndIgnoresAMissingLineFeed(t *testing.T) {
	edits := []sessions.Edit{{Old: "same\nold", New: "same\nnew\n"}, {Old: "end", New: "end\n"}, {New: "added"}}
	var lines []string
	for _, line := range render.CleanDiff(edits, strings.ToUpper) {
		lines = append(lines, line.Sign+line.Text)
	}
	Equal(t, unstyled(lines), " SAME\n-OLD\n+NEW\n ⋮\n+ADDED")
	Equal(t, edits[2].New, "added")
}

func TestBarsDropTheColumnsThatDoNotFit(t *testing.T) {
	rows := []render.Bar{
		{Label: "Model", Columns: []string{"Tokens", "Cost"}},
		{Label: "large", Value: 100, Columns: []string{"100", "$2"}},
		{Label: "small", Value: 50, Columns: []string{"50", "$1"}},
	}
	Equal(t, unstyled(render.BasicTheme().Bars(rows, 28, false)), ""+
		"Model                 Tokens\n"+
		"large        █████       100\n"+
		"small        ██▌          50")
}

func TestAHeatMapEndsAtItsLastDay(t *testing.T) {
	wednesday := time.Date(2027, 1, 13, 0, 0, 0, 0, time.UTC)
	byDay := map[string]int64{"2027-01-04": 1, "2027-01-05": 2, "2027-01-06": 3, "2027-01-13": 1000}
	Equal(t, unstyled(render.BasicTheme().HeatMap(byDay, wednesday, 8)), ""+
		"    Jan\n"+
		"Mon ░░· \n"+
		"    ▒▒· \n"+
		"Wed ▓▓██\n"+
		"    · \n"+
		"Fri · \n"+
		"    · \n"+
		"Sun · ")
}

func TestBadgesStopAtTheFirstThatDoesNotFit(t *testing.T) {
	s := &sessions.Session{
		Facts:  new(sessions.Facts),
		Pinned: true,
		Origin: sessions.Archived,
		Tags:   []string{sessions.TagImported, "a"},
	}
	Equal(t, ansi.Strip(render.BasicTheme().BadgeLine(s, 80)), " ★ archived #a")
	Equal(t, ansi.Strip(render.BasicTheme().BadgeLine(s, 8)), " ★")
}

func TestHighlightKeepsTheTextWhateverTheRanges(t *testing.T) {
	theme := render.BasicTheme()
	styled := theme.Highlight("one two", []render.Range{{0, 3}, {1, 2}, {6, 99}}, theme.Plain)
	Equal(t, styled, theme.Match.Render("one")+" tw"+theme.Match.Render("o"))
}
