package search

import (
	"regexp"
	"strings"
	"unicode/utf8"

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
