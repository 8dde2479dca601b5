package search

import (
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"sync"

	"ccs/internal/hashset"
	"ccs/internal/words"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// chunkContent is what the index stores of a chunk's text.
type chunkContent struct {
	// words has each tier's distinct words, separated by spaces.
	words  [tierCount][]byte
	edited []string
}

// wordCollector is the memory that reading one chunk needs.
type wordCollector struct {
	splitter words.Splitter
	seen     hashset.Set
	words    [tierCount][]byte
}

var (
	wordCollectors = sync.Pool{New: func() any { return new(wordCollector) }}
	wordSeed       = maphash.MakeSeed()
)

// readChunk collects a chunk's distinct words, and the files that it edits.
func readChunk(home claude.Home, s *sessions.Session, ch chunk) (content chunkContent) {
	c := wordCollectors.Get().(*wordCollector)
	defer wordCollectors.Put(c)
	c.seen.Clear()
	var tier int
	collect := func(w *words.Word) {
		if c.seen.Add(maphash.Bytes(wordSeed, w.Folded) + uint64(tier)) {
			c.words[tier] = append(append(c.words[tier], w.Folded...), ' ')
		}
	}
	editedByCall := map[string]string{}
	noteEdit := func(m sessions.Message) {
		if path := m.Call.EditedFile(); path != "" {
			editedByCall[strings.Clone(m.CallID)] = strings.Clone(path)
		} else if m.Failed {
			delete(editedByCall, m.CallID)
		}
	}
	reader := passageReader{home: home, session: s, fields: allFields, onMessage: noteEdit}
	for _, sp := range ch {
		// What cannot be read is left out, and the session's Problem says why.
		_ = reader.read(sp, func(p passage) error {
			tier = p.field.tier()
			c.splitter.Split(p.text, collect)
			return nil
		})
	}
	for i, collected := range c.words {
		content.words[i] = slices.Clone(collected)
		c.words[i] = collected[:0]
	}
	content.edited = slices.Collect(maps.Values(editedByCall))
	return content
}
