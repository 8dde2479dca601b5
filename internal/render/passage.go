package render

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Passage is what a search found, in a form that can be found again after its message has been wrapped or drawn as Markdown.
type Passage struct {
	// Text is a search's snippet, and Matches are the matches in it. Without them, the passage is wherever most matches are.
	Text    string
	Matches []Range
	// Find gives the matches in any text, in order. It must be set.
	Find func(text string) []Range
}

// Locate returns the passage's best match in a text. It reports false if the text has no match at all.
func (p Passage) Locate(text string) (Range, bool) {
	if match, ok := p.locateText(text); ok {
		return match, true
	}
	return densestMatch(text, p.Find(text))
}

// IsIn reports whether a text has the passage itself or, if the passage has no Text, any match.
func (p Passage) IsIn(text string) bool {
	if p.Text == "" {
		return len(p.Find(text)) > 0
	}
	_, ok := p.locateText(text)
	return ok
}

// locateText finds the longest of the Matches by the words around it. Only letters and digits are compared, since drawing
// changes the rest. Drawing can also drop words, such as a link's address, so it tries again with fewer of them.
func (p Passage) locateText(text string) (Range, bool) {
	if len(p.Matches) == 0 {
		return Range{}, false
	}
	longest := slices.MaxFunc(p.Matches, func(a, b Range) int { return cmp.Compare(a[1]-a[0], b[1]-b[0]) })
	before := lettersOf(p.Text[:longest[0]])
	match := lettersOf(p.Text[longest[0]:longest[1]])
	after := lettersOf(p.Text[longest[1]:])
	if match == "" {
		return Range{}, false
	}
	const few = 16
	letters := lettersOf(text)
	for _, reach := range [][2]int{{len(before), len(after)}, {few, few}, {0, few}, {few, 0}} {
		lead := before[max(len(before)-reach[0], 0):]
		tail := after[:min(reach[1], len(after))]
		lostAllContext := lead+tail == "" && before+after != ""
		at := strings.Index(letters, lead+match+tail)
		if at >= 0 && !lostAllContext {
			start := at + len(lead)
			return rangeOfLetters(text, start, start+len(match)), true
		}
	}
	return Range{}, false
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// lettersOf drops all but the letters and digits of a text.
func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if isLetterOrDigit(r) {
			return r
		}
		return -1
	}, text)
}

// rangeOfLetters turns a range of lettersOf(text) into one of the text.
func rangeOfLetters(text string, start, end int) (found Range) {
	seen := 0
	for i, r := range text {
		if !isLetterOrDigit(r) {
			continue
		}
		if seen == start {
			found[0] = i
		}
		seen += utf8.RuneLen(r)
		if seen == end {
			found[1] = i + utf8.RuneLen(r)
			break
		}
	}
	return found
}

// densestMatch returns the first match that starts a stretch with the most different matches.
func densestMatch(text string, matches []Range) (best Range, ok bool) {
	const stretch = 200
	mostWords := 0
	words := map[string]bool{}
	for i, first := range matches {
		clear(words)
		for _, match := range matches[i:] {
			if match[0] > first[0]+stretch {
				break
			}
			words[strings.ToLower(text[match[0]:match[1]])] = true
		}
		if len(words) > mostWords {
			best, mostWords = first, len(words)
		}
	}
	return best, mostWords > 0
}

// Mark finds the matches in a text that is drawn in pieces, such as lines, and returns those of each piece.
// A match that runs over several pieces is marked in each.
func (p Passage) Mark(pieces []string) [][]Range {
	text := strings.Join(pieces, "\n")
	matches := p.Find(text)
	if match, ok := p.locateText(text); ok {
		matches = joinRanges(append(matches, match))
	}
	marks := make([][]Range, len(pieces))
	start := 0
	for i, piece := range pieces {
		end := start + len(piece)
		indent := len(piece) - len(strings.TrimLeft(piece, " \n"))
		for len(matches) > 0 && matches[0][1] <= start {
			matches = matches[1:]
		}
		for _, match := range matches {
			if match[0] >= end {
				break
			}
			if mark := (Range{max(match[0]-start, indent), min(match[1], end) - start}); mark[0] < mark[1] {
				marks[i] = append(marks[i], mark)
			}
		}
		start = end + 1
	}
	return marks
}

// LocateIn is Locate for a text in pieces. It returns the piece in which the best match starts, or -1, and the offset in that piece.
func (p Passage) LocateIn(pieces []string) (piece, offset int) {
	match, ok := p.Locate(strings.Join(pieces, "\n"))
	if !ok {
		return -1, 0
	}
	offset = match[0]
	for offset > len(pieces[piece]) {
		offset -= len(pieces[piece]) + 1
		piece++
	}
	return piece, offset
}

// joinRanges sorts ranges, and joins those that touch.
func joinRanges(ranges []Range) (joined []Range) {
	slices.SortFunc(ranges, func(a, b Range) int { return cmp.Compare(a[0], b[0]) })
	for _, r := range ranges {
		if last := len(joined) - 1; last >= 0 && r[0] <= joined[last][1] {
			joined[last][1] = max(joined[last][1], r[1])
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

// Excerpt shortens a text to about limit bytes. It keeps the start, much around the passage, and a little around as many other
// matches as fit. Each cut is marked.
func (p Passage) Excerpt(text string, limit int) string {
	const margin = 300
	if len(text) <= limit {
		return text
	}
	best, _ := p.Locate(text)
	kept := []Range{{0, margin}, {best[0] - limit/4, best[0] + limit/4}}
	matches := p.Find(text)
	for _, match := range matches[:min(len(matches), limit/(4*margin))] {
		kept = append(kept, Range{match[0] - margin, match[0] + margin})
	}
	for i, r := range kept {
		kept[i] = Range{lineStartNear(text, r[0]), lineStartNear(text, r[1])}
	}
	var excerpt strings.Builder
	done := 0
	for _, r := range joinRanges(append(kept, Range{len(text), len(text)})) {
		if r[0] > done {
			excerpt.WriteString(CutMark(int64(r[0] - done)))
		}
		excerpt.WriteString(text[r[0]:r[1]])
		done = r[1]
	}
	return excerpt.String()
}

// CutMark is the line that stands for some bytes that are left out of a text.
func CutMark(size int64) string { return "\n… (" + Size(size) + " left out)\n\n" }

// lineStartNear returns the start of the line at an offset or, if that is far back, the start of the character.
func lineStartNear(text string, offset int) int {
	const near = 120
	if offset <= 0 || offset >= len(text) {
		return min(max(offset, 0), len(text))
	}
	from := max(offset-near, 0)
	if lineFeed := strings.LastIndexByte(text[from:offset], '\n'); lineFeed >= 0 {
		return from + lineFeed + 1
	}
	for offset > 0 && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}
