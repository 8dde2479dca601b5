package pages

import (
	"html/template"
	"net/url"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// A longer text is a pasted log, on which a Markdown parser can take far too long.
const longestMarkdown = 64 << 10

func converter(tags bool, options ...renderer.Option) func() goldmark.Markdown {
	return sync.OnceValue(func() goldmark.Markdown {
		return goldmark.New(
			// By default a column's alignment is a style attribute, which the content policy forbids.
			goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), extension.TaskList, extension.Strikethrough),
			goldmark.WithRendererOptions(append(options, renderer.WithNodeRenderers(util.Prioritized(inert{tags}, 1)))...),
		)
	})
}

var chat, document = converter(true, html.WithHardWraps()), converter(false)

// Markdown renders a message. HTML in it stays text, and no image is loaded.
func Markdown(text string) template.HTML { return convert(chat(), text) }

// Document renders a README, without its HTML tags.
func Document(text string) template.HTML { return convert(document(), text) }

func convert(markdown goldmark.Markdown, text string) template.HTML {
	var out strings.Builder
	if len(text) > longestMarkdown || markdown.Convert([]byte(text), &out) != nil {
		return template.HTML("<pre>" + template.HTMLEscapeString(text) + "</pre>")
	}
	return template.HTML(out.String())
}

// inert renders the nodes that could run or load something.
type inert struct{ showsTags bool }

func (r inert) RegisterFuncs(registry renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindImage, ast.KindLink, ast.KindAutoLink} {
		registry.Register(kind, link)
	}
	if r.showsTags {
		registry.Register(ast.KindRawHTML, tags)
		registry.Register(ast.KindHTMLBlock, tags)
	}
}

func tags(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	if inline, ok := node.(*ast.RawHTML); ok {
		template.HTMLEscape(w, inline.Segments.Value(source))
		return ast.WalkSkipChildren, nil
	}
	raw := string(node.Lines().Value(source))
	if block := node.(*ast.HTMLBlock); block.HasClosure() {
		raw += string(block.ClosureLine.Value(source))
	}
	_, err := w.WriteString("<pre>" + template.HTMLEscapeString(raw) + "</pre>\n")
	return ast.WalkSkipChildren, err
}

// link keeps only links to the web. Another link, or an image, is its label.
func link(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	var address, label string
	switch node := node.(type) {
	case *ast.Link:
		address = string(node.Destination)
	case *ast.AutoLink:
		address, label = string(node.URL(source)), string(node.Label(source))
	}
	opening, closing := `<span class="inert">`, "</span>"
	if parsed, err := url.Parse(address); err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http") {
		opening, closing = `<a rel="noreferrer noopener" href="`+template.HTMLEscapeString(address)+`">`, "</a>"
	}
	if entering {
		closing = opening + template.HTMLEscapeString(label)
	}
	_, err := w.WriteString(closing)
	return ast.WalkContinue, err
}
