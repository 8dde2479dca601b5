package search

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"ccs/internal/words"
)

// pairFilter is a Bloom filter of the words that follow one another in a chunk. It spares a search for a phrase from reading
// most of the chunks that only have the phrase's words. A pair's bits are at fractions of its length,
// so a filter can be scaled down to any size.
type pairFilter []byte

const (
	largestPairBits = 1 << 18
	// A pair has only this much of its second word, so that the last word of a phrase can be the start of a longer one.
	secondWordBytes = 3
)

// wordKey is what the index needs of a word. It is worked out for every word of every session, so it takes eight bytes at a time.
type wordKey struct {
	hash uint64
	// start is the word as the second of a pair.
	start uint64
}

// keyOf is quickest if the word's memory has room for eight bytes.
func keyOf(word []byte) wordKey {
	head := firstBytes(word)
	key := wordKey{hash: mix(head), start: head & (1<<(8*secondWordBytes) - 1)}
	key.start |= uint64(min(len(word), secondWordBytes+1)) << 32 // This tells "err" from "errors".
	for len(word) > 8 {
		word = word[8:]
		key.hash = mix(key.hash ^ firstBytes(word))
	}
	return key
}

// firstBytes returns up to eight bytes of a word as a number.
func firstBytes(word []byte) uint64 {
	if cap(word) >= 8 {
		return binary.LittleEndian.Uint64(word[:8]) & (1<<(8*uint(min(len(word), 8))) - 1)
	}
	var number uint64
	for i, b := range word {
		number |= uint64(b) << (8 * i)
	}
	return number
}

// mix spreads a number's bits. No two numbers give the same result.
func mix(number uint64) uint64 {
	const oddMultiplier = 0x9e3779b97f4a7c15
	number *= oddMultiplier
	number ^= number >> 32
	number *= oddMultiplier
	return number ^ number>>32
}

// hashOfPair combines the hash of a word with the start of the next.
func hashOfPair(first uint64, second wordKey) uint64 { return mix(first ^ second.start) }

// A pair has two bits, one for each half of its hash. They are numbered as in the largest filter.
func bitsOf(pair uint64) (first, second uint64) {
	return pair % largestPairBits, pair >> 32 % largestPairBits
}

// pairCollector is a filter of the largest size, which is being filled.
type pairCollector [largestPairBits / 64]uint64

func (c *pairCollector) add(pair uint64) {
	first, second := bitsOf(pair)
	c[first/64] |= 1 << (first % 64)
	c[second/64] |= 1 << (second % 64)
}

// filter scales the pairs down to a size at which about one absent pair in eighteen seems to be there.
func (c *pairCollector) filter() pairFilter {
	const smallest, bytesForHundredSetBits = 16, 46
	setBits := 0
	for _, group := range c {
		setBits += bits.OnesCount64(group)
	}
	f := make(pairFilter, min(max(setBits*bytesForHundredSetBits/100, smallest), largestPairBits/8))
	for i, group := range c {
		for ; group != 0; group &= group - 1 {
			index, mask := f.locate(uint64(64*i + bits.TrailingZeros64(group)))
			f[index] |= mask
		}
	}
	return f
}

// locate says where the filter has a bit of the largest one.
func (f pairFilter) locate(bit uint64) (index uint64, mask byte) {
	scaled := bit * 8 * uint64(len(f)) / largestPairBits
	return scaled / 8, 1 << (scaled % 8)
}

func (f pairFilter) has(pair uint64) bool {
	isSet := func(bit uint64) bool {
		index, mask := f.locate(bit)
		return f[index]&mask != 0
	}
	first, second := bitsOf(pair)
	return isSet(first) && isSet(second)
}

// pairsOf lists the pairs that a chunk must have if it has a phrase.
func pairsOf(phrase words.Term) (pairs []uint64) {
	for i := 1; i < len(phrase.Words); i++ {
		secondIsTooShort := phrase.IsPrefix(i) && len(phrase.Words[i]) <= secondWordBytes
		if !phrase.IsPrefix(i-1) && !secondIsTooShort {
			pairs = append(pairs, hashOfPair(keyOf(phrase.Words[i-1]).hash, keyOf(phrase.Words[i])))
		}
	}
	return pairs
}

// mayHave reports false only if the chunk surely lacks one of the pairs.
func (f pairFilter) mayHave(pairs []uint64) bool {
	return len(f) == 0 || !slices.ContainsFunc(pairs, func(pair uint64) bool { return !f.has(pair) })
}
