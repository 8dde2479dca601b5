package redact

import "strings"

// name is a word in the text that may name a secret.
type name struct {
	text       string
	start, end int
	meaning    meaning
}

// readNamed looks for the value that belongs to the name which a hint is part of.
func readNamed(s *scanner, hintStart, hintEnd int) {
	start := s.skipBack(hintStart+1, isName)
	if s.at(start-1) == '\\' && start < hintStart {
		start++ // The letter of an escape.
	}
	end := s.skip(hintEnd-1, isName)
	s.skipTo(end)
	// A URL's user, such as x-access-token, is for the rule of URLs.
	if start >= end || !s.mayHaveValue(end) || s.behind(start, 3) == "://" {
		return
	}
	n := name{text: s.text[start:end], start: start, end: end}
	n.meaning = s.meaningOf(n)
	if n.meaning.level == notSecret {
		return
	}
	closed := s.skip(end, func(c byte) bool { return isQuote(c) || isOneOf(c, `\]*`) })
	if s.at(closed-1) == '\\' {
		closed--
	}
	_ = s.readPair(n, closed) || s.readVariable(n, closed) || s.readAssignment(n, closed) ||
		s.readCall(n, closed) || s.readElement(n, closed) || s.readColumn(n, closed) || s.readSpaced(n, closed)
}

// mayHaveValue rules out most names in code and prose, before the work of splitting them.
func (s *scanner) mayHaveValue(nameEnd int) bool {
	switch s.at(nameEnd) {
	case ';', '/':
		return false
	case ',', '\n':
		return strings.Contains(s.ahead(nameEnd, 40), "value") || strings.Contains(s.behind(nameEnd, 30), " as ")
	case '(':
		return isQuote(s.at(nameEnd+1)) || s.at(nameEnd+1) == '\\'
	}
	return true
}

func (s *scanner) meaningOf(n name) meaning {
	text := n.text
	if strings.EqualFold(text, kindKey) && secretKeys.has(s.wordBefore(n.start)) {
		text = s.wordBefore(n.start) + " " + text
	}
	// A test runner's verdict is no password.
	if text == "PASS" && s.at(n.end) != '=' {
		return meaning{}
	}
	found := readName(text)
	if found.level == ifRandom && isOneOf(s.at(n.start-1), "?&") && s.at(n.end) == '=' {
		found.level = ifOpaque
	}
	return found
}

// try adds a value if it is a secret.
func (s *scanner) try(m meaning, value literal) bool {
	if !m.accepts(value) {
		return false
	}
	s.add(value, m.kind)
	return true
}

// readAssignment reads name = value, in the many ways that languages have of it.
func (s *scanner) readAssignment(n name, closed int) bool {
	at := s.skip(closed, isBlank)
	if end, found := s.after(s.skip(s.skip(closed, func(c byte) bool { return c == ')' }), isBlank),
		"===", "!==", "==", "!=", "||=", "||", "??", "or "); found {
		value := s.valueAt(s.skip(end, isBlank), "")
		return value.quoted && s.try(n.meaning.atMost(ifUnusual), value)
	}
	if end, found := s.after(at, ":-", ":="); found && s.behind(n.start, 2) == "${" {
		value := s.valueAt(end, "}")
		value.isText = true
		s.try(n.meaning, value)
		return true
	}
	if value := s.typedValue(at); value.quoted {
		s.try(n.meaning, value)
		return true
	}
	end, found := s.after(at, ":=", "=>", "?=", "<-", "->", "=", ":", "：", "→", "%3D")
	if !found || s.at(end) == ':' {
		return false
	}
	if emphasisEnd, found := s.after(end, "** ", "* ", "__ ", "_ "); found {
		end = emphasisEnd
	}
	s.readAssigned(n, end)
	return true
}

// typedValue reads the value after a declaration's type, as in `: string = "x"`.
func (s *scanner) typedValue(at int) literal {
	const longestType = 24
	if s.at(at) == ':' {
		at++
	}
	declared, _, found := strings.Cut(s.ahead(at, longestType), "=")
	isType := all(declared, func(c byte) bool { return isWord(c) || isOneOf(c, " &'[]<>?|()") })
	if !found || !isType || !strings.HasSuffix(declared, " ") || len(strings.Fields(declared)) > 3 || len(declared) < 3 {
		return literal{}
	}
	return s.valueAt(s.skip(at+len(declared)+1, isBlank), "")
}

