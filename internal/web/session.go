package web

import (
	"encoding/base64"
	"io"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"ccs/internal/app"
	"ccs/internal/pages"
	"ccs/internal/render"
	"ccs/internal/wording"
	"ccs/sessions"
)

const (
	messagesPerPage = 120
	// leadInMessages is how many messages are shown before the one that a link points at.
	leadInMessages = 8
	// A message's text is cut at maxTextOnPage bytes, or at maxWholeText on a page of its own.
	maxTextOnPage = 8 << 10
	maxWholeText  = 16 << 20
	// endOfFile is an offset past the end of any transcript.
	endOfFile = math.MaxInt64 >> 2
	// overviewWait is how long a session's page waits for its summary.
	overviewWait = 8 * briefWait
)

// A page of a conversation is named by one of these parameters, whose value is an offset in the file.
// So a page costs the same wherever in the file it is.
const (
	// fromParam names the messages from the offset on.
	fromParam = "from"
	// beforeParam names the messages that end at the offset.
	beforeParam = "before"
	// atParam names the message at the offset, with a few before it and more after it.
	atParam = "at"
	// wholeParam names only the message at the offset, uncut.
	wholeParam = "whole"
)

// anchor is the HTML id of the message at an offset.
func anchor(offset int64) string { return "m" + strconv.FormatInt(offset, 10) }

// conversationURL links to a page of a conversation.
func conversationURL(c app.Conversation, param string, offset int64) string {
	return pages.SessionURL(c.Session) + "?" + positionQuery(c, param, offset)
}

// imageURL links to the nth image of the record at an offset.
func imageURL(c app.Conversation, offset int64, n int) string {
	return pages.SessionURL(c.Session) + "/image?" + positionQuery(c, atParam, offset) + "&n=" + strconv.Itoa(n)
}

func positionQuery(c app.Conversation, param string, offset int64) string {
	query := url.Values{param: {strconv.FormatInt(offset, 10)}}
	if c.File != "" {
		query.Set("agent", c.File)
	}
	return query.Encode()
}

// findConversation returns the session that the request's path names, or its subagent if the parameter agent is set.
func (s *Server) findConversation(r *http.Request) (app.Conversation, error) {
	const notFound = notFoundError("There is no such session. It may have been deleted.")
	session, err := s.app.FindByKey(r.Context(), sessions.Key{Folder: r.PathValue("folder"), ID: r.PathValue("id")})
	if err != nil {
		return app.Conversation{}, err
	}
	if session == nil {
		return app.Conversation{}, notFound
	}
	c := app.Conversation{Session: session, File: r.FormValue("agent")}
	// Only the session's own files are accepted, so the parameter cannot name any other.
	if !slices.Contains(session.ConversationFiles(), c.File) {
		return app.Conversation{}, notFound
	}
	return c, nil
}

// readRequestedPage reads the page of a conversation that the request's parameters name.
func readRequestedPage(r *http.Request, c app.Conversation) (app.Page, error) {
	const forwards, backwards = false, true
	size := sessions.PageSize{Messages: messagesPerPage, Text: maxTextOnPage}

	switch query := r.URL.Query(); {
	case query.Has(beforeParam):
		return c.Page(numberParam(r, beforeParam), backwards, size)
	case query.Has(wholeParam):
		return c.Page(numberParam(r, wholeParam), forwards, sessions.PageSize{Messages: 1, Text: maxWholeText})
	case query.Has(atParam):
		return readPageAround(c, numberParam(r, atParam))
	}
	return c.Page(numberParam(r, fromParam), forwards, size)
}

// readPageAround reads the page that has the message at an offset, after a few others.
func readPageAround(c app.Conversation, offset int64) (app.Page, error) {
	const forwards, backwards = false, true
	leadIn, err := c.Page(offset, backwards, sessions.PageSize{Messages: leadInMessages})
	if err != nil {
		return app.Page{}, err
	}
	return c.Page(leadInStart(leadIn), forwards, sessions.PageSize{Messages: messagesPerPage, Text: maxTextOnPage})
}

// leadInStart returns the offset of the last few messages of a page. If they are huge, it returns the page's end,
// so that they cannot push the message that follows them off its own page.
func leadInStart(page app.Page) int64 {
	start := page.From
	if excess := len(page.Messages) - leadInMessages; excess > 0 {
		start = page.Messages[excess].Offset
	}
	if page.To-start > maxWholeText {
		return page.To
	}
	return start
}

type sessionPage struct {
	pageFrame
	Session *sessions.Session
	// Subagent says that the messages are those of one of the session's subagents.
	Subagent bool
	// Overview and Subagents are set only on the first page of the session's own conversation.
	Overview *pages.Overview
	// Subagents holds each subagent's task, and a link to it.
	Subagents []render.Field
	Messages  []pages.Message
	// On the page of a search's hit, Messages is followed by the marked message and then by the rest.
	Hit      g.Node
	AfterHit []pages.Message
	// Jump is nil in a conversation that has no turns.
	Jump  g.Node
	Pager pager
}

