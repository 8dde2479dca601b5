package render

import (
	"os"
	"strings"
	"unicode"

	"ccs/internal/anypath"
	"ccs/internal/text"
)

// Line makes any text safe to print on one line.
func Line(raw string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return ' '
		}
		return r
	}, printable(raw))
}

// printable is text.Printable, but also reduces each compound emoji to its first one. Terminals disagree
// on the width of the compounds, which would push columns out of line.
func printable(raw string) string {
	const (
		joiner       = 0x200d
		emojiStyle   = 0xfe0f
		keycap       = 0x20e3
		lightestSkin = 0x1f3fb
		darkestSkin  = 0x1f3ff
		dropped      = -1
	)
	var last rune
	afterJoiner := false
	return strings.Map(func(r rune) rune {
		switch {
		case r == emojiStyle, r == keycap, r >= lightestSkin && r <= darkestSkin:
			return dropped
		case r == joiner && unicode.Is(unicode.So, last):
			afterJoiner = true
			return dropped
		case afterJoiner && unicode.Is(unicode.So, r):
			afterJoiner = false
			return dropped
		}
		last = r
		afterJoiner = false
		return r
	}, text.Printable(raw))
}

// Path is a printable path, with ~ for the user's home.
func Path(path string) string {
	if path == "" {
		return "(unknown)"
	}
	if userHome, err := os.UserHomeDir(); err == nil && len(userHome) > 1 {
		path, _ = anypath.Rebase(path, userHome, "~")
	}
	return Line(path)
}

// Text makes any text printable, with spaces for tabs.
func Text(raw string) string { return strings.ReplaceAll(printable(raw), "\t", "    ") }
