package search_test

import (
	"fmt"
	"strings"
	"testing"

	"ccs/internal/catalog"
	. "ccs/internal/fixture"
	"ccs/internal/search"
)

func TestAPatternsBestHitsDoNotDependOnTheLimit(t *testing.T) {
	w := New(t)
	older := w.Session("/x").Prompt("an older needle")
	w.Add(w.Session("/x").Prompt("hello").Rename("needle in the oldest title"))
	w.Add(older)
	for i := range 12 {
		w.Add(w.Session("/x").Prompt(fmt.Sprint("tool ", i)).Bash("ls", "needle"))
		w.Add(w.Session("/x").Prompt(fmt.Sprint("reply ", i)).Reply("needle"))
	}
	newest := w.Session("/x").Prompt("start").Prompt("the newest needle").Reply("needle")
	w.Add(newest)
	w.Write(newest.Place().InFolder("z-fork.jsonl"), strings.ReplaceAll(string(newest.Bytes()), "the newest needle", "a fork"))

	index := search.New(catalog.New(w.Home))
	defer index.Close()
	describeHits := func(limit int) (hits []string, more bool) {
		results, _, err := index.Search(t.Context(), search.Query{Text: `ne+dle`, Regex: true, Limit: limit})
		Must(t, err)
		for _, hit := range results.Hits {
			hits = append(hits, fmt.Sprint(hit.ID, hit.Score, hit.Forks, hit.Snippets[0].Text))
		}
		return hits, results.More
	}
	all, _ := describeHits(100)
	Equal(t, len(all), 28)
	for limit := 1; limit <= len(all); limit++ {
		hits, more := describeHits(limit)
		Equal(t, strings.Join(hits, "\n"), strings.Join(all[:limit], "\n"))
		Equal(t, more, limit < len(all))
	}
}

func TestAPatternMatchesTextThatTheTranscriptHasInPieces(t *testing.T) {
	w := New(t)
	w.Add(w.Session("/x").Prompt("one").CustomCommand("deploy", "to staging", "steps"))
	w.Add(w.Session("/x").Prompt("two").Bash("cat", `open C:\new\table`))
	w.Add(w.Session("/x").Prompt("three").
		Raw(`{"type":"queue-operation","operation":"enqueue","content":"also bump the version"}` + "\n").
		Raw(`{"type":"queue-operation","operation":"remove"}` + "\n").
		Reply("done"))
	for _, source := range []string{`deploy.*staging`, `open.*table`, `bump.*version`} {
		Equal(t, len(find(t, w, search.Query{Text: source, Regex: true}).Hits), 1)
	}
}
