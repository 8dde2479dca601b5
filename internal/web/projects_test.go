package web

import (
	"net/http"
	"net/url"
	"path/filepath"
	"testing"

	"ccs/internal/app"
	. "ccs/internal/fixture"
)

func TestPagesGroupByRepositoryAndLeaveOutHiddenOnes(t *testing.T) {
	s := startSite(t, "")
	w := s.World
	ledger := w.Checkout("code/ledger", "main", "")
	worktree := filepath.Join(ledger, ".worktrees", "topic")
	w.Add(w.Session(ledger).Prompt("Rotate the logs").Reply("Done."))
	w.Add(w.Session(worktree).Prompt("Paginate the orders").Reply("Done."))
	page := func(path string) string {
		status, body := s.request("GET", path, s.withCookie)
		Equal(t, status, http.StatusOK)
		return body
	}
	Contains(t, page("/"), "ledger", "2 directories")
	Contains(t, page("/project?repo="+url.QueryEscape(ledger)), "Rotate the logs", "dir="+url.QueryEscape(worktree))
	Lacks(t, page("/project?dir="+url.QueryEscape(worktree)), "Rotate the logs")

	_, err := s.app.Hide(t.Context(), app.Caller{}, app.HideRequest{Projects: []string{"ledger"}}, app.ChangeOptions{})
	Must(t, err)
	Contains(t, page("/"), "Show 1 hidden project")
	Lacks(t, page("/sessions"), "Rotate the logs")
	Contains(t, page("/?all=1"), "2 directories")
}
