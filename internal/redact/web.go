package redact

import "strings"

// readURL reads the password of scheme://user:password@host, or a token that stands in the user's place.
func readURL(s *scanner, _, start int) {
	const longestUserInfo = 400
	rest := s.ahead(start, longestUserInfo)
	rest = rest[:span(rest, func(c byte) bool { return c > ' ' && !isOneOf(c, "\"`\\") })]
	if next := strings.Index(rest, "://"); next >= 0 {
		rest = rest[:next]
	}
	at := strings.IndexByte(rest, '@')
	if at < 0 {
		return
	}
	user, _, hasPassword := strings.Cut(rest, ":")
	if !hasPassword || strings.ContainsAny(user, "/?'") || !strings.Contains(rest[len(user):], "@") {
		if all(rest[:at], isURLSafe) && at >= 16 {
			s.try(meaning{ifOpaque, kindToken}, literal{text: rest[:at], start: start, quoted: true})
		}
		return
	}
	// A password may hold @ and /, so it ends at the last @ before the host's path.
	at = len(user) + strings.IndexByte(rest[len(user):], '@')
	host := rest[at:]
	if path := strings.IndexAny(host, "/?,"); path >= 0 {
		host = host[:path]
	}
	password := rest[len(user)+1 : at+strings.LastIndexByte(host, '@')]
	if digits := span(password, isDigit); digits < len(password) && isOneOf(password[digits], "/?") {
		return // It is a port.
	}
	s.try(meaning{ifLiteral, "password in a URL"}, literal{text: password, start: start + len(user) + 1, isText: true, quoted: true})
	s.try(meaning{ifRandom, kindToken}, literal{text: user, start: start, quoted: true})
}

// readDSN reads the password of user:password@tcp(host), as Go's MySQL driver has it.
func readDSN(s *scanner, end, _ int) {
	start := s.skipBack(end, func(c byte) bool { return c > ' ' && !isQuote(c) })
	if colon := strings.IndexByte(s.text[start:end], ':'); colon >= 0 {
		s.try(meaning{ifLiteral, kindPassword}, literal{text: s.text[start:end], start: start, quoted: true}.from(colon+1))
	}
}

// readSignedURL reads the signature that makes a link work for anyone who has it.
func readSignedURL(s *scanner, start, end int) {
	if isOneOf(s.at(start-1), "?&;-") || s.ahead(start, 6) == "Shared" {
		s.try(meaning{ifOpaque, "URL signature"}, s.valueAt(end, "&"))
	}
}

// readScheme reads the credentials after the scheme of an Authorization header.
func readScheme(s *scanner, start, end int) {
	if !s.startsWord(start) {
		return
	}
	value := s.valueAt(s.skip(end, isBlank), "")
	inHeader := strings.Contains(strings.ToLower(s.behind(start, 24)), "authorization")
	value.isText = true
	isBasic := hasPrefixFold(s.text[start:], "basic") && all(value.text, isBase64) && isRandom(value.text)
	if inHeader || isBasic || hasPrefixFold(s.text[start:], "bearer") {
		s.try(meaning{ifOpaque, "authorization header"}, value)
	}
}

// readCookies reads the cookies of a header or an option.
func readCookies(s *scanner, _, end int) {
	end, _ = s.after(end, "s")
	isPunctuation := func(c byte) bool { return isQuote(c) || isOneOf(c, `\:=]{ `) }
	at := s.skip(end, isPunctuation)
	if nameEnd := s.skip(at, isName); strings.Contains(s.text[end:at], "{") && isQuote(s.at(nameEnd)) {
		s.try(cookieMeaning(s.text[at:nameEnd]).atMost(ifOpaque), s.valueAt(s.skip(nameEnd+2, isBlank), ""))
	}
	for at > end {
		nameEnd := s.skip(at, isName)
		if s.at(nameEnd) != '=' {
			return
		}
		value := s.valueAt(nameEnd+1, ";")
		value.isText = true
		s.try(cookieMeaning(s.text[at:nameEnd]), value)
		s.skipTo(value.next)
		end = value.next
		if s.at(end) != ';' {
			return
		}
		at = s.skip(end+1, isBlank)
	}
}

func cookieMeaning(name string) meaning {
	name = strings.ToLower(name)
	for _, part := range []string{"sess", "sid", "auth", "token", "jwt", "login", "remember", "csrf"} {
		if strings.Contains(name, part) {
			return meaning{ifUnusual, "cookie"}
		}
	}
	return meaning{ifRandom, "cookie"}
}

// readSessionCookie reads a well-known session cookie wherever it stands.
func readSessionCookie(s *scanner, _, end int) {
	s.try(meaning{ifOpaque, "cookie"}, s.valueAt(end, ";&"))
}

// readOracle reads the password of jdbc:oracle:thin:user/password@host.
func readOracle(s *scanner, _, end int) {
	if at := s.skip(end, isWord); s.at(at) == '/' {
		value := s.bareValueAt(at+1, "")
		value.text = value.text[:max(0, strings.LastIndexByte(value.text, '@'))]
		value.isText = true
		s.try(meaning{ifLiteral, kindPassword}, value)
	}
}

// readPgpass reads host:port:database:user:password.
func readPgpass(s *scanner, _, end int) {
	value := s.bareValueAt(end, "")
	fields := strings.SplitN(value.text, ":", 3)
	if len(fields) == 3 && !strings.Contains(fields[0], "/") && !all(fields[0], isDigit) {
		value.isText = true
		s.try(meaning{ifLiteral, kindPassword}, value.from(len(value.text)-len(fields[2])))
	}
}

// readIdentified reads SQL's IDENTIFIED BY 'x', which may name a plugin before BY.
func readIdentified(s *scanner, _, end int) {
	if at, found := s.after(end, "with "); found {
		end = s.skip(s.skip(at, func(c byte) bool { return isWord(c) || isQuote(c) }), isBlank)
	}
	at, found := s.after(end, "by password ", "by ")
	if !found {
		return
	}
	value := s.valueAt(at, "")
	if s.at(end) == 'B' {
		s.try(meaning{ifLiteral, kindPassword}, value)
	} else if isOneOf(s.at(at), `'"`) {
		s.try(meaning{ifUnusual, kindPassword}, value)
	}
}
