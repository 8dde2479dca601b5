package web

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"ccs/internal/pages"
	"ccs/internal/render"
	"ccs/internal/search"
)

// pageFrame is what stands around the content of every page.
type pageFrame struct {
	Title string
	// Section is the link to mark in the sidebar, and Query is the text in its search box.
	Section, Query string
	// Empty says why there is nothing to show.
	Empty string
}

// around returns the whole document, with the content beside the sidebar.
func (f pageFrame) around(content ...g.Node) g.Node {
	return h.Doctype(h.HTML(h.Lang("en"),
		pages.Head(f.Title+" · ccs",
			h.Link(h.Rel("icon"), h.Href("/assets/icon.svg")),
			h.Link(h.Rel("stylesheet"), h.Href("/assets/style.css")),
			h.Script(h.Src("/assets/patch.js"), h.Defer()),
			h.Script(h.Src("/assets/site.js"), h.Defer()),
			h.Script(h.Src("/assets/blocks.js"), h.Defer()),
			h.Script(h.Src("/assets/search.js"), h.Defer()),
			h.Script(h.Src("/assets/live.js"), h.Defer()),
		),
		h.Body(
			h.A(h.Class("skip"), h.Href("#main"), g.Text("Skip to the content")),
			f.sidebar(),
			h.P(h.ID("notice"), h.Role("status")),
			h.Main(h.ID("main"), g.Group(content)),
		),
	))
}

func (f pageFrame) sidebar() g.Node {
	const keys = "<kbd>/</kbd> search <kbd>j</kbd> <kbd>k</kbd> move <kbd>n</kbd> <kbd>p</kbd> page <kbd>c</kbd> copy"
	return h.Aside(
		h.Nav(h.Aria("label", "Views"),
			h.A(h.Class("brand"), h.Href("/"), g.Text("ccs")),
			f.sectionLink("projects", "/", "Projects"),
			f.sectionLink("sessions", "/sessions", "Sessions"),
		),
		h.Form(h.Action("/search"), h.Role("search"),
			// An input would drop the line breaks of a pasted text, which is searched differently from one line.
			h.Textarea(h.ID("query"), h.Role("searchbox"), h.Name(queryParam), h.Rows("1"),
				h.MaxLength(strconv.Itoa(search.MostQueryBytes)),
				h.Placeholder("Search everything"), h.Aria("label", "Search"), h.AutoComplete("off"), g.Attr("spellcheck", "false"),
				g.Text(f.Query)),
			h.NoScript(h.Button(g.Text("Search"))),
		),
		h.Div(h.ID("live"), h.Aria("live", "polite")),
		h.P(h.Class("keys"), g.Raw(keys)),
	)
}

func (f pageFrame) sectionLink(section, address, label string) g.Node {
	return h.A(h.Href(address), g.If(f.Section == section, h.Aria("current", "page")), g.Text(label))
}

// whyEmpty is nothing on a page that has something to show.
func (f pageFrame) whyEmpty() g.Node {
	return g.If(f.Empty != "", h.P(h.Class("panel empty"), g.Text(f.Empty)))
}

// countedHeading is a page's heading, with the number of things on all its pages.
func (f pageFrame) countedHeading(total int) g.Node {
	return h.H1(pages.Name(f.Title), g.Text(" "), h.Small(g.Text(render.Number(total))))
}

// itemLink is a link that the keys j and k step to.
func itemLink(address string, children ...g.Node) g.Node {
	return h.A(g.Group(children), steppable(), h.Href(address))
}

func steppable() g.Node { return g.Attr("data-item") }

// metaLine is a line of small print, with dots between its parts. It leaves out those that are nil.
func metaLine(parts ...g.Node) g.Node {
	var line g.Group
	for _, part := range parts {
		if part == nil {
			continue
		}
		if len(line) > 0 {
			line = append(line, g.Text(" · "))
		}
		line = append(line, part)
	}
	return h.P(h.Class("meta"), line)
}
