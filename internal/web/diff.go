package web

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"ccs/internal/app"
	"ccs/internal/changes"
	"ccs/internal/pages"
	"ccs/internal/render"
	"ccs/internal/wording"
	"ccs/sessions"
)

const (
	filesPerPage = 40
	// A file's diff is cut at maxDiffLines, except on a page of its own.
	maxDiffLines = 1000
)

func diffURL(s *sessions.Session) string { return pages.SessionURL(s) + "/diff" }

// serveDiff serves what a session changed. The parameters file and turns narrow that, as the flags of ccs diff do.
func (s *Server) serveDiff(w http.ResponseWriter, r *http.Request) error {
	c, err := s.findConversation(r)
	if err != nil {
		return err
	}
	turns, err := sessions.ParseTurnRange(r.FormValue("turns"))
	if err != nil {
		return notFoundError(err.Error())
	}
	request := app.DiffRequest{Session: c.Session, Paths: r.URL.Query()["file"], Turns: turns}
	set, err := s.app.Diff(r.Context(), app.Caller{}, request)
	if err != nil {
		return notFoundError(err.Error())
	}

	files, links := paginate(r, set.Files, filesPerPage)
	var rows, diffs g.Group
	for i, file := range files {
		id := "file" + strconv.Itoa(i)
		rows = append(rows, h.Li(itemLink("#"+id, h.Code(pages.Line(file.Path))), fileCounts(file)))
		whole := ""
		if len(set.Files) > 1 || len(request.Paths) == 0 {
			whole = "?" + url.Values{"file": {file.Path}, "turns": {r.FormValue("turns")}}.Encode()
		}
		diffs = append(diffs, fileDiff(file, id, whole))
	}
	frame := pageFrame{Title: "Diff of " + c.Title, Section: "sessions"}
	return writePage(w, http.StatusOK, frame.around(
		metaLine(h.A(h.Href(pages.SessionURL(c.Session)), g.Text("← "), pages.Name(c.Title)), pages.Line(render.Path(set.Root))),
		h.H1(g.Text("Diff "), h.Small(g.Text(wording.DiffTotals(set)))),
		g.Map(wording.DiffNotes(set), func(note string) g.Node { return h.P(h.Class("muted"), g.Text(note)) }),
		g.If(len(rows) > 1, h.Div(h.Class("panel changed"), h.Ul(rows))),
		diffs,
		links.html(),
	))
}

func fileCounts(file changes.File) g.Node {
	marks := wording.DiffMarks(file)
	return g.Group{h.Span(h.Class("muted"), g.Textf(" +%d -%d", file.Added, file.Removed)), g.If(marks != "", pages.Badge(marks))}
}

// fileDiff draws one file's change. A long one is cut if there is an address for the whole.
func fileDiff(file changes.File, id, whole string) g.Node {
	lines := file.Body()
	var more g.Node
	if whole != "" && len(lines) > maxDiffLines {
		more = pages.MoreLink(whole, fmt.Sprintf("Show all %s lines", render.Number(len(lines))))
		lines = slices.Clip(lines[:maxDiffLines])
	}
	return h.Details(h.Class("panel changed"), h.ID(id), g.Attr("open"),
		h.Summary(h.B(pages.Line(file.Path)), fileCounts(file)),
		g.If(len(lines) > 0, h.Pre(h.Class("diff"), g.Map(lines, patchLine))),
		more,
	)
}

func patchLine(line changes.Line) g.Node {
	shown := g.Text(render.Text(line.Text))
	switch line.Kind {
	case changes.Added:
		return h.Ins(shown)
	case changes.Removed:
		return h.Del(shown)
	case changes.HunkHeading:
		return h.Span(h.Class("muted"), shown)
	}
	return h.Span(shown)
}
