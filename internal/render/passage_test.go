package render

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func passageFor(snippet, pattern string) Passage {
	find := func(text string) (found []Range) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringIndex(text, -1) {
			found = append(found, Range(match))
		}
		return found
	}
	return Passage{Text: snippet, Matches: find(snippet), Find: find}
}

func TestAPassageIsFoundAfterDrawing(t *testing.T) {
	passage := passageFor("…see [the docs](https://example.com) on **timeouts** in the café", "timeouts")
	lines := []string{"timeouts are common", "  see the docs on time", "  outs in the café"}
	if got := fmt.Sprint(passage.Mark(lines)); got != "[[[0 8]] [[18 22]] [[2 6]]]" {
		t.Errorf("the marks are %s", got)
	}
	if line, offset := passage.LocateIn(lines); line != 1 || offset != 18 {
		t.Errorf("the match is at %d in line %d", offset, line)
	}
}

func TestAnExcerptKeepsItsPassageAmongManyMatches(t *testing.T) {
	filler := strings.Repeat("é error ", 50000)
	excerpt := passageFor("the real error is here", "error").Excerpt(filler+"the real error is here"+filler, 8000)
	if len(excerpt) > 9000 || !strings.Contains(excerpt, "the real error is here") || strings.Count(excerpt, "left out") != 2 {
		t.Errorf("the excerpt has %d bytes: %s", len(excerpt), excerpt)
	}
}