func (p sessionPage) html() g.Node {
	dir := p.Session.Dir
	repository := p.Session.Repository()
	return p.around(
		metaLine(
			g.If(repository.Dir != dir, h.A(h.Href(pages.RepositoryURL(repository.Dir)), g.Text("← "), pages.Line(repository.Name))),
			h.A(h.Href(pages.ProjectURL(dir)), g.If(repository.Dir == dir, g.Text("← ")), pages.Line(render.Path(dir))),
		),
		p.top(),
		h.Section(h.Class("conversation"), h.Aria("label", "Conversation"),
			g.Map(p.Messages, pages.Message.HTML),
			g.If(p.Hit != nil, h.Div(h.Class("hit"), p.Hit)),
			g.Map(p.AfterHit, pages.Message.HTML),
		),
		h.Div(h.ID(endAnchor)),
		p.Pager.html(),
	)
}

// top is the overview on the first page, and only the title on the others.
func (p sessionPage) top() g.Node {
	if p.Overview == nil {
		title := h.A(h.Href(pages.SessionURL(p.Session)), pages.Name(p.Title))
		return g.Group{h.H1(title, g.If(p.Subagent, pages.Badge("subagent"))), p.Jump, p.Pager.html()}
	}
	links := g.Map(p.Subagents, func(agent render.Field) g.Node { return h.Li(h.A(h.Href(agent.Value), g.Text(agent.Name))) })
	subagents := h.Details(h.Class("panel"), h.Summary(g.Text(render.Count(len(links), "subagent"))), h.Ul(links))
	changes := g.If(p.Session.HasTranscript(), pages.MoreLink(diffURL(p.Session), "Diff of the files →"))
	return g.Group{p.Overview.HTML(), changes, g.If(len(links) > 0, subagents)}
}

// serveSession serves a page of a conversation.
func (s *Server) serveSession(w http.ResponseWriter, r *http.Request) error {
	c, err := s.findConversation(r)
	if err != nil {
		return err
	}
	place, err := s.requestedPlace(r, c)
	if err != nil {
		return err
	}
	var page app.Page
	if place != nil {
		c = place.Conversation
		page, err = readPageAt(place)
	} else {
		page, err = readRequestedPage(r, c)
	}
	if err != nil {
		return err
	}
	outline, err := s.app.Outline(r.Context(), c, page.To)
	if err != nil {
		return err
	}
	view := sessionPage{
		pageFrame: pageFrame{Title: c.Title, Section: "sessions"},
		Session:   c.Session,
		Subagent:  c.File != "",
		Pager:     conversationPager(c, page, outline),
	}
	if len(outline.Turns) > 0 {
		view.Jump = jumpForm{Conversation: c, Near: max(turnsOn(page, outline).First, 1)}.html()
	}
	if c.Origin != sessions.SummaryOnly {
		view.Messages = newMessageBuilder(r, c, place, outline.Turns).buildAll(page)
	}
	if place != nil {
		if err := view.markHit(place.Passage); err != nil {
			return err
		}
	}
	if page.From == 0 && !view.Subagent {
		view.Overview = s.overview(c.Session)
		view.Overview.Navigation = view.Jump
		for _, agent := range app.Subagents(c.Session) {
			link := conversationURL(agent.Conversation, fromParam, 0)
			view.Subagents = append(view.Subagents, render.Field{Name: render.Line(agent.Task), Value: link})
		}
	}
	return writePage(w, http.StatusOK, view.html())
}

func conversationPager(c app.Conversation, page app.Page, outline app.Outline) pager {
	links := pager{Position: describePosition(page, outline)}
	if page.From > 0 {
		links.First = conversationURL(c, fromParam, 0)
		links.Previous = conversationURL(c, beforeParam, page.From)
	}
	if page.To < page.Size {
		links.Next = conversationURL(c, fromParam, page.To)
		links.Last = lastMessageURL(c)
	}
	return links
}

// overview gathers the facts at the top of a session's page. It has no summary if that takes too long to make.
func (s *Server) overview(session *sessions.Session) *pages.Overview {
	offer := s.app.OfferResume(session)
	overview := &pages.Overview{
		Session: session,
		Fields:  render.Facts(session, time.Now()),
		Resume:  offer.Command,
	}
	if offer.DirGone {
		overview.ResumeNote = wording.DirGone(session, offer.AsksForDir)
	}
	if cost, err := s.app.Cost(session); err == nil {
		overview.Fields = append(overview.Fields, render.Field{Name: "Cost", Value: cost.String()})
	}
	// Making the brief puts the summary in the cache, so it is then quick to get.
	briefs := s.briefs.get([]*sessions.Session{session}, overviewWait)
	if briefs[0].ready {
		summary, _ := s.app.Summary(session) // After an error, the summary's text says that the session cannot be read.
		overview.Summary = &summary
	}
	return overview
}

// serveImage serves an image from a conversation. imageURL makes its address.
func (s *Server) serveImage(w http.ResponseWriter, r *http.Request) error {
	c, err := s.findConversation(r)
	if err != nil {
		return err
	}
	image, err := c.Image(numberParam(r, atParam), int(numberParam(r, "n")))
	mediaType := image.Name
	if err != nil || !pages.IsPicture(mediaType) {
		return notFoundError("There is no such image.")
	}
	w.Header().Set("Content-Type", mediaType)
	// If the data is damaged, the browser shows as much of it as was sent.
	_, _ = io.Copy(w, base64.NewDecoder(base64.StdEncoding, strings.NewReader(image.Text)))
	return nil
}
