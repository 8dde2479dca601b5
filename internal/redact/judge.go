package redact

import (
	"slices"
	"strings"
)

// level is how much the words around a value say. The less they say, the more the value has to look like a secret.
type level int

const (
	notSecret level = iota
	// ifRandom is for names such as "key", which mostly hold something else.
	ifRandom
	// ifOpaque is for tokens and API keys, which are made by machines.
	ifOpaque
	// ifUnusual is for a password in prose, where any word can follow.
	ifUnusual
	// ifLiteral is for passwords, which can be ordinary words.
	ifLiteral
)

// meaning is what the words around a value say of it.
type meaning struct {
	level level
	kind  string
}

func (m meaning) atMost(most level) meaning { return meaning{min(m.level, most), m.kind} }

// accepts reports whether a value is a secret.
func (m meaning) accepts(v literal) bool {
	const shortest = 4
	if len(v.text) < shortest || m.level <= ifOpaque && (len(v.text) < 8 || strings.Contains(v.text, " ")) {
		return false
	}
	if isReference(v.text) || isPath(v.text) || isNumber(v.text) || !v.quoted && isCode(v) {
		return false
	}
	return m.fits(v) && !isPlaceholder(v.text)
}

func (m meaning) fits(v literal) bool {
	switch m.level {
	case ifRandom:
		return len(v.text) >= 16 && isRandom(v.text) && !isIdentifier(v.text)
	case ifOpaque:
		return isOpaque(v.text)
	case ifUnusual:
		return isUnusual(v.text)
	case ifLiteral:
		return isUnusual(v.text) || isPlainPassword(v)
	}
	return false
}

// words splits a text into runs of letters and of digits, and at the humps of camelCase. It keeps their letter case.
func words(text string) []string {
	const most = 64
	found := make([]string, 0, 8)
	for at := 0; at < len(text) && len(found) < most; {
		length := span(text[at:], isDigit)
		if length == 0 {
			capitals := span(text[at:], isUpper)
			length = capitals + span(text[at+capitals:], isLower)
			if capitals > 1 && length > capitals+1 {
				length = capitals - 1
			}
		}
		if length > 0 {
			found = append(found, text[at:at+length])
		}
		at += max(length, 1)
	}
	return found
}

// isRandom reports whether a text falls into pieces that are too short to be words.
func isRandom(text string) bool {
	pieces := words(text)
	short, wordBytes, total := 0, 0, 0
	for i, piece := range pieces {
		total += len(piece)
		switch {
		case i > 0 && len(piece) > 1 && isDigit(piece[0]) && numberedTerms.has(strings.ToLower(pieces[i-1])+piece):
			wordBytes += len(piece)
		case isUnspeakable(piece):
			short += len(piece) / 3
		case len(piece) >= 4 && !all(piece, isHex) && has(piece, isVowel):
			wordBytes += len(piece)
		case !wordList("to of is by id Id ID To Of Is By For for API api key Key KEY get set").has(piece):
			short++
		}
	}
	hasBothCases := has(text, isUpper) && has(text, isLower)
	hasLongRun := slices.ContainsFunc(strings.FieldsFunc(text, isSeparator), func(run string) bool {
		return len(run) >= 10 && (!all(run[1:], isLower) || isUnspeakable(run))
	})
	isMixed := has(text, isDigit) || hasBothCases || len(pieces) == 1
	return short >= 4 && wordBytes*10 < total*7 && hasLongRun && has(text, isLetter) && isMixed
}

// isIdentifier reports whether a text is made of hashes, ids and words, as the key of a cache is.
func isIdentifier(text string) bool {
	return strings.ContainsAny(text, ",|") ||
		!slices.ContainsFunc(strings.FieldsFunc(text, isSeparator), func(part string) bool { return !all(part, isHex) && isRandom(part) })
}

// isNumber reports whether a text is a hexadecimal number that fits a register.
func isNumber(text string) bool {
	digits, found := strings.CutPrefix(strings.TrimPrefix(text, "-"), "0x")
	return found && len(digits) <= 16 && all(digits, isHex)
}

func isVowel(c byte) bool { return isOneOf(c|' ', "aeiouy") }

// isUnspeakable reports whether a word has more consonants in a row than words do.
func isUnspeakable(word string) bool {
	const most = 5
	run := 0
	for i := 0; i < len(word) && run <= most; i++ {
		run++
		if isVowel(word[i]) || isDigit(word[i]) {
			run = 0
		}
	}
	return run > most
}

func isSeparator(r rune) bool { return strings.ContainsRune("-_./: ", r) }

