package web

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"testing"

	"ccs/internal/app"
	. "ccs/internal/fixture"
)

func TestPagesGroupByRepositoryAndLeaveOutHiddenOnes(t *testing.T) {
	w := New(t)
	api := w.Checkout("code/api", "main", "")
	worktree := filepath.Join(api, ".worktrees", "topic")
	w.Add(w.Session(api).Prompt("Rotate the logs").Reply("Done."))
	w.Add(w.Session(worktree).Prompt("Paginate the orders").Reply("Done."))
	a := app.New(w.Home)
	t.Cleanup(a.Close)
	s, err := Listen(a, 0)
	Must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	page := func(serve func(http.ResponseWriter, *http.Request) error, address string) string {
		recorder := httptest.NewRecorder()
		Must(t, serve(recorder, httptest.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)))
		return recorder.Body.String()
	}
	Contains(t, page(s.serveProjects, "/"), "2 sessions", "2 directories")
	Contains(t, page(s.serveProject, "/project?repo="+url.QueryEscape(api)), "Rotate the logs", "dir="+url.QueryEscape(worktree))
	Lacks(t, page(s.serveProject, "/project?dir="+url.QueryEscape(worktree)), "Rotate the logs")

	_, err = s.app.Hide(t.Context(), app.Caller{}, app.HideRequest{Projects: []string{"api"}}, app.ChangeOptions{})
	Must(t, err)
	Contains(t, page(s.serveProjects, "/"), "Show 1 hidden project")
	Lacks(t, page(s.serveSessions, "/sessions"), "Rotate the logs")
	Contains(t, page(s.serveProjects, "/?all=1"), "2 directories")
}
