package pages

import (
	"html"
	"io"
	"net/url"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer"
	htmlrenderer "github.com/yuin/goldmark/v2/renderer/html"
	g "maragu.dev/gomponents"
)

// A longer text is a pasted log, on which a Markdown parser can take far too long.
const longestMarkdown = 64 << 10

var markdownParser = sync.OnceValue(func() parser.Parser {
	extensions := parser.WithExtensions(extension.NewTableParser(), extension.NewTaskListItemParser(), extension.NewStrikethroughParser())
	return parser.New(extensions)
})

// newRenderer makes a renderer whose output can neither run nor load anything.
func newRenderer(nodes safeNodes, options ...htmlrenderer.Option) htmlrenderer.Renderer {
	// By default a column's alignment is a style attribute, which the content policy forbids.
	tables := extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))
	taskLists := extension.NewTaskListItemHTMLRenderer()
	extensions := htmlrenderer.WithExtensions(tables, taskLists, extension.NewStrikethroughHTMLRenderer(), nodes)
	return htmlrenderer.New(append(options, extensions)...)
}

var (
	messageRenderer = sync.OnceValue(func() htmlrenderer.Renderer {
		return newRenderer(safeNodes{showsTags: true}, htmlrenderer.WithHardWraps())
	})
	documentRenderer = sync.OnceValue(func() htmlrenderer.Renderer { return newRenderer(safeNodes{}) })
)

// Markdown renders a message. HTML in it stays text, and no image is loaded.
func Markdown(text string) g.Node { return convert(messageRenderer(), text) }

// Document renders a README, without its HTML tags.
func Document(text string) g.Node { return convert(documentRenderer(), text) }

// convert renders Markdown. A text that is too long, or cannot be converted, is shown as it is.
func convert(output htmlrenderer.Renderer, text string) g.Node {
	if len(text) > longestMarkdown {
		return g.Raw(preformatted(text))
	}
	var out strings.Builder
	source := []byte(text)
	if err := output.Render(&out, source, markdownParser().Parse(source)); err != nil {
		return g.Raw(preformatted(text))
	}
	return g.Raw(out.String())
}

func preformatted(text string) string { return "<pre>" + html.EscapeString(text) + "</pre>" }

// safeNodes takes over the rendering of the nodes that could run or load something.
type safeNodes struct {
	// showsTags shows HTML as text. Otherwise goldmark leaves it out.
	showsTags bool
}

// RendererOptions is how goldmark asks which nodes an extension takes.
func (r safeNodes) RendererOptions(*htmlrenderer.Config) (options []htmlrenderer.Option) {
	for _, kind := range []ast.NodeKind{ast.KindImage, ast.KindLink, ast.KindAutoLink} {
		options = append(options, htmlrenderer.WithNodeRenderer(kind, htmlrenderer.NodeRendererFunc(renderLink)))
	}
	if r.showsTags {
		for _, kind := range []ast.NodeKind{ast.KindRawHTML, ast.KindHTMLBlock} {
			options = append(options, htmlrenderer.WithNodeRenderer(kind, htmlrenderer.NodeRendererFunc(renderTagsAsText)))
		}
	}
	return options
}

func renderTagsAsText(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	var markup string
	switch node := node.(type) {
	case *ast.RawHTML:
		markup = html.EscapeString(node.Value.Str(source))
	case *ast.HTMLBlock:
		markup = preformatted(node.Value.Str(source)) + "\n"
	}
	_, err := io.WriteString(w, markup)
	return ast.WalkSkipChildren, err
}

// renderLink makes a link only of a web address. Of any other link, and of an image, it shows just the label.
func renderLink(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
	var address, label string
	switch node := node.(type) {
	case *ast.Link:
		address = node.Destination.Value(source)
	case *ast.AutoLink:
		address = node.Destination.Value(source)
		label = node.Label.Value(source)
	}
	opening, closing := `<span class="inert">`, "</span>"
	if parsed, err := url.Parse(address); err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http") {
		opening = `<a rel="noreferrer noopener" href="` + html.EscapeString(address) + `">`
		closing = "</a>"
	}
	markup := closing
	if entering {
		markup = opening + html.EscapeString(label)
	}
	_, err := io.WriteString(w, markup)
	return ast.WalkContinue, err
}