// numberedTerms are the words of programming that end in a number.
const numberedTerms wordList = `base64 base32 base58 b64 sha1 sha256 sha384 sha512 md5 utf8 utf16 uint8 uint16 uint32 uint64
	int8 int16 int32 int64 u8 u16 u32 u64 i32 i64 f32 f64 float32 float64 bytes32 oauth1 oauth2 auth0 s3 r2 ec2 k8 e2 i18 v1 v2 v3 v4
	uuid4 x509 x25519
	ed25519 secp256 p256 aes128 aes256 hs256 rs256 es256 rsa2048 pkcs1 pkcs8 pkcs12 argon2 pbkdf2 web3 erc20 ipv4 ipv6 http2 fido2 bip39`

// hasOwnDigits reports whether a text has a digit that is not part of a term such as base64.
func hasOwnDigits(text string) bool {
	if !has(text, isDigit) {
		return false
	}
	previous := ""
	for _, word := range words(text) {
		if isDigit(word[0]) && !numberedTerms.has(strings.ToLower(previous)+word) {
			return true
		}
		previous = word
	}
	return false
}

// isSlug reports whether a text is words and small numbers with dashes or the like between them, such as "section-1-intro".
func isSlug(text string) bool {
	parts := strings.FieldsFunc(text, isSeparator)
	return len(parts) > 1 && !slices.ContainsFunc(parts, func(part string) bool {
		hasManyDigits := len(part) > 3 && (hasOwnDigits(part) && len(words(part)) > 2 || has(part[:len(part)-3], isDigit))
		return !all(part, isAlphanumeric) || hasManyDigits || len(part) >= 16 || isRandom(part)
	})
}

// isOpaque reports whether a text could be a token, and is not a name or a number.
func isOpaque(text string) bool {
	const longestWord, counting = 18, "123456789"
	ending := text[span(text, func(c byte) bool { return isLower(c) || c == '-' || c == '_' }):]
	switch {
	case isRandom(text):
		return true
	case len(text) < 12 && strings.HasPrefix(counting, ending):
		return false // Such as token123.
	case all(text, isDigit):
		return len(text) >= 16
	case all(text, isLower), all(text, isUpper):
		return len(text) > longestWord
	}
	return has(text, isLetter) && hasOwnDigits(text) && !isSlug(text) && all(text, func(c byte) bool { return c < 0x80 })
}

// isUnusual reports whether a text is no word, name or number that prose would have.
func isUnusual(text string) bool {
	if len(text) < 6 || strings.Contains(text, " ") || !has(text, isLetter) {
		return false
	}
	if rest := strings.TrimLeft(text, "0123456789+-"); wordList("char chars character characters bit bits byte bytes digit").has(rest) {
		return false
	}
	return hasOwnDigits(text) || isRandom(text) || strings.ContainsAny(strings.TrimRight(text, "!"), "!@#$%^&")
}

// commonWords are types, keywords, and what prose and forms say about passwords.
const commonWords wordList = `string str text varchar char bytes bool boolean number integer int any unknown object optional option required
	null nil none undefined true false yes no empty blank hidden masked redacted hashed hash encrypted plain plaintext secure secretstr
	password passwords passwd pass pwd passphrase secret secrets token tokens key keys value input field name type user username email
	await async new function func lambda self this return default inherit enabled disabled auto prompt stdin file env config data
	a an the is are was were be been not must should can cannot will may to of for from in on at or and with as by if it its that
	your my our their you we use used uses using enter set unset reset change changed confirm forgot show hide same wrong incorrect
	invalid valid missing expired failed error too least only see check login auth authentication please no here provided stored
	contraseña passwort senha write read unchanged generated random current old manager protected prompted protection based
	flag flags option options argument parameter`

// isPlainPassword judges a password that has nothing unusual in it.
func isPlainPassword(v literal) bool {
	parts := strings.Fields(strings.ToLower(v.text))
	isCommon := func(word string) bool { return commonWords.has(strings.Trim(word, ".,:!?()")) }
	switch {
	case !has(v.text, isAlphanumeric), len(parts) > 24, isBlank(v.text[0]), isVariableName(v.text):
		return false
	case len(parts) > 1:
		isPhrase := all(v.text, func(c byte) bool { return isURLSafe(c) || isOneOf(c, " !@#$%&*") })
		return isPhrase && !slices.ContainsFunc(parts, isCommon) && (len(parts) > 2 || hasOwnDigits(v.text) || !has(v.text, isUpper))
	case isCommon(parts[0]), !all(v.text, func(c byte) bool { return c < 0x80 }) && !v.isText:
		return false
	case v.quoted:
		// Such as PASSWORD = "newPassword", which names a field.
		return all(v.text, isLower) || !strings.Contains(parts[0], "password")
	}
	const longestWord = 14
	return v.isText || v.fillsLine || len(v.text) > longestWord && all(v.text, isLower)
}

