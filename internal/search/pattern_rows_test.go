package search

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"ccs/demo"
	"ccs/internal/catalog"
	"ccs/internal/fixture"
)

// awkwardPieces make texts with every kind of word that the index cuts, folds or leaves out.
var awkwardPieces = []string{
	"abc", "Load", "ORDER", "x", "c", "404", "7", "deadline", " ", " ", "_", "\n", "++", "#", "/", `"`, `\`,
	"é", "e\u0301", "É", "ß", "ﬁ", "Привет", "ιός", "\u0345", "会议", "记", "→", "İ",
	"0123456789abcdef0123456789abcdef", "QmFzZTY0IGVuY29kZWQgYnl0ZXMgdGhhdCBnbyBvbiBhbmQgb24gYW5kIG9u",
}

func awkwardText(random *rand.Rand) string {
	var text strings.Builder
	for range 2 + random.IntN(8) {
		if random.IntN(60) == 0 {
			text.WriteString(strings.Repeat("long", 300))
		}
		text.WriteString(awkwardPieces[random.IntN(len(awkwardPieces))])
	}
	return text.String()
}

// patternFrom makes a pattern of parts of the texts, so that most have a match.
func patternFrom(random *rand.Rand, texts []string) string {
	part := func(text string) string {
		characters := []rune(text)
		length := min(3+random.IntN(1<<random.IntN(7)), len(characters))
		from := len(characters) - length - random.IntN(min(len(characters)-length, 100)+1)
		literal := string(characters[from : from+length])
		if random.IntN(4) == 0 {
			literal = strings.ToUpper(literal)
		}
		return regexp.QuoteMeta(literal)
	}
	text, other := texts[random.IntN(len(texts))], texts[random.IntN(len(texts))]
	switch random.IntN(6) {
	case 0:
		return part(text) + "|" + part(other)
	case 1:
		return part(text) + ".*" + part(text)
	case 2:
		return "(" + part(other) + ")?(" + part(text) + ")+"
	}
	return part(text)
}

func TestAPatternFindsTheSameWithTheIndexAsWithout(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	w := fixture.New(t)
	var texts []string
	say := func(s *demo.Transcript) *demo.Transcript {
		text := awkwardText(random)
		texts = append(texts, text)
		switch random.IntN(3) {
		case 0:
			return s.Prompt(text)
		case 1:
			return s.Reply(text)
		}
		return s.Bash("ls", text)
	}
	indexed := New(catalog.New(w.Home))
	defer indexed.Close()
	var transcripts []*demo.Transcript
	for range 20 {
		transcripts = append(transcripts, w.Add(say(say(w.Session("/x").Prompt("start")))))
	}
	// The sessions grow one at a time, so the word lists get repeats and are rewritten. The last is left out of date.
	for _, s := range transcripts {
		_, _, err := indexed.Search(t.Context(), Query{Text: "start", Limit: 1})
		fixture.Must(t, err)
		w.Add(say(s))
	}
	w.Sweep(transcripts[0].Place().ID)
	fixture.Must(t, indexed.ForgetGone(t.Context()))
	snapshot, err := indexed.catalog.Refresh(t.Context(), catalog.Options{})
	fixture.Must(t, err)

	narrowed := 0
	for range 600 {
		source := patternFrom(random, texts)
		compiled, err := compilePattern(source)
		fixture.Must(t, err)
		search := patternSearch{home: w.Home, snapshot: snapshot, pattern: compiled, limit: 1 + random.IntN(20)}
		search.allowed = allowedSessions(snapshot, Query{})
		want := describeResults(t, search)
		search.hints = indexed.hintsFor(compiled)
		if got := describeResults(t, search); got != want {
			t.Fatalf("%q finds\n%s\nwith the index, and without it\n%s", source, got, want)
		}
		if search.hints.sessions != nil {
			narrowed++
		}
	}
	if narrowed < 300 {
		t.Errorf("the index helped with only %d patterns", narrowed)
	}
}

func describeResults(t *testing.T, search patternSearch) string {
	t.Helper()
	results, err := search.run(t.Context())
	fixture.Must(t, err)
	lines := []string{fmt.Sprint(results.More)}
	for _, hit := range results.Hits {
		lines = append(lines, fmt.Sprint(hit.ID, hit.Score, hit.Snippets[0].Offset, hit.Snippets[0].Text))
	}
	return strings.Join(lines, "\n")
}

func TestTheIndexRulesOutSessionsWithoutAPatternsLiterals(t *testing.T) {
	w := fixture.New(t)
	w.Add(w.Session("/x").Prompt("one").Bash("ls", "a spindeadlocked thread"))
	w.Add(w.Session("/x").Prompt("two").Bash("ls", "function newHandler"))
	w.Add(w.Session("/x").Prompt("three").Bash("ls", "func oldHandler"))
	index := New(catalog.New(w.Home))
	defer index.Close()
	_, _, err := index.Search(t.Context(), Query{Text: "one", Limit: 1})
	fixture.Must(t, err)
	for source, want := range map[string]int{`absent\w+`: 0, `deadlock|segfault`: 1, `func \w+Handler`: 1, `handler`: 2} {
		compiled, err := compilePattern(source)
		fixture.Must(t, err)
		hints := index.hintsFor(compiled)
		fixture.Equal(t, len(hints.sessions), 3)
		fixture.Equal(t, len(hints.chunks), want)
	}
}

func TestTheFilterForAPhraseLetsEveryTextWithItThrough(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pieces := []string{"n", "t", "new", "file", "File", "the", "c++", " ", " ", "\n", "\t", `\`, `"`, ":", "<", ">", "→", "_"}
	draw := func(count int) string {
		var text strings.Builder
		for range count {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		return text.String()
	}
	for range 5000 {
		phrase := quotedTerm(draw(5))
		text := draw(8) + phrase.typed + draw(8)
		if len(newFinder([]term{phrase}).Find(text)) == 0 {
			continue
		}
		asJSON, _ := json.Marshal(text)
		mayHave := phrase.phraseFilter()
		if !mayHave(text) || !mayHave(string(asJSON)) || !mayHave(strconv.QuoteToASCII(text)) {
			t.Fatalf("%q has %q, but is ruled out", text, phrase.typed)
		}
	}
	fixture.Equal(t, quotedTerm("file the error").phraseFilter()(`{"text":"the file, the\ntest error"}`), false)
}
