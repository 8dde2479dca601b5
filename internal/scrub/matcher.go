// Package scrub finds a text in stored bytes and writes a marker over it.
//
// A marker is exactly as long as what it covers. Every offset and size that is stored about a file therefore stays right,
// and two machines that scrub the same bytes get the same result.
//
// A scrub leaves a Record, which does not hold the text. A matcher that is made from records recognises the text when it
// meets it, and from then on knows it.
package scrub

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"ccs/internal/text"
)

// Span is a range of bytes.
type Span struct{ Start, End int }

// Marker returns what is written over size bytes, such as "[scrubbed****]". No character of it needs an escape in JSON.
func Marker(size int) string {
	const word = "scrubbed"
	switch {
	case size < len("[]"):
		return strings.Repeat("*", size)
	case size < len("["+word+"]"):
		return "[" + strings.Repeat("*", size-len("[]")) + "]"
	}
	return "[" + word + strings.Repeat("*", size-len("["+word+"]")) + "]"
}

// IsInMarker reports whether a marker can hold the text, which therefore cannot be scrubbed.
func IsInMarker(value string) bool {
	for _, size := range []int{len(value), len(value) + 1, len(value) + len(Marker(10))} {
		if strings.Contains(Marker(size), value) {
			return true
		}
	}
	return strings.Contains(Marker(10), value)
}

// Matcher finds texts, as they are and under up to three layers of JSON escapes. It is safe for concurrent use.
// A nil Matcher finds nothing.
type Matcher struct {
	// longest is the length of the longest text, known or not.
	longest int

	mutex sync.Mutex
	texts []string
	// unmet has the records whose texts are not known yet.
	unmet []*seeker
	// found has the texts that Find has met since the last TakeFound.
	found map[string]bool
}

// New returns a matcher for the texts, or nil if there are none.
func New(texts ...string) *Matcher {
	m := new(Matcher)
	for _, value := range texts {
		if value != "" {
			m.texts = append(m.texts, value)
			m.longest = max(m.longest, len(value))
		}
	}
	if m.texts == nil {
		return nil
	}
	return m
}

// Known counts the texts that the matcher knows. If it rises during a search, earlier bytes are worth a second look,
// since a short text is at first recognised only where it stands as a word.
func (m *Matcher) Known() int {
	if m == nil {
		return 0
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return len(m.texts)
}

// Reach is the most bytes that one match can take up.
func (m *Matcher) Reach() int {
	const longestEscape, margin = 12, 64
	return m.longest*longestEscape + margin
}

const escapeLayers = 3

// layerMemory has room for the unescaped layers of one search.
type layerMemory [escapeLayers][]byte

var layerMemories = sync.Pool{New: func() any { return new(layerMemory) }}

// Find returns where the texts stand, in order and without overlaps. No span splits an escape, so JSON stays valid.
func (m *Matcher) Find(data []byte) []Span {
	if m == nil {
		return nil
	}
	layers := [][]byte{data}
	memory := layerMemories.Get().(*layerMemory)
	defer layerMemories.Put(memory)
	for depth := range escapeLayers {
		plain, changed := unescape(layers[depth], &memory[depth])
		if !changed {
			break
		}
		layers = append(layers, plain)
	}
	texts := m.learnFrom(layers)

	var spans []Span
	for depth, layer := range slices.Backward(layers) {
		for _, value := range texts {
			countBefore := len(spans)
			spans = appendMatches(spans, layer, value)
			if len(spans) > countBefore {
				m.noteFound(value)
			}
		}
		spans = joinOverlaps(spans)
		if depth > 0 {
			toEscapedOffsets(spans, layers[depth-1])
		}
	}
	return withoutSplitEscapes(spans, data)
}

func (m *Matcher) noteFound(value string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.found == nil {
		m.found = map[string]bool{}
	}
	m.found[value] = true
}

// TakeFound returns the texts that have been found since it was last called.
func (m *Matcher) TakeFound() []string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	found := slices.Sorted(maps.Keys(m.found))
	clear(m.found)
	return found
}

// learnFrom looks for the texts of the unmet records, and returns all texts that are known then.
func (m *Matcher) learnFrom(layers [][]byte) []string {
	m.mutex.Lock()
	unmet := slices.Clone(m.unmet)
	m.mutex.Unlock()

	met := map[*seeker]string{}
	for _, record := range unmet {
		for _, layer := range layers {
			if value, found := record.seek(layer); found {
				met[record] = value
				break
			}
		}
	}

	m.mutex.Lock()
	defer m.mutex.Unlock()
	for record, value := range met {
		if at := slices.Index(m.unmet, record); at >= 0 {
			m.unmet = slices.Delete(m.unmet, at, at+1)
			m.texts = append(m.texts, value)
		}
	}
	return m.texts
}

func appendMatches(spans []Span, data []byte, value string) []Span {
	for from := 0; ; {
		at := bytes.Index(data[from:], text.Bytes(value))
		if at < 0 {
			return spans
		}
		from += at + len(value)
		spans = append(spans, Span{Start: from - len(value), End: from})
	}
}

func joinOverlaps(spans []Span) (joined []Span) {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	for _, span := range spans {
		if last := len(joined) - 1; last >= 0 && span.Start < joined[last].End {
			joined[last].End = max(joined[last].End, span.End)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}

// Contains reports whether any of the texts stands in data.
func (m *Matcher) Contains(data []byte) bool { return len(m.Find(data)) > 0 }

// Replace returns a copy of data with a marker over each match, and their number. Without a match it returns data itself.
func (m *Matcher) Replace(data []byte) (scrubbed []byte, count int) {
	spans := m.Find(data)
	if len(spans) == 0 {
		return data, 0
	}
	scrubbed = bytes.Clone(data)
	for _, span := range spans {
		copy(scrubbed[span.Start:], Marker(span.End-span.Start))
	}
	return scrubbed, len(spans)
}

// ReplaceString is Replace for a string.
func (m *Matcher) ReplaceString(value string) string {
	scrubbed, _ := m.Replace(text.Bytes(value))
	return text.View(scrubbed)
}
