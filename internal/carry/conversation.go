// Package carry turns a conversation into a new session of another agent.
package carry

import (
	"context"
	"slices"
	"strings"

	"ccs/internal/redact"
	"ccs/internal/text"
	"ccs/sessions"
)

// The most bytes that are kept of one prompt or reply, and the most characters of the line for a tool call.
const (
	longestMessage = 16_000
	longestCall    = 200
)

// turn is a prompt and what answered it, masked.
type turn struct {
	prompt string
	// steps are the replies, and a line for each tool call.
	steps   []string
	follows uint64
}

// turnReader collects the turns that stand, which are those that the user did not rewind.
type turnReader struct {
	masker *redact.Masker
	turns  []turn
	// calls has the place, in the steps of the last turn, of each of its tool calls.
	calls map[string]int
}

func readTurns(ctx context.Context, transcript sessions.Transcript, masker *redact.Masker) ([]turn, error) {
	reader := turnReader{masker: masker, calls: map[string]int{}}
	err := transcript.Messages(0, transcript.Size(), sessions.ReadOptions{OnlyText: true}, func(m sessions.Message) error {
		if !m.FromSubagent {
			reader.add(m)
		}
		return ctx.Err()
	})
	return reader.turns, err
}

func (r *turnReader) add(m sessions.Message) {
	switch {
	case m.StartsTurn || m.Kind == sessions.Prompt:
		r.addPrompt(m)
	case m.TakesBack != 0:
		r.rewindTo(m.TakesBack)
	case m.Kind == sessions.Reply && strings.TrimSpace(m.Text) != "":
		r.addStep(clip(r.masker, m.Text))
	case m.Kind == sessions.ToolCall:
		gist := m.Call.Gist(func(key, value string) string { return r.masker.MaskValue(key, text.Printable(value)) })
		line := text.OneLine(r.masker.Mask(text.Printable(m.Name))+": "+gist, longestCall)
		r.calls[strings.Clone(m.CallID)] = r.addStep("[tool call] " + line)
	case m.Kind == sessions.ToolResult && (m.Failed || m.Result.Declined):
		if step, found := r.calls[m.CallID]; found {
			r.turns[len(r.turns)-1].steps[step] += " [did not succeed]"
		}
	}
}

func (r *turnReader) addPrompt(m sessions.Message) {
	next := turn{prompt: clip(r.masker, m.Text)}
	if m.StartsTurn && m.Follows != 0 {
		next.follows = m.Follows
		r.rewindTo(m.Follows)
	}
	r.turns = append(r.turns, next)
	clear(r.calls)
}

// rewindTo drops the turns from the one that has a Follows on, if any has it.
func (r *turnReader) rewindTo(follows uint64) {
	if first := slices.IndexFunc(r.turns, func(t turn) bool { return t.follows == follows }); first >= 0 {
		r.turns = r.turns[:first]
		clear(r.calls)
	}
}

// addStep adds to the last turn, and returns the step's place in it.
func (r *turnReader) addStep(step string) int {
	if len(r.turns) == 0 {
		r.turns = []turn{{}}
	}
	last := &r.turns[len(r.turns)-1]
	last.steps = append(last.steps, step)
	return len(last.steps) - 1
}

// clip masks a text and, if it is long, leaves out its middle. The result shares no memory with the transcript.
func clip(masker *redact.Masker, content string) string {
	content = strings.TrimSpace(masker.Mask(text.Printable(content)))
	if len(content) > longestMessage {
		content = content[:longestMessage*2/3] + "\n[part of this message is left out]\n" + content[len(content)-longestMessage/3:]
	}
	return strings.Clone(strings.ToValidUTF8(content, ""))
}
