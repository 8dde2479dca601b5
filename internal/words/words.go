// Package words splits text into the words that a search matches.
package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"ccs/internal/text"
)

// Longest is how many bytes of a word count. Longer ones are hashes and the like.
const Longest = 40

// longestRead is how many bytes of a word are looked at for inner words. It bounds the memory that any text takes.
const longestRead = 1 << 10

// Word is one word of a text, in lower case and without accents.
type Word struct {
	// Folded is only valid during the visit, and must not be changed.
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

// lowerCaseBit turns an ASCII capital into its small letter, and leaves small letters, digits, + and # as they are.
const lowerCaseBit = 0x20

// Splitter reuses its memory from one text to the next.
type Splitter struct {
	// VisitLong, if set, gets each word that is longer than Longest, folded but not cut.
	VisitLong func(folded []byte)
	// Skipped is set if the last text had letters or digits that are in no word, cut or not.
	Skipped bool
	// Respelled is set if the last text had a character beyond ASCII that counts as plain letters or as none, such as "é".
	Respelled bool

	word Word
	// folded and humps describe the word that is being read.
	folded []byte
	humps  []hump
}

// hump is where an inner word starts.
type hump struct{ inText, inFolded int }

// Split visits the words of a text. Chinese, Japanese and Thai, which have no spaces, give each
// character with the next. Base64 gives nothing.
func (s *Splitter) Split(content string, visit func(*Word)) {
	const longestUnsuspectedWord = 8
	s.Skipped = false
	s.Respelled = false
	bytes := text.Bytes(content)
	// The text before this offset is known not to be base64.
	measuredUpTo := 0
	for i := 0; i < len(content); {
		// seen has the classes of the word's bytes.
		seen := classes[content[i]]
		start := i
		i++
		if seen == 0 {
			continue
		}
		for ; i < len(content) && classes[content[i]] != 0; i++ {
			seen |= classes[content[i]]
		}
		if i-start == 1 && seen != beyondASCII {
			i += len(languageSuffix(content[i:]))
		}
		switch {
		case (seen == lower || seen == digit) && i-start <= Longest: // Most words need no change.
			s.visitWord(bytes[start:i], start, i, false, visit)
			continue
		case seen&beyondASCII != 0:
			s.splitUnicode(content, start, i, visit)
			continue
		case seen&upper != 0 && seen != upper && i-start > longestUnsuspectedWord && start >= measuredUpTo:
			var isBase64 bool
			measuredUpTo, isBase64 = measureBase64(content, start)
			if isBase64 {
				s.Skipped = true
				i = measuredUpTo
				continue
			}
		}
		s.foldASCII(content[start:i], start, seen)
		s.emit(start, i, visit)
	}
}

// foldASCII reads a word that is at offset in its text. seen has the classes of its bytes.
func (s *Splitter) foldASCII(word string, offset int, seen uint8) {
	if len(word) > longestRead {
		word = word[:longestRead]
		s.Skipped = true
	}
	s.folded = append(s.folded[:0], word...)
	for i := range s.folded {
		s.folded[i] |= lowerCaseBit
	}
	s.humps = s.humps[:0]
	if hasSeveralClasses := seen&(seen-1) != 0; hasSeveralClasses {
		s.findHumps(word, offset, seen)
	}
}

// languageSuffix keeps C++ and C# apart from C.
func languageSuffix(rest string) string {
	switch {
	case strings.HasPrefix(rest, "++"):
		return "++"
	case strings.HasPrefix(rest, "#") && (len(rest) == 1 || !isASCIILetterOrDigit(rest[1])):
		return "#"
	}
	return ""
}

func isASCIILetterOrDigit(b byte) bool { return classes[b]&^beyondASCII != 0 }

// emit visits the word that was read from text[start:end], and then its inner words.
func (s *Splitter) emit(start, end int, visit func(*Word)) {
	s.visitWord(clip(s.folded), start, end, false, visit)
	for _, h := range s.humps {
		s.visitWord(clip(s.folded[h.inFolded:]), h.inText, end, true, visit)
	}
	if len(s.folded) > Longest && s.VisitLong != nil {
		s.VisitLong(s.folded)
	}
}

func (s *Splitter) visitWord(folded []byte, start, end int, isInner bool, visit func(*Word)) {
	// Setting the fields one by one spares a copy of the whole, for each word.
	s.word.Folded = folded
	s.word.Start = start
	s.word.End = end
	s.word.Inner = isInner
	visit(&s.word)
}

func clip(word []byte) []byte { return word[:min(len(word), Longest)] }

// isHump finds the S in "httpServer", "HTTPServer" and "utf8Server".
func isHump(before, at, after uint8) bool {
	return at == upper && (before == lower || after == lower)
}

// findHumps notes the humps of an ASCII word that is at offset in its text. seen has the classes of its bytes.
func (s *Splitter) findHumps(word string, offset int, seen uint8) {
	if seen&upper != 0 {
		for i := 1; i < len(word); i++ {
			var after uint8
			if i+1 < len(word) {
				after = classes[word[i+1]]
			}
			if isHump(classes[word[i-1]], classes[word[i]], after) {
				s.humps = append(s.humps, hump{inText: offset + i, inFolded: i})
			}
		}
	}
	if seen&digit != 0 {
		if i := codeNumberStart(word); i > 0 {
			s.humps = append(s.humps, hump{inText: offset + i, inFolded: i})
		}
	}
}

// codeNumberStart finds the number of a code such as TS2345. It is 0 for other words, such as a hash that ends in digits.
func codeNumberStart(word string) int {
	const digits, shortestNumber = "0123456789", 3
	if len(word) <= shortestNumber || classes[word[len(word)-shortestNumber]] != digit {
		return 0
	}
	start := strings.IndexAny(word, digits)
	if strings.Trim(word[start:], digits) != "" {
		return 0
	}
	return start
}

// measureBase64 finds the end of the run of base64's characters at start, and says whether the run is long and
// as mixed as encoded bytes are. Paths and names have far fewer capitals, or no digits.
func measureBase64(text string, start int) (end int, isBase64 bool) {
	const shortestBase64 = 56
	end = start
	for end < len(text) && (isASCIILetterOrDigit(text[end]) || text[end] == '+' || text[end] == '/') {
		end++
	}
	length := end - start
	if length < shortestBase64 {
		return end, false
	}
	var counts [beyondASCII + 1]int
	for i := start; i < end; i++ {
		counts[classes[text[i]]]++
	}
	return end, counts[upper]*4 > length && counts[lower]*5 > length && counts[digit] > 0
}

// isUnspaced is true for scripts that are written without spaces between words.
func isUnspaced(r rune) bool {
	// Between Thai and the other scripts lie the arrows and box lines that tool output is full of.
	const firstThai, lastThai, firstHan = 0xe00, 0xe7f, 0x2e80
	if r < firstThai || r > lastThai && r < firstHan {
		return false
	}
	return (unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) || r == 'ー')
}

