package redact

import "strings"

const kindPrivateKey = "private key"

// readPrivateKey reads a PEM block. It ends with the last line of key material if its footer is missing.
func readPrivateKey(s *scanner, start, end int) {
	label, _, found := strings.Cut(s.ahead(end, 48), "----")
	if !found || !strings.Contains(label, "PRIVATE KEY") {
		return
	}
	start = max(start-len("-----"), s.skipBack(start, isDash))
	bodyEnd, footer := s.readKeyBody(s.skip(end+len(label), isDash))
	if bodyEnd == 0 {
		return
	}
	if label, _, found := strings.Cut(s.ahead(footer+5, 48), "----"); found && strings.HasPrefix(label, "END") {
		bodyEnd = s.skip(footer+5+len(label), isDash)
	}
	s.skipTo(bodyEnd)
	s.addSure(start, bodyEnd, kindPrivateKey)
}

func isDash(c byte) bool { return c == '-' }

// readKeyBody returns where the key material from an offset on ends, or 0 if there is none, and where what follows it starts.
// Between its lines there can be line numbers, the signs of a diff, escapes, and the quotes of strings that code joins.
func (s *scanner) readKeyBody(at int) (bodyEnd, next int) {
	const shortestLine, longestGap = 16, 200
	lastWasFull := false
	for gapStart := at; at < len(s.text) && at-gapStart < longestGap && s.ahead(at, 5) != "-----" || s.ahead(at, 6) == "------"; {
		length := span(s.text[at:], isBase64)
		line := s.text[at : at+length]
		_, isField := s.after(at, "Proc-Type:", "DEK-Info:", "Version:", "Comment:")
		switch {
		case isField:
			at = s.skip(at, func(c byte) bool { return c != '\n' && c != '\\' })
		case s.text[at] == '\\':
			at = s.skip(at, func(c byte) bool { return c == '\\' }) + 1
		case length >= shortestLine && (length >= 40 || hasOwnDigits(line) || isRandom(line) || strings.HasPrefix(line, "MII")):
			at += length
			bodyEnd, gapStart, lastWasFull = at, at, length >= 60
		case !has(line, isLetter):
			at += max(length, 1)
		case bodyEnd > 0 && strings.Contains(s.ahead(at+length, 40), "-----END"), lastWasFull && s.endsLine(at+length):
			at += length
			bodyEnd, lastWasFull = at, false
		default:
			return bodyEnd, at
		}
		if at-gapStart >= longestGap {
			break
		}
	}
	return bodyEnd, at
}

// readKeyTail reads the end of a private key whose start was cut off, from its footer backwards.
func readKeyTail(s *scanner, footer, end int) {
	label, _, found := strings.Cut(s.ahead(end, 48), "----")
	if !found || !strings.Contains(label, "PRIVATE KEY") {
		return
	}
	const fullLine, longestGap = 60, 100
	start := footer
	for at := footer; start-at < longestGap && at > s.resume[s.rule]; {
		lineStart := s.skipBack(at, isBase64)
		if at-lineStart >= fullLine {
			start = lineStart
		}
		at = min(lineStart, at-1)
		if s.behind(at, 5) == "KEY--" {
			break
		}
	}
	s.skipTo(end)
	if start < footer {
		s.addSure(start, s.skip(end+len(label), isDash), kindPrivateKey)
	}
}

// readPuttyKey reads the private half of a PuTTY key file.
func readPuttyKey(s *scanner, _, end int) {
	start := s.skip(s.skip(end, isBlank), isDigit)
	if bodyEnd, _ := s.readKeyBody(start); bodyEnd > 0 {
		s.skipTo(bodyEnd)
		start, _ = s.nextLine(start)
		s.addSure(start, bodyEnd, kindPrivateKey)
	}
}
