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

// Besides its text's own words, a row can have these. No word of a text starts with a plus, so no query finds them.
const (
	// incompleteWord is in a row whose text has letters or digits that none of its listed words has, as in base64.
	incompleteWord = "+row+incomplete"
	// respelledWord is in a row whose text spells a word with accents, or in another way that a search for plain letters misses.
	respelledWord = "+row+respelled"
	// tailPrefix starts a stretch of a word that is too long to be stored whole. Only a pattern looks for these.
	tailPrefix = "+"
)

// longestPiece is the most bytes of a long word that are sure to be together in one of its stored stretches.
const longestPiece = words.Longest / 2

// chunkContent is what the index stores of a chunk's text.
type chunkContent struct {
	// The ids of rows lack the chunk's own.
	rows  []rowContent
	pairs pairFilter
	// proseWords counts the words of prompts and replies.
	proseWords int64
	edited     []string
	turnStarts []turnStart
}

// rowContent is a row's distinct words, separated by spaces.
type rowContent struct {
	id    rowID
	words []byte
	// earlierParts has the other words of a huge text. They are left out of the word lists.
	earlierParts [][]byte
}

// mostBytesInAPart is how many bytes of distinct words are gathered and stored in one step. Both take many times that in memory.
const mostBytesInAPart = 512 << 10

// rowCollector gathers the words of one row.
type rowCollector struct {
	tier int
	// line is as in a rowID.
	line         int64
	words        []byte
	wordCount    int
	earlierParts [][]byte
}

// chunkCollector reads one chunk. It is reused, for its memory.
type chunkCollector struct {
	splitter words.Splitter
	// seen has a hash of each word with its row.
	seen  hashset.Set
	pairs pairCollector
	work  rowCollector
	// prose has the other rows, and current is the one that words now go to. rowSalt keeps its hashes apart from other rows'.
	prose   []*rowCollector
	current *rowCollector
	rowSalt uint64
	// previous has the hashes of the last word and of its inner words.
	previous []uint64
	// toolsSeen has the names of the tools that the chunk has called so far.
	toolsSeen map[string]bool
	// text is the passage that is being read.
	text string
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
			c.addTool(m.Name)
		}
	}
	reader := passageReader{home: home, session: s, fields: allFields}
	for _, sp := range ch {
		reader.onMessage = func(m sessions.Message) {
			noteMessage(m)
			if m.StartsTurn && sp.name == transcriptName {
				content.turnStarts = append(content.turnStarts, newTurnStart(m.Offset, m.Time))
			}
		}
		err := reader.read(sp, func(p passage) error {
			c.selectRow(p.field.tier(), lineOf(p, sp))
			c.addText(p.text)
			return nil
		})
		if err != nil { // What cannot be read is left out, and the session's Problem says why.
			c.markAllIncomplete()
		}
	}
	c.finish(&content)
	content.edited = slices.Collect(maps.Values(editedByCall))
	return content
}

func (c *chunkCollector) reset() {
	c.seen.Clear()
	c.toolsSeen = map[string]bool{}
	clear(c.pairs[:])
	c.splitter.VisitLong = c.addTail
	c.work = rowCollector{words: c.work.words[:0]}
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

// addText adds a passage to the current row.
func (c *chunkCollector) addText(text string) {
	c.previous = c.previous[:0]
	c.text = text
	c.splitter.Split(text, c.addWord)
	c.text = ""
	if c.splitter.Skipped {
		c.addMark(incompleteWord)
	}
	if c.splitter.Respelled {
		c.addMark(respelledWord)
	}
}

func (c *chunkCollector) addWord(w *words.Word) {
	key := keyOf(w.Folded)
	// An inner word can start a phrase, but only a whole word continues one.
	if !w.Inner {
		for _, first := range c.previous {
			c.pairs.add(hashOfPair(first, key))
		}
		c.previous = c.previous[:0]
		c.current.wordCount++
	}
	c.previous = append(c.previous, key.hash)
	if c.seen.Add(key.hash + c.rowSalt) {
		c.current.add(w.Folded)
		if len(c.current.words) > mostBytesInAPart {
			c.startPart(w.End)
		}
	}
}

// startPart sets the current row's words aside, at an offset of the text. A phrase is only found if one part has all its words,
// so the new part starts with those just before the offset, and takes even the words that the row has already.
func (c *chunkCollector) startPart(offset int) {
	const overlap = 4 << 10
	c.current.earlierParts = append(c.current.earlierParts, slices.Clone(c.current.words))
	c.current.words = c.current.words[:0]
	c.seen.Clear()
	c.addMark(incompleteWord)
	new(words.Splitter).Split(c.text[max(offset-overlap, 0):offset], func(w *words.Word) { c.current.add(w.Folded) })
}

// addTool notes a call of a tool in the current row.
func (c *chunkCollector) addTool(name string) {
	if !c.toolsSeen[name] {
		c.toolsSeen[strings.Clone(name)] = true
		c.addMark(toolWord(name))
	}
}

// addMark adds a word that is not of the text to the current row, unless it is there already.
func (c *chunkCollector) addMark(mark string) {
	word := []byte(mark)
	if c.seen.Add(keyOf(word).hash + c.rowSalt) {
		c.current.add(word)
	}
}

func (r *rowCollector) add(word []byte) { r.words = append(append(r.words, word...), ' ') }

// addTail adds the rest of a long word, in stretches that overlap by longestPiece.
func (c *chunkCollector) addTail(word []byte) {
	for len(word) > words.Longest {
		word = word[words.Longest-longestPiece:]
		c.addMark(tailPrefix + string(word[:min(len(word), words.Longest)]))
	}
}

func (c *chunkCollector) markAllIncomplete() {
	for tier := range tierCount {
		c.selectRow(tier, wholeChunk)
		c.addMark(incompleteWord)
	}
}

func (c *chunkCollector) finish(content *chunkContent) {
	content.pairs = c.pairs.filter()
	work := c.work.content()
	work.words = slices.Clone(work.words) // The next chunk reuses the memory.
	content.rows = append(make([]rowContent, 0, 1+len(c.prose)), work)
	for _, row := range c.prose {
		content.rows = append(content.rows, row.content())
		content.proseWords += int64(row.wordCount)
	}
	c.work.earlierParts = nil
	c.prose = nil
	c.current = nil
}

// content hands the row's words over.
func (r *rowCollector) content() rowContent {
	return rowContent{id: rowOf(0, r.line, r.wordCount, r.tier), words: r.words, earlierParts: r.earlierParts}
}
