// Package text makes text safe to show, cuts it to size, and hashes it.
package text

import (
	"hash/fnv"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/charmbracelet/x/ansi"
)

const space = " \t\r\n"

// Heading returns a Markdown text's first heading.
func Heading(markdown string) string {
	for line := range strings.Lines(markdown) {
		if strings.HasPrefix(line, "#") {
			return strings.Trim(line, "#"+space)
		}
	}
	return ""
}

// OneLine returns a copy of text as one printable line of at most limit characters.
func OneLine(text string, limit int) string {
	// Only the start of a long text is looked at. This allows for escape sequences and indentation in it.
	const mostBytesPerCharacter = 16
	wasCut := len(text) > limit*mostBytesPerCharacter
	if wasCut {
		text = text[:limit*mostBytesPerCharacter]
	}
	line := make([]rune, 0, min(len(text), limit+1))
	for word := range strings.FieldsSeq(Printable(text)) {
		if len(line) > 0 {
			line = append(line, ' ')
		}
		for _, character := range word {
			line = append(line, character)
		}
		if len(line) > limit {
			break
		}
	}
	if !wasCut && len(line) <= limit {
		return string(line)
	}
	return string(line[:min(len(line), limit-1)]) + "…"
}

// Printable removes escape sequences, and the control characters other than line feed and tab,
// so that a terminal shows text and does not obey it.
func Printable(text string) string {
	if isPrintable(text) {
		return text
	}
	text = strings.ToValidUTF8(text, "\ufffd")
	if strings.Contains(text, "\x1b") {
		text = ansi.Strip(text)
	}
	return strings.Map(printableRune, text)
}

// printableRune is what stands for a character in a printable text, or -1 for nothing.
func printableRune(r rune) rune {
	switch {
	case r >= ' ' && r <= '~', r == '\n', r == '\t':
		return r
	case r == '\u2028', r == '\u2029':
		return '\n'
	case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
		return -1
	}
	return r
}

// isPrintable is a quick test for the many texts that need no change. It decodes only what is not plain ASCII.
func isPrintable(text string) bool {
	for i := 0; i < len(text); {
		if c := text[i]; c >= ' ' && c <= '~' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if r == utf8.RuneError || printableRune(r) != r {
			return false
		}
		i += size
	}
	return true
}

// View reads bytes as a string without copying them. They must not change while it is in use.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes is the reverse of View. The bytes must not be changed.
func Bytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// Hash reduces an id to 64 bits, the same in every run.
func Hash(id string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(id))
	return h.Sum64()
}
