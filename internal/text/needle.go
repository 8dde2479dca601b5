package text

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

// Needle finds a fixed text, with ASCII letters in either case. It compares the text only where its two rarest bytes are.
// The standard library can look for only one byte in one case quickly, and most letters are too common for that to pay.
type Needle struct {
	lower string
	// rarest and nextRarest are the offsets of those bytes.
	rarest, nextRarest int
}

const caseBit = 0x20

// commonestFirst orders bytes by how often they occur in transcripts, in either case. The rest are rarer still.
const commonestFirst = " etnsrioa\\clmdpuh\"fgb/-.,:0y_k12vw43568x79"

// NewNeedle prepares a text, which must not be empty.
func NewNeedle(text string) Needle {
	lower := []byte(text)
	for i := range lower {
		lower[i] = lowerASCII(lower[i])
	}
	n := Needle{lower: string(lower)}
	for i := 1; i < len(lower); i++ {
		switch {
		case rarity(lower[i]) > rarity(lower[n.rarest]):
			n.rarest, n.nextRarest = i, n.rarest
		case i == 1 || rarity(lower[i]) > rarity(lower[n.nextRarest]):
			n.nextRarest = i
		}
	}
	return n
}

func rarity(b byte) int {
	rank := strings.IndexByte(commonestFirst, b)
	if rank < 0 {
		return len(commonestFirst)
	}
	return rank
}

func lowerASCII(b byte) byte {
	if b >= 'A' && b <= 'Z' {
		return b | caseBit
	}
	return b
}

// Len is the needle's length in bytes.
func (n *Needle) Len() int { return len(n.lower) }

// Rarity is the higher, the quicker the needle is to look for.
func (n *Needle) Rarity() int { return min(rarity(n.lower[n.rarest]), rarity(n.lower[n.nextRarest])) }

// blockSize is how many places are ruled out in one step.
const blockSize = 32

// Index returns where the needle first starts in a text, or -1.
func (n *Needle) Index(text string) int {
	places := len(text) - len(n.lower) + 1
	for start := 0; start < places; start++ {
		first := Bytes(text[start+n.rarest : places+n.rarest])
		second := Bytes(text[start+n.nextRarest : places+n.nextRarest])
		start += skipUnlike(first, second, n.lower[n.rarest], n.lower[n.nextRarest])
		if n.IsPrefixOf(text[start:]) {
			return start
		}
	}
	return -1
}

// skipUnlike counts places at the start where first surely lacks the byte a, or second the byte b. The two are of one length.
func skipUnlike(first, second []byte, a, b byte) (skipped int) {
	const eachByte = 0x0101010101010101
	const highBits = 0x80 * eachByte
	wantedFirst, wantedSecond := uint64(a)*eachByte, uint64(b)*eachByte
	// unlike sets the high bit of each byte at which either differs, in more than its case and its own high bit.
	unlike := func(first, second []byte) uint64 {
		difference := (binary.LittleEndian.Uint64(first) ^ wantedFirst) | (binary.LittleEndian.Uint64(second) ^ wantedSecond)
		return difference&(0x5f*eachByte) + 0x7f*eachByte
	}
	second = second[:len(first)]
	for ; skipped <= len(first)-blockSize; skipped += blockSize {
		f := (*[blockSize]byte)(first[skipped:])
		s := (*[blockSize]byte)(second[skipped:])
		if unlike(f[:], s[:])&unlike(f[8:], s[8:])&unlike(f[16:], s[16:])&unlike(f[24:], s[24:])&highBits != highBits {
			break
		}
	}
	for ; skipped <= len(first)-8; skipped += 8 {
		if alike := ^unlike(first[skipped:], second[skipped:]) & highBits; alike != 0 {
			return skipped + bits.TrailingZeros64(alike)/8
		}
	}
	for skipped < len(first) && first[skipped]|caseBit != a|caseBit {
		skipped++
	}
	return skipped
}

// IsPrefixOf reports whether a text starts with the needle.
func (n *Needle) IsPrefixOf(text string) bool {
	if len(text) < len(n.lower) {
		return false
	}
	for i := range len(n.lower) {
		if lowerASCII(text[i]) != n.lower[i] {
			return false
		}
	}
	return true
}
