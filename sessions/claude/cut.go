package claude

import (
	"fmt"
	"maps"
	"strings"
	"time"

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
	finder := cutFinder{turn: turn, openCalls: map[string]bool{}}
	err := Records(f, 0, f.Size(), finder.visit)
	switch {
	case err != nil || finder.found:
		return finder.cut, err
	case turn > finder.latest.Turn || turn < 1:
		return Cut{}, fmt.Errorf("there is no turn %d; the session has %d", turn, finder.latest.Turn)
	}
	return finder.latest, nil
}

// cutFinder follows a conversation up to the end of one turn.
type cutFinder struct {
	turn int
	// latest is the last place so far at which the conversation could end.
	latest Cut
	// openCalls has the ids of the tool calls that have no result yet.
	openCalls map[string]bool

	// found is set once the next turn has begun. The cut can still move on, to the results of awaitedCalls.
	found        bool
	cut          Cut
	awaitedCalls map[string]bool
}

func (c *cutFinder) visit(line sessions.Line, r *Record) error {
	canEndHere := r.kind == "assistant"
	r.messages(line, func(m sessions.Message) {
		switch {
		case m.StartsTurn:
			if c.latest.Turn == c.turn {
				c.cutAtLatest()
			}
			c.latest.Turn++
			c.latest.Prompt = text.OneLine(m.Text, maxTitle)
			canEndHere = true
		case m.Kind == sessions.ToolCall && !m.FromSubagent:
			c.openCalls[strings.Clone(m.CallID)] = true
		case m.Kind == sessions.ToolResult:
			delete(c.openCalls, m.CallID)
			canEndHere = true
		}
	})
	if canEndHere && !r.sidechain {
		c.latest.Offset = line.End()
		c.latest.Leaf = r.uuid.TextCopy()
		c.latest.At = r.Time()
	}
	for id := range c.awaitedCalls {
		if !c.openCalls[id] {
			c.cutAtLatest()
			break
		}
	}
	if c.found && len(c.awaitedCalls) == 0 {
		return sessions.ErrStop
	}
	return nil
}

// cutAtLatest moves the cut to the latest place, and awaits the calls that are open there.
func (c *cutFinder) cutAtLatest() {
	c.found = true
	c.cut = c.latest
	c.awaitedCalls = maps.Clone(c.openCalls)
}
