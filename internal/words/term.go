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
	// Also has other forms and spellings, any of which matches too.
	Also []Term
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

// PartsOf splits a text into its words, and those at their humps: "loadOrder" gives "load" and "order".
func PartsOf(text string) (parts [][]byte) {
	new(Splitter).Split(text, func(w *Word) {
		if w.Inner {
			parts[len(parts)-1] = bytes.TrimSuffix(parts[len(parts)-1], w.Folded)
		}
		parts = append(parts, bytes.Clone(w.Folded))
	})
	return slices.DeleteFunc(parts, func(part []byte) bool { return len(part) == 0 })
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
	// terms has every form, and owners the position of the term that each is a form of.
	terms    []Term
	owners   []int
	splitter Splitter
	// starts has the forms that start with each byte, which rules most words out.
	starts [256][]int
	// waiting has the phrases that the last word continued, and continued those that the current one has.
	waiting, continued []partialMatch
	// counts has each term's matches in the current text.
	counts []int
}

// partialMatch is a term whose first words have been found, from start on.
type partialMatch struct{ term, wordsMatched, start int }

// NewFinder prepares a search.
func NewFinder(terms []Term) *Finder {
	f := &Finder{counts: make([]int, len(terms))}
	for owner, t := range terms {
		for _, form := range append([]Term{t}, t.Also...) {
			if len(form.Words) == 0 {
				continue
			}
			first := form.Words[0][0]
			f.starts[first] = append(f.starts[first], len(f.terms))
			f.terms = append(f.terms, form)
			f.owners = append(f.owners, owner)
		}
	}
	return f
}

// mostMatchesOfATerm keeps the matches in a huge text from taking several times its memory.
const mostMatchesOfATerm = 20_000

// Find returns the matches in a text, in order. Of a term with very many, it returns only the first ones.
func (f *Finder) Find(text string) (found []Match) {
	f.waiting = f.waiting[:0]
	f.continued = f.continued[:0]
	clear(f.counts)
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
		owner := f.owners[p.term]
		if f.counts[owner] < mostMatchesOfATerm {
			f.counts[owner]++
			found = append(found, Match{Term: owner, Start: p.start, End: matchEnd(text, w, t.Words[p.wordsMatched])})
		}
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
		for _, form := range f.starts[w.Folded[0]] {
			advance(partialMatch{term: form, start: w.Start}, w)
		}
	})
	slices.SortStableFunc(found, func(a, b Match) int { return a.Start - b.Start })
	return slices.Compact(found) // Two forms of a term can match the same word.
}

// matchEnd takes in the whole word, except where a character only stood for a pair.
func matchEnd(text string, w *Word, wanted []byte) int {
	if r, _ := utf8.DecodeRuneInString(text[w.Start:]); isUnspaced(r) {
		return w.Start + len(wanted)
	}
	return w.End
}
