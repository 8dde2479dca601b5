package search_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"ccs/demo"
	"ccs/internal/cache"
	"ccs/internal/catalog"
	. "ccs/internal/fixture"
	"ccs/internal/search"
)

func begin(w *World, title string) *demo.Transcript { return w.Session("/x").Prompt("hi").Title(title) }

func firstTitle(t *testing.T, w *World, query string) string {
	t.Helper()
	first, _, _ := strings.Cut(titles(t, w, query), ",")
	return first
}

func TestTheSessionAboutATopicBeatsOneThatMentionsIt(t *testing.T) {
	w := New(t)
	w.Add(begin(w, "About").Prompt("the shares table has no migration").Reply("I added the migration for shares."))
	long := begin(w, "Long").Prompt("I forgot the footer").Reply("It shares colours.").Reply("No migration.").Reply("The table stays.")
	w.Add(long.Reply(strings.Repeat("more words ", 200)))
	Equal(t, firstTitle(t, w, "migration shares table"), "About")
	Equal(t, firstTitle(t, w, "forgot migration shares table"), "About")
}

func TestARareNameInToolOutputBeatsACommonWordInProse(t *testing.T) {
	w := New(t)
	w.Add(begin(w, "Has it").Bash("test", "FAIL TestCartTotals"))
	for range 5 {
		w.Add(begin(w, "Other").Prompt("it fails").Reply("It fails here."))
	}
	Equal(t, firstTitle(t, w, "TestCartTotals fails"), "Has it")
}

func TestVerbatimTextComesFirst(t *testing.T) {
	w := New(t)
	w.Add(begin(w, "Ran").Bash(`go test -race ./... && git commit -m "fix it"`, "error: sync requires a   source"))
	w.Add(begin(w, "Talked").Prompt("go test the sync error").Reply("A source is what it requires; fix it, commit with git."))
	w.Add(begin(w, "Raced").Prompt("a race in the go test"))
	for _, query := range []string{"go test -race ./...", `git commit -m "fix it"`, "Error: sync requires a source"} {
		Equal(t, firstTitle(t, w, query), "Ran")
	}
	results := find(t, w, search.Query{Text: "sync -race"})
	Equal(t, len(results.Hits), 1)
	Equal(t, results.Note, "Left out sessions with “race”")
}

func TestOtherFormsAndSpellingsMatch(t *testing.T) {
	w := New(t)
	w.Add(begin(w, "A").Reply("corruption in loadOrderById; retried the note, and max_retry_count"))
	w.Add(begin(w, "B").Reply("it is not nothing: tune pgbouncer, поправь s3конфигурацию, 환경설정을").
		Bash("ls", "тихий дом").Bash("ls", "Le café"))
	for query, want := range map[string]string{
		"corrupted": "A", "load_order_by_id": "A", "maxRetryCount": "A", "retries": "A", "notes": "A", `"corrupted"`: "",
		`"тихий дом"`: "B", `"le cafe"`: "B",
		"bouncer": "B", "конфигурацию": "B", "설정": "B",
	} {
		Equal(t, query+titles(t, w, query), query+want)
	}
}

func TestOperators(t *testing.T) {
	w := New(t)
	w.Add(begin(w, "Prompt").Prompt("needle"))
	reply := w.Session("/shop")
	reply.Branch = "fix/cart"
	w.Add(reply.Prompt("hi").Title("Reply").Reply("needle"))
	w.Add(begin(w, "Output").Read("a.go", "needle").Bash("ls", ""))
	w.Add(begin(w, "Command").Bash("grep needle", ""))
	for query, want := range map[string]string{
		"needle in:prompt": "Prompt", "IN:reply needle": "Reply", "needle in:output": "Output", "needle tool:bash": "Command",
		"needle tool:Read in:output": "Output", "tool:Read": "Output", "needle branch:fix/cart": "Reply", "project:shop": "Reply",
		"needle until:2001-01-01": "", `in:prompt needle since:"1 Jan 2001"`: "Prompt", "needle is:archived": "",
	} {
		Equal(t, query+titles(t, w, query), query+want)
		Equal(t, search.HasOperators(query), true)
	}
	index := search.New(catalog.New(w.Home))
	defer index.Close()
	_, _, err := index.Search(t.Context(), search.Query{Text: "needle since:soon", Limit: 1})
	Fails(t, err, "since:", "not a date")
}

func TestATimeInAQuestionIsAHint(t *testing.T) {
	w := New(t)
	for title, daysAgo := range map[string]int{"Recent": 0, "Then": 7, "Old": 90} {
		w.Add(demo.New(uint64(daysAgo+1), "/x", time.Now().AddDate(0, 0, -daysAgo).Add(-time.Hour)).Prompt("the cart bug").Title(title))
	}
	Equal(t, titles(t, w, "the cart bug from last week"), "Then, Recent, Old")
}

func TestAHitIsAMessageInATurn(t *testing.T) {
	w := New(t)
	s := w.Add(begin(w, "Mine").Reply("a cart").Prompt("go on").Reply("tax"))
	Equal(t, find(t, w, search.Query{Text: "tax"}).Hits[0].Snippets[0].Turn, 2)
	w.Add(s.Prompt("more").Reply("the cart lacks tax"))
	snippet := find(t, w, search.Query{Text: "tax cart"}).Hits[0].Snippets[0]
	Equal(t, snippet.Text, "the cart lacks tax")
	Equal(t, snippet.Turn, 3)
}

func TestAForgottenSessionLeavesNoWordBehind(t *testing.T) {
	w := New(t)
	w.Add(begin(w, "Stays").Reply("pgbouncer"))
	gone := w.Add(begin(w, "Goes").Reply("zzsecretword"))
	Equal(t, titles(t, w, "secretword"), "Goes")
	Must(t, os.Remove(w.Path(gone.Place().Transcript())))
	index := search.New(catalog.New(w.Home))
	Must(t, index.ForgetGone(t.Context()))
	index.Close()
	Lacks(t, w.Read(cache.Dir+"/search.db"), "secretword")
	Equal(t, titles(t, w, "bouncer"), "Stays")
}
