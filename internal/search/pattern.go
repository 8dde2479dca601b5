package search

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// ErrBadPattern reports a regular expression that does not compile.
var ErrBadPattern = errors.New("the pattern is not valid")

// pattern is a regular expression that ignores case, with quick tests that rule most text out.
type pattern struct {
	regexp *regexp.Regexp
	// tree is the simplified syntax.
	tree *syntax.Regexp
	// required is empty if a match need not hold any literal.
	required []literalSet
	alphabet *alphabet
}

func compilePattern(source string) (pattern, error) {
	// The flags are not put before the source here, so that an error quotes only what the user typed.
	const ignoreCaseAndMatchLines = (syntax.Perl | syntax.FoldCase) &^ syntax.OneLine
	tree, err := syntax.Parse(source, ignoreCaseAndMatchLines)
	if err != nil {
		return pattern{}, fmt.Errorf("%w: %w", ErrBadPattern, err)
	}
	compiled, err := regexp.Compile("(?im)" + source)
	if err != nil {
		return pattern{}, fmt.Errorf("%w: %w", ErrBadPattern, err)
	}
	simplified := tree.Simplify()
	return pattern{regexp: compiled, tree: simplified, required: requiredLiterals(simplified), alphabet: alphabetOf(tree)}, nil
}

// mayMatch reports whether a text, or a line of JSON, has the literals that every match holds.
func (p pattern) mayMatch(text string) bool {
	for _, set := range p.required {
		if !set.isIn(text) {
			return false
		}
	}
	return true
}

// mayMatchRecord is a stricter mayMatch for a line of JSON. If no match can span lines of text, one of them must have all the literals.
func (p pattern) mayMatchRecord(record string) bool {
	if len(p.required) < 2 || p.alphabet['\n'] {
		return p.mayMatch(record)
	}
	for {
		position := p.required[0].index(record)
		if position < 0 {
			return false
		}
		start, end := position, position
		for start > 0 && !breaksTextAt(record, start) {
			start--
		}
		for end < len(record) && !breaksTextAt(record, end) {
			end++
		}
		if p.mayMatch(record[start:end]) {
			return true
		}
		record = record[min(end+1, len(record)):]
	}
}

// breaksTextAt reports whether JSON has a line feed at a position that is sure to be in the message too.
// After a backslash it may be an escaped backslash and a letter, and after a tag it may go with the markup.
func breaksTextAt(json string, i int) bool {
	return json[i] == '\\' && i > 0 && strings.HasPrefix(json[i:], `\n`) && json[i-1] != '\\' && json[i-1] != '>' &&
		!strings.HasSuffix(json[:i], `\u003e`)
}

// mostMatches is how many matches find returns for one text.
const mostMatches = 50

// find returns the start and the end of the first matches in a text.
// The regular expression is slow, so it runs only on the stretches around a required literal.
func (p pattern) find(text string) (ranges [][2]int) {
	if len(p.required) == 0 {
		return p.appendMatches(nil, text, 0)
	}
	for next := 0; next < len(text) && len(ranges) < mostMatches; {
		skip := p.required[0].index(text[next:])
		if skip < 0 {
			break
		}
		start, end := p.alphabet.stretchAround(text, next+skip)
		if p.mayMatch(text[start:end]) {
			// No match can hold the byte on either side, but ^, $ and \b have to see it.
			from := max(start-1, 0)
			ranges = p.appendMatches(ranges, text[from:min(end+1, len(text))], from)
		}
		next = end + 1
	}
	return ranges
}

// appendMatches adds the matches in the part of a text that starts at offset.
func (p pattern) appendMatches(ranges [][2]int, part string, offset int) [][2]int {
	for _, match := range p.regexp.FindAllStringIndex(part, mostMatches-len(ranges)) {
		ranges = append(ranges, [2]int{offset + match[0], offset + match[1]})
	}
	return ranges
}

// alphabet says which bytes a pattern's matches can hold. It has all those beyond ASCII, so that a stretch never splits a character.
type alphabet [256]bool

func alphabetOf(tree *syntax.Regexp) *alphabet {
	a := new(alphabet)
	for b := utf8.RuneSelf; b < len(a); b++ {
		a[b] = true
	}
	a.add(tree)
	return a
}

func (a *alphabet) add(tree *syntax.Regexp) {
	switch tree.Op {
	case syntax.OpLiteral:
		for _, r := range tree.Rune {
			for _, spelling := range casesOf(r) {
				a.addRange(spelling, spelling)
			}
		}
	case syntax.OpCharClass:
		for i := 0; i < len(tree.Rune); i += 2 {
			a.addRange(tree.Rune[i], tree.Rune[i+1])
		}
	case syntax.OpAnyCharNotNL:
		a.addRange(0, '\n'-1)
		a.addRange('\n'+1, utf8.MaxRune)
	case syntax.OpAnyChar:
		a.addRange(0, utf8.MaxRune)
	}
	for _, part := range tree.Sub {
		a.add(part)
	}
}

func (a *alphabet) addRange(first, last rune) {
	for r := first; r <= last && r < utf8.RuneSelf; r++ {
		a[r] = true
	}
}

// stretchAround returns the longest run of the alphabet's bytes around a position. A match that holds the position lies within it.
func (a *alphabet) stretchAround(text string, position int) (start, end int) {
	start = position
	for start > 0 && a[text[start-1]] {
		start--
	}
	end = position
	for end < len(text) && a[text[end]] {
		end++
	}
	return start, end
}
