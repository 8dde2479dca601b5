package search

import (
	"math/bits"
	"slices"

	"ccs/internal/text"
	"ccs/internal/words"
)

// pairFilter is a Bloom filter of the words that follow one another in a chunk. It spares a search for a phrase from reading
// most of the chunks that only have the phrase's words. Its length is a power of two.
type pairFilter []byte

const (
	largestPairFilter = 32 << 10
	// A pair has only this much of its second word, so that the last word of a phrase can be the start of a longer one.
	secondWordBytes = 3
)

// hashOfPair combines the hash of a word with the start of the next.
func hashOfPair(first uint64, second []byte) uint64 {
	const oddMultiplier = 0x9e3779b97f4a7c15
	var start uint64
	for _, b := range second[:min(len(second), secondWordBytes)] {
		start = start<<8 | uint64(b)
	}
	if len(second) > secondWordBytes { // This tells "err" from "errors".
		start |= 1 << 32
	}
	high, low := bits.Mul64(first^start, oddMultiplier)
	return high ^ low
}

func hashOfWord(word []byte) uint64 { return text.Hash(text.View(word)) }

// add sets two bits, one for each half of the hash.
func (f pairFilter) add(pair uint64) {
	mask := uint64(len(f) - 1)
	f[pair>>3&mask] |= 1 << (pair & 7)
	f[pair>>35&mask] |= 1 << (pair >> 32 & 7)
}

func (f pairFilter) has(pair uint64) bool {
	mask := uint64(len(f) - 1)
	return f[pair>>3&mask]&(1<<(pair&7)) != 0 && f[pair>>35&mask]&(1<<(pair>>32&7)) != 0
}

// shrunk folds the filter in half for as long as few of its bits are set, and returns a copy of the result.
func (f pairFilter) shrunk() pairFilter {
	const smallest, bitsForEachSetBit = 16, 5
	setBits := 0
	for _, b := range f {
		setBits += bits.OnesCount8(b)
	}
	for len(f) > smallest && 8*len(f) > bitsForEachSetBit*setBits {
		half := len(f) / 2
		for i, b := range f[half:] {
			f[i] |= b
		}
		f = f[:half]
	}
	return slices.Clone(f)
}

// pairsOf lists the pairs that a chunk must have if it has a phrase.
func pairsOf(phrase words.Term) (pairs []uint64) {
	for i := 1; i < len(phrase.Words); i++ {
		secondIsTooShort := phrase.IsPrefix(i) && len(phrase.Words[i]) <= secondWordBytes
		if !phrase.IsPrefix(i-1) && !secondIsTooShort {
			pairs = append(pairs, hashOfPair(hashOfWord(phrase.Words[i-1]), phrase.Words[i]))
		}
	}
	return pairs
}

// mayHave reports false only if the chunk surely lacks one of the pairs.
func (f pairFilter) mayHave(pairs []uint64) bool {
	return len(f) == 0 || !slices.ContainsFunc(pairs, func(pair uint64) bool { return !f.has(pair) })
}
