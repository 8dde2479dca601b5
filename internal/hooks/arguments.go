package hooks

import (
	"strings"
	"unicode"
)

// split cuts a command's arguments into words, at spaces outside quotes. Unlike a shell it expands nothing, and leaves
// backslashes and apostrophes within a word alone. With keepPhrases, double quotes stay on any word but a flag's value.
func split(typed string, keepPhrases bool) []string {
	var words []string
	rest := strings.TrimSpace(typed)
	for rest != "" {
		followsFlag := len(words) > 0 && strings.HasPrefix(words[len(words)-1], "--")
		word, length := firstWord(rest, keepPhrases && !followsFlag)
		words = append(words, word)
		rest = strings.TrimSpace(rest[length:])
	}
	return words
}

// firstWord returns the word that a text starts with, without its quotes, and how many bytes of the text it takes up.
func firstWord(typed string, keepPhrase bool) (word string, length int) {
	length = strings.IndexFunc(typed+" ", unicode.IsSpace)
	word = typed[:length]
	// In --flag="a value", the quote opens after the equals sign.
	prefix := ""
	if flag, _, found := strings.Cut(word, "="); found && strings.HasPrefix(flag, "--") {
		prefix = flag + "="
		keepPhrase = false
	}
	value := typed[len(prefix):]
	isQuoted := strings.HasPrefix(value, "'") || strings.HasPrefix(value, `"`) && !keepPhrase
	if !isQuoted {
		return word, length
	}
	inside, _, closed := strings.Cut(value[1:], value[:1])
	if !closed {
		return word, length
	}
	return prefix + inside, len(prefix) + len(inside) + len(`""`)
}
