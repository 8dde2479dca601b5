package app_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"ccs/demo"
	"ccs/internal/app"
	. "ccs/internal/fixture"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// growingFile is a transcript in memory, which counts the bytes that are read from it.
type growingFile struct {
	content   string
	bytesRead int
}

func (f *growingFile) Open(string) (sessions.File, error) { return f, nil }

func (f *growingFile) Size() int64 { return int64(len(f.content)) }

func (f *growingFile) Close() error { return nil }

func (f *growingFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := strings.NewReader(f.content).ReadAt(p, offset)
	f.bytesRead += n
	return n, err
}

func conversationIn(f *growingFile) app.Conversation {
	return app.Conversation{Session: &sessions.Session{ID: "id", Format: claude.Format, Source: f}}
}

func TestAnOutlineReadsOnlyWhatItNeeds(t *testing.T) {
	const turns, littleRead = 100, 200 << 10
	a := new(app.App)
	transcript := demo.New(1, "/code", time.Now())
	for turn := range turns {
		transcript.Prompt(fmt.Sprint("Prompt ", turn+1)).Bash("make", strings.Repeat("output ", 10_000)).Reply("Done.")
	}
	file := &growingFile{content: string(transcript.Bytes())}
	c := conversationIn(file)

	start, err := a.Outline(t.Context(), c, 1000)
	Must(t, err)
	Equal(t, start.Complete, false)
	Equal(t, file.bytesRead < len(file.content)/2, true)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = a.Outline(cancelled, c, app.WholeOutline)
	Equal(t, errors.Is(err, context.Canceled), true)

	whole, err := a.Outline(t.Context(), c, app.WholeOutline)
	Must(t, err)
	Equal(t, len(whole.Turns), turns)
	for i, turn := range whole.Turns {
		Equal(t, turn.Words, fmt.Sprint("Prompt ", i+1))
		Equal(t, whole.At(turn.Offset-1).Number, i)
	}

	beforeRewind := transcript.LastUUID()
	transcript.Prompt("One way").Reply("Done.").RewindTo(beforeRewind).Prompt("Another way")
	// The client's lines arrive in pieces.
	for grown := transcript.Bytes(); len(file.content) < len(grown); {
		file.content = string(grown[:min(len(file.content)+300, len(grown))])
		file.bytesRead = 0
		whole, err = a.Outline(t.Context(), c, app.WholeOutline)
		Must(t, err)
		Equal(t, file.bytesRead < littleRead, true)
	}
	Equal(t, len(whole.Turns), turns+2)
	Equal(t, whole.Turns[turns].Rewound, false)
	Equal(t, whole.Turns[turns+1].Rewound, true)
}

func TestAnOutlineNoticesThatItsTranscriptWasRewritten(t *testing.T) {
	a := new(app.App)
	transcript := demo.New(1, "/code", time.Now()).Prompt("Use hunter2").Bash("make", strings.Repeat("output ", 2000))
	file := &growingFile{content: string(transcript.Bytes())}
	c := conversationIn(file)
	previous := "hunter2"
	for i, word := range []string{"hunter2", "*******", "[a longer mask]", "[x]"} {
		file.content = strings.ReplaceAll(file.content, previous, word)
		previous = word
		c.Bytes = file.Size()
		c.ModTime = time.Unix(int64(i), 0)
		outline, err := a.Outline(t.Context(), c, app.WholeOutline)
		Must(t, err)
		Equal(t, outline.Turns[0].Words, "Use "+word)
	}
}

func TestATurnIsFoundAsPeopleTypeIt(t *testing.T) {
	a := new(app.App)
	transcript := demo.New(1, "/code", time.Now())
	for _, day := range []int{1, 2, 5} {
		transcript.Now = time.Date(2020, 3, day, 9, 30, 20, 0, time.Local)
		transcript.Prompt("Go on").Reply("Done.")
	}
	c := conversationIn(&growingFile{content: string(transcript.Bytes())})
	c.LastActiveAt = time.Date(2020, 3, 5, 11, 0, 0, 0, time.Local)
	for typed, want := range map[string]int{
		"2": 2, " #2 ": 2, "Turn 3": 3, "Last": 3, "2020-03-01 09:30": 1, "March 2020": 1,
		"20200302": 2, "3 Mar 2020": 3, "2020-03-05 10:30": 3,
	} {
		turn, err := a.FindTurn(t.Context(), c, typed)
		Must(t, err)
		Equal(t, turn.Number, want)
	}
	for typed, want := range map[string]string{
		"0": "counted from 1", "4": "the session has 3", "2020-02-29": "before the session began",
		"2020-03-06": "after the session was last active", "1/3/2020": "could be", "soon": "not a date",
	} {
		_, err := a.FindTurn(t.Context(), c, typed)
		Fails(t, err, want)
	}
}
