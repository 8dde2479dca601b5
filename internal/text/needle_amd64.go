package text

import "golang.org/x/sys/cpu"

// vectorSize is how many places AVX2 compares at once.
const vectorSize = 32

// firstCandidate returns the first place where the needle may start, or -1. The text is at least as long as the needle.
func (n *Needle) firstCandidate(text string) int {
	places := len(text) - len(n.lower) + 1
	if places < vectorSize || !cpu.X86.HasAVX2 {
		return n.firstWithRarestByte(text)
	}
	p := &n.probes
	return indexOfTriple(n.column(text, p[0]), n.column(text, p[1]), n.column(text, p[2]), p[0].folded, p[1].folded, p[2].folded)
}

// indexOfTriple returns the first i at which a[i], b[i] and c[i], each with caseBit set, are x, y and z, or -1.
// The three texts have the same length, of at least vectorSize.
//
//go:noescape
func indexOfTriple(a, b, c string, x, y, z byte) int
