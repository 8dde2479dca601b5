package catalog

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	"ccs/sessions"
)

// pattern is a regular expression, with a text that every match holds.
type pattern struct {
	*regexp.Regexp
	// needs is of characters that JSON writes as they are, so it can be looked for before a line is parsed.
	needs string
}

func compilePattern(source string) (pattern, error) {
	if _, err := regexp.Compile(source); err != nil {
		return pattern{}, fmt.Errorf("%w: %w", ErrBadPattern, err)
	}
	tree, _ := syntax.Parse(source, syntax.Perl)
	return pattern{regexp.MustCompile("(?im)" + source), strings.ToLower(requiredText(tree.Simplify()))}, nil
}

// ErrBadPattern reports a regular expression that does not compile.
var ErrBadPattern = errors.New("the pattern is not valid")

// requiredText is the longest literal that any match must hold.
func requiredText(tree *syntax.Regexp) (longest string) {
	switch tree.Op {
	case syntax.OpLiteral:
		for _, run := range strings.FieldsFunc(string(tree.Rune), func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\/<>&`, r) }) {
			if len(run) > len(longest) {
				longest = run
			}
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, part := range tree.Sub {
			if text := requiredText(part); len(text) > len(longest) {
				longest = text
			}
		}
	}
	return longest
}

// mayMatch looks for the needed text in any case, from its rarest letter.
func (p pattern) mayMatch(text string) bool {
	if p.needs == "" {
		return true
	}
	const byFrequency = " etaoisnrldcumpfhgb0123456789-ywvkx"
	rarest := 0
	for i := range len(p.needs) {
		if uint(strings.IndexByte(byFrequency, p.needs[i])) > uint(strings.IndexByte(byFrequency, p.needs[rarest])) {
			rarest = i
		}
	}
	for _, letter := range slices.Compact([]byte{p.needs[rarest], byte(unicode.ToUpper(rune(p.needs[rarest])))}) {
		for start := 0; start+len(p.needs) <= len(text); start++ {
			skip := strings.IndexByte(text[start+rarest:len(text)-len(p.needs)+rarest+1], letter)
			if skip < 0 {
				break
			}
			if start += skip; strings.EqualFold(text[start:start+len(p.needs)], p.needs) {
				return true
			}
		}
	}
	return false
}

func (p pattern) find(text string) (found [][2]int) {
	if !p.mayMatch(text) {
		return nil
	}
	for _, match := range p.FindAllStringIndex(text, 50) {
		found = append(found, [2]int{match[0], match[1]})
	}
	return found
}

// scanAll reads every session, for a regular expression or for a query with no words in it, such as "=>".
func (s *search) scanAll() (Results, error) {
	source := s.Text
	if !s.Regex {
		source = regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimSpace(source), ""))
	}
	p, err := compilePattern(source)
	if err != nil {
		return Results{}, err
	}
	var candidates []*candidate
	for position, allowed := range s.allowed {
		if allowed && source != "" {
			candidates = append(candidates, &candidate{position: position, checked: true})
		}
	}
	var done atomic.Int64
	sideBySide(candidates, func(c *candidate) {
		s.scanSession(c, p)
		if s.Progress != nil {
			s.Progress(done.Add(1), int64(len(candidates)))
		}
	}, func() {})
	results := Results{Matcher: func() func(string) [][2]int { return p.find }}
	results.Hits, results.More, _ = s.pick(candidates, nil)
	return results, s.ctx.Err()
}

// scanSession finds the match in the best field. After each match it reads on only for better fields.
func (s *search) scanSession(c *candidate, p pattern) {
	session, better := s.snapshot.Sessions[c.position], allFields
	try := func(text passage) error {
		if better.has(text.field) {
			if found := p.find(text.text); found != nil {
				c.snippets, c.score, better = []Snippet{excerpt(text, found[0], p.find)}, text.field.weight(), allFields<<(text.field+1)
			}
		}
		if !better.has(InPrompt) {
			return sessions.ErrStop
		}
		return s.ctx.Err()
	}
	labels(session, func(text passage) { _ = try(text) })
	files := s.snapshot.entries[c.position].searched(session)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if better.has(InPrompt) && s.ctx.Err() == nil {
			_ = reading{Session: session, home: s.store.home, fields: better, lines: p.mayMatch}.passages(span{name, 0, files[name].Read}, try) // What cannot be read does not match.
		}
	}
	c.rejected = c.snippets == nil
}
