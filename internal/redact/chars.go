package redact

import "strings"

func isDigit(c byte) bool        { return c >= '0' && c <= '9' }
func isLower(c byte) bool        { return c >= 'a' && c <= 'z' }
func isUpper(c byte) bool        { return c >= 'A' && c <= 'Z' }
func isLetter(c byte) bool       { return isLower(c | ' ') }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool          { return isDigit(c) || isLetter(c) && c|' ' <= 'f' }
func isWord(c byte) bool         { return isAlphanumeric(c) || c == '_' }
func isURLSafe(c byte) bool      { return isWord(c) || c == '-' }
func isName(c byte) bool         { return isURLSafe(c) || c == '.' }
func isBase64(c byte) bool       { return isAlphanumeric(c) || c == '+' || c == '/' || c == '=' }
func isAnyBase64(c byte) bool    { return isBase64(c) || isURLSafe(c) }
func isBlank(c byte) bool        { return c == ' ' || c == '\t' }
func isQuote(c byte) bool        { return c == '"' || c == '\'' || c == '`' }

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// span counts the bytes of a class at the start of a text.
func span(text string, class func(byte) bool) int {
	for i := range len(text) {
		if !class(text[i]) {
			return i
		}
	}
	return len(text)
}

func all(text string, class func(byte) bool) bool { return span(text, class) == len(text) }

func has(text string, class func(byte) bool) bool {
	return !all(text, func(c byte) bool { return !class(c) })
}

// hasPrefixFold ignores the case of ASCII letters.
func hasPrefixFold(text, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if text[i] != prefix[i] && (text[i]^' ' != prefix[i] || !isLetter(text[i])) {
			return false
		}
	}
	return true
}

// wordList is words with white space between them. Unlike a map, it costs nothing at start-up.
type wordList string

func (list wordList) has(word string) bool {
	for from := 0; word != ""; {
		at := strings.Index(string(list[from:]), word)
		if at < 0 {
			break
		}
		start := from + at
		from = start + len(word)
		if (start == 0 || list[start-1] <= ' ') && (from == len(list) || list[from] <= ' ') {
			return true
		}
	}
	return false
}

// at returns the byte at an offset. Outside the text it returns a line break.
func (s *scanner) at(offset int) byte {
	if offset < 0 || offset >= len(s.text) {
		return '\n'
	}
	return s.text[offset]
}

// ahead returns at most so many bytes from an offset on, and behind as many before it.
func (s *scanner) ahead(offset, most int) string {
	return s.text[min(offset, len(s.text)):min(offset+most, len(s.text))]
}

func (s *scanner) behind(offset, most int) string { return s.text[max(0, offset-most):max(0, offset)] }

// skip returns the offset after the bytes of a class, and skipBack the offset before them. Neither goes further than a name is long.
func (s *scanner) skip(offset int, class func(byte) bool) int {
	return offset + span(s.ahead(offset, longestName), class)
}

func (s *scanner) skipBack(offset int, class func(byte) bool) int {
	limit := max(0, offset-longestName)
	for offset > limit && class(s.text[offset-1]) {
		offset--
	}
	return offset
}

// after returns the offset after the first of some texts that stands at an offset.
func (s *scanner) after(offset int, texts ...string) (end int, found bool) {
	rest := s.ahead(offset, longestName)
	for _, text := range texts {
		if hasPrefixFold(rest, text) {
			return offset + len(text), true
		}
	}
	return offset, false
}

// startsWord reports whether no letter or digit comes before an offset, other than one of an escape such as \n or %3D.
func (s *scanner) startsWord(offset int) bool {
	return !isAlphanumeric(s.at(offset-1)) || s.at(offset-2) == '\\' || s.at(offset-3) == '%'
}

// wordBefore returns the word before an offset in lower case, if only blanks are between them.
func (s *scanner) wordBefore(offset int) string {
	end := s.skipBack(offset, isBlank)
	return strings.ToLower(s.text[s.skipBack(end, isName):end])
}

// endsLine reports whether only blanks or a comment follow an offset on its line.
func (s *scanner) endsLine(offset int) bool {
	_, found := s.after(s.skip(offset, isBlank), "\n", "\r", `\n`, `\r`, "#")
	return found || s.skip(offset, isBlank) >= len(s.text)
}

// isMargin reports whether a byte can be part of what stands before a line's text: an indent, a line number, or a diff's sign.
func isMargin(c byte) bool { return isDigit(c) || isOneOf(c, " \t+->#:|*→") }

func (s *scanner) startsLine(offset int) bool {
	start := s.skipBack(offset, isMargin)
	return s.at(start-1) == '\n' || s.behind(start, 2) == `\n`
}

// nextLine returns the start of the next line if the current one ends at an offset. The line break may be escaped.
func (s *scanner) nextLine(offset int) (start int, found bool) {
	return s.after(s.skip(offset, isBlank), "\n", "\r\n", `\n`, `\r\n`, `\\n`)
}

// skipMargin returns the offset after a line's number, its sign in a diff, and its indent.
func (s *scanner) skipMargin(lineStart int) int {
	at := s.skip(lineStart, isBlank)
	if digitsEnd := s.skip(at, isDigit); digitsEnd > at {
		if end, found := s.after(digitsEnd, "→", "\t", `\t`, ":", "- ", " |", " "); found {
			at = end
		}
	}
	if isOneOf(s.at(at), "+->#") && s.ahead(at, 6) != "-----E" {
		at++
	}
	return s.skip(at, isBlank)
}
