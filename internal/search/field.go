package search

import (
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

// A tier is fields that rank alike. The index has a row for each tier, not each field, because fewer rows make common words quicker.
const (
	tierBits  = 2
	tierCount = 1 << tierBits
)

var tiers = [tierCount]fieldSet{workFields, 1 << InReply, 1 << InPrompt, 1 << InSummary}

// tier is -1 for the title and the place, which are not in the index.
func (f Field) tier() int {
	return slices.IndexFunc(tiers[:], func(s fieldSet) bool { return s.has(f) })
}

// rowID is a row of the index: a chunk's id, with a tier in the low bits.
type rowID int64

func rowOf(chunkID int64, tier int) rowID { return rowID(chunkID<<tierBits | int64(tier)) }

func (r rowID) chunkID() int64 { return int64(r) >> tierBits }

func (r rowID) fields() fieldSet { return tiers[r&(tierCount-1)] }

// field is the one that stands for the row in ranking.
func (r rowID) field() Field { return r.fields().highest() }
