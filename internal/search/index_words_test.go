package search

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"ccs/internal/catalog"
	"ccs/internal/fixture"
)

func countHits(t *testing.T, index *Index, q Query) int {
	t.Helper()
	q.Limit = 5
	results, _, err := index.Search(t.Context(), q)
	fixture.Must(t, err)
	return len(results.Hits)
}

func TestATextWithTooManyWordsForOnePartIsFoundAndErased(t *testing.T) {
	const wordBytes = 40 // This is with the space after it.
	const firstPartWords = mostBytesInAPart / wordBytes
	var list []string
	for i := range firstPartWords + 100 {
		list = append(list, fmt.Sprintf("%0*d", wordBytes-1, i))
	}
	acrossParts := strings.Join(list[firstPartWords-5:firstPartWords+5], " ")
	w := fixture.New(t)
	huge := w.Add(w.Session("/x").Prompt("start").Bash("cat log", "zygomatic "+strings.Join(list, " ")))
	w.Add(w.Session("/x").Prompt("another"))
	index := New(catalog.New(w.Home))
	defer index.Close()
	fixture.Equal(t, countHits(t, index, Query{Text: "zygomatic"}), 1)
	fixture.Equal(t, countHits(t, index, Query{Text: `gomat.c`, Regex: true}), 1)
	fixture.Equal(t, countHits(t, index, Query{Text: `"` + acrossParts + `"`}), 1)

	w.Sweep(huge.ID)
	fixture.Must(t, index.ForgetGone(t.Context()))
	stored, err := os.ReadFile(w.Path("ccs/cache/" + schema.File))
	fixture.Must(t, err)
	fixture.Equal(t, strings.Contains(string(stored), "gomatic"), false)
}

func TestTheIndexsOwnMarksAreNotFound(t *testing.T) {
	w := fixture.New(t)
	w.Add(w.Session("/x").Prompt("café").Bash("ls", strings.Repeat("long", 300)))
	index := New(catalog.New(w.Home))
	defer index.Close()
	for _, word := range []string{"tool", "row", "respelled", "incomplete"} {
		fixture.Equal(t, countHits(t, index, Query{Text: word}), 0)
	}
}
