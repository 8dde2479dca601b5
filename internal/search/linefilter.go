package search

import (
	"regexp"
	"slices"
	"strings"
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

// phraseFilter is lineFilter for a term that has to be confirmed. For a phrase it also tests the order of the words.
func (t term) phraseFilter() func(string) bool {
	hasParts := t.lineFilter()
	isPlain := func(word []byte) bool { return utf8.RuneCount(word) == len(word) && len(word) < words.Longest }
	if len(t.Words) < 2 || slices.ContainsFunc(t.Words, func(word []byte) bool { return !isPlain(word) }) {
		return hasParts
	}
	// The phrase is looked for from its rarest word on. Any but the last will do.
	var phrase []text.Needle
	for _, word := range t.Words {
		phrase = append(phrase, text.NewNeedle(string(word)))
	}
	rarest := 0
	for i := range len(phrase) - 1 {
		if phrase[i].Rarity() > phrase[rarest].Rarity() {
			rarest = i
		}
	}
	first := &phrase[rarest]
	return func(line string) bool {
		rest := line
		for at := first.Index(rest); at >= 0; at = first.Index(rest) {
			if mayStartWith(rest[at+first.Len():], phrase[rarest+1:]) {
				return hasParts(line)
			}
			rest = rest[at+1:]
		}
		return false
	}
}

// mayStartWith reports whether some words may be the next ones in a text, or in a line of JSON.
func mayStartWith(rest string, wanted []text.Needle) bool {
	isEscaped := false
	for len(wanted) > 0 && rest != "" {
		c := rest[0]
		switch hasWord := wanted[0].IsPrefixOf(rest); {
		case hasWord && isEscaped:
			return true // Its first letter may be that of an escape, and trying both ways is not worth it.
		case hasWord:
			rest = rest[wanted[0].Len():]
			wanted = wanted[1:]
			continue
		case c == '<', c == '"' && !isEscaped && !strings.HasPrefix(rest, `":`), c == 'u' && isEscaped:
			return true // A message can leave out markup, and can be made of several strings.
		case isAlphanumeric(c) && !isEscaped:
			return false
		}
		isEscaped = c == '\\'
		rest = rest[1:]
	}
	return len(wanted) == 0
}

func isAlphanumeric(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9'
}
