package search_test

import (
	"strings"
	"testing"

	"ccs/demo"
	. "ccs/internal/fixture"
	"ccs/internal/search"
)

func TestEveryHitInAConversationHasItsTurn(t *testing.T) {
	w := New(t)
	padding := strings.Repeat("line\n", 100)
	s := w.Session("/x").Prompt("first").Reply("aardvark").
		Prompt("second").Persisted(w.Home, "make", padding+"buffalo").
		Prompt("third")
	s.Agent("look", "done", func(agent *demo.Transcript) {
		agent.Bash("ls", "cheetah").Persisted(w.Home, "make", padding+"dolphin")
	})
	w.Add(s.Prompt("fourth").Reply("elephant").Title("Flamingo"))

	// A pattern builds no index, so the first round has none.
	for _, isRegex := range []bool{true, false, true} {
		for word, want := range map[string]int{"aardvark": 1, "buffalo": 2, "cheetah": 3, "dolphin": 3, "elephant": 4, "flamingo": 0} {
			hits := find(t, w, search.Query{Text: word, Regex: isRegex}).Hits
			if got := hits[0].Snippets[0].Turn; got != want {
				t.Errorf("%s (a pattern: %t) is in turn %d, want %d", word, isRegex, got, want)
			}
		}
	}
}
