// Package words splits text into the words that a search matches.
package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Longest is how many bytes of a word count. Longer ones are hashes and the like.
const Longest = 40

// Word is one word of a text, in lower case and without accents.
type Word struct {
	// Folded is only valid during the visit.
	Folded     []byte
	Start, End int
	// Inner marks the rest of the word before it, from a hump on: "httpServer" gives "server" too.
	Inner bool
}

// The classes of a byte. A word goes on while its bytes have a class.
const (
	lower = 1 << iota
	upper
	digit
	beyondASCII
)

var classes = func() (table [256]uint8) {
	for c := range table {
		switch {
		case c >= 'a' && c <= 'z':
			table[c] = lower
		case c >= 'A' && c <= 'Z':
			table[c] = upper
		case c >= '0' && c <= '9':
			table[c] = digit
		case c >= utf8.RuneSelf:
			table[c] = beyondASCII
		}
	}
	return table
}()

// Splitter reuses its memory from one text to the next.
type Splitter struct {
	word   Word
	folded []byte
	// humps holds where inner words start, in the text and in folded.
	humps [][2]int
}

// Split visits the words of a text. Chinese, Japanese and Thai, which have no spaces, give each
// character with the next. Base64 gives nothing.
func (s *Splitter) Split(text string, visit func(*Word)) {
	notBase64 := 0
	for i := 0; i < len(text); {
		if classes[text[i]] == 0 {
			i++
			continue
		}
		start, seen := i, uint8(0)
		s.folded = s.folded[:0]
		for ; i < len(text) && classes[text[i]] != 0; i++ {
			seen |= classes[text[i]]
			s.folded = append(s.folded, text[i]|' ')
		}
		if seen&beyondASCII != 0 {
			s.splitUnicode(text, start, i, visit)
			continue
		}
		if s.humps = s.humps[:0]; seen&(seen-1) != 0 {
			if start >= notBase64 && seen&upper != 0 && i-start > 8 {
				var encoded bool
				if notBase64, encoded = base64End(text, start); encoded {
					i = notBase64
					continue
				}
			}
			s.findHumps(text[start:i], start, seen)
		}
		if i-start == 1 {
			suffix := languageSuffix(text[i:])
			s.folded, i = append(s.folded, suffix...), i+len(suffix)
		}
		s.emit(start, i, visit)
	}
}

// languageSuffix keeps C++ and C# apart from C.
func languageSuffix(rest string) string {
	switch {
	case strings.HasPrefix(rest, "++"):
		return "++"
	case strings.HasPrefix(rest, "#") && (len(rest) == 1 || classes[rest[1]]&^beyondASCII == 0):
		return "#"
	}
	return ""
}

func (s *Splitter) emit(start, end int, visit func(*Word)) {
	s.word = Word{clip(s.folded), start, end, false}
	visit(&s.word)
	for _, hump := range s.humps {
		s.word = Word{clip(s.folded[hump[1]:]), hump[0], end, true}
		visit(&s.word)
	}
}

func clip(word []byte) []byte { return word[:min(len(word), Longest)] }

// isHump finds the S in "httpServer", "HTTPServer" and "utf8Server".
func isHump(before, at, after uint8) bool {
	return at == upper && (before == lower || after == lower)
}

func (s *Splitter) findHumps(word string, offset int, seen uint8) {
	for i := 1; seen&upper != 0 && i < len(word); i++ {
		var after uint8
		if i+1 < len(word) {
			after = classes[word[i+1]]
		}
		if isHump(classes[word[i-1]], classes[word[i]], after) {
			s.humps = append(s.humps, [2]int{offset + i, i})
		}
	}
	// The number of a code such as TS2345, but not the tail of a hash.
	if at := len(word) - 3; seen&digit != 0 && at > 0 && classes[word[at]] == digit {
		if at = strings.IndexAny(word, "0123456789"); at > 0 && strings.Trim(word[at:], "0123456789") == "" {
			s.humps = append(s.humps, [2]int{offset + at, at})
		}
	}
}

// base64End measures the run of base64's characters at start, and says whether it is long and
// as mixed as encoded bytes are. Paths and names have far fewer capitals, or no digits.
func base64End(text string, start int) (end int, encoded bool) {
	var counts [beyondASCII + 1]int
	for end = start; end < len(text) && (classes[text[end]]&^beyondASCII != 0 || text[end] == '+' || text[end] == '/'); end++ {
		counts[classes[text[end]]]++
	}
	length := end - start
	return end, length >= 56 && counts[upper]*4 > length && counts[lower]*5 > length && counts[digit] > 0
}

// unspaced is true for scripts that are written without spaces between words.
func unspaced(r rune) bool {
	return r >= 0xe00 && (unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) || r == 'ー')
}

func classOf(r rune) uint8 {
	switch {
	case r < utf8.RuneSelf:
		return classes[r]
	case unicode.IsUpper(r):
		return upper
	case unicode.IsLetter(r), unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r):
		return lower
	case unicode.IsNumber(r):
		return digit
	}
	return 0
}

// splitUnicode splits text[from:to], which has no ASCII punctuation.
func (s *Splitter) splitUnicode(text string, from, to int, visit func(*Word)) {
	start, before := -1, uint8(0)
	flush := func(end int) {
		if start >= 0 && len(s.folded) > 0 {
			s.emit(start, end, visit)
		}
		start, before = -1, 0
	}
	for i := from; i < to; {
		r, size := utf8.DecodeRuneInString(text[i:to])
		next, nextSize := utf8.DecodeRuneInString(text[i+size : to])
		switch class := classOf(r); {
		case class == 0:
			flush(i)
		case unspaced(r):
			flush(i)
			if !unspaced(next) {
				nextSize = 0
			}
			s.folded, s.humps = append(s.folded[:0], text[i:i+size+nextSize]...), s.humps[:0]
			s.emit(i, i+size+nextSize, visit)
		default:
			if start < 0 {
				start, s.folded, s.humps = i, s.folded[:0], s.humps[:0]
			} else if isHump(before, class, classOf(next)) {
				s.humps = append(s.humps, [2]int{i, len(s.folded)})
			}
			s.folded, before = fold(s.folded, r), class
		}
		i += size
	}
	flush(to)
}

// Unicode gives these letters no decomposition.
var plainSpellings = map[rune]string{'ß': "ss", 'ø': "o", 'ł': "l", 'đ': "d", 'ı': "i", 'æ': "ae", 'œ': "oe", 'ς': "σ"}

func fold(folded []byte, r rune) []byte {
	if r < utf8.RuneSelf {
		return append(folded, byte(r)|' ')
	}
	for _, part := range norm.NFKD.String(string(r)) {
		part = unicode.ToLower(part)
		if plain, ok := plainSpellings[part]; ok {
			folded = append(folded, plain...)
		} else if isAccent := part >= 0x300 && part <= 0x36f; !isAccent && classOf(part) != 0 {
			folded = utf8.AppendRune(folded, part)
		}
	}
	return folded
}
