package search

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"
)

// ErrBadPattern reports a regular expression that does not compile.
var ErrBadPattern = errors.New("the pattern is not valid")

// pattern is a regular expression that ignores case, with a quick test that rules most texts out.
type pattern struct {
	regexp *regexp.Regexp
	// required is a text in lower case that every match holds, or empty.
	// JSON writes its characters as they are, so it can be looked for before a line is parsed.
	required string
	// rarest is the position of the least common character in required.
	rarest int
}

func compilePattern(source string) (pattern, error) {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return pattern{}, fmt.Errorf("%w: %w", ErrBadPattern, err)
	}
	compiled, err := regexp.Compile("(?im)" + source)
	if err != nil {
		return pattern{}, fmt.Errorf("%w: %w", ErrBadPattern, err)
	}
	required := strings.ToLower(requiredText(tree.Simplify()))
	return pattern{regexp: compiled, required: required, rarest: rarestPosition(required)}, nil
}

// requiredText is the longest literal that any match must hold, and that JSON does not escape.
func requiredText(tree *syntax.Regexp) (longest string) {
	var texts []string
	switch tree.Op {
	case syntax.OpLiteral:
		texts = strings.FieldsFunc(string(tree.Rune), mayBeEscapedInJSON)
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, part := range tree.Sub {
			texts = append(texts, requiredText(part))
		}
	}
	for _, text := range texts {
		if len(text) > len(longest) {
			longest = text
		}
	}
	return longest
}

func mayBeEscapedInJSON(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\/<>&`, r) }

func rarestPosition(text string) (rarest int) {
	const commonestFirst = " etaoisnrldcumpfhgb0123456789-ywvkx"
	highestRank := -1
	for i := range len(text) {
		rank := strings.IndexByte(commonestFirst, text[i])
		if rank < 0 {
			return i
		}
		if rank > highestRank {
			rarest, highestRank = i, rank
		}
	}
	return rarest
}

// mayMatch reports whether a text has the required one, in any case.
func (p pattern) mayMatch(text string) bool {
	if p.required == "" {
		return true
	}
	lower := p.required[p.rarest]
	upper := byte(unicode.ToUpper(rune(lower)))
	return p.hasRequiredAround(text, lower) || upper != lower && p.hasRequiredAround(text, upper)
}

// hasRequiredAround looks for the required text only where its rarest character, spelled as given, is.
func (p pattern) hasRequiredAround(text string, rarestCharacter byte) bool {
	lastStart := len(text) - len(p.required)
	for start := 0; start <= lastStart; start++ {
		skip := strings.IndexByte(text[start+p.rarest:lastStart+p.rarest+1], rarestCharacter)
		if skip < 0 {
			return false
		}
		start += skip
		if strings.EqualFold(text[start:start+len(p.required)], p.required) {
			return true
		}
	}
	return false
}

// find returns the start and the end of the first matches in a text.
func (p pattern) find(text string) (ranges [][2]int) {
	const mostMatches = 50
	if !p.mayMatch(text) {
		return nil
	}
	for _, match := range p.regexp.FindAllStringIndex(text, mostMatches) {
		ranges = append(ranges, [2]int{match[0], match[1]})
	}
	return ranges
}
