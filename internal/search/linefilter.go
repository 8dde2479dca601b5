package search

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"ccs/internal/text"
	"ccs/internal/words"
)

// lineFilter returns a quick test for a text, or a line of JSON: whether it has the letters that all forms of the term share.
// It misses a spelling with accents.
func (t term) lineFilter() func(string) bool {
	const mostParts = 4
	var parts []string
	for _, part := range words.PartsOf(t.typed) {
		isASCII := utf8.RuneCount(part) == len(part)
		if isASCII && t.substitute == nil && len(parts) < mostParts {
			parts = append(parts, regexp.QuoteMeta(stem(string(part))))
		}
	}
	compiled, _ := compilePattern(strings.Join(parts, `(?s:.*)`)) // Quoted literals always compile.
	return compiled.mayMatch
}

// mayHaveAccents reports whether a line may spell a word in a way that a filter of plain letters misses.
func mayHaveAccents(line string) bool {
	// These start the UTF-8 of Latin letters with accents, of combining accents, and of ligatures and wide letters.
	for _, first := range []byte{0xc3, 0xc4, 0xc5, 0xc6, 0xc7, 0xcc, 0xe1, 0xef} {
		if strings.IndexByte(line, first) >= 0 {
			return true
		}
	}
	return strings.Contains(line, `\u0`)
}

// orderFilter returns a quick test for a decoded text: whether the first two words of a phrase follow one another in it.
// It misses a spelling with accents. For any other term, every text passes.
func (t term) orderFilter() func(string) bool {
	isASCII := func(word []byte) bool { return utf8.RuneCount(word) == len(word) }
	if len(t.Words) < 2 || !isASCII(t.Words[0]) || !isASCII(t.Words[1]) || len(t.Words[0]) == words.Longest {
		return func(string) bool { return true }
	}
	first := text.NewNeedle(string(t.Words[0]))
	second := string(t.Words[1])
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return func(content string) bool {
		for at := first.Index(content); at >= 0; at = first.Index(content) {
			content = content[at+1:]
			rest := strings.TrimLeftFunc(content[first.Len()-1:], isSeparator)
			if len(rest) >= len(second) && strings.EqualFold(rest[:len(second)], second) {
				return true
			}
		}
		return false
	}
}