// readAssigned reads what follows the sign of an assignment.
func (s *scanner) readAssigned(n name, signEnd int) {
	at := s.skip(signEnd, isBlank)
	isTight := at == signEnd && signEnd == n.end+1 && s.at(n.end) == '='
	if at > signEnd && signEnd == n.end+1 && s.at(n.end) == '=' && !has(n.text, isLower) {
		n.meaning = n.meaning.atMost(ifUnusual) // In a shell, the value is empty and a command follows.
	}
	if !isTight && s.readBlock(n, at) {
		return
	}
	at, _ = s.after(at, "[]byte(", "Some(", "String::from(", "SecretStr(", "Secret(", "new String(", "Buffer.from(", "!!str ", "Bearer ")
	if s.at(at) == '[' && isQuote(s.at(at+1)) {
		at++
	}
	stops := ""
	isInQuery := isOneOf(s.at(n.start-1), "?&") || s.behind(n.start, 5) == "&amp;"
	if isInQuery && n.meaning.kind != kindPassword {
		stops = "&#"
	}
	value := s.valueAt(at, stops)
	if isTight && s.at(at) == '{' && s.at(n.start-1) == ';' {
		value = s.bareValueAt(at+1, "}") // ODBC's quotes.
	}
	inCode := isOneOf(s.at(value.next), ",)") || s.at(s.skipBack(n.start, isBlank)-1) == '(' || s.behind(n.start, 2) == ", "
	isSetting := !has(n.text, isLower) || isOneOf(s.at(n.start-1), ";?&") || n.text[0] == '-'
	value.isText = isTight && !inCode && (isSetting || readName(value.text).level == notSecret)
	if !value.quoted && s.startsLine(n.start) {
		value = s.restOfLine(n, value)
	}
	s.try(n.meaning, value)
}

// restOfLine widens a bare value at the start of a line to a passphrase with blanks in it, if that is what follows.
func (s *scanner) restOfLine(n name, value literal) literal {
	if s.endsLine(value.next) {
		// In code, a variable is given another variable, or a field its type.
		isCodeLike := strings.HasPrefix(n.text, "self.") || strings.HasPrefix(n.text, "this.") || readName(value.text).level > notSecret
		value.fillsLine = !isCodeLike || !has(n.text, isLower)
		isYAML := s.at(n.end) == ':' && all(value.text, isLetter)
		value.isText = value.isText || isYAML && value.fillsLine && (!has(n.text, isLower) || len(words(value.text)) > 2)
		return value
	}
	end := value.next + span(s.ahead(value.next, longestPhrase), func(c byte) bool { return isLower(c) || isDigit(c) || c == ' ' })
	phrase := literal{text: strings.TrimRight(s.text[value.start:end], " "), start: value.start, isText: true}
	if s.endsLine(end) && strings.Count(phrase.text, " ") >= 2 && n.meaning.kind == kindPassword && n.meaning.accepts(phrase) {
		return phrase
	}
	return value
}

// readBlock reads a value that starts on the next line, as a block scalar of YAML does.
func (s *scanner) readBlock(n name, at int) bool {
	at, isBlock := s.after(at, "|-", ">-", "|+", "|", ">")
	lineStart, found := s.nextLine(at)
	if !found {
		return false
	}
	for range 2 {
		// A blank line or a fence of Markdown may come first.
		fenceEnd, _ := s.after(lineStart, "```")
		if next, found := s.nextLine(fenceEnd); found && !isBlock {
			lineStart = next
		}
	}
	value := s.valueAt(s.skipMargin(lineStart), "")
	if !isBlock {
		isAlone := s.endsLine(value.next) || value.quoted && isOneOf(s.at(value.next), ",;")
		if isAlone && s.at(value.next) != ':' && !isAssignment(value.text) {
			s.try(inProse(n.meaning), value)
		}
		return true
	}
	value.isText = true
	indent := value.start - lineStart
	for s.endsLine(value.next) && s.try(n.meaning, value) {
		s.hasRead(value.next)
		lineStart, found = s.nextLine(value.next)
		value = s.valueAt(s.skipMargin(lineStart), "")
		if !found || value.start-lineStart < indent {
			break
		}
	}
	return true
}

