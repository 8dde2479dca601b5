package search

import (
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
	// The ids of rows lack the chunk's own.
	rows  []rowContent
	pairs pairFilter
	// proseWords counts the words of prompts and replies.
	proseWords int64
	edited     []string
	// turnStarts has the offset of each prompt that starts a turn.
	turnStarts []int64
}

// rowContent is a row's distinct words, separated by spaces.
type rowContent struct {
	id    rowID
	words []byte
}

// rowCollector gathers the words of one row.
type rowCollector struct {
	tier int
	// line is as in a rowID.
	line      int64
	words     []byte
	wordCount int
}

// chunkCollector reads one chunk. It is reused, for its memory.
type chunkCollector struct {
	splitter words.Splitter
	// seen has a hash of each word with its row.
	seen  hashset.Set
	pairs [largestPairFilter]byte
	work  rowCollector
	// prose has the other rows, and current is the one that words now go to. rowSalt keeps its hashes apart from other rows'.
	prose   []*rowCollector
	current *rowCollector
	rowSalt uint64
	// previous has the hashes of the last word and of its inner words.
	previous []uint64
}

var chunkCollectors = sync.Pool{New: func() any { return new(chunkCollector) }}

// readChunk collects what the index stores of a chunk.
func readChunk(home claude.Home, s *sessions.Session, ch chunk) (content chunkContent) {
	c := chunkCollectors.Get().(*chunkCollector)
	defer chunkCollectors.Put(c)
	c.reset()
	editedByCall := map[string]string{}
	noteMessage := func(m sessions.Message) {
		if path := m.Call.EditedFile(); path != "" {
			editedByCall[strings.Clone(m.CallID)] = strings.Clone(path)
		} else if m.Failed {
			delete(editedByCall, m.CallID)
		}
		if m.Kind == sessions.ToolCall {
			c.selectRow(InToolInput.tier(), wholeChunk)
			c.addToRow([]byte(toolWord(m.Name)))
		}
	}
	reader := passageReader{home: home, session: s, fields: allFields}
	addWord := c.addWord
	for _, sp := range ch {
		reader.onMessage = func(m sessions.Message) {
			noteMessage(m)
			if m.StartsTurn && sp.name == transcriptName {
				content.turnStarts = append(content.turnStarts, m.Offset)
			}
		}
		// What cannot be read is left out, and the session's Problem says why.
		_ = reader.read(sp, func(p passage) error {
			c.selectRow(p.field.tier(), lineOf(p, sp))
			c.previous = c.previous[:0]
			c.splitter.Split(p.text, addWord)
			return nil
		})
	}
	c.finish(&content)
	content.edited = slices.Collect(maps.Values(editedByCall))
	return content
}

func (c *chunkCollector) reset() {
	c.seen.Clear()
	clear(c.pairs[:])
	c.work.words = c.work.words[:0]
	c.prose = nil
}

// selectRow makes a row the current one, and starts it if it is new.
func (c *chunkCollector) selectRow(tier int, line int64) {
	c.rowSalt = uint64(line)<<tierBits | uint64(tier)
	if tier == workTier {
		c.current = &c.work
		return
	}
	for _, row := range slices.Backward(c.prose) {
		if row.tier == tier && row.line == line {
			c.current = row
			return
		}
		if line != wholeChunk && row.line != line { // Lines come in order, so no earlier row is this one.
			break
		}
	}
	c.current = &rowCollector{tier: tier, line: line}
	c.prose = append(c.prose, c.current)
}

func (c *chunkCollector) addWord(w *words.Word) {
	// An inner word can start a phrase, but only a whole word continues one.
	if !w.Inner {
		for _, first := range c.previous {
			pairFilter(c.pairs[:]).add(hashOfPair(first, w.Folded))
		}
		c.previous = c.previous[:0]
		c.current.wordCount++
	}
	c.previous = append(c.previous, c.addToRow(w.Folded))
}

// addToRow adds a word to the current row, unless it is there already. It returns the word's hash.
func (c *chunkCollector) addToRow(word []byte) uint64 {
	hash := hashOfWord(word)
	if c.seen.Add(hash + c.rowSalt) {
		c.current.words = append(append(c.current.words, word...), ' ')
	}
	return hash
}

func (c *chunkCollector) finish(content *chunkContent) {
	content.pairs = pairFilter(c.pairs[:]).shrunk()
	content.rows = []rowContent{{id: rowOf(0, wholeChunk, 0, workTier), words: slices.Clone(c.work.words)}}
	for _, row := range c.prose {
		content.rows = append(content.rows, rowContent{id: rowOf(0, row.line, row.wordCount, row.tier), words: row.words})
		content.proseWords += int64(row.wordCount)
	}
}
