package search

import (
	"math"
	"math/bits"
	"slices"
)

// Field is where in a session a text is.
type Field uint8

// The fields, from the one that ranks lowest.
const (
	InSubagent Field = iota
	InToolOutput
	InToolInput
	InThinking
	InReply
	InPlace // directory, repository, branch or tags
	InPrompt
	InSummary
	InTitle
)

func (f Field) String() string {
	return [...]string{"subagent", "tool output", "tool input", "thinking", "reply", "project", "prompt", "summary", "title"}[f]
}

// fieldSet has a bit for each Field.
type fieldSet uint16

const (
	allFields = ^fieldSet(0)
	// workFields is the model's work between a prompt and its reply, which is most of a transcript.
	workFields fieldSet = 1<<InSubagent | 1<<InToolOutput | 1<<InToolInput | 1<<InThinking
)

func (s fieldSet) has(f Field) bool { return s&(1<<f) != 0 }

// highest returns the best-ranking field of the set, or the lowest of all if the set is empty.
func (s fieldSet) highest() Field { return Field(bits.Len16(uint16(s)|1) - 1) }

func fieldsAbove(f Field) fieldSet { return allFields << (f + 1) }

// A tier is fields that rank alike. The index has a row for each prompt and each reply, and one for all the work in a chunk.
const (
	workTier  = 0
	tierCount = 1 << tierBits
)

var tiers = [tierCount]fieldSet{workFields, 1 << InReply, 1 << InPrompt, 1 << InSummary}

// tier is -1 for the title and the place, which are not in the index.
func (f Field) tier() int {
	return slices.IndexFunc(tiers[:], func(s fieldSet) bool { return s.has(f) })
}

// rowID is a row of the index. It also says all that the ranking needs to know of the row, so a search reads nothing else.
// From the high bits down, it has the chunk's id, the row's line, its length, and its tier.
type rowID int64

const (
	tierBits   = 2
	lengthBits = 5
	lineBits   = 25
	chunkShift = lineBits + lengthBits + tierBits

	// A row's line is one more than its offset in the chunk, or wholeChunk for a row that is not of one line.
	wholeChunk = 0
)

// lineOf returns the line of the row that a passage of a span belongs to.
func lineOf(p passage, sp span) int64 {
	line := p.offset - sp.from + 1
	if p.field != InPrompt && p.field != InReply || line >= 1<<lineBits {
		return wholeChunk
	}
	return line
}

// rowOf stores a length as twice its logarithm, which is as exact as a ranking needs.
func rowOf(chunkID, line int64, wordCount, tier int) rowID {
	length := min(int64(math.Round(2*math.Log2(float64(max(wordCount, 1))))), 1<<lengthBits-1)
	return rowID(chunkID<<chunkShift | line<<(lengthBits+tierBits) | length<<tierBits | int64(tier))
}

func firstRowOf(chunkID int64) rowID { return rowID(chunkID << chunkShift) }

func (r rowID) chunkID() int64 { return int64(r) >> chunkShift }

func (r rowID) line() int64 { return int64(r) >> (lengthBits + tierBits) & (1<<lineBits - 1) }

func (r rowID) wordCount() float64 {
	length := r >> tierBits & (1<<lengthBits - 1)
	count := float64(int64(1) << (length / 2))
	if length%2 == 1 {
		count *= math.Sqrt2
	}
	return count
}

func (r rowID) tier() int { return int(r & (tierCount - 1)) }

func (r rowID) fields() fieldSet { return tiers[r.tier()] }

// field is the one that stands for the row in ranking.
func (r rowID) field() Field { return r.fields().highest() }

// stored is the id under which FTS5 has the row. Most words are in work rows, and with small ids those take a fifth of the room.
func (r rowID) stored() int64 {
	if r.tier() == workTier {
		return r.chunkID()
	}
	return int64(r)
}

// rowStoredAs is the reverse of stored. Chunk ids start at 1, so the two kinds of id cannot be the same.
func rowStoredAs(id int64) rowID {
	if id < 1<<chunkShift {
		return firstRowOf(id)
	}
	return rowID(id)
}
