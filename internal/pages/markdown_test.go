package pages_test

import (
	"fmt"
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/pages"
	"ccs/internal/render"
	"ccs/sessions"
)

func TestMarkdownNeitherRunsNorLoadsAnything(t *testing.T) {
	const source = "<script>x</script>\n\n<b>y</b> ![i](https://example.org/i.png) [j](javascript:x) [k](&#106;avascript:x) " +
		"[l](https://example.org/?a=\"b)\n\n- [x] done\n\n| a |\n|--:|\n| ~~b~~ |"
	for _, page := range []string{fmt.Sprint(pages.Markdown(source)), fmt.Sprint(pages.Document(source))} {
		Lacks(t, page, "<script", "<b>", "<img", `="javascript`, "style=")
		Contains(t, page, `href="https://example.org/?a=&#34;b"`, "checkbox", `align="right"`, "<del>b</del>")
	}
	Contains(t, fmt.Sprint(pages.Markdown(source)), "&lt;script&gt;x", "&lt;b&gt;y")
}

func TestAMatchIsMarkedAcrossTheColoursOfCode(t *testing.T) {
	find := func(text string) []render.Range {
		if at := strings.Index(text, "turn 1"); at >= 0 {
			return []render.Range{{at, at + len("turn 1")}}
		}
		return nil
	}
	marked, err := pages.RenderMarked([]pages.Message{{Kind: sessions.Reply, Text: "```go\nreturn 12\n```"}}, render.Passage{Find: find})
	Must(t, err)
	Contains(t, fmt.Sprint(marked), `re<mark id="match">turn</mark></span><mark> </mark><span class="token number"><mark>1</mark>2`)
}
