package claude_test

import (
	"errors"
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// endless is a file that is one line of x.
type endless struct{}

func (endless) ReadAt(p []byte, _ int64) (int, error) {
	// The reader reuses its buffer, so it seldom needs filling again.
	if p[0] != 'x' || p[len(p)-1] != 'x' || strings.Contains(text.View(p), "\n") {
		copy(p, strings.Repeat("x", len(p)))
	}
	return len(p), nil
}

func TestALinePastTheLimitIsRefusedBeforeItIsHeld(t *testing.T) {
	err := sessions.Lines(endless{}, 0, 1<<40, func(sessions.Line) error { return errors.New("visited") })
	Fails(t, err, "longer than the limit of 512 MB")
}

func TestPagesMeetWithoutGapOrOverlap(t *testing.T) {
	transcript := start()
	for range 300 {
		transcript.Prompt("question").Bash("ls", strings.Repeat("x", 3000))
	}
	f := sessions.Transcript{File: sessions.InMemory(string(transcript.Bytes())), Format: claude.Format}
	size := sessions.PageSize{Messages: 50, Text: 10}
	forward, backward := 0, 0
	for offset := int64(0); offset < f.Size(); {
		page, err := f.PageAfter(offset, size)
		Must(t, err)
		offset = page.To
		forward += len(page.Messages)
	}
	for offset := f.Size(); offset > 0; {
		page, err := f.PageBefore(offset, size)
		Must(t, err)
		offset = page.From
		backward += len(page.Messages)
	}
	Equal(t, forward, 900)
	Equal(t, backward, 900)
}
