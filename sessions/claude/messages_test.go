package claude_test

import (
	"fmt"
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/rawjson"
	"ccs/sessions"
	"ccs/sessions/claude"
)

func userLine(text, more string) string {
	return `{"type":"user","message":{"content":` + rawjson.Quote(text) + `}` + more + "}\n"
}

func assistantLine(blocks string) string {
	return `{"type":"assistant","message":{"content":[` + blocks + "]}}\n"
}

func queueLine(operation, more string) string {
	return `{"type":"queue-operation","operation":"` + operation + `"` + more + "}\n"
}

func enqueueLine(text string) string { return queueLine("enqueue", `,"content":`+rawjson.Quote(text)) }

func attachmentLine(text, origin string) string {
	return `{"type":"attachment","attachment":{"type":"queued_command","origin":{"kind":"` + origin + `"},"prompt":` +
		rawjson.Quote(text) + "}}\n"
}

// readLineByLine describes each message. It reads one line at a time, as a page or a search may.
func readLineByLine(t *testing.T, transcript string, options sessions.ReadOptions) string {
	var described []string
	var offset int64
	for line := range strings.Lines(transcript) {
		end := offset + int64(len(line))
		Must(t, claude.Format.Messages(sessions.InMemory(transcript), offset, end, options, func(m sessions.Message) error {
			kind := m.Kind.String()
			if m.FromSubagent {
				kind = "subagent's " + kind
			}
			described = append(described, strings.TrimSpace(fmt.Sprint(kind, " ", m.Label()))+": "+m.Text)
			return nil
		}))
		offset = end
	}
	return strings.Join(described, " | ")
}

func TestAPromptTypedDuringATurnIsShownAndCountedOnce(t *testing.T) {
	reply := assistantLine(`{"type":"text","text":"ok"}`)
	removed := queueLine("remove", "")
	absorbed := queueLine("remove", `,"reason":"absorbed_mid_turn"`)
	for name, c := range map[string]struct{ records, want string }{
		"with no attachment":   {records: enqueueLine("a") + reply + removed, want: "reply: ok | prompt: a"},
		"two at once":          {records: enqueueLine("a") + enqueueLine("b") + removed + removed, want: "prompt: a | prompt: b"},
		"attachment after":     {records: enqueueLine("a") + absorbed + attachmentLine("a", "human"), want: "prompt: a"},
		"attachment before":    {records: enqueueLine("a") + attachmentLine("a", "human") + absorbed, want: "prompt: a"},
		"taken back":           {records: enqueueLine("a") + queueLine("popAll", "") + enqueueLine("b") + removed, want: "prompt: b"},
		"cancelled":            {records: enqueueLine("a") + queueLine("remove", `,"reason":"cancelled"`)},
		"the same words twice": {records: enqueueLine("a") + removed + enqueueLine("a") + removed, want: "prompt: a | prompt: a"},
		"one starts a turn": {
			records: enqueueLine("a") + enqueueLine("b") + reply + queueLine("dequeue", "") + userLine("a", "") + reply + removed,
			want:    "reply: ok | prompt: a | reply: ok | prompt: b",
		},
		"left in the queue by an earlier run": {
			records: enqueueLine("a") + reply + userLine("c", "") + enqueueLine("b") + removed,
			want:    "reply: ok | prompt: c | prompt: b",
		},
	} {
		t.Run(name, func(t *testing.T) {
			Equal(t, readLineByLine(t, c.records, sessions.ReadOptions{}), c.want)
			facts, _ := factsOf(t, c.records)
			Equal(t, int(facts.Prompts), strings.Count(c.want, "prompt:"))
		})
	}
}

func TestWhoSpokeAndWhatWasSaid(t *testing.T) {
	teammates := `<teammate-message teammate_id="ann" summary="s">\ndone\n</teammate-message>` +
		`<teammate-message teammate_id="bo">me too</teammate-message>`
	for want, records := range map[string]string{
		"prompt: /audit":                        userLine(auditCommand, "") + userLine("the command's text", `,"isMeta":true`),
		"notice: Operation stopped by hook: no": userLine("Operation stopped by hook: no", ""),
		"command: /model": userLine(
			"<command-name>/model</command-name><command-message>model</command-message>", ""),
		"prompt: trace why":                           userLine(`<pasted_content id="1">trace</pasted_content id="1"> why`, ""),
		"report From ann: done\n\nFrom bo:\n\nme too": userLine(strings.ReplaceAll(teammates, `\n`, "\n"), ""),
		"report From api: hi": userLine(`Note: <cross-session-message from="api">hi</cross-session-message>`,
			`,"isMeta":true,"origin":{"kind":"peer"}`),
		"report From another agent: hi": attachmentLine("hi", "peer"),
		"report From a background task: Done\n\nTwo faults": userLine(
			"<task-notification><summary>Done</summary><result>Two faults</result></task-notification>", ""),
		"recap Recap: Next is the exporter.": `{"type":"system","subtype":"away_summary",` +
			`"content":"Next is the exporter. (disable recaps in /config)"}`,
		"toolResult: add an index": assistantLine(
			`{"type":"advisor_tool_result","content":{"type":"advisor_result","text":"add an index"}}`),
		"toolResult: Facts\nhttps://example.org": assistantLine(`{"type":"web_search_tool_result","content":[` +
			`{"type":"web_search_result","title":"Facts","url":"https://example.org","encrypted_content":"AAAA"}]}`),
		"toolResult: no such file": assistantLine(`{"type":"tool_result","content":"<tool_use_error>no such file</tool_use_error>"}`),
		"attachment Attached: document: spec\nrules": assistantLine(
			`{"type":"document","title":"spec","source":{"type":"text","media_type":"text/plain","data":"rules"}}`),
		"attachment Attached: document: (application/pdf)": assistantLine(
			`{"type":"document","source":{"type":"base64","media_type":"application/pdf","data":"AAAA"}}`),
		"attachment Attached: hologram: new words": assistantLine(`{"type":"hologram","id":"x","body":{"says":"new words"}}`),
		"attachment Attached: memo: a note":        `{"type":"memo","id":"x","message":{"role":"user","content":"a note"}}`,
		"attachment Attached: tip: a hint":         `{"type":"attachment","attachment":{"type":"tip","text":"a hint"}}`,
		"attachment Attached: alarm: a warning":    `{"type":"system","subtype":"alarm","content":"a warning"}`,
		"": `{"type":"api-request-blob","message":{"content":"a copy"}}` + "\n" +
			assistantLine(`{"type":"redacted_thinking","data":"AAAA"}`),
	} {
		Equal(t, readLineByLine(t, records, sessions.ReadOptions{}), want)
		facts, _ := factsOf(t, records)
		Equal(t, int(facts.Prompts), strings.Count(want, "prompt:"))
	}
}

func TestARelayedSubagentIsReadUnlessItHasItsOwnFile(t *testing.T) {
	inner := strings.TrimSpace(assistantLine(`{"type":"text","text":"found it"}`))
	record := `{"type":"progress","data":{"type":"agent_progress","agentId":"a1","message":` + inner + "}}\n"
	Equal(t, readLineByLine(t, record, sessions.ReadOptions{}), "subagent's reply: found it")
	Equal(t, readLineByLine(t, record, sessions.ReadOptions{HasOwnFile: func(id string) bool { return id == "a1" }}), "")
}