// isCommonSymbol is true for the dashes, arrows and box lines that tool output is full of. It spares a look through Unicode's tables.
func isCommonSymbol(r rune) bool {
	return r >= '‐' && r <= '⁞' || r >= '←' && r <= '⑊' || r >= '─' && r <= '❵'
}

// classOf gives any character the class of a byte. A letter of a script without case counts as lower.
func classOf(r rune) uint8 {
	switch {
	case r < utf8.RuneSelf:
		return classes[r]
	case isCommonSymbol(r):
		return 0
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
	const noWord = -1
	start := noWord
	var before uint8 // The class of the character before.
	endWord := func(end int) {
		if start != noWord && len(s.folded) > 0 {
			s.emit(start, end, visit)
		}
		start = noWord
	}
	for i := from; i < to; {
		r, size := utf8.DecodeRuneInString(text[i:to])
		next, nextSize := utf8.DecodeRuneInString(text[i+size : to])
		switch class := classOf(r); {
		case class == 0:
			endWord(i)
		case isUnspaced(r):
			endWord(i)
			if !isUnspaced(next) {
				nextSize = 0
			}
			s.folded = append(s.folded[:0], text[i:i+size+nextSize]...)
			s.humps = s.humps[:0]
			s.emit(i, i+size+nextSize, visit)
		case start != noWord && len(s.folded) >= longestRead:
			s.Skipped = true
		default:
			if start == noWord {
				start = i
				s.folded = s.folded[:0]
				s.humps = s.humps[:0]
			} else if isHump(before, class, classOf(next)) {
				s.humps = append(s.humps, hump{inText: i, inFolded: len(s.folded)})
			}
			s.appendFolded(r)
			before = class
		}
		i += size
	}
	endWord(to)
}

// Unicode gives these letters no decomposition.
var plainSpellings = map[rune]string{'ß': "ss", 'ø': "o", 'ł': "l", 'đ': "d", 'ı': "i", 'æ': "ae", 'œ': "oe", 'ς': "σ"}

// appendFolded adds a character to the word, in lower case and without accents.
func (s *Splitter) appendFolded(r rune) {
	if r < utf8.RuneSelf {
		s.folded = append(s.folded, byte(r)|lowerCaseBit)
		return
	}
	length := len(s.folded)
	for _, part := range norm.NFKD.String(string(r)) {
		part = unicode.ToLower(part)
		if plain, ok := plainSpellings[part]; ok {
			s.folded = append(s.folded, plain...)
		} else if !isAccent(part) && classOf(part) != 0 {
			s.folded = utf8.AppendRune(s.folded, part)
		}
	}
	added := s.folded[length:]
	s.Respelled = s.Respelled || len(added) == 0 || slices.Min(added) < utf8.RuneSelf
}

// isAccent is true for Unicode's block of combining diacritical marks.
func isAccent(r rune) bool { return r >= 0x300 && r <= 0x36f }
