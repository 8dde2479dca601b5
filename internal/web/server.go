// Package web serves the sessions to a browser on this machine. It only reads.
package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"ccs/internal/app"
	"ccs/internal/pages"
	"ccs/internal/text"
)

// DefaultPort is where the pages are unless another is asked for.
const DefaultPort = 3456

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Server is one run of the web view.
type Server struct {
	Access
	app      *app.App
	listener net.Listener
	briefs   *briefs
	used     chan struct{}
	tickets  tickets
}

// Listen takes a port on loopback, or any free one for 0.
func Listen(a *app.App, port int) (*Server, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		return nil, fmt.Errorf("port %d is in use or not allowed (%w); name another with --port, or --port 0 for any", port, errors.Unwrap(err))
	}
	return &Server{Access: newAccess(listener.Addr().(*net.TCPAddr).Port), app: a, listener: listener, used: make(chan struct{}, 1)}, nil
}

// Close gives the port back, for a server that will not serve.
func (s *Server) Close() error { return s.listener.Close() }

// Serve runs until ctx ends or, if idle is not 0, until nothing was asked for that long.
func (s *Server) Serve(ctx context.Context, idle time.Duration) error {
	ctx, stop := context.WithCancel(ctx)
	s.briefs = startBriefs(ctx, s.app)
	defer s.briefs.stopped.Wait()
	defer stop()
	defer s.announce(s.app.Home)()
	server := &http.Server{Handler: s.guard(s.routes()), ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	for {
		var timeout <-chan time.Time
		if idle > 0 {
			timeout = time.After(idle)
		}
		select {
		case <-s.used:
			continue
		case err := <-failed:
			return err
		case <-timeout:
		case <-ctx.Done():
		}
		return server.Close()
	}
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, view := range map[string]func(http.ResponseWriter, *http.Request) error{
		"/{$}": s.projects, "/project": s.project, "/sessions": s.sessions, "/search": s.search, "/search/live": s.search,
		"/session/{folder}/{id}": s.session, "/session/{folder}/{id}/image": s.image,
		"/": func(http.ResponseWriter, *http.Request) error { return notFound("There is no such page.") },
	} {
		mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := view(w, r); err != nil && r.Context().Err() == nil {
				status := http.StatusInternalServerError
				if errors.As(err, new(notFound)) {
					status = http.StatusNotFound
				}
				_ = show(w, status, "error", frame{Title: http.StatusText(status), Empty: text.Printable(err.Error())})
			}
		})
	}
	mux.Handle("GET /assets/{name}", http.FileServerFS(pages.Assets))
	return mux
}

type notFound string

func (e notFound) Error() string { return string(e) }

// frame is what every page has.
type frame struct {
	Title, Section, Query string
	// Empty says why there is nothing to show.
	Empty string
}

// show renders the whole page first, so that a failure can still be a page of its own.
func show[T any](w http.ResponseWriter, status int, template string, data T) error {
	var page bytes.Buffer
	if err := pages.Render(&page, template, data); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // The browser has gone.
	return nil
}

// number is 0 for a parameter that is missing, or is not a number.
func number(r *http.Request, name string) int64 {
	n, _ := strconv.ParseInt(r.FormValue(name), 10, 62)
	return max(n, 0)
}

// pager links a page to those around it.
type pager struct{ First, Previous, Position, Next, Last string }

// paged cuts out the page of a list that the request asks for.
func paged[T any](r *http.Request, list []T, size int) ([]T, pager) {
	last := max(1, (len(list)+size-1)/size)
	at := int(min(max(number(r, "page"), 1), int64(last)))
	link := func(page int) string {
		if page < 1 || page > last || page == at {
			return ""
		}
		query := r.URL.Query()
		query.Set("page", strconv.Itoa(page))
		return "?" + query.Encode()
	}
	return list[(at-1)*size : min(at*size, len(list))], pager{link(1), link(at - 1), fmt.Sprintf("Page %d of %d", at, last), link(at + 1), link(last)}
}
