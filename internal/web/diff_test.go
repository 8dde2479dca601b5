package web

import (
	"net/http"
	"strings"
	"testing"

	. "ccs/internal/fixture"
)

func TestTheChangesPageShowsEditsAsText(t *testing.T) {
	s := startSite(t, "")
	transcript := s.Session(s.Dir("code/shop")).Prompt("Add a tag").Edit("<i>.html", "old\n", "old", "<script>new")
	s.Add(transcript.Prompt("And a list").Create("long.txt", strings.Repeat("row\n", 1200)+"last row\n"))
	session := "/session/" + transcript.Place().Folder + "/" + transcript.ID
	page := func(path string, wantStatus int) string {
		status, body := s.request("GET", session+path, s.withCookie)
		Equal(t, status, wantStatus)
		return body
	}
	Contains(t, page("", http.StatusOK), session+"/diff")
	all := page("/diff", http.StatusOK)
	Contains(t, all, "&lt;i&gt;.html", "<del>-old</del><ins>+&lt;script&gt;new</ins>", "2 files changed", "?file=long.txt")
	Lacks(t, all, "last row")
	Contains(t, page("/diff?file=long.txt", http.StatusOK), "last row")
	Lacks(t, page("/diff?turns=1", http.StatusOK), "long.txt")
	Contains(t, page("/diff?turns=9", http.StatusNotFound), "there is no turn 9")
}
