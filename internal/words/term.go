package words

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// Term is words that must follow one another, whatever punctuation is between them.
type Term struct {
	Words [][]byte
	// Prefix lets the last word be the start of a longer one.
	Prefix bool
}

// NewTerm splits a text as Split would. A term without words matches nothing.
func NewTerm(text string) Term {
	var t Term
	new(Splitter).Split(text, func(w *Word) {
		if !w.Inner {
			t.Words = append(t.Words, bytes.Clone(w.Folded))
		}
	})
	return t
}

// IsPrefix reports whether a word of the term matches longer ones too.
// In unspaced text, a character alone stands for any pair that it starts.
func (t Term) IsPrefix(i int) bool {
	if t.Prefix && i == len(t.Words)-1 {
		return true
	}
	r, size := utf8.DecodeRune(t.Words[i])
	return size == len(t.Words[i]) && isUnspaced(r)
}

// matches reports whether a word of a text can be word i of the term.
func (t Term) matches(i int, word []byte) bool {
	return bytes.HasPrefix(word, t.Words[i]) && (len(word) == len(t.Words[i]) || t.IsPrefix(i))
}

// Match is a term, by its index, at a place in a text.
type Match struct{ Term, Start, End int }

// Finder looks for several terms at once. It is for one goroutine.
type Finder struct {
	terms    []Term
	splitter Splitter
	// starts says whether any term starts with a byte, which rules most words out.
	starts [256]bool
	// waiting has the phrases that the last word continued, and continued those that the current one has.
	waiting, continued []partialMatch
}

// partialMatch is a term whose first words have been found, from start on.
type partialMatch struct{ term, wordsMatched, start int }

// NewFinder prepares a search.
func NewFinder(terms []Term) *Finder {
	f := &Finder{terms: terms}
	for _, t := range terms {
		if len(t.Words) > 0 {
			f.starts[t.Words[0][0]] = true
		}
	}
	return f
}

// Find returns the matches in a text, in order.
func (f *Finder) Find(text string) (found []Match) {
	f.waiting = f.waiting[:0]
	f.continued = f.continued[:0]
	advance := func(p partialMatch, w *Word) {
		t := f.terms[p.term]
		if !t.matches(p.wordsMatched, w.Folded) {
			return
		}
		if p.wordsMatched+1 < len(t.Words) {
			p.wordsMatched++
			f.continued = append(f.continued, p)
			return
		}
		found = append(found, Match{Term: p.term, Start: p.start, End: matchEnd(text, w, t.Words[p.wordsMatched])})
	}
	f.splitter.Split(text, func(w *Word) {
		if len(w.Folded) == 0 {
			return
		}
		// An inner word can start a phrase, but only a whole word continues one.
		if !w.Inner && len(f.waiting)+len(f.continued) > 0 {
			f.waiting, f.continued = f.continued, f.waiting[:0]
			for _, p := range f.waiting {
				advance(p, w)
			}
		}
		if !f.starts[w.Folded[0]] {
			return
		}
		for i := range f.terms {
			if len(f.terms[i].Words) > 0 {
				advance(partialMatch{term: i, start: w.Start}, w)
			}
		}
	})
	slices.SortStableFunc(found, func(a, b Match) int { return a.Start - b.Start })
	return found
}

// matchEnd takes in the whole word, except where a character only stood for a pair.
func matchEnd(text string, w *Word, wanted []byte) int {
	if r, _ := utf8.DecodeRuneInString(text[w.Start:]); isUnspaced(r) {
		return w.Start + len(wanted)
	}
	return w.End
}
