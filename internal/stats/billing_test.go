package stats_test

import (
	"fmt"
	"strings"
	"testing"

	"ccs/internal/catalog"
	"ccs/internal/config"
	. "ccs/internal/fixture"
	"ccs/internal/stats"
	"ccs/sessions"
)

const (
	transcript = "projects/p/s.jsonl"
	subagent   = "projects/p/s/subagents/agent-a.jsonl"
	callLog    = "projects/p/s/subagents/model-calls/calls.jsonl.record"
)

// record makes a line of a transcript. members is more of its JSON.
func record(kind, uuid, members string) string {
	return fmt.Sprintf(`{"type":%q,"uuid":%q,"cwd":"/code","timestamp":"2027-01-01T12:00:00Z",%s}`+"\n", kind, uuid, members)
}

func prompt(uuid string) string { return record("user", uuid, `"message":{"content":"go on"}`) }

func toolResult(uuid string) string {
	return record("user", uuid, `"message":{"content":[{"type":"tool_result","tool_use_id":"t","content":"done"}]}`)
}

func reply(uuid, model, usage string) string {
	return record("assistant", uuid, fmt.Sprintf(`"message":{"id":"shared","model":%q,"usage":{%s}}`, model, usage))
}

// gatewayReply is a line of a reply. All have the same message id.
func gatewayReply(uuid string, input, output int) string {
	return reply(uuid, "claude-haiku-4-5", fmt.Sprintf(`"input_tokens":%d,"output_tokens":%d`, input, output))
}

func relayed(uuid, line string) string {
	return record("progress", uuid, `"data":{"message":`+strings.TrimSpace(line)+"}")
}

type file struct{ name, lines string }

// readLineByLine writes the files a line at a time, and has a new process read each line.
// It checks that this gives the same as reading everything at once, and returns the report and the first session.
func readLineByLine(t *testing.T, files ...file) (stats.Report, *sessions.Session) {
	t.Helper()
	growing := New(t)
	whole := New(t)
	for _, f := range files {
		whole.Write(f.name, f.lines)
		growing.Write(f.name, "")
		for line := range strings.Lines(f.lines) {
			growing.Append(f.name, line)
			read(t, growing)
		}
	}
	report, session := read(t, growing)
	wantReport, wantSession := read(t, whole)
	Equal(t, describeModels(report), describeModels(wantReport))
	Equal(t, fmt.Sprint(session.Spend), fmt.Sprint(wantSession.Spend))
	return report, session
}

func read(t *testing.T, w *World) (report stats.Report, session *sessions.Session) {
	t.Helper()
	c := catalog.New(w.Home)
	defer c.Close()
	report, err := stats.Compute(t.Context(), c, catalog.Filter{}, nil)
	Must(t, err)
	Must(t, c.WithUsage(t.Context(), func(table catalog.UsageTable) error {
		for _, s := range table.Sessions {
			if s.ID == "s" {
				session = s
			}
		}
		return nil
	}))
	return report, session
}

func describeModels(report stats.Report) string {
	var rows []string
	for _, model := range report.Models {
		rows = append(rows, fmt.Sprintf("%s %d $%.4f", model.Name, model.Tokens.Total(), model.USD))
	}
	return strings.Join(rows, "; ")
}

func TestEachPartOfAReplyHasItsOwnPrice(t *testing.T) {
	const advisor = `{"type":"advisor_message","model":"claude-opus-5-6","input_tokens":1000000}`
	const short, long = `{"type":"message","input_tokens":60000}`, `{"type":"message","input_tokens":120000}`
	const haiku = "claude-haiku-5-5"
	for _, c := range []struct{ name, lines, want string }{
		{
			name: "advisors share the region but not the speed",
			lines: reply("1", "claude-opus-5-5", `"input_tokens":1000000`) +
				reply("2", "claude-opus-5-5", `"input_tokens":1000000,"output_tokens":1,"speed":"fast","inference_geo":"us",`+
					`"iterations":[`+advisor+","+advisor+"]"),
			want: "claude-opus-5-5-fast 1000001 $8.8000; claude-opus-5-6 2000000 $8.8000",
		},
		{
			name:  "a prompt at the limit is short",
			lines: reply("1", haiku, `"input_tokens":1000,"cache_read_input_tokens":99000,"output_tokens":1000`),
			want:  haiku + " 101000 $0.0016",
		},
		{
			name:  "cached tokens make a prompt long",
			lines: reply("1", haiku, `"input_tokens":1000,"cache_read_input_tokens":99001,"output_tokens":1000`),
			want:  haiku + " 101001 $0.0080",
		},
		{
			name:  "each request has its own tier",
			lines: reply("1", haiku, `"input_tokens":60000`) + reply("2", haiku, `"input_tokens":180000,"iterations":[`+short+","+long+"]"),
			want:  haiku + " 180000 $0.0660",
		},
		{
			name: "searches by the server",
			lines: reply("1", haiku, `"input_tokens":1`) +
				reply("2", haiku, `"input_tokens":1,"server_tool_use":{"web_search_requests":2}`),
			want: haiku + " 1 $0.0200",
		},
		{
			name:  "searches by the client's tool",
			lines: record("user", "1", `"toolUseResult":{"query":"go","results":[],"searchCount":3}`),
			want:  "web search 0 $0.0300",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			fork := file{name: "projects/p/fork.jsonl", lines: c.lines}
			report, session := readLineByLine(t, file{name: transcript, lines: c.lines}, fork)
			Equal(t, describeModels(report), c.want)
			Equal(t, config.Prices(nil).Rates().Cost(session.Spend...).String(), report.Cost.String())
		})
	}
}

