package web

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"ccs/internal/app"
	"ccs/internal/pages"
	"ccs/internal/render"
	"ccs/sessions"
)

const (
	turnsPerPage = 200
	// jumpParam is a turn's number or a date, as it was typed.
	jumpParam = "turn"
	// endAnchor is the HTML id of the place just after a page's last message.
	endAnchor = "end"
)

func outlineURL(s *sessions.Session) string { return pages.SessionURL(s) + "/outline" }

// turnURL links to the page that starts with a turn.
func turnURL(c app.Conversation, turn sessions.Turn) string {
	return conversationURL(c, fromParam, turn.Offset) + "#" + sessions.TurnAnchor(turn.Number)
}

// lastMessageURL links to the end of the last page.
func lastMessageURL(c app.Conversation) string {
	return conversationURL(c, beforeParam, endOfFile) + "#" + endAnchor
}

// turnsOn returns the first and the last of the turns that a page shows some of. They are 0 if it has none.
func turnsOn(page app.Page, outline app.Outline) sessions.TurnRange {
	last := outline.At(page.To - 1).Number
	first := max(outline.At(page.From).Number, 1)
	return sessions.TurnRange{First: min(first, last), Last: last}
}

// describePosition says where in its conversation a page is. The number of turns is left out until all have been read.
func describePosition(page app.Page, outline app.Outline) string {
	shown := turnsOn(page, outline)
	position := "Turn " + render.Number(shown.Last)
	switch {
	case shown.Last == 0:
		return fmt.Sprintf("%d%%", 100*page.To/max(page.Size, 1))
	case shown.First < shown.Last:
		position = "Turns " + render.Number(shown.First) + "–" + render.Number(shown.Last)
	}
	if outline.Complete {
		position += " of " + render.Number(len(outline.Turns))
	}
	return position
}

// jumpForm asks for a turn or a date to go to, and links to the outline and to the last message.
type jumpForm struct {
	Conversation app.Conversation
	// Near is the turn at which the link opens the outline. With 0, there is no such link.
	Near int
	// Problem says why what was typed leads nowhere.
	Typed, Problem string
}

func (f jumpForm) html() g.Node {
	address := outlineURL(f.Conversation.Session)
	near := fmt.Sprintf("%s?page=%d#%s", address, (f.Near-1)/turnsPerPage+1, sessions.TurnAnchor(f.Near))
	return h.Form(h.Class("controls jump"), h.Action(address), h.Aria("label", "Go to a turn"),
		textField("Go to a turn or a date", jumpParam, f.Typed, h.Placeholder("12, yesterday or Jan 31"), h.Required()),
		h.Button(g.Text("Go")),
		g.If(f.Near > 0, h.A(h.Href(near), g.Text("Outline"))),
		h.A(h.Href(lastMessageURL(f.Conversation)), g.Text("Last message ↓")),
		formProblem(f.Problem),
	)
}

// outlinePage lists the prompts of a session.
type outlinePage struct {
	pageFrame
	Conversation app.Conversation
	Jump         jumpForm
	Total        int
	Turns        sessions.Turns
	Pager        pager
}

func (p outlinePage) html() g.Node {
	session := p.Conversation.Session
	return p.around(
		metaLine(h.A(h.Href(pages.SessionURL(session)), g.Text("← "), pages.Name(session.Title))),
		h.H1(g.Text("Outline "), h.Small(g.Text(render.Count(p.Total, "turn")))),
		p.Jump.html(),
		p.Pager.html(),
		h.Ol(h.Class("rows outline"), g.Map(p.Turns, p.turnHTML)),
		p.Pager.html(),
	)
}

func (p outlinePage) turnHTML(turn sessions.Turn) g.Node {
	return h.Li(h.ID(sessions.TurnAnchor(turn.Number)), itemLink(turnURL(p.Conversation, turn),
		h.Span(h.Class("muted"), g.Text(strconv.Itoa(turn.Number))),
		h.Span(pages.Name(turn.Words), g.If(turn.Rewound, pages.Badge("after a rewind"))),
		g.If(!turn.Time.IsZero(), h.Time(h.Class("meta"), g.Text(render.Date(turn.Time)))),
	))
}

// serveOutline serves a page of a session's outline. With jumpParam, it leads on to that turn, or says why it cannot.
func (s *Server) serveOutline(w http.ResponseWriter, r *http.Request) error {
	c, err := s.findConversation(r)
	if err != nil {
		return err
	}
	jump := jumpForm{Conversation: c, Typed: r.FormValue(jumpParam)}
	status := http.StatusOK
	if jump.Typed != "" {
		turn, err := s.app.FindTurn(r.Context(), c, jump.Typed)
		if err == nil {
			http.Redirect(w, r, turnURL(c, turn), http.StatusSeeOther)
			return nil
		}
		if !errors.As(err, new(*app.RequestError)) {
			return err
		}
		jump.Problem = "Cannot go there: " + err.Error()
		status = http.StatusBadRequest
		r.URL.RawQuery = "" // The pager's links must not repeat the mistake.
	}
	outline, err := s.app.Outline(r.Context(), c, app.WholeOutline)
	if err != nil {
		return err
	}
	page := outlinePage{pageFrame: pageFrame{Title: "Outline of " + c.Title, Section: "sessions"}, Conversation: c, Jump: jump}
	page.Total = len(outline.Turns)
	page.Turns, page.Pager = paginate(r, outline.Turns, turnsPerPage)
	return writePage(w, status, page.html())
}
