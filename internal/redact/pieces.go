package redact

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// PieceBytes is about the length of what Pieces yields.
const PieceBytes = 1 << 20

// Pieces cuts a text so that each piece can be masked alone, which spares a huge text from being copied whole.
// It cuts at the end of a line or of a word if there is one nearby, and never between a secret and the words that give it away.
func Pieces(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text; rest != ""; {
			cut := endOfPiece(rest)
			if !yield(rest[:cut]) {
				return
			}
			rest = rest[cut:]
		}
	}
}

func endOfPiece(text string) int {
	// reach has room for a private key, and lead for the words before a value.
	const reach, lead = 32 << 10, 512
	if len(text) <= PieceBytes+reach {
		return len(text)
	}
	from := PieceBytes - reach
	cut := PieceBytes
	if at := strings.LastIndexByte(text[from:cut], '\n'); at >= 0 {
		cut = from + at + 1
	} else if at := strings.LastIndexByte(text[from:cut], ' '); at >= 0 {
		cut = from + at + 1
	}
	for back := 1; back < utf8.UTFMax && !utf8.RuneStart(text[cut]); back++ {
		cut--
	}
	from = cut - reach
	for _, secret := range Find(text[from : cut+reach]) {
		if from+secret.End > cut && from+secret.Start < cut+lead {
			return from + secret.End
		}
	}
	return cut
}
