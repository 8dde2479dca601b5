package text

import (
	"cmp"
	"slices"
	"strings"
)

// Needle finds a fixed text, with ASCII letters in either case, about as fast as memory can be read.
// It first compares only three of the text's rarest bytes, at many places at once.
type Needle struct {
	lower  string
	probes [3]probe
}

// probe is a byte of a needle. The rarest is the first.
type probe struct {
	offset int
	// folded is the byte with caseBit set, which is the same for both cases of a letter.
	folded byte
}

const caseBit = 0x20

// commonestFirst orders bytes by how often they occur in transcripts, in either case. The rest are rarer still.
const commonestFirst = " etnsrioa\\clmdpuh\"fgb/-.,:0y_k12vw43568x79"

// NewNeedle prepares a text, which must not be empty.
func NewNeedle(text string) Needle {
	lower := []byte(text)
	offsets := make([]int, len(text))
	for i := range lower {
		lower[i] = lowerASCII(lower[i])
		offsets[i] = i
	}
	slices.SortStableFunc(offsets, func(a, b int) int { return cmp.Compare(rarity(lower[b]), rarity(lower[a])) })
	needle := Needle{lower: string(lower)}
	for i := range needle.probes {
		offset := offsets[i%len(offsets)]
		needle.probes[i] = probe{offset: offset, folded: lower[offset] | caseBit}
	}
	return needle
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

// Index returns where the needle first starts in a text, or -1.
func (n *Needle) Index(text string) int {
	for start := 0; start+len(n.lower) <= len(text); start++ {
		skip := n.firstCandidate(text[start:])
		if skip < 0 {
			return -1
		}
		start += skip
		if n.isPrefixOf(text[start:]) {
			return start
		}
	}
	return -1
}

func (n *Needle) isPrefixOf(text string) bool {
	for i := range len(n.lower) {
		if lowerASCII(text[i]) != n.lower[i] {
			return false
		}
	}
	return true
}

// firstWithRarestByte returns the first place where the needle fits and its rarest byte is right, or -1.
func (n *Needle) firstWithRarestByte(text string) int {
	// Short steps keep a case that never occurs from being looked for to the end, again and again.
	const step = 512
	rarest := n.probes[0]
	places := n.column(text, rarest)
	for from := 0; from < len(places); from += step {
		part := places[from:min(from+step, len(places))]
		first := strings.IndexByte(part, rarest.folded)
		if first >= 0 {
			part = part[:first]
		}
		if earlier := strings.IndexByte(part, rarest.folded&^caseBit); earlier >= 0 {
			return from + earlier
		}
		if first >= 0 {
			return from + first
		}
	}
	return -1
}

// column returns, for each place where the needle fits in a text, the byte that a probe would be compared with.
func (n *Needle) column(text string, p probe) string {
	return text[p.offset : p.offset+len(text)-len(n.lower)+1]
}
