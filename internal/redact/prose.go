package redact

import (
	"slices"
	"strings"
)

// readSpaced reads a value that only blanks part from its name: after an option, in a Dockerfile, in SQL or in prose.
func (s *scanner) readSpaced(n name, closed int) bool {
	at, _ := s.after(closed, "s ")
	at = s.skip(at, isBlank)
	if n.text[0] == '-' && s.at(at) == ',' {
		at = s.skip(at+1, isBlank) // The arguments of a command, as a list.
	}
	if at == closed {
		return s.readBefore(n)
	}
	at, _ = s.after(at, "<<< ", "0 ") // A shell's input, and Cisco's mark of a password in clear.
	value := s.valueAt(at, "")
	// In -pMySecret, what looks like a name is the value of a short option.
	if s.at(at) == '-' && s.at(at+1) != ' ' || strings.HasPrefix(n.text, "-p") && (has(n.text, isUpper) || has(n.text, isDigit)) {
		return false
	}
	before := s.wordBefore(n.start)
	isSetting := wordList("env arg setenv setx -x -gx #define").has(before) && !has(n.text, isLower) ||
		n.text == "password" && s.followsLogin(n) || n.text == "requirepass" || n.text == "PASSWORD" && s.at(at) == '\''
	switch {
	case n.text[0] == '-' && has(n.text, isLetter), isSetting:
		value.isText = true
		if strings.HasPrefix(value.text, "pass:") {
			value = value.from(len("pass:")) // As OpenSSL has it.
		}
		return s.try(n.meaning, value)
	case closed > n.end && isQuote(s.at(at)):
		n.meaning = n.meaning.atMost(ifUnusual)
	}
	// Any word can follow the verb "pass", a key of a cache, or a path such as /etc/passwd.
	isVague := strings.EqualFold(n.text, "pass") || n.meaning.level == ifRandom || s.at(n.start-1) == '/'
	standsOut := value.quoted || n.meaning.kind == kindPassword || s.endsLine(value.next) || len(value.text) >= 16 || isRandom(value.text)
	if !isVague && standsOut && !isAssignment(value.text) && s.try(inProse(n.meaning), value) {
		return true
	}
	return s.readSentence(n.meaning, at) || s.readBefore(n)
}

func isAssignment(text string) bool {
	name, value, _ := strings.Cut(text, "=")
	return strings.Trim(value, "=") != "" && !hasOwnDigits(name) && all(name, isName)
}

// followsLogin reports whether a name is in a .netrc file.
func (s *scanner) followsLogin(n name) bool {
	fields := strings.Fields(s.behind(n.start, longestName))
	return len(fields) >= 4 && fields[len(fields)-2] == "login" && fields[len(fields)-4] == "machine"
}

func inProse(m meaning) meaning {
	if m.kind == kindPassword {
		return m.atMost(ifUnusual)
	}
	return m.atMost(ifOpaque)
}

// readSentence reads the rest of "the password for the admin is x".
func (s *scanner) readSentence(m meaning, at int) bool {
	const mostWords = 7
	for count := range mostWords {
		end := s.skip(at, func(c byte) bool { return isName(c) || isOneOf(c, "@'`()") })
		word := s.text[at:end]
		hasColon := s.at(end) == ':'
		if hasColon {
			end++
		}
		if s.at(end) == '=' {
			end, hasColon = end+1, true
		}
		at = s.skip(end, isBlank)
		if at == end || strings.HasSuffix(word, ".") {
			return false
		}
		word = strings.ToLower(word)
		isLink := wordList("is was to be as now ist es est é - =").has(word)
		if (hasColon && m.level > ifRandom || isLink) && s.readStated(m, at, count == 0 && word == "is") {
			return true
		}
		if count == 0 && !isLink && !wordList("for of on in i we has been should will set changed reset you here").has(word) {
			return false
		}
	}
	return false
}

// readColumn reads the cells under a heading of a Markdown table.
func (s *scanner) readColumn(n name, closed int) bool {
	const longestRow, mostRows = 300, 30
	if s.at(s.skip(closed, isBlank)) != '|' {
		return false
	}
	heading := s.behind(n.start, longestRow)
	column := strings.Count(heading[strings.LastIndexByte(heading, '\n')+1:], "|")
	at := closed
	for number := range mostRows {
		row, _, hasNext := strings.Cut(s.ahead(at, longestRow), "\n")
		cells := strings.SplitAfter(row, "|")
		if number == 1 && !strings.Contains(row, "--") || number > 0 && len(cells) <= column {
			break
		}
		if number > 1 {
			cellStart := at + len(strings.Join(cells[:column], ""))
			value := s.valueAt(s.skip(cellStart, isBlank), "|")
			if s.at(s.skip(value.next, isBlank)) == '|' {
				s.try(inProse(n.meaning), value)
			}
		}
		if !hasNext {
			break
		}
		at += len(row) + 1
	}
	return true
}

// readBefore reads "use x as the password".
func (s *scanner) readBefore(n name) bool {
	fields := strings.Fields(s.behind(n.start, longestName))
	as := slices.Index(fields, "as")
	if as < 1 || as < len(fields)-3 || as == len(fields)-1 || !wordList("the my your our a").has(fields[as+1]) {
		return false
	}
	before := s.behind(n.start, longestName)
	return s.try(inProse(n.meaning), s.valueAt(n.start-len(before)+strings.LastIndex(before, fields[as-1]), ""))
}

// readStated reads the value that a sentence ends in. Right after "is", it can be an ordinary word if it is in quotes.
func (s *scanner) readStated(m meaning, at int, isDirect bool) bool {
	value := s.valueAt(at, "")
	isLongWord := len(value.text) > 16 && all(value.text, isLower)
	if !isDirect || m.kind != kindPassword || !value.quoted && !isLongWord {
		m = inProse(m)
	}
	return s.try(m, value)
}

// readForeign reads the value after another language's word for password.
func readForeign(s *scanner, _, end int) {
	end, _ = s.after(s.skip(end, isBlank), ":", "：", "=", "是", "为", "は", "는", "es ", "est ", "-", "—")
	value := s.valueAt(s.skip(end, isBlank), "")
	value.text = value.text[:span(value.text, func(c byte) bool { return c < 0x80 })]
	s.try(meaning{ifUnusual, kindPassword}, value)
}

// readLogin reads "log in with user / password".
func readLogin(s *scanner, _, end int) {
	at, _ := s.after(s.skip(end, isLetter), ":**", ":", " are", " is")
	user := s.valueAt(s.skip(at, isBlank), "/:")
	at, found := s.after(user.next, " / ", "/", ":")
	if value := s.valueAt(at, ""); found && user.text != "" && !strings.Contains(value.text, "/") && !strings.HasPrefix(user.text, "http") {
		s.try(meaning{ifUnusual, kindPassword}, value)
	}
}
