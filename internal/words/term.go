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
func NewTerm(text string, prefix bool) Term {
	t := Term{Prefix: prefix}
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
	r, size := utf8.DecodeRune(t.Words[i])
	return t.Prefix && i == len(t.Words)-1 || size == len(t.Words[i]) && unspaced(r)
}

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
	// open is the matches that wait for their next word, and next those that this word has advanced.
	open, next []partial
}

type partial struct{ term, matched, start int }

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
	f.open, f.next = f.open[:0], f.next[:0]
	advance := func(p partial, w *Word) {
		t := f.terms[p.term]
		switch {
		case !t.matches(p.matched, w.Folded):
		case p.matched+1 < len(t.Words):
			f.next = append(f.next, partial{p.term, p.matched + 1, p.start})
		default:
			found = append(found, Match{p.term, p.start, matchEnd(text, w, t.Words[p.matched])})
		}
	}
	f.splitter.Split(text, func(w *Word) {
		if len(w.Folded) == 0 {
			return
		}
		if !w.Inner && len(f.open)+len(f.next) > 0 {
			f.open, f.next = f.next, f.open[:0]
			for _, p := range f.open {
				advance(p, w)
			}
		}
		for i := 0; f.starts[w.Folded[0]] && i < len(f.terms); i++ {
			if len(f.terms[i].Words) > 0 {
				advance(partial{i, 0, w.Start}, w)
			}
		}
	})
	slices.SortStableFunc(found, func(a, b Match) int { return a.Start - b.Start })
	return found
}

// matchEnd takes in the whole word, except where a character only stood for a pair.
func matchEnd(text string, w *Word, wanted []byte) int {
	if r, _ := utf8.DecodeRuneInString(text[w.Start:]); unspaced(r) {
		return w.Start + len(wanted)
	}
	return w.End
}