// readPair reads a name and a value that are two fields, as in Kubernetes' `name: X` and `value: Y`, or XML's key="X" value="Y".
func (s *scanner) readPair(n name, closed int) bool {
	at, _ := s.after(closed, ",", "</name>", "</key>")
	if lineStart, found := s.nextLine(at); found {
		at = s.skipMargin(lineStart)
	}
	at, _ = s.after(at, " --type SecureString", " --type=SecureString")
	at = s.skip(at, func(c byte) bool { return isBlank(c) || isQuote(c) || c == '\\' })
	if end, found := s.after(at, "<value>", "<string>"); found {
		return s.try(n.meaning, s.elementText(end))
	}
	end, found := s.after(at, "value", "ParameterValue", "--value", "--body")
	if !found || at == n.end {
		return false
	}
	end = s.skip(end, func(c byte) bool { return isQuote(c) || c == '\\' })
	end, hasSign := s.after(s.skip(end, isBlank), ":", "=")
	if !hasSign && s.at(at) != '-' {
		return false
	}
	end = s.skip(end, isBlank)
	if s.readBlock(n, end) {
		return true
	}
	value := s.valueAt(end, "")
	value.fillsLine = s.endsLine(value.next)
	return s.try(n.meaning, value)
}

// readVariable reads the default in a variable block of Terraform.
func (s *scanner) readVariable(n name, closed int) bool {
	if s.behind(n.start, len(`variable "`)) != `variable "` {
		return false
	}
	block, _, _ := strings.Cut(s.ahead(closed, 400), "}")
	before, _, found := strings.Cut(block, "default ")
	at := s.skip(closed+len(before)+len("default"), func(c byte) bool { return isBlank(c) || c == '=' })
	value := s.valueAt(at, "")
	return found && value.quoted && s.try(n.meaning, value)
}

// readCall reads setPassword("x") and setenv("PASSWORD", "x").
func (s *scanner) readCall(n name, closed int) bool {
	isFirstArgument := closed > n.end && s.at(closed) == ',' &&
		isOneOf(s.at(s.skipBack(n.start, func(c byte) bool { return isQuote(c) || isOneOf(c, `\ #`) })-1), "({")
	isSetter := s.at(n.end) == '('
	if !isFirstArgument && !isSetter {
		return false
	}
	value := s.valueAt(s.skip(closed+1, isBlank), "")
	if !value.quoted {
		return false
	}
	// A list of fields, and a function that looks a secret up by its name, are written the same way.
	if isSetter && !strings.Contains(n.text, "set") && !strings.Contains(n.text, "with") && !strings.HasSuffix(n.text, ".password") ||
		isFirstArgument && has(n.text, isLower) {
		n.meaning = n.meaning.atMost(ifUnusual)
	}
	return s.try(n.meaning, value)
}

// readElement reads <password>x</password>, and a row of a Markdown table.
func (s *scanner) readElement(n name, closed int) bool {
	if tag, _, found := strings.Cut(s.ahead(closed, 200), ">"); found && isOneOf(s.at(n.start-1), "<:") && strings.HasSuffix(tag, `"`) {
		return s.try(inProse(n.meaning), s.elementText(closed+len(tag)+1))
	}
	if s.at(closed) == '>' && (closed > n.end || isOneOf(s.at(n.start-1), "<:")) {
		value := s.elementText(closed + 1)
		if closed > n.end {
			n.meaning = n.meaning.atMost(ifUnusual) // The name is an attribute, and the text may be a label.
		}
		return s.try(n.meaning, value)
	}
	at := s.skip(closed, isBlank)
	if s.at(at) != '|' || !strings.Contains(s.behind(n.start, 30), "|") {
		return false
	}
	value := s.valueAt(s.skip(at+1, isBlank), "|")
	return s.at(s.skip(value.next, isBlank)) == '|' && s.try(n.meaning.atMost(ifUnusual), value)
}

// elementText reads the text of an XML element, if its closing tag follows.
func (s *scanner) elementText(at int) literal {
	at, isData := s.after(at, "<![CDATA[")
	closing := "</"
	if isData {
		closing = "]]>"
	}
	text, _, found := strings.Cut(s.ahead(at, 512), closing)
	trimmed := strings.TrimSpace(text)
	if !found || strings.Contains(trimmed, "\n") {
		return literal{}
	}
	return literal{text: trimmed, start: at + strings.Index(text, trimmed), quoted: true}
}
