package pages

import (
	"html"
	"io"
	"net/url"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/renderer"
	htmlrenderer "github.com/yuin/goldmark/v2/renderer/html"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"ccs/internal/render"
)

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
		return newRenderer(safeNodes{showsAll: true}, htmlrenderer.WithHardWraps())
	})
	documentRenderer = sync.OnceValue(func() htmlrenderer.Renderer { return newRenderer(safeNodes{}) })
)

// Markdown renders a message, and drops none of its words. HTML in it stays text, and no image is loaded.
func Markdown(text string) g.Node { return convert(messageRenderer(), text) }

// Document renders a README, without its HTML tags.
func Document(text string) g.Node { return convert(documentRenderer(), text) }

// convert renders Markdown. A text that is too long, or cannot be converted, is shown as it is.
func convert(output htmlrenderer.Renderer, text string) g.Node {
	if len(text) > render.LongestMarkdown {
		return g.Raw(preformatted(text))
	}
	var out strings.Builder
	document, source := render.ParseMarkdown(text)
	if err := output.Render(&out, source, document); err != nil {
		return g.Raw(preformatted(text))
	}
	return g.Raw(out.String())
}

func preformatted(text string) string { return "<pre>" + html.EscapeString(text) + "</pre>" }

// safeNodes takes over the rendering of code, and of the nodes that could run or load something.
type safeNodes struct {
	// showsAll also shows what Markdown would hide or change: HTML, as text, the targets of links, and the numbers of a list.
	showsAll bool
}

// RendererOptions is how goldmark asks which nodes an extension takes.
func (r safeNodes) RendererOptions(*htmlrenderer.Config) (options []htmlrenderer.Option) {
	take := func(draw htmlrenderer.NodeRenderer, kinds ...ast.NodeKind) {
		for _, kind := range kinds {
			options = append(options, htmlrenderer.WithNodeRenderer(kind, draw))
		}
	}
	take(htmlrenderer.NodeRendererFunc(r.renderLink), ast.KindImage, ast.KindLink, ast.KindAutoLink)
	take(htmlrenderer.NodeRendererFunc(renderCode), ast.KindCodeBlock)
	if r.showsAll {
		take(htmlrenderer.NodeRendererFunc(renderAsText), ast.KindRawHTML, ast.KindHTMLBlock, ast.KindLinkReferenceDefinition)
		take(htmlrenderer.NodeRendererFunc(renderListItem), ast.KindListItem)
	}
	return options
}

func renderCode(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	block := render.CodeBlockOf(node.(*ast.CodeBlock), source)
	caption := g.If(block.Caption != "", h.P(h.Class("caption"), g.Text(block.Caption)))
	return ast.WalkSkipChildren, g.Group{caption, Code(block.Language, block.Code)}.Render(w)
}

// renderListItem gives an item of an ordered list the number that it was written with.
func renderListItem(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
	markup := "<li>"
	if !entering {
		markup = "</li>\n"
	} else if node.Parent().(*ast.List).IsOrdered() {
		markup = `<li value="` + render.ItemNumber(node, source) + `">`
	}
	_, err := io.WriteString(w, markup)
	return ast.WalkContinue, err
}

func renderAsText(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	var markup string
	switch node := node.(type) {
	case *ast.RawHTML:
		markup = html.EscapeString(node.Value.Str(source))
	case *ast.HTMLBlock:
		markup = preformatted(node.Value.Str(source)) + "\n"
	case *ast.LinkReferenceDefinition:
		markup = `<p class="target">` + html.EscapeString(render.Definition(node, source)) + "</p>\n"
	}
	_, err := io.WriteString(w, markup)
	return ast.WalkSkipChildren, err
}

// renderLink makes a link only of a web address. Any other link, and an image, is only text.
func (r safeNodes) renderLink(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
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
	if note := render.TargetNote(node, source); r.showsAll && note != "" {
		closing += `<span class="target">` + html.EscapeString(note) + "</span>"
	}
	markup := closing
	if entering {
		markup = opening + html.EscapeString(label)
	}
	_, err := io.WriteString(w, markup)
	return ast.WalkContinue, err
}
