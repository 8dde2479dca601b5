package sessions

import (
	"context"
	"slices"
	"strings"
)

// Transcript is an open file of a session, with the means to read its messages.
type Transcript struct {
	File
	Format Format
	// sideFiles are the Files of the session.
	sideFiles []string
}

// Messages visits the conversation between two offsets, in file order.
func (t Transcript) Messages(from, to int64, options ReadOptions, visit func(Message) error) error {
	options.HasOwnFile = t.hasOwnFile
	return t.Format.Messages(t.File, from, to, options, visit)
}

func (t Transcript) hasOwnFile(subagent string) bool {
	return slices.ContainsFunc(t.sideFiles, func(name string) bool {
		return strings.Contains(name, subagent) && t.Format.Role(name) == SubagentTranscript && t.Format.SubagentID(name) == subagent
	})
}

// TurnAt counts the turns that start at or before offset.
func (t Transcript) TurnAt(offset int64) (turn int, err error) {
	options := ReadOptions{OnlyDialogue: true, OnlyText: true}
	err = t.Messages(0, t.Size(), options, func(m Message) error {
		if m.Offset > offset {
			return ErrStop
		}
		if m.StartsTurn {
			turn++
		}
		return nil
	})
	return turn, err
}

// Seek finds the first wanted message in a line that starts at or after offset or, backwards,
// the last in a line before it. It returns that line's offset, or -1.
func (t Transcript) Seek(ctx context.Context, offset int64, backwards bool, wanted func(Message) bool) (found int64, err error) {
	found = -1
	visit := func(m Message) error {
		if wanted(m) {
			found = m.Offset
			if !backwards {
				return ErrStop
			}
		}
		return ctx.Err()
	}
	if !backwards {
		err = t.Messages(offset, t.Size(), ReadOptions{}, visit)
		return found, err
	}
	for end := offset; found < 0 && end > 0; {
		start, err := LineStart(t, 0, end-lineBuffer)
		if err != nil {
			return found, err
		}
		if err := t.Messages(start, end, ReadOptions{}, visit); err != nil {
			return found, err
		}
		end = start
	}
	return found, nil
}
