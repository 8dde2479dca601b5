package search

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestPatternFindsWhatItsRegexpFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(pieces []string, count int) string {
		var b strings.Builder
		for range count {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String()
	}
	patternPieces := []string{
		"ab", "C", "é", "日", "/", `"`, " ", `\\`, `\n`, `\b`, `\B`, "^", "$", `\A`, `\z`, ".", ".*", "(?s:.)", `\s+`, `\w+`, "[^a]",
		"(ab|c)", "(ab|é|)", "(?:ab)?", "c{2,}", "(?-i:ab)", "|", "[0-9]*?",
	}
	textPieces := []string{"ab", "AB", "c", "C", "é", "É", "日", "/", `"`, " ", `\`, "\n", "1", "-", `\u00e9`, strings.Repeat("-", 2040)}
	for range 4000 {
		source := draw(patternPieces, 1+random.IntN(4))
		p, err := compilePattern(source)
		if err != nil {
			t.Fatal(err)
		}
		text := draw(textPieces, random.IntN(30))
		var want [][2]int
		for _, match := range p.regexp.FindAllStringIndex(text, mostMatches) {
			want = append(want, [2]int{match[0], match[1]})
		}
		if got := p.find(text); !slices.Equal(got, want) {
			t.Fatalf("%q in %q: got %v, want %v", source, text, got, want)
		}
		asJSON, _ := json.Marshal(text)
		for _, line := range []string{string(asJSON), strconv.QuoteToASCII(text)} {
			if want != nil && (!p.mayMatch(line) || !p.mayMatchRecord(line)) {
				t.Fatalf("%q matches the text of %s, but the line is ruled out", source, line)
			}
		}
	}
}

func TestPatternRulesOutLinesWithoutItsLiterals(t *testing.T) {
	for _, source := range []string{`absent\w+`, `close.*absent`, `absent|missing`, `close (absent|missing)`, `日本`} {
		p, err := compilePattern(source)
		if err != nil {
			t.Fatal(err)
		}
		if p.mayMatch(`{"text":"close the file"}`) {
			t.Errorf("%q lets the line through", source)
		}
	}
}
