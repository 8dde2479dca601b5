package gemini_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"ccs/demo"
	. "ccs/internal/fixture"
	"ccs/sessions"
	. "ccs/sessions/gemini"
)

var start = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

// story has something of everything that the client writes.
func story() *demo.GeminiChat {
	c := demo.NewGeminiChat(1, "/code/web", start)
	c.Prompt("Raise the upload timeout")
	look := demo.GeminiCommand("cat config.yaml", "timeout: 5")
	look.Thought, look.Text = "Look first.", "I will read it."
	c.Step(look).Step(demo.GeminiEdit("/code/web/config.yaml", "name: web\n", "timeout: 5\n", "timeout: 30\n"))
	c.Step(demo.GeminiCommand("git commit -am Wait", "[main 1a2b3c4] Wait\n 1 file changed")).Reply("Done.")
	for _, prompt := range []string{"First try", "Second try"} {
		c.RewindTo(c.Prompt(prompt))
	}
	c.Prompt("Third try")
	c.Reply("Fine.")
	// More is kept than a reader remembers, or finds in its first step back.
	c.Compress("The story so far", slices.Repeat([]string{"Third try", strings.Repeat("Fine. ", 500)}, Reach)...)
	c.Prompt("Review it")
	c.Subagent("Review config.yaml", "Looks right.").Reply("Looks right.")
	return c.Reply("Nothing found.").Title("Longer uploads")
}

const storyAsRead = `prompt Raise the upload timeout
thinking Planning
Look first.
reply I will read it.
toolCall cat config.yaml
toolResult timeout: 5
toolCall /code/web/config.yaml
toolResult timeout: 30

toolCall git commit -am Wait
toolResult [main 1a2b3c4] Wait
 1 file changed
reply Done.
prompt First try
notice [Turns taken back by user]
rewound prompt Second try
notice [Turns taken back by user]
rewound prompt Third try
reply Fine.
compaction The story so far
prompt Review it
toolCall Review config.yaml
toolResult Looks right.
reply Nothing found.
`

func read(t *testing.T, content string, from, to int, options sessions.ReadOptions) (messages []sessions.Message) {
	t.Helper()
	Must(t, Agent.Messages(sessions.InMemory(content), int64(from), int64(to), options, func(m sessions.Message) error {
		messages = append(messages, m.Clone(1<<20))
		return nil
	}))
	return messages
}

func readAll(t *testing.T, content string) []sessions.Message {
	t.Helper()
	return read(t, content, 0, len(content), sessions.ReadOptions{})
}

func describe(messages []sessions.Message) string {
	var lines strings.Builder
	var rewinds sessions.Rewinds
	for _, m := range messages {
		if rewinds.At(m) {
			lines.WriteString("rewound ")
		}
		said := m.Text
		if m.Kind == sessions.ToolResult {
			said = m.Result.Output
		}
		fmt.Fprintln(&lines, m.Kind, said+m.Call.Argument)
	}
	return lines.String()
}

// factsOf reads a file once at each of its sizes, and returns the tokens too.
func factsOf(t *testing.T, states ...string) (facts sessions.Facts, tokens int64) {
	t.Helper()
	replies := map[uint64]int64{}
	for _, content := range states {
		details, err := Agent.ReadFacts(&facts, sessions.InMemory(content))
		Must(t, err)
		for _, usage := range details.Usage {
			replies[usage.Message] = usage.Tokens.Total()
		}
	}
	for _, total := range replies {
		tokens += total
	}
	return facts, tokens
}

func TestEachPartIsShownOnce(t *testing.T) {
	content := story().Text()
	for name, variant := range map[string]string{
		"as written":  content,
		"CRLF, BOM":   ByteOrderMark + strings.ReplaceAll(content, "\n", "\r\n"),
		"blank lines": strings.ReplaceAll(content, "\n", "\n\n"),
		"spaces":      strings.ReplaceAll(content, `":`, `": `),
		"no last LF":  strings.TrimSuffix(content, "\n"),
	} {
		t.Run(name, func(t *testing.T) {
			Equal(t, describe(readAll(t, variant)), storyAsRead)
			facts, tokens := factsOf(t, variant)
			Equal(t, tokens, story().Tokens)
			Equal(t, [3]int64{facts.Prompts, facts.Replies, facts.Damaged}, [3]int64{5, 7, 0})
			Equal(t, facts.Title("", ""), "Longer uploads")
			Equal(t, facts.Topic.Text, "Raise the upload timeout")
			Equal(t, facts.Shipped.Commits[0].String(), "1a2b3c4 Wait")
		})
	}
}

func TestAnyLineIsAPlaceToStartOrToStop(t *testing.T) {
	content := story().Text()
	wantFacts, wantTokens := factsOf(t, content)
	var lineByLine, filtered []sessions.Message
	offset := 0
	for line := range strings.Lines(content) {
		lineByLine = append(lineByLine, read(t, content, offset, offset+len(line), sessions.ReadOptions{})...)
		isThisLine := sessions.ReadOptions{Lines: func(raw string) bool { return raw == line }}
		filtered = append(filtered, read(t, content, 0, len(content), isThisLine)...)

		// The file grows: it is read in the middle of this line, at its end, and when it is complete.
		for _, size := range []int{offset + len(line)/2, offset + len(line) - 1, offset + len(line)} {
			facts, tokens := factsOf(t, content[:size], content)
			Equal(t, fmt.Sprint(facts), fmt.Sprint(wantFacts))
			Equal(t, tokens, wantTokens)

			early, _ := factsOf(t, content[:size])
			before := read(t, content[:size], 0, int(early.Read), sessions.ReadOptions{})
			Equal(t, describe(append(before, read(t, content, int(early.Read), len(content), sessions.ReadOptions{})...)), storyAsRead)
		}
		offset += len(line)
	}
	Equal(t, describe(lineByLine), storyAsRead)
	Equal(t, describe(filtered), storyAsRead)
}

