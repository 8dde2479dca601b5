// Package web serves the sessions to a browser on this machine. It only reads.
package web

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"ccs/internal/app"
	"ccs/internal/pages"
)

// DefaultPort is where the pages are unless another is asked for.
const DefaultPort = 3456

// Server is one run of the web view.
type Server struct {
	Access
	app      *app.App
	listener net.Listener
	briefs   *briefCache
	changes  *changeClock
	// activity gets a value when a page is asked for, which restarts the idle timer.
	activity chan struct{}
	// usedTickets holds the times of issue of the one-time URLs that have been opened.
	usedTickets sync.Map
}

// Listen takes a port on loopback, or any free one for 0.
func Listen(a *app.App, port int) (*Server, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		cause := errors.Unwrap(err)
		return nil, fmt.Errorf("port %d is in use or not allowed (%w); name another with --port, or --port 0 for any", port, cause)
	}
	access := newAccess(listener.Addr().(*net.TCPAddr).Port)
	return &Server{Access: access, app: a, listener: listener, changes: newChangeClock(a), activity: make(chan struct{}, 1)}, nil
}

// Close gives the port back. It is for a server on which Serve will not be called.
func (s *Server) Close() error { return s.listener.Close() }

// Serve runs until ctx ends or, if idle is not 0, until the user has asked for no page in that long.
func (s *Server) Serve(ctx context.Context, idle time.Duration) error {
	ctx, cancel := context.WithCancel(ctx)
	s.briefs = startBriefCache(ctx, s.app)
	var watching sync.WaitGroup
	watching.Go(func() { s.changes.run(ctx) })
	removeAccessFile := s.writeAccessFile(s.app.Home)
	defer func() {
		removeAccessFile()
		cancel()
		s.briefs.workers.Wait()
		watching.Wait()
	}()

	server := &http.Server{
		Handler:           s.guard(s.routes()),
		ReadHeaderTimeout: 10 * time.Second,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	for {
		var timeout <-chan time.Time
		if idle > 0 {
			timeout = time.After(idle)
		}
		select {
		case <-s.activity:
			continue
		case err := <-failed:
			return err
		case <-timeout:
			slog.Debug("web server stops because it is idle", "idle", idle)
			return server.Close()
		case <-ctx.Done():
			return server.Close()
		}
	}
}

// noteActivity restarts the idle timer. It never blocks.
func (s *Server) noteActivity() {
	select {
	case s.activity <- struct{}{}:
	default:
	}
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", pageHandler(s.serveProjects))
	mux.Handle("GET /project", s.followingMoves(s.serveProject))
	mux.Handle("GET /sessions", s.followingMoves(s.serveSessions))
	mux.Handle("GET /search", pageHandler(s.serveSearch))
	mux.Handle("GET /search/live", pageHandler(s.serveLiveSearch))
	mux.Handle("GET /session/{folder}/{id}", pageHandler(s.serveSession))
	mux.Handle("GET /session/{folder}/{id}/image", pageHandler(s.serveImage))
	mux.Handle("GET /session/{folder}/{id}/outline", pageHandler(s.serveOutline))
	mux.Handle("GET /session/{folder}/{id}/diff", pageHandler(s.serveDiff))
	mux.Handle("GET /last-change", s.changes)
	mux.Handle("GET /assets/{name}", http.FileServerFS(pages.Assets))
	mux.Handle("GET /", pageHandler(serveNotFound))
	return mux
}

func serveNotFound(http.ResponseWriter, *http.Request) error {
	return notFoundError("There is no such page.")
}
