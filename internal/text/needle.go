package text

import (
	"strings"
)

// Needle finds a fixed text, with ASCII letters in either case. It compares the text only where its rarest byte is.
type Needle struct {
	lower string
	// rarest is the offset of that byte.
	rarest int
}

const caseBit = 0x20

// commonestFirst orders bytes by how often they occur in transcripts, in either case. The rest are rarer still.
const commonestFirst = " etnsrioa\\clmdpuh\"fgb/-.,:0y_k12vw43568x79"

// NewNeedle prepares a text, which must not be empty.
func NewNeedle(text string) Needle {
	lower := []byte(text)
	rarest := 0
	for i := range lower {
		lower[i] = lowerASCII(lower[i])
		if rarity(lower[i]) > rarity(lower[rarest]) {
			rarest = i
		}
	}
	return Needle{lower: string(lower), rarest: rarest}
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
func (n *Needle) Rarity() int { return rarity(n.lower[n.rarest]) }

// Index returns where the needle first starts in a text, or -1.
func (n *Needle) Index(text string) int {
	// Each case is looked for in turn. Steps keep the first from reading far past a match of the second.
	const step = 8 << 10
	lower := n.lower[n.rarest]
	isLetter := lower >= 'a' && lower <= 'z'
	places := len(text) - len(n.lower) + 1
	for from := 0; from < places; from += step {
		to := min(from+step, places)
		first := n.indexWith(lower, text, from, to)
		if isLetter {
			first = n.indexWith(lower&^caseBit, text, from, first)
		}
		if first < to {
			return first
		}
	}
	return -1
}

// indexWith returns the first start before to at which the text has the needle, with its rarest byte as given. Without one it returns to.
func (n *Needle) indexWith(rarest byte, text string, from, to int) int {
	for start := from; start < to; start++ {
		skip := strings.IndexByte(text[start+n.rarest:to+n.rarest], rarest)
		if skip < 0 {
			break
		}
		start += skip
		if n.IsPrefixOf(text[start:]) {
			return start
		}
	}
	return to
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