func TestDamageHidesNothingElse(t *testing.T) {
	lines := slices.Collect(strings.Lines(story().Text()))
	scheduled := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, `"scheduled"`) })
	torn := lines[scheduled][:200]
	for name, junk := range map[string]string{"junk": "\x00\x00oops\n", "torn": torn + "\n", "glued": torn} {
		t.Run(name, func(t *testing.T) {
			content := strings.Join(slices.Insert(slices.Clone(lines), scheduled, junk), "")
			Equal(t, describe(readAll(t, content)), storyAsRead)
			facts, _ := factsOf(t, content)
			Equal(t, facts.Damaged, 1)
		})
	}
}

func TestRecords(t *testing.T) {
	for name, test := range map[string]struct{ lines, want string }{
		"the last text wins": {
			`{"id":"1","type":"gemini","content":"Hel"}` + "\n" + `{"id":"1","type":"gemini","content":"Hello"}`, "reply Hello\n",
		},
		"a notice between versions": {
			`{"id":"1","type":"gemini","content":"Hi"}` + "\n" + `{"id":"2","type":"info","content":"Note"}` + "\n" +
				`{"id":"1","type":"gemini","content":"Hi","tokens":{"total":5}}`, "reply Hi\nnotice Note\n",
		},
		"a list of all messages": {
			`{"id":"1","type":"user","content":"Old"}` + "\n" +
				`{"$set":{"messages":[{"id":"1","type":"user","content":"Old"},{"id":"2","type":"gemini","content":"New"}]}}`,
			"prompt Old\nreply New\n",
		},
		"a listed message that grows": {
			`{"$set":{"messages":[{"id":"1","type":"gemini","content":"Hi"}]}}` + "\n" +
				`{"id":"1","type":"gemini","content":"Hi","tokens":{}}`,
			"reply Hi\n",
		},
		"a compressed session in a new file": {
			`{"id":"1","type":"user","content":"So far"}` + "\n" +
				`{"id":"2","type":"gemini","content":[{"text":"` + Acknowledgement + `"}]}` +
				"\n" + `{"id":"3","type":"user","content":[{"text":"Kept"}]}`, "compaction So far\nprompt Kept\n",
		},
		"referenced files": {
			`{"id":"1","type":"user","content":[{"text":"See @a"},{"text":"a's text"}],"displayContent":[{"text":"See @a"}]}`,
			"prompt See @a\n",
		},
		"injected text": {
			`{"id":"1","type":"user","content":[{"text":"\n<loaded_context>Tabs</loaded_context>"},{"text":"Go"}]}`, "prompt Go\n",
		},
		"unknown things": {
			`{"id":"1","type":"gemini","content":[{"executableCode":{"code":"print(1)"}}]}` + "\n" +
				`{"id":"2","type":"new","content":"Kept"}`,
			"attachment print(1)\nattachment Kept\n",
		},
		"a typed command": {
			`{"id":"1","type":"user","content":` + quoted(ShellOpening+"ls"+ShellMiddle+"\na.go\n```") + "}",
			"command !ls\ncommandOutput a.go\n",
		},
	} {
		t.Run(name, func(t *testing.T) { Equal(t, describe(readAll(t, test.lines)), test.want) })
	}
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func TestShellReports(t *testing.T) {
	type outcome struct {
		output string
		failed bool
	}
	for report, want := range map[string]outcome{
		"Output: (empty)\nProcess Group PGID: 1":                 {},
		"Output: Error: no\nExit Code: 3\nProcess Group PGID: 1": {output: "Error: no\nExit Code: 3", failed: true},
		"Command: ls\nDirectory: (root)\nOutput: a\nError: (none)\nExit Code: 0\nSignal: (none)\n" +
			"Background PIDs: (none)\nProcess Group PGID: 1": {output: "a"},
	} {
		output, failed := ReadShellReport(report)
		Equal(t, outcome{output: output, failed: failed}, want)
	}
}

func TestAnEditHasItsFile(t *testing.T) {
	content := story().Text()
	for _, m := range read(t, content, 0, len(content), sessions.ReadOptions{FileRecords: true}) {
		if file := m.Result.File; file != nil && file.After != nil {
			Equal(t, *file.Before+*file.After, "name: web\ntimeout: 5\nname: web\ntimeout: 30\n")
			Equal(t, fmt.Sprint(file.Hunks), "[{2 2 [-timeout: 5 +timeout: 30]}]")
			return
		}
	}
	t.Fatal("no result has a file")
}

func TestTokensAddUpToTheTotal(t *testing.T) {
	got := TokensIn(`{"input":1000,"output":50,"cached":600,"thoughts":20,"tool":5,"total":1075}`)
	Equal(t, got, sessions.Tokens{Input: 405, Output: 70, CacheRead: 600})
}

func FuzzReading(f *testing.F) {
	for line := range strings.Lines(story().Text()) {
		f.Add(line)
	}
	f.Add(`{"messages":[{"id":"1","type":"user","content":"Q"},{`)
	f.Fuzz(func(t *testing.T, content string) {
		for _, lines := range []string{content, LegacyAsLines([]byte(content))} {
			read(t, lines, 0, len(lines), sessions.ReadOptions{FileRecords: true})
			if facts, _ := factsOf(t, lines); facts.Read > int64(len(lines)) {
				t.Fatalf("read %d bytes of %d", facts.Read, len(lines))
			}
		}
	})
}
