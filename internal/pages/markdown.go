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

// newConverter makes a Markdown converter whose output can neither run nor load anything.
func newConverter(nodes safeNodes, options ...renderer.Option) goldmark.Markdown {
	// By default a column's alignment is a style attribute, which the content policy forbids.
	tables := extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))
	options = append(options, renderer.WithNodeRenderers(util.Prioritized(nodes, 1)))
	return goldmark.New(
		goldmark.WithExtensions(tables, extension.TaskList, extension.Strikethrough),
		goldmark.WithRendererOptions(options...),
	)
}

var (
	messageConverter = sync.OnceValue(func() goldmark.Markdown {
		return newConverter(safeNodes{showsTags: true}, html.WithHardWraps())
	})
	documentConverter = sync.OnceValue(func() goldmark.Markdown { return newConverter(safeNodes{}) })
)

// Markdown renders a message. HTML in it stays text, and no image is loaded.
func Markdown(text string) template.HTML { return convert(messageConverter(), text) }

// Document renders a README, without its HTML tags.
func Document(text string) template.HTML { return convert(documentConverter(), text) }

// convert renders Markdown. A text that is too long, or cannot be converted, is shown as it is.
func convert(converter goldmark.Markdown, text string) template.HTML {
	if len(text) > longestMarkdown {
		return template.HTML(preformatted(text))
	}
	var out strings.Builder
	if err := converter.Convert([]byte(text), &out); err != nil {
		return template.HTML(preformatted(text))
	}
	return template.HTML(out.String())
}

func preformatted(text string) string { return "<pre>" + template.HTMLEscapeString(text) + "</pre>" }

// safeNodes takes over the rendering of the nodes that could run or load something.
type safeNodes struct {
	// showsTags shows HTML as text. Otherwise goldmark leaves it out.
	showsTags bool
}

// RegisterFuncs is how goldmark asks which nodes a renderer takes.
func (r safeNodes) RegisterFuncs(registry renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindImage, ast.KindLink, ast.KindAutoLink} {
		registry.Register(kind, renderLink)
	}
	if r.showsTags {
		registry.Register(ast.KindRawHTML, renderTagsAsText)
		registry.Register(ast.KindHTMLBlock, renderTagsAsText)
	}
}

func renderTagsAsText(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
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
	_, err := w.WriteString(preformatted(raw) + "\n")
	return ast.WalkSkipChildren, err
}

// renderLink makes a link only of a web address. Of any other link, and of an image, it shows just the label.
func renderLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	var address, label string
	switch node := node.(type) {
	case *ast.Link:
		address = string(node.Destination)
	case *ast.AutoLink:
		address = string(node.URL(source))
		label = string(node.Label(source))
	}
	opening, closing := `<span class="inert">`, "</span>"
	if parsed, err := url.Parse(address); err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http") {
		opening = `<a rel="noreferrer noopener" href="` + template.HTMLEscapeString(address) + `">`
		closing = "</a>"
	}
	markup := closing
	if entering {
		markup = opening + template.HTMLEscapeString(label)
	}
	_, err := w.WriteString(markup)
	return ast.WalkContinue, err
}
