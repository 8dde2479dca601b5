package search

import (
	"slices"
	"strings"
	"unicode/utf8"

	"ccs/internal/redact"
	"ccs/internal/text"
	"ccs/internal/words"
)

const (
	// A snippet has about this many bytes before its first match, and in all.
	snippetLead   = 50
	snippetLength = 220
	// A secret, such as a private key, can start this far before a snippet and end this far after it.
	secretReachBefore = 4096
	secretReachAfter  = 256
)

// Snippet is one printable line around a match.
type Snippet struct {
	Field Field
	Text  string
	// Matches has the start and the end of each match in Text.
	Matches [][2]int
	// File and Offset locate the line of a match in the index's fields. File is empty for the transcript.
	File   string
	Offset int64
	// Turn is the turn of the conversation that the match is in, counted from 1. It is 0 if that is not known.
	Turn int

	// around is the text around the match, with enough of it that a secret there is whole.
	around        string
	inSavedOutput bool
	// weight says how much of the query the snippet shows.
	weight float64
}

// Masked is the snippet for a model. It was cut without regard to secrets, so one near it hides the words that may be parts of it.
func (s Snippet) Masked(masker *redact.Masker) string {
	masked := masker.Mask(s.around)
	if masked == s.around {
		return s.Text
	}
	shown := strings.Fields(s.Text)
	for i, word := range shown {
		if !strings.Contains(masked, strings.Trim(word, "…")) {
			shown[i] = redact.Mask
		}
	}
	return strings.Join(slices.Compact(shown), " ")
}

// Readable reports whether the match is in a conversation, which can be opened at Offset.
func (s Snippet) Readable() bool {
	return s.Field.tier() >= 0 && s.Offset != noOffset && !s.inSavedOutput
}

// InSavedOutput reports whether File is a tool result that the client saved apart.
func (s Snippet) InSavedOutput() bool { return s.inSavedOutput }

// rangeFinder returns a function that gives the start and the end of a finder's matches, with overlapping ones joined.
func rangeFinder(finder *words.Finder) func(text string) [][2]int {
	return func(text string) (ranges [][2]int) {
		for _, match := range finder.Find(text) {
			if last := len(ranges) - 1; last >= 0 && match.Start <= ranges[last][1] {
				ranges[last][1] = max(ranges[last][1], match.End)
			} else {
				ranges = append(ranges, [2]int{match.Start, match.End})
			}
		}
		return ranges
	}
}

// cutSnippet cuts a passage down to a line around the match at matchStart. find then marks the matches in what is left.
func cutSnippet(p passage, matchStart int, find func(string) [][2]int) Snippet {
	from := max(matchStart-snippetLead, 0)
	to := min(from+snippetLength, len(p.text))
	if space := strings.IndexAny(p.text[from:matchStart], " \n"); from > 0 && space >= 0 {
		from += space // Start with a whole word.
	}
	for from > 0 && !utf8.RuneStart(p.text[from]) {
		from--
	}
	for to < len(p.text) && !utf8.RuneStart(p.text[to]) {
		to++
	}
	line := text.OneLine(p.text[from:to], 2*snippetLength)
	if from > 0 {
		line = "…" + line
	}
	if to < len(p.text) {
		line += "…"
	}
	return Snippet{
		Field:         p.field,
		Text:          line,
		Matches:       find(line),
		File:          p.file,
		Offset:        p.offset,
		around:        strings.Clone(p.text[max(from-secretReachBefore, 0):min(to+secretReachAfter, len(p.text))]),
		inSavedOutput: p.inSavedOutput,
	}
}

// snippetPicker keeps the best snippet of the passages that it is shown.
type snippetPicker struct {
	finder *words.Finder
	// weigh says what a match of one of the finder's terms is worth in a field.
	weigh func(term int, field Field) float64
	// best has no weight until a passage has matched.
	best Snippet
}

// consider takes the stretch of a passage that has most of the query, if that beats the best so far.
func (s *snippetPicker) consider(p passage) {
	matches := s.finder.Find(p.text)
	bestStart, bestWeight := -1, s.best.weight
	for i, first := range matches {
		if weight := s.weighStretch(matches[i:], p.field); weight > bestWeight {
			bestStart, bestWeight = first.Start, weight
		}
	}
	if bestStart >= 0 {
		s.best = cutSnippet(p, bestStart, rangeFinder(s.finder))
		s.best.weight = bestWeight
	}
}

// weighStretch weighs the distinct terms that a snippet from the first of the matches would show.
func (s *snippetPicker) weighStretch(matches []words.Match, field Field) (weight float64) {
	end := matches[0].Start + snippetLength - snippetLead
	var seenTerms uint64
	for _, match := range matches {
		if match.Start > end {
			break
		}
		if seenTerms&(1<<match.Term) == 0 {
			seenTerms |= 1 << match.Term
			weight += s.weigh(match.Term, field)
		}
	}
	return weight
}
