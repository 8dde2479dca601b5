package app_test

import (
	"strings"
	"testing"

	"ccs/demo"
	"ccs/internal/app"
	"ccs/internal/export"
	. "ccs/internal/fixture"
	"ccs/internal/redact"
	"ccs/internal/search"
)

func TestASessionIsFoundByWhatItShipped(t *testing.T) {
	m := newMachine(t)
	maker := m.Add(m.Session(m.project).Prompt("Add retries").
		Agent("Commit it", "Done", func(agent *demo.Transcript) { agent.Commit("1234abc", "Retry") }).
		Commit("abc9876", "Back off").PullRequest("a/b", 186).Reply("Done"))
	m.Add(m.Session(m.project).Prompt("Is pr:186, #186, 1234abc or abc9876 good?").Reply("PR 186 is.").Title("#186 review"))
	_, err := m.Fork(t.Context(), app.Caller{}, app.ForkRequest{Ref: maker.ID}, app.ChangeOptions{})
	Must(t, err)

	const url = "https://example.com/a/b/pull/186"
	for _, ref := range []string{
		"pr:186", "PR:#186", "#186", "a/b#186", url, url + "/", url + "/files#diff-1", "1234abc", "ABC9876" + strings.Repeat("0", 33),
	} {
		found, err := m.Find(t.Context(), app.Caller{}, ref)
		Must(t, err)
		Equal(t, found.ID, maker.ID)
		results, err := m.Search(t.Context(), search.Query{Text: ref, Limit: 1})
		Must(t, err)
		Equal(t, len(results.Hits), 1)
		Equal(t, results.Hits[0].ID, maker.ID)
	}

	other := m.Add(m.Session(m.project).Prompt("Elsewhere").PullRequest("c/d", 186))
	_, err = m.Find(t.Context(), app.Caller{}, "pr:186")
	Fails(t, err, "matches 2 sessions", maker.ID, other.ID)
	_, err = m.Find(t.Context(), app.Caller{}, "pr:18")
	Fails(t, err, "no session matches")
}

func TestExportsHaveWhatWasShippedWithoutSecrets(t *testing.T) {
	m := newMachine(t)
	token := "gh" + "p_" + "Zq3vXk81LmNw" + "Rt5yHb27CdFg" + "Jp94sVa60UeT"
	m.Add(m.Session(m.project).Prompt("Ship it").Commit("1234abc", "Drop <b> "+token).PullRequest("a/b", 7))
	s := m.sessions()[0]
	summary, err := m.Summary(s)
	Must(t, err)
	for format, want := range map[export.Format]string{
		export.Markdown: "- https://example.com/a/b/pull/7",
		export.HTML:     `<a href="https://example.com/a/b/pull/7"`,
		export.JSON:     `"pullRequests":[{"number":7,`,
	} {
		var written strings.Builder
		options := export.Options{Format: format, Masker: &redact.Masker{}}
		Must(t, export.Write(t.Context(), &written, m.App.Home, s, summary, options))
		Contains(t, written.String(), want, "1234abc Drop")
		Lacks(t, written.String(), token)
	}
}
