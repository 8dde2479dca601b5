package search

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"ccs/internal/words"
)

const (
	mostSubstitutes = 8
	// A word that fewer sessions have is also looked for inside other words.
	fewSessions = 3
	// A match inside a word is worth this much beside one of the word itself.
	insideWeight = 0.5
)

// findSubstitutes finds terms to stand in for the typed ones that little matches: longer words that hold one or,
// if nothing matches at all, its nearest spelling. It returns a note on each.
func findSubstitutes(l lookup, typed []term, table *evidenceTable) (substitutes []term, notes []string, err error) {
	for position, t := range typed {
		count := table.countSessions(position, fewSessions)
		if !t.isBareWord() || count == fewSessions || len(substitutes) == mostSubstitutes {
			continue
		}
		found, err := wordsAround(l, t.Words[0])
		if err != nil {
			return nil, nil, err
		}
		weight := insideWeight
		if found.Words == nil && count == 0 {
			found, err = correctSpelling(l, t)
			weight = 1
		}
		if err != nil {
			return nil, nil, err
		}
		if found.Words != nil {
			found.substitute = &substitute{original: position, weight: weight}
			substitutes = append(substitutes, found)
			notes = append(notes, "Also tried “"+found.typed+"” for “"+t.typed+"”")
		}
	}
	return substitutes, notes, nil
}

// wordsAround returns a term for the listed words that have a word inside them. It has no words if there are none.
func wordsAround(l lookup, inner []byte) (term, error) {
	const shortestInnerWord, mostWords = 4, 20 // The first is in bytes, so two Korean syllables are enough.
	if len(inner) < shortestInnerWord || utf8.RuneCount(inner) < 2 {
		return term{}, nil
	}
	var longer []string
	err := l.db.eachListedWordWith(inner, onlyProse, func(word []byte) bool {
		isOfText := word[0] != '+'
		if isOfText && !bytes.HasPrefix(word, inner) && !slices.Contains(longer, string(word)) {
			longer = append(longer, string(word))
		}
		return len(longer) < mostWords
	})
	if err != nil {
		return term{}, err
	}
	return anyLiveWord(l, longer)
}

// anyLiveWord returns a term that matches any of some words. It leaves out those that only deleted sessions had.
func anyLiveWord(l lookup, list []string) (found term, err error) {
	for _, word := range list {
		isLive, err := l.hasMatch(`"` + word + `"`)
		if err != nil {
			return term{}, err
		}
		form := words.Term{Words: [][]byte{[]byte(word)}}
		switch {
		case isLive && found.Words == nil:
			found = term{Term: form, typed: strings.Clone(word)}
		case isLive:
			found.Also = append(found.Also, form)
		}
	}
	return found, nil
}
