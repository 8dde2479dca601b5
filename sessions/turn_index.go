package sessions

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"ccs/internal/disk"
	"ccs/internal/text"
)

// Turn is where a turn starts.
type Turn struct {
	// Number counts from 1, in file order.
	Number int
	// Offset is that of the prompt's line.
	Offset int64
	Time   time.Time
	// Words is the start of the prompt, on one line.
	Words string
	// Rewound marks a prompt that replaced an earlier one.
	Rewound bool
}

// Turns lists a conversation's turns from the first one on.
type Turns []Turn

// At returns the turn that an offset is in. Before the first turn, that is the zero value.
func (turns Turns) At(offset int64) Turn {
	next, _ := slices.BinarySearchFunc(turns, offset+1, func(t Turn, offset int64) int { return cmp.Compare(t.Offset, offset) })
	if next == 0 {
		return Turn{}
	}
	return turns[next-1]
}

// StartedBy returns the turn that a message starts, or the zero value if it starts none of these.
func (turns Turns) StartedBy(m Message) Turn {
	if turn := turns.At(m.Offset); m.StartsTurn && turn.Offset == m.Offset {
		return turn
	}
	return Turn{}
}

// TurnAnchor is the HTML id of a turn's prompt, on the pages and in an export.
func TurnAnchor(number int) string { return fmt.Sprintf("turn-%d", number) }

// TurnIndex finds the turns of a transcript, a stretch at a time. The zero value has read nothing.
type TurnIndex struct {
	// Turns is only ever appended to, so a copy of the slice stays valid.
	Turns Turns
	// Read is the offset up to which Turns is complete.
	Read int64

	rewinds Rewinds
	// edge is the checksum of the last bytes that were read.
	edge Checksum
}

// Fits reports whether the transcript still has the last bytes that were read, in the same place.
// So it notices that lines were cut out or changed their length, without reading them again.
func (x *TurnIndex) Fits(t Transcript) bool {
	if t.Size() < x.Read {
		return false
	}
	edge, err := checksumBefore(t, x.Read)
	return err == nil && edge == x.edge
}

func checksumBefore(f File, offset int64) (checksum Checksum, err error) {
	const length = 4 << 10
	err = disk.Copy(context.Background(), &checksum, f, max(offset-length, 0), offset)
	return checksum, err
}

// Advance reads about as many more bytes as it is given, and reports whether it reached the end of the transcript.
func (x *TurnIndex) Advance(t Transcript, bytes int64) (atEnd bool, err error) {
	end, err := endOfStretch(t, x.Read, bytes)
	if err != nil {
		return false, err
	}
	// Of the options, OnlyEdits skips the most lines without parsing them.
	options := ReadOptions{OnlyDialogue: true, OnlyText: true, OnlyEdits: true, AwaitsResult: func(string) bool { return false }}
	err = t.Messages(x.Read, end, options, func(m Message) error {
		if m.StartsTurn {
			x.add(m)
		}
		return nil
	})
	if err != nil {
		return false, err
	}
	// A last line that is still being written is read again next time.
	wholeLines, err := LineStart(t, x.Read, end)
	if err != nil {
		return false, err
	}
	x.Read = wholeLines
	x.edge, err = checksumBefore(t, x.Read)
	return end == t.Size(), err
}

// endOfStretch returns the end of the last line that ends within some bytes of an offset, or else that of the first line.
func endOfStretch(f File, from, bytes int64) (int64, error) {
	for ; from+bytes < f.Size(); bytes *= 2 {
		end, err := LineStart(f, from, from+bytes)
		if err != nil || end > from {
			return end, err
		}
	}
	return f.Size(), nil
}

// add appends the turn that a prompt starts, unless an earlier read has seen its line.
func (x *TurnIndex) add(prompt Message) {
	const longestWords = 120
	if count := len(x.Turns); count > 0 && prompt.Offset <= x.Turns[count-1].Offset {
		return
	}
	x.Turns = append(x.Turns, Turn{
		Number:  len(x.Turns) + 1,
		Offset:  prompt.Offset,
		Time:    prompt.Time,
		Words:   text.OneLine(cmp.Or(prompt.Gist, prompt.Text), longestWords),
		Rewound: x.rewinds.At(prompt),
	})
}
