package render_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "ccs/internal/fixture"
	"ccs/internal/render"
)

func TestPromptsAndCodeKeepEveryCharacterInATerminal(t *testing.T) {
	theme := render.NewTheme(true)
	pieces := rapid.SampledFrom([]string{" ", "    ", "\t", "\n", "if", "__a__", `"`, "/*", "*/", "7", "日本語", "e\u0301", "a-long-word"})
	rapid.Check(t, func(t *rapid.T) {
		typed := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		width := rapid.IntRange(8, 30).Draw(t, "width")
		for _, lines := range [][]string{render.Typed(typed, width, theme.Human), theme.Source("go", typed, width)} {
			Equal(t, strings.ReplaceAll(unstyled(lines), "\n", ""), strings.ReplaceAll(render.Text(typed), "\n", ""))
			for _, line := range lines {
				Equal(t, render.Width(line) <= width, true)
			}
		}
	})
	Equal(t, unstyled(render.Typed("  one two three\n\n    four", 12, theme.Human)), "  one two \nthree\n\n    four")
	Equal(t, theme.Source("go", "x\nreturn 1", 20)[1], theme.Accent.Render("return")+" "+theme.Warning.Render("1"))
}
