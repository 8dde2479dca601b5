package export_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"

	"ccs/demo"
	"ccs/internal/app"
	"ccs/internal/export"
	. "ccs/internal/fixture"
)

var secret = "sk-ant-" + strings.Repeat("Zq8x", 8)

// exported exports a session that has secrets, markup and a little of everything else.
func exported(t *testing.T, request app.ExportRequest) (text string, masked int) {
	w := New(t)
	s := w.Add(w.Session("/code").
		Prompt("Use "+secret+" <script>alert(1)</script> ![x](http://x/y.png) `<kept>`\n```go\nnever closed").
		Think("private thought").
		Bash("curl -H 'x: "+secret+"'", "```\nnested "+secret+"\n````\n\x1b[2J").
		Persisted(w.Home, "make", "first half, then the persisted end").
		Agent("delegated task", "report", func(*demo.Transcript) {}).
		Edit("a.go", "", "old line", "new line").
		Reply("The **last** word").
		Title("Title"))
	var out strings.Builder
	request.Stream = &out
	a := app.New(w.Home)
	defer a.Close()
	result, err := a.Export(t.Context(), app.Caller{}, []string{s.ID}, request, app.ChangeOptions{})
	Must(t, err)
	return out.String(), result.Masked
}

func asHTML(t *testing.T, markdown string) string {
	var page strings.Builder
	source := []byte(markdown)
	Must(t, html.New(html.WithUnsafe()).Render(&page, source, parser.New().Parse(source)))
	return page.String()
}

func TestMarkdownFoldsToolCallsAndStaysWellFormed(t *testing.T) {
	text, masked := exported(t, app.ExportRequest{})
	Contains(t, text, "# Title\n\n- **Directory:** /code", "## You (turn 1)", "- **Bash** `make`\n", "- **Edit** `a.go`")
	Lacks(t, text, "Zq8x", "private thought", "nested", "Subagent")
	Equal(t, masked, 2)
	Contains(t, asHTML(t, text), "<h2>Claude</h2>", "<strong>last</strong>", "`&lt;kept&gt;`")
	Lacks(t, asHTML(t, text), "<script", "<img")
}

func TestFullAddsOutputThinkingAndSubagents(t *testing.T) {
	text, masked := exported(t, app.ExportRequest{Options: export.Options{Full: true}})
	Contains(t, text, "private thought", "`````\n```\nnested [REDACTED]", "the persisted end", "# Subagent", "-old line\n+new line")
	Lacks(t, text, "Zq8x", "\x1b")
	Equal(t, masked, 3)
	Contains(t, asHTML(t, text), "<strong>last</strong>")
	text, _ = exported(t, app.ExportRequest{KeepSecrets: true})
	Contains(t, text, secret)
}

func TestJSONIsOneDocument(t *testing.T) {
	text, _ := exported(t, app.ExportRequest{Options: export.Options{Format: export.JSON, Full: true}})
	var document struct {
		Session  struct{ Title string }
		Messages []struct {
			Kind, Subagent string
			Input          struct{ Command string }
		}
		Masked int
	}
	Must(t, json.Unmarshal([]byte(text), &document))
	Equal(t, document.Session.Title, "Title")
	Equal(t, document.Messages[2].Input.Command, "curl -H 'x: [REDACTED]'")
	Contains(t, document.Messages[8].Subagent, "agent-")
	Equal(t, document.Masked, 3)
}

func TestHTMLIsMaskedAndNeedsNoOtherFile(t *testing.T) {
	for full, wantMasked := range map[bool]int{false: 2, true: 3} {
		text, masked := exported(t, app.ExportRequest{Options: export.Options{Format: export.HTML, Full: full}})
		Contains(t, text, "<strong>last</strong>", "&lt;script&gt;alert(1)", "<style>", "</html>")
		Lacks(t, text, "Zq8x", "<script", "<img", "<link", "\x1b")
		Equal(t, strings.Contains(text, "<ins>+new line</ins>") || strings.Contains(text, "private thought"), full)
		Equal(t, masked, wantMasked)
	}
}

func TestMarkdownQuotesAPromptAsTypedInItsSummary(t *testing.T) {
	text, _ := exported(t, app.ExportRequest{})
	Contains(t, asHTML(t, text), "&lt;/script&gt; ![x](http://x/y.png) `&lt;kept&gt;` ```go never closed</p>")
}
