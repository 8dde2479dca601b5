package web

import (
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"ccs/internal/app"
	"ccs/internal/pages"
	"ccs/internal/render"
	"ccs/internal/text"
	"ccs/sessions"
)

const (
	entriesOnPage, entriesBefore = 120, 8
	textOnPage, wholeText        = 8 << 10, 16 << 20
)

func anchor(offset int64) string { return "m" + strconv.FormatInt(offset, 10) }

// link is the address of a place in a conversation. A page is named by an offset, so it costs the same anywhere in a file.
func link(c app.Conversation, suffix, parameter string, offset int64) string {
	query := url.Values{parameter: {strconv.FormatInt(offset, 10)}}
	if c.File != "" {
		query.Set("agent", c.File)
	}
	return pages.SessionURL(c.Session) + suffix + "?" + query.Encode()
}

func (s *Server) conversation(r *http.Request) (c app.Conversation, err error) {
	c.File = r.FormValue("agent")
	if c.Session, err = s.app.FindByKey(r.Context(), sessions.Key{Folder: r.PathValue("folder"), ID: r.PathValue("id")}); err != nil {
		return c, err
	}
	if c.Session == nil || c.File != "" && !slices.Contains(c.Subagents(), c.File) {
		return c, notFound("There is no such session. It may have been deleted.")
	}
	return c, nil
}

// read takes from, before, at (with a little that led up to it) or whole (one line, unclipped).
func read(r *http.Request, c app.Conversation) (app.Page, error) {
	size := sessions.PageSize{Messages: entriesOnPage, Text: textOnPage, Keep: func(e sessions.Message) bool { return !e.FromSubagent || c.File != "" }}
	switch query := r.URL.Query(); {
	case query.Has("before"):
		return c.Page(number(r, "before"), true, size)
	case query.Has("whole"):
		return c.Page(number(r, "whole"), false, sessions.PageSize{Messages: 1, Text: wholeText})
	case query.Has("at"):
		lead, err := c.Page(number(r, "at"), true, sessions.PageSize{Messages: entriesBefore, Keep: size.Keep})
		if err != nil {
			return lead, err
		}
		if len(lead.Messages) > entriesBefore {
			lead.From = lead.Messages[len(lead.Messages)-entriesBefore].Offset
		}
		if lead.To-lead.From > wholeText {
			lead.From = lead.To
		}
		return c.Page(lead.From, false, size)
	}
	return c.Page(number(r, "from"), false, size)
}

func (s *Server) session(w http.ResponseWriter, r *http.Request) error {
	c, err := s.conversation(r)
	if err != nil {
		return err
	}
	if saved := r.FormValue("output"); saved != "" {
		citing, offset := c.Citing(r.Context(), saved)
		http.Redirect(w, r, link(citing, "", "whole", offset), http.StatusSeeOther)
		return nil
	}
	page, err := read(r, c)
	if err != nil {
		return err
	}
	view := struct {
		frame
		Session   *sessions.Session
		Overview  *pages.Overview
		Subagent  bool
		Subagents []render.Field
		Messages  []pages.Message
		Pager     pager
	}{frame: frame{Title: c.Title, Section: "sessions"}, Session: c.Session, Subagent: c.File != ""}
	if c.Origin != sessions.SummaryOnly {
		view.Messages = messages(r, c, page.Messages)
	}
	if view.Pager.Position = fmt.Sprintf("%d%%", 100*page.To/max(page.Size, 1)); page.From > 0 {
		view.Pager.First, view.Pager.Previous = link(c, "", "from", 0), link(c, "", "before", page.From)
	} else if c.File == "" {
		view.Overview = s.overview(c.Session)
		for _, agent := range app.Subagents(c.Session) {
			view.Subagents = append(view.Subagents, render.Field{Name: render.Line(agent.Task), Value: link(agent.Conversation, "", "from", 0)})
		}
	}
	if page.To < page.Size {
		view.Pager.Next, view.Pager.Last = link(c, "", "from", page.To), link(c, "", "before", math.MaxInt64>>2)
	}
	return show(w, http.StatusOK, "session", view)
}

func (s *Server) overview(session *sessions.Session) *pages.Overview {
	o := &pages.Overview{Session: session, Fields: render.Facts(session, time.Now()), Resume: s.app.ResumeCommand(session).String()}
	if cost, err := s.app.Cost(session); err == nil {
		o.Fields = append(o.Fields, render.Field{Name: "Cost", Value: cost.String()})
	}
	// Once it has a brief, the summary is in the cache.
	if s.briefs.get([]*sessions.Session{session}, 8*briefPatience)[0].revision != 0 {
		summary, _ := s.app.Summary(session) // Its text says that it cannot be read.
		o.Summary = &summary
	}
	return o
}

func messages(r *http.Request, c app.Conversation, entries []sessions.Message) (list []pages.Message) {
	printable := func(_, content string) string { return text.Printable(content) }
	anchored, images, whole := map[int64]bool{}, map[int64]int{}, r.URL.Query().Has("whole")
	describe := func(e sessions.Message) pages.Message {
		if e.Result.SavedFile != "" && !whole {
			e.Text, e.Clipped = e.Said(), true
		} else {
			e.Text = c.Output(e)
		}
		e.Text = text.Printable(e.Text)
		m := pages.Describe(e, render.Argument(e.Call.Argument, c.Dir), true, printable)
		if m.Open = whole || r.URL.Query().Has("at") && e.Offset == number(r, "at"); !anchored[e.Offset] {
			m.Anchor, anchored[e.Offset] = anchor(e.Offset), true
		}
		if e.Kind == sessions.Image {
			if pages.IsPicture(e.Name) {
				m.Image = template.URL(link(c, "/image", "at", e.Offset) + "&n=" + strconv.Itoa(images[e.Offset]))
			}
			images[e.Offset]++
		} else if e.Clipped && !whole {
			m.Whole = link(c, "", "whole", e.Offset)
		}
		return m
	}
	for _, item := range sessions.Fold(entries) {
		m := describe(item.Message)
		if m.Rewound = item.Rewound; item.Answer != nil {
			m.Result = new(describe(*item.Answer))
			m.Open = m.Open || m.Result.Open
			if file := c.SubagentFile(*item.Answer); file != "" {
				m.Subagent = link(app.Conversation{Session: c.Session, File: file}, "", "from", 0)
			}
		}
		list = append(list, m)
	}
	return list
}

func (s *Server) image(w http.ResponseWriter, r *http.Request) error {
	c, err := s.conversation(r)
	if err != nil {
		return err
	}
	image, err := c.Image(number(r, "at"), int(number(r, "n")))
	if err != nil || !pages.IsPicture(image.Name) {
		return notFound("There is no such image.")
	}
	w.Header().Set("Content-Type", image.Name)
	_, _ = io.Copy(w, base64.NewDecoder(base64.StdEncoding, strings.NewReader(image.Text))) // The browser shows what there is of it.
	return nil
}
