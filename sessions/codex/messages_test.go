package codex_test

import (
	"fmt"
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/sessions"
	"ccs/sessions/codex"
)

func editsOf(t *testing.T, content string) string {
	const name = "sessions/rollout-2026-03-01T09-00-00-019ca8a0-0000-7000-8000-000000000001.jsonl"
	dir := t.TempDir()
	write(t, dir, name, content)
	var edits strings.Builder
	for _, listed := range list(t, dir) {
		s := sessions.Session{Folder: listed.Folder, Format: codex.Agent, Source: listed.Source}
		Must(t, s.Edits(func(edit sessions.FileEdit) error {
			for _, e := range edit.Edits {
				fmt.Fprintf(&edits, "%s %q %q created=%t rewound=%t\n", edit.File, e.Old, e.New, edit.Created, edit.Rewound)
			}
			return nil
		}))
	}
	return edits.String()
}

func item(members string) string { return `{"type":"item_completed","item":{` + members + "}}" }

func TestPaginated(t *testing.T) {
	r := newRollout().
		Line("response_item", `{"type":"message","role":"user","content":[{"text":"<environment_context>"}]}`).
		Prompt("Fix the retry bug").Think("hmm").Edit("a.go", "old", "new").
		Line("event_msg", item(`"type":"FileChange","id":"x","changes":{"/b.go":{"type":"add","content":"b"}},"status":"declined"`)).
		Command("git commit -m Fix", "[main 1a2b3c4] Fix\n").Reply("done").
		Line("event_msg", item(`"type":"CommandExecution","command":["ls","a b"],"source":"user_shell","aggregated_output":"c"`)).
		Line("event_msg", item(`"type":"CommandExecution","id":"y","command":["bash","-lc","false"],"exit_code":1`)).
		Line("compacted", `{"message":"so far","replacement_history":[{"role":"user","content":[{"text":"Fix the retry bug"}]}]}`).
		Line("event_msg", item(`"type":"Novelty","id":"z","note":{"text":"kept"}`)).
		Line("event_msg", `{"type":"thread_settings_applied","thread_settings":{"cwd":"/code/renamed"}}`)
	f := sessions.InMemory(r.String())
	Equal(t, story(t, f), `prompt: Fix the retry bug
thinking: hmm
toolCall: /code/api/a.go
toolResult: Updated
toolCall: /b.go
toolResult:  (failed)
toolCall: git commit -m Fix
toolResult: [main 1a2b3c4] Fix
reply: done
command: !ls 'a b'
commandOutput: c
toolCall: false
toolResult:  (failed)
compaction: so far
attachment: kept`)
	checkAnyStart(t, f)
	Equal(t, editsOf(t, r.String()), `/code/api/a.go "old\n" "new\n" created=false rewound=false`+"\n")
	facts, tokens := factsOf(t, f)
	Equal(t, tokens, 3*requestTokens)
	Equal(t, fmt.Sprint(facts.FirstDir, " ", facts.Dir(), " ", facts.Branch, " ", facts.Model), "/code/api /code/renamed main gpt-5.5")
	Equal(t, fmt.Sprint(facts.Shipped.Commits), "[1a2b3c4 Fix]")
}

const parentMeta = `session_meta {"id":"019ca8a0-0000-7000-8000-000000000001","cwd":"/code/api","source":"cli"}`

func TestLegacy(t *testing.T) {
	content := legacy(parentMeta,
		`event_msg {"type":"user_message","message":"<user_instructions>","kind":"user_instructions"}`,
		`response_item {"type":"message","role":"user","content":[{"text":"one"}]}`,
		`event_msg {"type":"user_message","message":"one"}`,
		`event_msg {"type":"token_count","info":null}`,
		`response_item {"type":"function_call","name":"exec_command","arguments":"{\"cmd\":\"git commit -m Fix\"}","call_id":"c1"}`,
		`response_item {"type":"function_call_output","call_id":"c1","output":"Exit code: 0\nOutput:\n[main 1a2b3c4] Fix\n"}`,
		tokenCount(10, 10), tokenCount(10, 10),
		`event_msg {"type":"user_message","message":"two"}`,
		`turn_context {"cwd":"/code/api/sub","model":"gpt-5"}`,
		`response_item {"type":"custom_tool_call","name":"apply_patch","call_id":"c2",`+
			`"input":"*** Begin Patch\n*** Update File: ../a.go\n@@ func\n-old\n+new\n*** Add File: b.go\n+b\n++\n*** End Patch"}`,
		`event_msg {"type":"patch_apply_end","call_id":"c2","changes":{"/code/api/sub/b.go":{"type":"add","content":"b\n+\n"}}}`,
		`response_item {"type":"custom_tool_call_output","call_id":"c2",`+
			`"output":[{"text":"Success. Updated the following files:\nA b.go\nM ../a.go\n"}]}`,
		`event_msg {"type":"user_message","message":"three"}`,
		`event_msg {"type":"thread_rolled_back","num_turns":1}`,
		`event_msg {"type":"thread_rolled_back","num_turns":1}`,
		`event_msg {"type":"user_message","message":"two again"}`,
		`event_msg {"type":"agent_message","message":"done"}`, tokenCount(30, 20))
	f := sessions.InMemory(content)
	Equal(t, story(t, f), `prompt: one
toolCall: git commit -m Fix
toolResult: [main 1a2b3c4] Fix
prompt: two
toolCall: /code/api/sub/b.go
toolCall: /code/api/a.go
toolResult: A b.go
toolResult: M ../a.go
prompt: three
notice: [Turns taken back by user]
notice: [Turns taken back by user]
prompt: two again (rewound)
reply: done`)
	checkAnyStart(t, f)
	Equal(t, editsOf(t, content), `/code/api/sub/b.go "" "b\n+\n" created=true rewound=true
/code/api/a.go "old\n" "new\n" created=false rewound=true
`)
	facts, tokens := factsOf(t, f)
	Equal(t, tokens, 30)
	Equal(t, fmt.Sprint(facts.Shipped.Commits), "[1a2b3c4 Fix]")
}

