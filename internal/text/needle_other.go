//go:build !amd64

package text

// firstCandidate returns the first place where the needle may start, or -1. The text is at least as long as the needle.
func (n *Needle) firstCandidate(text string) int { return n.firstWithRarestByte(text) }
