package sessions

import (
	"fmt"
	"maps"
	"strings"
	"time"
)

// Cut is a place at which a conversation can end.
type Cut struct {
	Offset int64
	// Leaf is the uuid of the last message before it, and Prompt the last prompt.
	Leaf, Prompt string
	At           time.Time
	Turn         int
}

// CutAfter finds the end of a turn, counted from 1: the model's last reply or tool result before the
// next prompt. A prompt that came while a tool was running stays in, with the tool's result.
func CutAfter(f File, turn int) (Cut, error) {
	var latest, cut Cut
	open := map[string]bool{}
	// waiting holds the calls that were open when the next turn began.
	var waiting map[string]bool
	err := Records(f, 0, f.Size(), func(line Line, r *Record) error {
		ends := r.kind == "assistant"
		r.entries(line, func(e Entry) {
			switch {
			case e.StartsTurn:
				if latest.Turn == turn {
					cut, waiting = latest, maps.Clone(open)
				}
				latest.Turn, latest.Prompt, ends = latest.Turn+1, OneLine(e.Text, maxTitle), true
			case e.Kind == ToolCall && !e.Sidechain:
				open[strings.Clone(e.CallID)] = true
			case e.Kind == ToolResult:
				delete(open, e.CallID)
				ends = true
			}
		})
		if ends && !r.sidechain {
			latest.Offset, latest.Leaf, latest.At = line.End(), r.uuid.kept(), r.Time()
		}
		for id := range waiting {
			if !open[id] {
				cut, waiting = latest, maps.Clone(open)
				break
			}
		}
		if waiting != nil && len(waiting) == 0 {
			return ErrStop
		}
		return nil
	})
	switch {
	case err != nil || waiting != nil:
		return cut, err
	case turn > latest.Turn || turn < 1:
		return cut, fmt.Errorf("there is no turn %d; the session has %d", turn, latest.Turn)
	}
	return latest, nil
}

// TurnAt counts the turns that start at or before offset.
func TurnAt(f File, offset int64) (turn int, err error) {
	err = Entries(f, 0, f.Size(), func(e Entry) error {
		if e.Offset > offset {
			return ErrStop
		}
		if e.StartsTurn {
			turn++
		}
		return nil
	})
	return turn, err
}

// StartOf is the time of a file's first record that has one.
func StartOf(f File) (start time.Time, err error) {
	err = Records(f, 0, f.Size(), func(_ Line, r *Record) error {
		if start = r.Time(); !start.IsZero() {
			return ErrStop
		}
		return nil
	})
	return start, err
}

// ToolResultsIn adds the persisted outputs that f[:end] points at: each file's name, and whose it was then.
func ToolResultsIn(f File, end int64, found map[string]Place) error {
	var record Record
	return Lines(f, 0, end, func(line Line) error {
		if strings.Contains(line.Text, ToolResultsDir) {
			record.Each(line.Text, func(r *Record) {
				r.persistedPaths(func(_ value, path string) {
					if owner, name := ToolResultAt(strings.Clone(path)); name != "" {
						found[name] = owner
					}
				})
			})
		}
		return nil
	})
}
