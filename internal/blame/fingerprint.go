package blame

import (
	"encoding/binary"
	"strings"
)

// A fingerprint stands for a line of code, whatever a formatter did to it. It has a hash of the line's bare text,
// the length of that text, and three flags.
type fingerprint uint64

const (
	fingerprintBytes = 6
	lengthShift      = 32
	longestLine      = 1<<13 - 1

	// telling marks a line that says something of its own, as a brace or an import does not.
	telling fingerprint = 1 << 45
	// openStart and openEnd mark the ends of a replacement, which may lie inside a line of the file.
	openStart fingerprint = 1 << 46
	openEnd   fingerprint = 1 << 47
)

// key is the fingerprint without its flags.
func (f fingerprint) key() fingerprint { return f & (telling - 1) }

func (f fingerprint) length() int { return int(f.key() >> lengthShift) }

func (f fingerprint) has(flag fingerprint) bool { return f&flag != 0 }

// fingerprints is a packed list, which is used as it lies in the cache.
type fingerprints string

func pack(list []fingerprint) fingerprints {
	packed := make([]byte, 0, len(list)*fingerprintBytes)
	for _, f := range list {
		packed = binary.LittleEndian.AppendUint32(packed, uint32(f))
		packed = binary.LittleEndian.AppendUint16(packed, uint16(f>>lengthShift))
	}
	return fingerprints(packed)
}

func (p fingerprints) count() int { return len(p) / fingerprintBytes }

func (p fingerprints) at(i int) fingerprint {
	b := []byte(p[i*fingerprintBytes:][:fingerprintBytes])
	return fingerprint(binary.LittleEndian.Uint32(b)) | fingerprint(binary.LittleEndian.Uint16(b[4:]))<<lengthShift
}

// rollingHash takes in a text byte by byte, so that each of its starts has a key for little work.
type rollingHash uint64

func newHash(isComment bool) rollingHash {
	if isComment {
		return 2
	}
	return 1
}

func (h rollingHash) add(b byte) rollingHash { return (h ^ rollingHash(b)) * 0x9e3779b97f4a7c15 }

func (h rollingHash) key(length int) fingerprint {
	return fingerprint(h>>32) | fingerprint(length)<<lengthShift
}

func keyOf(bare []byte, isComment bool) fingerprint {
	hash := newHash(isComment)
	for _, b := range bare {
		hash = hash.add(b)
	}
	return hash.key(len(bare))
}

// bareLine is a line without what formatters add, drop and change: white space, quotes, commas, semicolons,
// parentheses, backslashes, and the sign that starts a comment.
type bareLine struct {
	text []byte
	// breaks is in step with text, and is true where a line could have been wrapped before the byte.
	breaks    []bool
	isComment bool
}

// read replaces the content, and reuses its memory.
func (l *bareLine) read(line string) {
	line, l.isComment = withoutCommentSign(strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")))
	l.text = l.text[:0]
	l.breaks = l.breaks[:0]
	inWord := false
	for i := 0; i < len(line) && len(l.text) < longestLine; i++ {
		b := line[i]
		switch b {
		case ' ', '\t', '\r', '"', '\'', '`', ',', ';', '(', ')', '\\':
		default:
			l.text = append(l.text, b)
			l.breaks = append(l.breaks, !inWord || !isWordByte(b))
		}
		inWord = isWordByte(b)
	}
}

// fingerprintOf reads a line. Its fingerprint has the length 0 if nothing is left of it.
func (l *bareLine) fingerprintOf(line string) fingerprint {
	l.read(line)
	f := keyOf(l.text, l.isComment)
	if isTelling(line) {
		f |= telling
	}
	return f
}

func withoutCommentSign(line string) (rest string, isComment bool) {
	for _, sign := range [...]string{"///", "//", "# ", "* ", "-- "} {
		if rest, found := strings.CutPrefix(line, sign); found {
			return rest, true
		}
	}
	if line == "#" || line == "*" {
		return "", true
	}
	return line, false
}

func isWordByte(b byte) bool {
	return b >= 0x80 || b == '_' || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}

// isTelling reports whether a line is no import, and has more than the words that all code has.
func isTelling(line string) bool {
	const fewestLetters = 3
	line = strings.TrimSpace(line)
	if isImport(line) {
		return false
	}
	letters := 0
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) }) {
		if !isStockWord(word) {
			letters += len(word)
		}
	}
	return letters >= fewestLetters
}

func isStockWord(word string) bool {
	switch word {
	case "if", "else", "elif", "then", "fi", "do", "done", "end", "esac", "for", "while", "switch", "case", "default", "break",
		"continue", "return", "pass", "try", "catch", "except", "finally", "raise", "throw", "err", "error", "ok", "Ok",
		"nil", "null", "None", "undefined", "true", "false", "True", "False", "var", "let", "const", "func", "function",
		"self", "this", "div", "span", "public", "private", "bash", "sh":
		return true
	}
	return false
}

func isImport(line string) bool {
	first, rest, _ := strings.Cut(line, " ")
	switch first {
	case "import", "#include", "#import", "@import", "require_relative":
		return true
	case "from":
		return strings.Contains(rest, " import ")
	case "use", "using":
		return strings.HasSuffix(rest, ";")
	case "package", "require":
		return !strings.Contains(rest, " ")
	case "const", "let", "var":
		return strings.Contains(rest, "= require(")
	}
	// One of a list of Go's imports is a quoted path, perhaps after a name.
	path := line
	if rest != "" && isWordByte(line[0]) && isWordByte(first[len(first)-1]) && !isStockWord(first) && first != "echo" {
		path = rest
	}
	return len(path) > 2 && path[0] == '"' && path[len(path)-1] == '"' && !strings.ContainsAny(path, " :")
}

// keyFilter says quickly of most keys that a set lacks them.
type keyFilter [1 << 12]uint64

func (f *keyFilter) add(key fingerprint) { f[key>>6%(1<<12)] |= 1 << (key % 64) }

func (f *keyFilter) mayHave(key fingerprint) bool { return f[key>>6%(1<<12)]&(1<<(key%64)) != 0 }
