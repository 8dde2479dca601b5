package pages_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	. "ccs/internal/fixture"
	"ccs/internal/pages"
	"ccs/internal/render"
)

func TestNoWordOfAReplyVanishes(t *testing.T) {
	// Each W becomes a word of its own.
	pieces := rapid.SampledFrom([]string{
		"W", " ", "\t", "\n", "\n\n", "\n> ", "\n- ", "\n\t", "\n4. ", "\n  7) ", "\n# ", "|", "`", "*", "~~", "<W>", "<!-- W -->",
		"[W](W)", "![W](W 'W')", "[W](https://a/W \"W\")", "\n\n[W]: W 'W'\n", "\n```W W\n", "\n```\n", "\n\nW|W\n-|-\n", "W|W|W", "`W|W`",
	})
	tag := regexp.MustCompile(`<[^>]*>`)
	rapid.Check(t, func(t *rapid.T) {
		reply := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		var words []string
		for strings.Contains(reply, "W") {
			words = append(words, fmt.Sprintf("w%dx", len(words)))
			reply = strings.Replace(reply, "W", words[len(words)-1], 1)
		}
		markup := fmt.Sprint(pages.Markdown(reply))
		Lacks(t, markup, `value=""`)
		Contains(t, tag.ReplaceAllString(markup, ""), words...)
		Contains(t, ansi.Strip(strings.Join(render.BasicTheme().Markdown(reply, 10000), "\n")), words...)
	})
}
