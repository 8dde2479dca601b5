package web

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"ccs/internal/text"
)

// pageHandler serves a page, or returns an error for which an error page is served.
type pageHandler func(http.ResponseWriter, *http.Request) error

func (serve pageHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := serve(w, r)
	browserLeft := r.Context().Err() != nil
	if err == nil || browserLeft {
		return
	}
	status := http.StatusInternalServerError
	if errors.As(err, new(notFoundError)) {
		status = http.StatusNotFound
	}
	// The address and the error can hold a query or a title, so only the route is logged.
	slog.Debug("web page failed", "route", r.Pattern, "status", status)
	frame := pageFrame{Title: http.StatusText(status), Empty: text.Printable(err.Error())}
	_ = writePage(w, status, frame.around(h.H1(g.Text(frame.Title)), frame.whyEmpty()))
}

// notFoundError is an error that gets the status 404.
type notFoundError string

func (e notFoundError) Error() string { return string(e) }

// writePage sends some HTML. It renders all of it first, so that a failure can still get a page of its own.
func writePage(w http.ResponseWriter, status int, content g.Node) error {
	var page bytes.Buffer
	if err := content.Render(&page); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // This fails only if the browser has gone.
	return nil
}

// numberBits limits the numbers in a request, so that adding to one cannot overflow.
const numberBits = 62

// numberParam returns a parameter of the request as a number. It is 0 if that is missing, negative or not a number.
func numberParam(r *http.Request, name string) int64 {
	n, _ := strconv.ParseInt(r.FormValue(name), 10, numberBits)
	return max(n, 0)
}

// pager links a page to those around it. A link that would lead nowhere is empty.
type pager struct {
	First, Previous, Next, Last string
	// Position is the text between the links.
	Position string
}

func (p pager) html() g.Node {
	if p.Previous == "" && p.Next == "" {
		return nil
	}
	link := func(address, label string, relation g.Node) g.Node {
		return g.If(address != "", h.A(relation, h.Href(address), g.Text(label)))
	}
	return h.Nav(h.Class("pager"), h.Aria("label", "Pages"),
		h.Span(link(p.First, "⇤ First", nil), link(p.Previous, "← Previous", h.Rel("prev"))),
		h.Span(h.Class("muted"), g.Text(p.Position)),
		h.Span(link(p.Next, "Next →", h.Rel("next")), link(p.Last, "Last ⇥", h.Rel("last"))),
	)
}

// paginate returns the page of a list that the request asks for, and the links to the other pages.
func paginate[T any](r *http.Request, list []T, pageSize int) ([]T, pager) {
	last := max(1, (len(list)+pageSize-1)/pageSize)
	current := int(min(max(numberParam(r, "page"), 1), int64(last)))
	linkTo := func(page int) string {
		if page < 1 || page > last || page == current {
			return ""
		}
		query := r.URL.Query()
		query.Set("page", strconv.Itoa(page))
		return "?" + query.Encode()
	}
	links := pager{
		First:    linkTo(1),
		Previous: linkTo(current - 1),
		Next:     linkTo(current + 1),
		Last:     linkTo(last),
		Position: fmt.Sprintf("Page %d of %d", current, last),
	}
	start := (current - 1) * pageSize
	return list[start:min(start+pageSize, len(list))], links
}
