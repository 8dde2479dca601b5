package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"ccs/internal/blame"
	"ccs/sessions"
)

const (
	// briefPromptWords is the most that a prompt such as "yes, go ahead" has. It does not say what was wanted.
	briefPromptWords = 5
	// mostPromptsBack is how many prompts are tried for one that does.
	mostPromptsBack = 4
	// exchangeWindow is how many bytes of a transcript are read at a time, on the way back from an edit.
	exchangeWindow = 64 << 10
)

// Exchange is what was said around an edit. Each text is whole, and empty if the transcript does not have it.
type Exchange struct {
	// Prompt began the edit's turn. If it is only a few words, EarlierPrompt is the last longer one before it.
	Prompt, EarlierPrompt string
	// Said is the agent's last words before the edit in that turn or, if there are none, its first after the edit.
	Said string
}

// exchangeAt reads what was said around a place. The answer stands without it, so what cannot be read is left empty.
func exchangeAt(ctx context.Context, s *sessions.Session, place blame.Place) Exchange {
	var reader exchangeReader
	_ = Conversation{Session: s, File: place.Transcript}.read(func(f sessions.Transcript) error {
		reader.inSubagent = place.Transcript != ""
		if err := visitDialogueBackwards(ctx, f, place.Offset, reader.takeEarlier); err != nil || reader.Said != "" {
			return err
		}
		return f.Messages(place.Offset, f.Size(), dialogueOnly(), reader.takeLater)
	})
	if place.Transcript == "" {
		return reader.Exchange
	}
	// A subagent's prompt is the agent's. The person's is in the session's own transcript.
	asked := exchangeOfTurn(ctx, s, place.Turn)
	asked.Said = cmp.Or(reader.Said, asked.Said)
	return asked
}

// exchangeOfTurn reads a turn's prompt, and the first reply to it.
func exchangeOfTurn(ctx context.Context, s *sessions.Session, turn int) Exchange {
	var prompts []sessions.Message
	var reader exchangeReader
	_ = Conversation{Session: s}.read(func(f sessions.Transcript) error {
		return f.Messages(0, f.Size(), dialogueOnly(), func(m sessions.Message) error {
			if len(prompts) == turn {
				return reader.takeLater(m)
			}
			if m.StartsTurn {
				prompts = append(prompts, m.Clone(sessions.MaxLine))
			}
			return ctx.Err()
		})
	})
	for _, prompt := range slices.Backward(prompts) {
		if reader.takeEarlier(prompt) {
			break
		}
	}
	return reader.Exchange
}

func dialogueOnly() sessions.ReadOptions {
	return sessions.ReadOptions{OnlyDialogue: true, OnlyText: true}
}

// exchangeReader fills an Exchange from the messages before an edit, the latest first, and then from those after it.
type exchangeReader struct {
	Exchange
	inSubagent bool
	prompts    int
}

func (r *exchangeReader) isReply(m sessions.Message) bool {
	return m.Kind == sessions.Reply && (r.inSubagent || !m.FromSubagent) && strings.TrimSpace(m.Text) != ""
}

// takeEarlier reports whether nothing before this message is needed.
func (r *exchangeReader) takeEarlier(m sessions.Message) (done bool) {
	if r.isReply(m) && r.prompts == 0 && r.Said == "" {
		r.Said = m.Text
		return r.inSubagent
	}
	if !m.StartsTurn {
		return false
	}
	r.prompts++
	saysEnough := len(strings.Fields(m.Text)) > briefPromptWords
	if r.prompts == 1 {
		r.Prompt = m.Text
	} else if saysEnough {
		r.EarlierPrompt = m.Text
	}
	return saysEnough || r.prompts == mostPromptsBack
}

func (r *exchangeReader) takeLater(m sessions.Message) error {
	if r.isReply(m) {
		r.Said = strings.Clone(m.Text)
	}
	if r.Said != "" || m.StartsTurn {
		return sessions.ErrStop
	}
	return nil
}

// visitDialogueBackwards visits copies of the prompts and replies in the lines before an offset, the latest first.
func visitDialogueBackwards(ctx context.Context, f sessions.Transcript, offset int64, visit func(sessions.Message) (done bool)) error {
	for end := min(offset, f.Size()); end > 0; {
		start, err := sessions.LineStart(f, 0, end-exchangeWindow)
		if err != nil {
			return err
		}
		var window []sessions.Message
		err = f.Messages(start, end, dialogueOnly(), func(m sessions.Message) error {
			if m.StartsTurn || m.Kind == sessions.Reply {
				window = append(window, m.Clone(sessions.MaxLine))
			}
			return ctx.Err()
		})
		if err != nil {
			return err
		}
		for _, m := range slices.Backward(window) {
			if visit(m) {
				return nil
			}
		}
		end = start
	}
	return nil
}