func TestLegacyForkCountsOnlyItsOwnTokensHoweverItIsRead(t *testing.T) {
	content := legacy(`session_meta {"id":"019ca8b0-0000-7000-8000-000000000002","forked_from_id":"x"}`, parentMeta,
		`event_msg {"type":"task_started","turn_id":"019ca8a1-0000-7000-8000-000000000003"}`, tokenCount(10, 10),
		`event_msg {"type":"task_started","turn_id":"019ca8b1-0000-7000-8000-000000000004"}`, tokenCount(10, 10), tokenCount(30, 20))
	whole, tokens := factsOf(t, sessions.InMemory(content))
	Equal(t, tokens, 20)
	inherited := content[:codex.Agent.(sessions.Heir).InheritedBytes(&whole)]
	Equal(t, strings.Count(inherited, "\n"), 4)
	for cut := range len(content) - 1 {
		facts, tokens := factsOf(t, sessions.InMemory(content[:cut]))
		details, err := codex.Agent.ReadFacts(&facts, sessions.InMemory(content))
		Must(t, err)
		for _, usage := range details.Usage {
			tokens += usage.Tokens.Total()
		}
		Equal(t, tokens, 20)
		Equal(t, fmt.Sprint(facts), fmt.Sprint(whole))
	}
}

func TestOldestFormat(t *testing.T) {
	f := sessions.InMemory(`{"id":"c67fd031-0000-4000-8000-000000000001","timestamp":"2026-03-01T09:00:00.000Z","git":{"branch":"old"}}
{"record_type":"state"}
{"type":"message","role":"user","content":[{"type":"input_text","text":"<environment_context>\n <cwd>/code/api</cwd>"}]}
{"type":"message","role":"user","content":[{"type":"input_text","text":"List the files"}]}
{"type":"reasoning","summary":[{"type":"summary_text","text":"hmm"}]}
{"type":"function_call","name":"shell","arguments":"{\"command\":[\"bash\",\"-lc\",\"ls\"]}","call_id":"c"}
{"type":"function_call_output","call_id":"c","output":"{\"output\":\"no\",\"metadata\":{\"exit_code\":2}}"}
{"type":"message","role":"assistant","content":[{"type":"output_text","text":"None."}]}
`)
	Equal(t, story(t, f), "prompt: List the files\nthinking: hmm\ntoolCall: ls\ntoolResult: no (failed)\nreply: None.")
	checkAnyStart(t, f)
	facts, _ := factsOf(t, f)
	Equal(t, fmt.Sprint(facts.Dir(), " ", facts.Branch, " ", facts.Prompts), "/code/api old 1")
	Equal(t, facts.Started, start.UnixMilli())
}

func TestTornLineCostsOnlyItself(t *testing.T) {
	torn := legacy(`event_msg {"type":"agent_message","message":"lost {a}"}`)
	next := legacy(`event_msg {"type":"agent_message","message":"kept"}`)
	for cut := 1; cut < len(torn)-1; cut++ {
		for _, between := range []string{"", "\n", "\x00\x00"} {
			f := sessions.InMemory(legacy(parentMeta) + torn[:cut] + between + next)
			Contains(t, story(t, f), "reply: kept")
			facts, _ := factsOf(t, f)
			Equal(t, facts.Damaged, 1)
		}
	}
}

func TestRecordsMayBeLaidOutOtherwise(t *testing.T) {
	f := sessions.InMemory(`{"payload": {"item": {"content": [{"text": "hi"}], "type": "UserMessage"}, "type": "item_completed"},` +
		` "type": "event_msg", "ordinal": 1}`)
	Equal(t, story(t, f), "prompt: hi")
}

func FuzzReading(f *testing.F) {
	f.Add(legacy(parentMeta, tokenCount(1, 1), `response_item {"type":"custom_tool_call","name":"apply_patch",`+
		`"input":"*** Begin Patch\n*** Update File: a\n@@\n-a\n\n\\\n*** Move to: b"}`))
	f.Add(`{"timestamp":"","ordinal":1,"type":"event_msg","payload":` +
		item(`"type":"FileChange","changes":{"a":{"unified_diff":"@@ -1 +1 @@\n-a"}}`) + "}\n")
	f.Fuzz(func(t *testing.T, content string) {
		story(t, sessions.InMemory(content))
		facts, _ := factsOf(t, sessions.InMemory(content))
		Equal(t, facts.Read <= int64(len(content)), true)
	})
}
