// Package pages has the HTML that the web view and the HTML export share: elements, styles, and Markdown made safe.
//
// The HTML is built from typed nodes, which escape every text and attribute. Go's templates would do the same, but they
// call methods by name, so the linker would keep every method of every library, and the binary would be 4 MB larger.
package pages

import (
	"embed"
	"net/url"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"ccs/internal/render"
	"ccs/sessions"
)

// Assets has the style sheet and the scripts.
//
//go:embed assets
var Assets embed.FS

// SessionURL is a session's page.
func SessionURL(s *sessions.Session) string {
	return "/session/" + url.PathEscape(s.Folder) + "/" + url.PathEscape(s.ID)
}

// ProjectURL is a directory's page.
func ProjectURL(dir string) string { return "/project?dir=" + url.QueryEscape(dir) }

// RepositoryURL is the page of a repository, with its worktrees and subdirectories.
func RepositoryURL(dir string) string { return "/project?repo=" + url.QueryEscape(dir) }

// Head is the head of a document, with its title and any more elements.
func Head(title string, more ...g.Node) g.Node {
	return h.Head(
		h.Meta(h.Charset("utf-8")),
		h.Meta(h.Name("viewport"), h.Content("width=device-width, initial-scale=1")),
		g.Group(more),
		h.TitleEl(Line(title)),
	)
}

// Line is a user's text on one line.
func Line(text string) g.Node { return g.Text(render.Line(text)) }

// Name is a user's text on one line. If it runs from right to left, it does not reorder what stands beside it.
func Name(text string) g.Node { return g.El("bdi", Line(text)) }

// Badge is a small mark that follows a name.
func Badge(text string) g.Node {
	return g.Group{g.Text(" "), h.Span(h.Class("badge"), g.Text(text))}
}

// Badges are the marks of a session.
func Badges(s *sessions.Session) g.Node {
	return g.Map(render.BasicTheme().Badges(s), func(badge render.Badge) g.Node { return Badge(badge.Text) })
}

// Pending marks an element whose content is not ready yet, so that the page's script fetches it again.
func Pending(isPending bool) g.Node { return g.If(isPending, g.Attr("data-pending")) }

// MoreLink is a paragraph with a link. It is nothing if the address is empty.
func MoreLink(address, label string, attributes ...g.Node) g.Node {
	return g.If(address != "", h.P(h.Class("more"), h.A(g.Group(attributes), h.Href(address), g.Text(label))))
}
