package redact

import "strings"

// literal is a value as it is written, without its quotes.
type literal struct {
	text   string
	start  int
	quoted bool
	// next is the offset after the value and its closing quote.
	next int
	// isText is set where a bare word cannot be a variable, as on a command line.
	isText bool
	// fillsLine is set if the value and its name have a line to themselves, as in a config file.
	fillsLine bool
}

func (v literal) end() int { return v.start + len(v.text) }

// from drops the start of the value.
func (v literal) from(index int) literal {
	v.text = v.text[index:]
	v.start += index
	return v
}

// longestPhrase is the most bytes of a value that has blanks in it.
const longestPhrase = 120

// valueAt reads the value at an offset. One without quotes also ends at any of the bytes in stops.
func (s *scanner) valueAt(at int, stops string) literal {
	at = min(at, len(s.text))
	if isOneOf(s.at(at), "bruN@$") && isOneOf(s.at(at+1), `"'`) {
		at++ // A string's prefix.
	}
	start, isQuoted := s.after(at, `"""`, `'''`, `"`, `'`, "`", `\"`, `\'`, `\\\"`, "&quot;", "“", "‘", "「", "**")
	if !isQuoted {
		return s.bareValueAt(at, stops)
	}
	quote := s.text[at:start]
	switch quote {
	case "“":
		quote = "”"
	case "‘":
		quote = "’"
	case "「":
		quote = "」"
	}
	end := start
	for s.at(end) != '\n' && !s.closes(end, quote) && (end-start < longestPhrase || !isBlank(s.text[end])) {
		if s.text[end] == '\\' && isOneOf(s.at(end+1), `\"`) {
			end++
		}
		end++
	}
	s.hasRead(end)
	if !s.closes(end, quote) {
		return s.bareValueAt(start, stops) // The text was cut, or the quote closes an earlier string.
	}
	return literal{text: s.text[start:end], start: start, quoted: true, next: end + len(quote)}
}

// closes reports whether a quote ends a value at an offset. One before a letter or a digit is a part of the value.
func (s *scanner) closes(at int, quote string) bool {
	if s.at(at) != quote[0] || !strings.HasPrefix(s.text[at:], quote) {
		return false
	}
	return quote != "'" || s.at(at-1) != '\'' && s.at(at+1) != '\'' || !isAlphanumeric(s.at(at+1)) && !isAlphanumeric(s.at(at+2))
}

func (s *scanner) bareValueAt(start int, stops string) literal {
	end := start
	for end < len(s.text) && (isAlphanumeric(s.text[end]) || !isOneOf(s.text[end], stops) && !s.endsBareValue(end)) {
		end++
	}
	s.hasRead(end)
	text := strings.TrimRight(s.text[start:end], ",;.:")
	for _, pair := range []string{"{}", "[]", "()"} {
		if !strings.Contains(text, pair[:1]) {
			text = strings.TrimRight(text, pair[1:]+",;.")
		} else if strings.Count(text, pair[:1]) < strings.Count(text, pair[1:]) {
			text = strings.TrimSuffix(text, pair[1:])
		}
	}
	return literal{text: text, start: start, next: start + len(text)}
}

// endsBareValue tells punctuation that follows a value from punctuation in it.
func (s *scanner) endsBareValue(at int) bool {
	c := s.text[at]
	switch {
	case c <= ' ', c == '`':
		return true
	case isQuote(c):
		return !isAlphanumeric(s.at(at+1)) || !isAlphanumeric(s.at(at-1))
	case c == '\\':
		return isOneOf(s.at(at+1), "nrt\"\\ \n")
	case c == '<':
		_, isTag := s.after(at, "</", "<br")
		return isTag
	case c == ';', c == ',', c == '&':
		// Another setting follows, as in a connection string.
		nameEnd := s.skip(at+1, func(c byte) bool { return isLetter(c) || c == '_' || c == ' ' })
		isName := nameEnd > at+3 || c == '&' && nameEnd > at+1 && all(s.text[at+1:nameEnd], isLower)
		return isName && s.at(nameEnd) == '=' || s.ahead(at, 3) == "&& "
	}
	_, isPunctuation := s.after(at, "，", "。", "、", "）", "—", "”")
	return isPunctuation
}
