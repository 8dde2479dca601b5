package search

import (
	"strings"

	"github.com/agnivade/levenshtein"

	"ccs/internal/words"
)

const (
	shortestCorrectedWord = 4
	// A word may have one typo, and another for each time that it has this many letters.
	lettersPerExtraTypo = 9
)

// correctSpelling returns a term for the commonest word that is a typo away from one that no session has.
// The term has no words if there is none.
func correctSpelling(l lookup, t term) (term, error) {
	word := string(t.Words[0])
	isPlainLetters := strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == ""
	if len(word) < shortestCorrectedWord || !isPlainLetters {
		return term{}, nil
	}
	c := correction{typed: word, mostTypos: 1 + len(word)/lettersPerExtraTypo}
	c.considerLabels(l)
	err := c.considerIndex(l)
	if corrected := bareTerm(c.best); c.best != word && !corrected.isFiller() {
		return corrected, err
	}
	return term{}, err
}

// correction is the search for the word that a typed one was meant to be.
type correction struct {
	typed string
	// mostTypos falls as closer words are found.
	mostTypos int
	best      string
	bestCount int64
}

// consider takes a word that is closer than the best so far, or as close and more common.
func (c *correction) consider(word string, count int64) {
	typos := typosBetween(c.typed, word)
	if typos < c.mostTypos || typos == c.mostTypos && count > c.bestCount {
		c.best = word
		c.bestCount = count
		c.mostTypos = typos
	}
}

// considerLabels considers the words of titles and places.
func (c *correction) considerLabels(l lookup) {
	var splitter words.Splitter
	visit := func(w *words.Word) {
		if len(w.Folded) > 2 && w.Folded[0] == c.typed[0] {
			c.consider(string(w.Folded), 1)
		}
	}
	for _, session := range l.snapshot.Sessions {
		eachLabel(session, func(p passage) { splitter.Split(p.text, visit) })
	}
}

// considerIndex considers the indexed words that have the same first two letters, or only one typo among those.
func (c *correction) considerIndex(l lookup) error {
	type countedWord struct {
		word  string
		count int64
	}
	var near []countedWord
	collect := func(word string, count int64) {
		if typosBetween(c.typed, word) <= c.mostTypos {
			near = append(near, countedWord{word: strings.Clone(word), count: count})
		}
	}
	start := c.typed[:2]
	if err := l.db.eachWord(start, start+"~", collect); err != nil { // "~" sorts after every letter.
		return err
	}
	for _, variant := range variantsOfStart(c.typed) {
		if err := l.db.eachWord(variant, variant, collect); err != nil {
			return err
		}
	}
	for _, found := range near {
		// The vocabulary has the words of deleted sessions too.
		isLive, err := l.hasMatch(`"` + found.word + `"`)
		if err != nil {
			return err
		}
		if isLive {
			c.consider(found.word, found.count)
		}
	}
	return nil
}

// variantsOfStart lists the word with one likely typo in its first two letters undone.
func variantsOfStart(word string) []string {
	first, second, third := word[:1], word[1:2], word[2:3]
	variants := []string{word[1:], first + word[2:], second + first + word[2:], first + third + second + word[3:]}
	const likelySecondLetters = "aeiouyhlr"
	for _, letter := range likelySecondLetters {
		variants = append(variants, first+string(letter)+word[1:], first+string(letter)+word[2:])
	}
	return variants
}

// typosBetween is the edit distance, with two swapped letters as one typo. Above 2 it may be too low.
func typosBetween(a, b string) int {
	if lengthDifference := max(len(a)-len(b), len(b)-len(a)); lengthDifference > 2 {
		return lengthDifference
	}
	if differBySwap(a, b) {
		return 1
	}
	return levenshtein.ComputeDistance(a, b)
}

func differBySwap(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := 0; i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}