// isVariableName reports whether a text is the name of an environment variable.
func isVariableName(text string) bool {
	return strings.Contains(text, "_") && !has(text, isLower) && all(text, isWord) && !isRandom(text)
}

// isReference reports whether a text stands for a value that is kept elsewhere.
func isReference(text string) bool {
	for _, mark := range []string{"${", "$(", "{{", "#{", "%(", "<%", "://", "process.env", "os.environ", Mask} {
		if strings.Contains(text, mark) {
			return true
		}
	}
	for prefix := range strings.FieldsSeq("env: $env: env( arn: vault: secretref: ENC[ ENC( $2a$ $2b$ $2y$ $argon2") {
		if hasPrefixFold(text, prefix) {
			return true
		}
	}
	first, last := text[0], text[len(text)-1]
	switch first {
	case '$', '@', ':', '!', '&', '*':
		name := text[1 : 1+span(text[1:], isName)]
		return !hasOwnDigits(name) && !isRandom(name) && !has(text[1+len(name):], isDigit) || isVariableName(name)
	case '%':
		return last == '%' || len(text) < 6
	case '<', '{', '[', '(':
		return isOneOf(last, ">}])") || !hasOwnDigits(text) || strings.Contains(text, " ")
	}
	return isVariableName(text) || strings.Contains(text, "{") && last == '}' && !hasOwnDigits(text)
}

func isPath(text string) bool {
	for _, prefix := range []string{"./", "../", "~/", `C:\`, "--"} {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	extension := text[strings.LastIndexByte(text, '.')+1:]
	if extension != text && wordList("pem key json txt p12 pfx jks crt pub yml yaml toml env md go py ts tsx js rs rb sh").has(extension) {
		return true
	}
	return text[0] == '/' && (len(text) < 20 || !has(text, isUpper) || strings.Contains(text, ".") || !isRandom(text))
}

// isCode reports whether a value without quotes is a type, a variable or an expression.
func isCode(v literal) bool {
	text := strings.TrimLeft(v.text, "&*![]?(")
	name := text[:span(text, func(c byte) bool { return isWord(c) || c == '.' })]
	rest := text[len(name):]
	if name == "" || isDigit(name[0]) {
		isArray := strings.HasPrefix(v.text, "[") && strings.HasPrefix(rest, "]")
		return isArray || strings.HasPrefix(text, "=") || strings.HasPrefix(text, ">")
	}
	isPlain := !hasOwnDigits(name) && !isRandom(name)
	isCall := rest != "" && (isOneOf(rest[0], "([<{") || strings.HasPrefix(rest, "::") || strings.HasPrefix(rest, "->"))
	switch {
	case isCall:
		return isPlain || len(rest) == 1 || strings.HasSuffix(rest, ")") || strings.HasSuffix(rest, "]")
	case v.isText:
		return false
	case strings.Contains(name, "."):
		owner, _, _ := strings.Cut(name, ".")
		return isPlain || isIdentifier(name) && !all(owner, isHex) && !isDigit(name[len(name)-1])
	case !isPlain:
		// Such as token2.
		stem := name[:len(name)-1]
		isNumbered := isDigit(name[len(stem)]) && !has(stem, isDigit)
		return isNumbered && rest == "" && !isRandom(name) && readName(stem).level > notSecret
	}
	return !has(rest, isDigit) && (len(words(name)) > 1 || rest != "" && isOneOf(rest[0], "?|)=,") || name[0] == '_')
}

// placeholderWords show that a value which is made of words is only an example.
const placeholderWords wordList = `your yours my here example sample placeholder dummy fake mock mocked stub test testing demo
	todo tbd fixme changeme change replace replaceme insert redacted masked removed hidden invalid wrong bad expired valid
	some foo bar xxx yyy
	testpass testpassword testtoken testkey testsecret yourpassword mypassword wrongpassword notreal`

func isPlaceholder(text string) bool {
	for _, mark := range []string{"...", "…", "xxxx", "XXXX", "***", "•••", "EXAMPLE", "REDACTED", "00000000000"} {
		if strings.Contains(text, mark) {
			return true
		}
	}
	if isRandom(text) || !all(text, func(c byte) bool { return isName(c) || c == ' ' }) {
		return false
	}
	if all(text, isAlphanumeric) && hasOwnDigits(text) && !strings.HasSuffix(text, "123") {
		return false
	}
	return slices.ContainsFunc(words(text), func(word string) bool {
		word = strings.ToLower(word)
		return placeholderWords.has(word) && (word != "my" || !has(text, isDigit))
	})
}
