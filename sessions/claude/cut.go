package claude

import (
	"fmt"
	"maps"
	"strings"
	"time"

	"ccs/internal/rawjson"
	"ccs/internal/text"
	"ccs/sessions"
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
func CutAfter(f sessions.File, turn int) (Cut, error) {
	var latest, cut Cut
	open := map[string]bool{}
	// waiting holds the calls that were open when the next turn began.
	var waiting map[string]bool
	err := Records(f, 0, f.Size(), func(line sessions.Line, r *Record) error {
		ends := r.kind == "assistant"
		r.messages(line, func(e sessions.Message) {
			switch {
			case e.StartsTurn:
				if latest.Turn == turn {
					cut, waiting = latest, maps.Clone(open)
				}
				latest.Turn, latest.Prompt, ends = latest.Turn+1, text.OneLine(e.Text, maxTitle), true
			case e.Kind == sessions.ToolCall && !e.FromSubagent:
				open[strings.Clone(e.CallID)] = true
			case e.Kind == sessions.ToolResult:
				delete(open, e.CallID)
				ends = true
			}
		})
		if ends && !r.sidechain {
			latest.Offset, latest.Leaf, latest.At = line.End(), r.uuid.Kept(), r.Time()
		}
		for id := range waiting {
			if !open[id] {
				cut, waiting = latest, maps.Clone(open)
				break
			}
		}
		if waiting != nil && len(waiting) == 0 {
			return sessions.ErrStop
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

// StartOf is the time of a file's first record that has one.
func StartOf(f sessions.File) (start time.Time, err error) {
	err = Records(f, 0, f.Size(), func(_ sessions.Line, r *Record) error {
		if start = r.Time(); !start.IsZero() {
			return sessions.ErrStop
		}
		return nil
	})
	return start, err
}

// ToolResultsIn adds the persisted outputs that f[:end] points at: each file's name, and whose it was then.
func ToolResultsIn(f sessions.File, end int64, found map[string]Place) error {
	var record Record
	return sessions.Lines(f, 0, end, func(line sessions.Line) error {
		if strings.Contains(line.Text, ToolResultsDir) {
			record.Each(line.Text, func(r *Record) {
				r.persistedPaths(func(_ rawjson.Value, path string) {
					if owner, name := ToolResultAt(strings.Clone(path)); name != "" {
						found[name] = owner
					}
				})
			})
		}
		return nil
	})
}
