package claude_test

import (
	"strings"
	"testing"
	"time"

	"ccs/demo"
	. "ccs/internal/fixture"
	"ccs/internal/rawjson"
	"ccs/sessions"
	"ccs/sessions/claude"
)

func start() *demo.Transcript {
	return demo.New(1, "/code/api", time.Date(2027, 1, 1, 9, 0, 0, 0, time.UTC))
}

// factsOf reads a whole transcript.
func factsOf(t testing.TB, content string) (facts sessions.Facts, details sessions.Details) {
	details, err := claude.UpdateFacts(&facts, sessions.InMemory(content))
	Must(t, err)
	return facts, details
}

const auditCommand = "<command-message>audit</command-message>\n<command-name>/audit</command-name>"

func TestTitles(t *testing.T) {
	textBlock := func(s string) string { return `{"type":"text","text":` + rawjson.Quote(s) + "}" }
	for want, transcript := range map[string]*demo.Transcript{
		"Custom": start().Prompt("first").Rename("Old").Rename("Custom").Title("AI"),
		"AI":     start().Prompt("first").Title("AI").Rename("Cleared").Meta("custom-title", `"customTitle":""`),
		"Update the changelog": start().Prompt("Update the changelog").Prompt("ship it").
			Meta("last-prompt", `"lastPrompt":"ship it"`),
		"Fix the slow import": start().Prompt("hello").Prompt("1").Prompt("ok, can you fix the slow import?").
			Prompt("now the slow export"),
		"review pull/12 for races": start().Prompt("review https://example.org/acme/api/pull/12?tab=files for races"),
		"修复登录页面":                   start().Prompt("yes").Prompt("修复登录页面").Prompt("then the other page"),
		"explain this crash": start().
			Prompt("<pasted_content id=\"a\">\nline one\n</pasted_content id=\"a\">\n explain this crash"),
		"/goal simplify billing": start().Prompt("<command-name>/model</command-name>").
			Prompt("<command-name>/goal</command-name><command-args>simplify billing</command-args>").Reply("On it."),
		"": start().Prompt("<command-name>/model</command-name>").
			Prompt("<local-command-stdout>Set model</local-command-stdout>"),
		"why is the upload refused": start().Prompt("$ deploy\nuploading\n403\n\nwhy is the upload refused"),
		"x upload failed":           start().Prompt("• starting\nx upload failed"),
		"/audit":                    start().Prompt(auditCommand).Bash("ls", "").Prompt("fix the second finding"),
		"audit only the parser":     start().Prompt(auditCommand).Prompt("[Request interrupted by user]").Prompt("audit only the parser"),
		"real": start().User(`"<local-command-caveat>x</local-command-caveat>"`, "").
			Prompt("<command-name>/clear</command-name>").Prompt("real"),
		"after a caveat": start().Prompt("Caveat: The messages below were made").Prompt("[Request interrupted by user]").
			Prompt("after a caveat"),
		"beside the ide":  start().User("["+textBlock("<ide_opened_file>a.go</ide_opened_file>")+","+textBlock("beside the ide")+"]", ""),
		"Add tar support": start().Prompt("Implement the following plan:\n\n# Add tar support\n\nSteps"),
		"/review 12": start().Prompt("<command-message>review</command-message>\n" +
			"<command-name>/review</command-name><command-args>12</command-args>"),
		"not meta":        start().User(`"injected"`, `,"isMeta":true`).Compact("summary").Prompt("not meta"),
		"red and clean":   start().Prompt("\x1b[31mred\x1b[0m\x1b]0;title\a and\n\t\u202eclean\x07"),
		"<div> is broken": start().Prompt("<div> is broken"),
		"lone \ufffd":     start().User(`"lone \ud83d"`, ""),
	} {
		facts, _ := factsOf(t, string(transcript.Bytes()))
		Equal(t, facts.Title("", ""), want)
	}
}

func TestTheDirectoryIsTheLastRelocationOrElseTheFirstCwd(t *testing.T) {
	transcript := start().Meta("mode", `"nested":{"cwd":"/wrong"}`).Prompt("one")
	transcript.Dir = "/code/api/sub"
	facts, _ := factsOf(t, string(transcript.Prompt("two").Bytes()))
	Equal(t, facts.Dir(), "/code/api")
	facts, _ = factsOf(t, string(transcript.Meta("relocated", `"relocatedCwd":"/a"`).Meta("relocated", `"relocatedCwd":"/b"`).Bytes()))
	Equal(t, facts.Dir(), "/b")
}

func TestDamagedLinesGiveUpWhatTheyHold(t *testing.T) {
	lines := strings.SplitAfter(string(start().Prompt(`one {"x"} \`).Prompt("two\u2028lines").Bytes()), "\n")
	one, two := lines[0], lines[1]
	type counts struct{ prompts, damaged int64 }
	for content, want := range map[string]counts{
		strings.TrimSpace(one) + two:                         {prompts: 2},
		one + strings.TrimSpace(two):                         {prompts: 2},
		"\ufeff" + strings.ReplaceAll(one+two, "\n", "\r\n"): {prompts: 2},
		one + strings.Repeat("\x00", 300<<10) + two:          {prompts: 2},
		one + "\n\nnot json\n[1]\n" + two:                    {prompts: 2, damaged: 2},
		strings.ReplaceAll(one+two, `":`, `" : `):            {prompts: 2},
		one + two[:40]: {prompts: 1},
	} {
		facts, _ := factsOf(t, content)
		Equal(t, counts{prompts: facts.Prompts, damaged: facts.Damaged}, want)
	}
	for cut := 1; cut < len(one)-1; cut++ {
		facts, _ := factsOf(t, one[:cut]+two)
		Equal(t, counts{prompts: facts.Prompts, damaged: facts.Damaged}, counts{prompts: 1, damaged: 1})
		Equal(t, facts.Topic.Text, "two lines")
	}
}

func TestReadingOnInPiecesEqualsReadingAtOnce(t *testing.T) {
	whole := string(start().Prompt("one").Think("hm").Bash("ls", strings.Repeat("long ", 200<<10)).Reply("done").Title("T").Bytes())
	want, _ := factsOf(t, whole)
	var facts sessions.Facts
	for end := 0; end < len(whole); end += 1 + end/3 {
		_, err := claude.UpdateFacts(&facts, sessions.InMemory(whole[:end]))
		Must(t, err)
	}
	_, err := claude.UpdateFacts(&facts, sessions.InMemory(whole))
	Must(t, err)
	Equal(t, facts.Read, want.Read)
	Equal(t, facts.Records, want.Records)
	Equal(t, facts.Active, want.Active)
	Equal(t, facts.Damaged, 0)
}

func TestUsageCountsAMessageOnceWithItsLastLine(t *testing.T) {
	line := func(id, model string, output string) string {
		return `{"type":"assistant","message":{"id":"` + id + `","model":"` + model + `",` +
			`"usage":{"input_tokens":5,"output_tokens":` + output + "}}}"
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
	var content string
	for _, at := range []string{"09:00", "09:03", "08:59", "09:04", "15:00", "15:01"} {
		content += `{"type":"user","timestamp":"2027-01-01T` + at + `:00Z"}` + "\n"
	}
	facts, _ := factsOf(t, content)
	Equal(t, time.Duration(facts.Active)*time.Millisecond, 5*time.Minute)
	Equal(t, time.UnixMilli(facts.Started).UTC().Format("15:04"), "08:59")
}
