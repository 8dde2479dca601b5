package search

import (
	"cmp"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"ccs/internal/text"
)

// literalSet is texts of which every match of a pattern holds at least one, both as it is and as JSON writes it.
// They can therefore be looked for before a line is parsed.
type literalSet []text.Needle

// Each literal costs a pass over the text, so there are limits to how many are worth it.
const (
	mostLiteralSets    = 4
	mostLiteralsInASet = 16
)

// requiredLiterals returns sets that must all be in a text for the pattern to match. The one that rules out most is the first.
func requiredLiterals(tree *syntax.Regexp) []literalSet {
	var sets []literalSet
	switch tree.Op {
	case syntax.OpLiteral:
		for _, part := range strings.FieldsFunc(string(tree.Rune), mayBeEscapedInJSON) {
			sets = append(sets, literalSet{text.NewNeedle(part)})
		}
		for _, r := range tree.Rune {
			if isBeyondASCII(r) {
				sets = append(sets, spellingsOf(r))
			}
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, part := range tree.Sub {
			sets = append(sets, requiredLiterals(part)...)
		}
	case syntax.OpAlternate:
		if set := literalOfEach(tree.Sub); set != nil {
			sets = append(sets, set)
		}
	}
	slices.SortStableFunc(sets, func(a, b literalSet) int { return cmp.Compare(b.strength(), a.strength()) })
	return sets[:min(len(sets), mostLiteralSets)]
}

// literalOfEach joins the best set of each alternative. It returns nil if one has none, or if they are too many.
func literalOfEach(alternatives []*syntax.Regexp) literalSet {
	var joined literalSet
	for _, alternative := range alternatives {
		sets := requiredLiterals(alternative)
		if len(sets) == 0 || len(joined)+len(sets[0]) > mostLiteralsInASet {
			return nil
		}
		joined = append(joined, sets[0]...)
	}
	return joined
}

func mayBeEscapedInJSON(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\/<>&`, r) }

// isBeyondASCII is false for the replacement character, which also stands for any byte that is not UTF-8.
func isBeyondASCII(r rune) bool {
	return r >= utf8.RuneSelf && r != utf8.RuneError && utf8.ValidRune(r)
}

// spellingsOf returns each case of a character, in UTF-8 and as the start of a JSON escape.
func spellingsOf(r rune) literalSet {
	var set literalSet
	for _, spelling := range casesOf(r) {
		escape := fmt.Sprintf(`\u%04x`, utf16.AppendRune(nil, spelling)[0])
		set = append(set, text.NewNeedle(string(spelling)), text.NewNeedle(escape))
	}
	return set
}

func casesOf(r rune) []rune {
	cases := []rune{r}
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		cases = append(cases, other)
	}
	return cases
}

// strength guesses how rare the set is: a longer literal is rarer, and several are commoner than one.
func (s literalSet) strength() int {
	shortest := s[0].Len()
	for i := range s {
		shortest = min(shortest, s[i].Len())
	}
	return shortest*mostLiteralsInASet - len(s)
}

func (s literalSet) isIn(haystack string) bool {
	for i := range s {
		if s[i].Index(haystack) >= 0 {
			return true
		}
	}
	return false
}

// index returns where the first of the literals starts, or -1.
func (s literalSet) index(haystack string) int {
	if len(s) == 1 {
		return s[0].Index(haystack)
	}
	// Short steps keep a literal that never occurs from being looked for to the end, again and again.
	const step = 2048
	for from := 0; from < len(haystack); from += step {
		first := step
		for i := range s {
			to := min(from+first+s[i].Len()-1, len(haystack))
			if start := s[i].Index(haystack[from:to]); start >= 0 {
				first = start
			}
		}
		if first < step {
			return from + first
		}
	}
	return -1
}
