package pages_test

import (
	"fmt"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/pages"
)

func TestMarkdownNeitherRunsNorLoadsAnything(t *testing.T) {
	const source = "<script>x</script>\n\n<b>y</b> ![i](https://example.org/i.png) [j](javascript:x) [k](&#106;avascript:x) " +
		"[l](https://example.org/?a=\"b)\n\n- [x] done\n\n| a |\n|--:|\n| ~~b~~ |"
	for _, page := range []string{fmt.Sprint(pages.Markdown(source)), fmt.Sprint(pages.Document(source))} {
		Lacks(t, page, "<script", "<b>", "<img", "javascript", "style=")
		Contains(t, page, `href="https://example.org/?a=&#34;b"`, "checkbox", `align="right"`, "<del>b</del>")
	}
	Contains(t, fmt.Sprint(pages.Markdown(source)), "&lt;script&gt;x", "&lt;b&gt;y")
}