func TestRepliesThatShareAnIDCountApart(t *testing.T) {
	firstTurn := prompt("p1") + gatewayReply("a1", 0, 1) + toolResult("r1") + gatewayReply("a2", 100, 2) +
		toolResult("r2") + gatewayReply("a3", 100, 10) + // These three lines are one reply.
		toolResult("r3") + gatewayReply("b1", 200, 1) + gatewayReply("b2", 200, 20)
	secondTurn := prompt("p2") + gatewayReply("c1", 200, 20)
	agentsLines := gatewayReply("d1", 1000, 1) + gatewayReply("d2", 1000, 100) + toolResult("r4") + gatewayReply("e1", 2000, 200)
	relays := relayed("x1", gatewayReply("d2", 1000, 100)) + relayed("x2", gatewayReply("e1", 2000, 200))

	report, session := readLineByLine(t,
		file{name: transcript, lines: firstTurn + secondTurn + relays},
		file{name: subagent, lines: agentsLines},
		file{name: "projects/p/fork.jsonl", lines: firstTurn + prompt("p3") + gatewayReply("f1", 10000, 1000)},
		file{name: "projects/p/other.jsonl", lines: prompt("p4") + gatewayReply("g1", 100, 10)},
	)
	Equal(t, session.Tokens, sessions.Tokens{Input: 3500, Output: 350})
	Equal(t, report.Tokens, sessions.Tokens{Input: 13600, Output: 1360})
}

func TestRequestIDsTellRepliesApartWithinATurn(t *testing.T) {
	line := func(uuid, request string, input int) string {
		return strings.Replace(gatewayReply(uuid, input, 1), "{", `{"requestId":"`+request+`",`, 1)
	}
	lines := line("a1", "first", 100) + toolResult("r1") + line("a2", "first", 150) + toolResult("r2") + line("b1", "second", 150)
	report, _ := readLineByLine(t, file{name: transcript, lines: lines})
	Equal(t, report.Tokens, sessions.Tokens{Input: 300, Output: 2})
}

func TestSideCallsCountOnceUnderTheModelThatWasAsked(t *testing.T) {
	call := func(uuid, source, members string) string {
		return record("attachment", uuid, fmt.Sprintf(`"attachment":{"type":"model_call","source":%q,%s}`, source, members))
	}
	calls := call("1", "compact", `"sent":{"model":"claude-opus-5-6"}`) + prompt("2") +
		call("3", "other", `"sent":{"model":"claude-haiku-4-5"}`) +
		call("4", "compact", `"came":{"usage":{"input_tokens":1000000}}`) +
		call("5", "other", `"came":{"usage":{"output_tokens":1000}}`)
	report, session := readLineByLine(t,
		file{name: transcript, lines: prompt("p")},
		file{name: callLog, lines: calls},
		file{name: "projects/p/fork.jsonl", lines: prompt("p")},
		file{name: strings.Replace(callLog, "/s/", "/fork/", 1), lines: calls},
	)
	Equal(t, describeModels(report), "claude-opus-5-6 1000000 $4.0000; claude-haiku-4-5 1000 $0.0050")
	Equal(t, session.Tokens.Total(), 1001000)
}

func TestTheTotalCostIsTheSameEveryTime(t *testing.T) {
	w := New(t)
	for i := range 60 {
		line := strings.Replace(gatewayReply("a", 1+i*i*i*7919, i), "shared", fmt.Sprint("message", i), 1)
		w.Write(fmt.Sprintf("projects/p/s%d.jsonl", i), line)
	}
	first, _ := read(t, w)
	for range 20 {
		again, _ := read(t, w)
		Equal(t, again.USD, first.USD)
	}
}
