package claude_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"ccs/demo"
	. "ccs/internal/fixture"
	"ccs/internal/rawjson"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

var fileOf = sessions.InMemory

func start() *demo.Transcript {
	return demo.New(1, "/code/api", time.Date(2027, 1, 1, 9, 0, 0, 0, time.UTC))
}

func factsOf(t testing.TB, text string) (f sessions.Facts, details claude.Details) {
	details, err := claude.ReadOn(&f, fileOf(text))
	Must(t, err)
	return f, details
}

func TestTitles(t *testing.T) {
	text := func(s string) string { return `{"type":"text","text":` + rawjson.Quote(s) + "}" }
	for want, transcript := range map[string]*demo.Transcript{
		"Custom":          start().Prompt("first").Rename("Old").Rename("Custom").Title("AI"),
		"AI":              start().Prompt("first").Title("AI").Rename("Cleared").Meta("custom-title", `"customTitle":""`),
		"last":            start().Prompt("first").Meta("last-prompt", `"lastPrompt":"last"`).Meta("last-prompt", `"lastPrompt":"/exit"`),
		"real":            start().User(`"<local-command-caveat>x</local-command-caveat>"`, "").Prompt("<command-name>/clear</command-name>").Prompt("real"),
		"after a caveat":  start().Prompt("Caveat: The messages below were made").Prompt("[Request interrupted by user]").Prompt("after a caveat"),
		"beside the ide":  start().User("["+text("<ide_opened_file>a.go</ide_opened_file>")+","+text("beside the ide")+"]", ""),
		"Add tar support": start().Prompt("Implement the following plan:\n\n# Add tar support\n\nSteps"),
		"/review 12":      start().Prompt("<command-message>review</command-message>\n<command-name>/review</command-name><command-args>12</command-args>"),
		"not meta":        start().User(`"injected"`, `,"isMeta":true`).Compact("summary").Prompt("not meta"),
		"red and clean":   start().Prompt("\x1b[31mred\x1b[0m\x1b]0;title\a and\n\t\u202eclean\x07"),
		"<div> is broken": start().Prompt("<div> is broken"),
		"lone \ufffd":     start().User(`"lone \ud83d"`, ""),
	} {
		f, _ := factsOf(t, string(transcript.Bytes()))
		Equal(t, f.Title("", ""), want)
	}
}

func TestTheDirectoryIsTheLastRelocationOrElseTheFirstCwd(t *testing.T) {
	transcript := start().Meta("mode", `"nested":{"cwd":"/wrong"}`).Prompt("one")
	transcript.Dir = "/code/api/sub"
	f, _ := factsOf(t, string(transcript.Prompt("two").Bytes()))
	Equal(t, f.Dir(), "/code/api")
	f, _ = factsOf(t, string(transcript.Meta("relocated", `"relocatedCwd":"/a"`).Meta("relocated", `"relocatedCwd":"/b"`).Bytes()))
	Equal(t, f.Dir(), "/b")
}

func TestDamagedLinesGiveUpWhatTheyHold(t *testing.T) {
	lines := strings.SplitAfter(string(start().Prompt(`one {"x"} \`).Prompt("two\u2028lines").Bytes()), "\n")
	one, two := lines[0], lines[1]
	type counts struct{ prompts, damaged int64 }
	for text, want := range map[string]counts{
		strings.TrimSpace(one) + two:                         {2, 0},
		one + strings.TrimSpace(two):                         {2, 0},
		"\ufeff" + strings.ReplaceAll(one+two, "\n", "\r\n"): {2, 0},
		one + strings.Repeat("\x00", 300<<10) + two:          {2, 0},
		one + "\n\nnot json\n[1]\n" + two:                    {2, 2},
		strings.ReplaceAll(one+two, `":`, `" : `):            {2, 0},
		one + two[:40]: {1, 0},
	} {
		f, _ := factsOf(t, text)
		Equal(t, counts{f.Prompts, f.Damaged}, want)
	}
	for cut := 1; cut < len(one)-1; cut++ {
		f, _ := factsOf(t, one[:cut]+two)
		Equal(t, counts{f.Prompts, f.Damaged}, counts{1, 1})
		Equal(t, f.FirstPrompt, "two lines")
	}
}

func TestReadingOnInPiecesEqualsReadingAtOnce(t *testing.T) {
	whole := string(start().Prompt("one").Think("hm").Bash("ls", strings.Repeat("long ", 200<<10)).Reply("done").Title("T").Bytes())
	want, _ := factsOf(t, whole)
	var f sessions.Facts
	for end := 0; end < len(whole); end += 1 + end/3 {
		_, err := claude.ReadOn(&f, fileOf(whole[:end]))
		Must(t, err)
	}
	_, err := claude.ReadOn(&f, fileOf(whole))
	Must(t, err)
	Equal(t, [...]int64{f.Read, f.Entries, f.Active, f.Damaged}, [...]int64{want.Read, want.Entries, want.Active, 0})
}

func TestUsageCountsAMessageOnceWithItsLastLine(t *testing.T) {
	line := func(id, model string, output string) string {
		return `{"type":"assistant","message":{"id":"` + id + `","model":"` + model + `","usage":{"input_tokens":5,"output_tokens":` + output + "}}}"
	}
	_, details := factsOf(t, strings.Join([]string{
		line("a", "m", "1"), `{"type":"user"}`, line("a", "m", "30"), line("s", "<synthetic>", "9"),
		`{"type":"progress","data":{"message":` + line("b", "m", "7") + "}}",
	}, "\n"))
	Equal(t, len(details.Usage), 2)
	Equal(t, details.Usage[0].Tokens, sessions.Tokens{Input: 5, Output: 30})
	Equal(t, details.Usage[1].Tokens, sessions.Tokens{Input: 5, Output: 7})
}

func TestActiveTimeLeavesOutPausesAndStepsBack(t *testing.T) {
	var text string
	for _, at := range []string{"09:00", "09:03", "08:59", "09:04", "15:00", "15:01"} {
		text += `{"type":"user","timestamp":"2027-01-01T` + at + `:00Z"}` + "\n"
	}
	f, _ := factsOf(t, text)
	Equal(t, time.Duration(f.Active)*time.Millisecond, 5*time.Minute)
	Equal(t, time.UnixMilli(f.Started).UTC().Format("15:04"), "08:59")
}

// endless is a file that is one line of x.
type endless struct{}

func (endless) ReadAt(p []byte, _ int64) (int, error) {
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
	f := sessions.Transcript{File: fileOf(string(transcript.Bytes())), Format: claude.Format}
	size := sessions.PageSize{Messages: 50, Text: 10}
	forward, backward := 0, 0
	for offset := int64(0); offset < f.Size(); {
		page, err := f.PageAfter(offset, size)
		Must(t, err)
		offset, forward = page.To, forward+len(page.Messages)
	}
	for offset := f.Size(); offset > 0; {
		page, err := f.PageBefore(offset, size)
		Must(t, err)
		offset, backward = page.From, backward+len(page.Messages)
	}
	Equal(t, [2]int{forward, backward}, [2]int{900, 900})
}
