// Package shell writes command lines for people to paste.
package shell

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// plainCharacters need no quotes in a shell.
const plainCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:@%+,"

// Quote makes text one word of a POSIX shell.
func Quote(text string) string {
	if text != "" && strings.Trim(text, plainCharacters) == "" {
		return text
	}
	if !strings.ContainsFunc(text, unsafeToPrint) {
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	// The line is also printed, so control characters are written as octal escapes, inside $'...'.
	var quoted strings.Builder
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || b == '\'' || b == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	return "$'" + quoted.String() + "'"
}

func unsafeToPrint(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == utf8.RuneError
}

// Join quotes each word, and joins them into a command line.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}
