package web

import (
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"

	. "ccs/internal/fixture"
)

func TestOtherAgentsSessionsHaveAllTheirPages(t *testing.T) {
	s := startSite(t, "x")
	added := s.AddOtherAgents(s.Root, s.Dir("code/sea"))
	s.ShowAllAgents()
	get := func(path string, wanted ...string) string {
		t.Helper()
		status, page := s.request("GET", path, s.withCookie)
		Equal(t, status, http.StatusOK)
		for _, text := range wanted {
			if !strings.Contains(page, text) {
				t.Fatalf("%s lacks %q:\n%s", path, text, page)
			}
		}
		return page
	}
	for _, c := range []struct{ id, word, speaker, file string }{
		{added.Codex.ID, "walrus", "Codex", "retry.go"},
		{added.Gemini.ID, "narwhal", "Gemini", "config.yaml"},
	} {
		results := get("/search?q="+c.word, c.id)
		link := html.UnescapeString(regexp.MustCompile(`/session/[^"]+/` + c.id).FindString(results))
		get(link, `class="who">`+c.speaker, "The "+c.word+" now")
		get(link+"/outline", c.word)
		get(link+"/diff", c.file)
	}
}
