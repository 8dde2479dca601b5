package search

import (
	"bytes"
	"cmp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"ccs/internal/words"
)

// The letters and digits of a pattern's literal lie inside the words of any text that it matches. So the index can name
// the rows that may have a match, and only those need to be read. This file must never rule out a row that has one.

const (
	shortestPiece = shortestListedWord - 1
	// These bound the time that the index may take. Beyond them a piece is taken to be anywhere.
	mostPieces         = 16
	mostWordsWithPiece = 300
)

// piece is a run of letters and digits in a literal, as the index spells it.
type piece struct {
	folded []byte
	// startsWord and endsWord are set where the literal has something on that side that no word has.
	startsWord, endsWord bool
}

// piecesOf returns the pieces of a literal that are worth looking up, the longest first.
func piecesOf(literal []rune) (pieces []piece) {
	spelled := string(literal)
	if len(spelled) > len(literal) {
		spelled = strings.Map(blankUnlessCasesAgree, spelled)
	}
	isSeparator := func(i int) bool {
		return i >= 0 && i < len(spelled) && spelled[i] < utf8.RuneSelf && !isAlphanumeric(spelled[i])
	}
	new(words.Splitter).Split(spelled, func(w *words.Word) {
		// Whether "c++" is a word depends on what stands before it.
		if w.Inner || len(w.Folded) < shortestPiece || bytes.ContainsAny(w.Folded, "+#") {
			return
		}
		pieces = append(pieces, piece{
			folded:     bytes.Clone(w.Folded[:min(len(w.Folded), longestPiece)]),
			startsWord: isSeparator(w.Start - 1),
			endsWord:   isSeparator(w.End) && len(w.Folded) <= longestPiece,
		})
	})
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(len(b.folded), len(a.folded)) })
	return pieces
}

// blankUnlessCasesAgree replaces the rare character whose cases the index spells differently, such as the Greek iota.
// What stands for it is in no word, and is not ASCII, so it says nothing about where a word starts.
func blankUnlessCasesAgree(r rune) rune {
	spellingInWord := func(r rune) string { return string(bytes.Join(words.NewTerm("é"+string(r)+"é").Words, []byte(" "))) }
	for _, other := range casesOf(r) {
		if spellingInWord(other) != spellingInWord(r) {
			return utf8.RuneError
		}
	}
	return r
}

// rowSet is some of the index's rows, in order, or all of them.
type rowSet struct {
	rows  []rowID
	isAll bool
}

var allRows = rowSet{isAll: true}

func (s rowSet) isEmpty() bool { return !s.isAll && len(s.rows) == 0 }

func (s rowSet) and(other rowSet) rowSet {
	if s.isAll {
		return other
	}
	if other.isAll {
		return s
	}
	isOnlyHere := func(row rowID) bool {
		_, isShared := slices.BinarySearch(other.rows, row)
		return !isShared
	}
	return rowSet{rows: slices.DeleteFunc(slices.Clone(s.rows), isOnlyHere)}
}

func (s rowSet) or(other rowSet) rowSet {
	if s.isAll || other.isAll {
		return allRows
	}
	rows := slices.Concat(s.rows, other.rows)
	slices.Sort(rows)
	return rowSet{rows: slices.Compact(rows)}
}

// rowsForPattern returns the rows, live or dead, that may have a match of a pattern.
func (db *indexDB) rowsForPattern(tree *syntax.Regexp) (rowSet, error) {
	l := pieceLookup{db: db}
	rows := l.rowsFor(tree)
	if l.err != nil || rows.isAll {
		return allRows, l.err
	}
	incomplete, err := db.matchingRows(`"` + incompleteWord + `"`)
	return rows.or(rowSet{rows: incomplete}), err
}

// pieceLookup looks up the pieces of one pattern. Its answers hold for all but the incomplete rows.
type pieceLookup struct {
	db    *indexDB
	count int
	// err is the first failure.
	err error
}

func (l *pieceLookup) rowsFor(tree *syntax.Regexp) rowSet {
	rows := allRows
	switch tree.Op {
	case syntax.OpLiteral:
		for _, p := range piecesOf(tree.Rune) {
			if !rows.isEmpty() {
				rows = rows.and(l.rowsWith(p))
			}
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, part := range tree.Sub {
			if !rows.isEmpty() {
				rows = rows.and(l.rowsFor(part))
			}
		}
	case syntax.OpAlternate:
		rows = rowSet{}
		for _, alternative := range tree.Sub {
			if !rows.isAll {
				rows = rows.or(l.rowsFor(alternative))
			}
		}
	}
	return rows
}

func (l *pieceLookup) rowsWith(p piece) rowSet {
	l.count++
	if l.count > mostPieces || l.err != nil {
		return allRows
	}
	first := `"` + string(p.folded) + `"`
	if !p.endsWord {
		first += "*"
	}
	alternatives := []string{first}
	if !p.startsWord {
		alternatives = append(alternatives, l.wordsAround(p)...)
	}
	if len(alternatives) > mostWordsWithPiece || l.err != nil {
		return allRows
	}
	var found rowSet
	found.rows, l.err = l.db.matchingRows(strings.Join(alternatives, " OR "))
	return found
}

// wordsAround quotes the words that have a piece after their start. It stops when they are too many.
func (l *pieceLookup) wordsAround(p piece) (quoted []string) {
	seen := map[string]bool{}
	l.err = l.db.eachListedWordWith(p.folded, proseAndWork, func(word []byte) bool {
		fits := !bytes.HasPrefix(word, p.folded)
		if p.endsWord {
			fits = bytes.HasSuffix(word, p.folded)
		}
		if fits && !seen[string(word)] {
			seen[string(word)] = true
			quoted = append(quoted, `"`+string(word)+`"`)
		}
		return len(quoted) < mostWordsWithPiece
	})
	return quoted
}
