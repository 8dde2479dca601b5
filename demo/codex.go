package demo

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"time"
)

// Rollout builds a made-up file of a Codex session, in the paginated format.
type Rollout struct {
	ID, Dir string
	// Now is the time of the next line.
	Now time.Time

	random  *rand.Rand
	name    string
	lines   strings.Builder
	ordinal int
	turn    string
	// input and output are the running totals of tokens.
	input, output int64
}

// NewRollout begins a session.
func NewRollout(seed uint64, dir string, at time.Time) *Rollout {
	r := &Rollout{Dir: dir, Now: at, random: rand.New(rand.NewPCG(seed, 5))}
	r.ID = r.newID()
	r.begin(r.ID, `"source":"cli"`)
	return r
}

// Fork begins a session that goes on from all that r has so far.
func (r *Rollout) Fork() *Rollout {
	fork := r.branch(r.newID())
	fork.begin(fork.ID, fmt.Sprintf(`"source":"cli","forked_from_id":%q,%s`, r.ID, r.base()))
	return fork
}

// Segment begins the file that the session goes on in once the user has gone back to where r is now.
func (r *Rollout) Segment() *Rollout {
	segment := r.branch(r.ID)
	segment.begin(r.ID+"_"+r.newID(), `"source":"cli",`+r.base())
	return segment
}

// Subagent has the model begin a subagent, and returns that one's file.
func (r *Rollout) Subagent(task string) *Rollout {
	agent := &Rollout{ID: r.newID(), Dir: r.Dir, Now: r.Now, random: r.random}
	agent.begin(agent.ID, fmt.Sprintf(`"parent_thread_id":%q,"source":{"subagent":{"thread_spawn":{"parent_thread_id":%[1]q}}}`, r.ID))
	r.item("CollabAgentToolCall", fmt.Sprintf(`"tool":"spawn_agent","receiver_thread_ids":[%q],"prompt":%s`, agent.ID, quote(task)))
	return agent.Prompt(task)
}

func (r *Rollout) branch(id string) *Rollout {
	return &Rollout{ID: id, Dir: r.Dir, Now: r.Now, random: r.random, ordinal: r.ordinal, input: r.input, output: r.output}
}

func (r *Rollout) base() string {
	stem := strings.TrimSuffix(r.name, ".jsonl")
	thread := stem[len(stem)-len(r.ID):]
	return fmt.Sprintf(`"history_base":{"thread_id":%q,"end_ordinal_exclusive":%d,"end_byte_offset":%d}`, thread, r.ordinal, r.Size())
}

// newID is a UUID of version 7, which starts with the time.
func (r *Rollout) newID() string {
	at := r.Now.UnixMilli()
	return fmt.Sprintf("%08x-%04x-7%03x-8%03x-%012x", at>>16, at&0xffff, r.random.IntN(1<<12), r.random.IntN(1<<12), r.random.Int64N(1<<48))
}

func (r *Rollout) begin(ids, origin string) {
	r.name = r.Now.UTC().Format("sessions/2006/01/02/rollout-2006-01-02T15-04-05-") + ids + ".jsonl"
	r.Line("session_meta", fmt.Sprintf(`{"id":%q,"cwd":%s,"cli_version":"0.177.4",%s,"model_provider":"openai",`+
		`"base_instructions":{"text":%s},"history_mode":"paginated","git":{"branch":"main"}}`, r.ID, quote(r.Dir), origin, systemPrompt()))
}

// Line adds a line with any payload.
func (r *Rollout) Line(kind, payload string) *Rollout {
	at := r.Now.UTC().Format("2006-01-02T15:04:05.000Z")
	fmt.Fprintf(&r.lines, `{"timestamp":%q,"ordinal":%d,"type":%q,"payload":%s}`+"\n", at, r.ordinal, kind, payload)
	r.ordinal++
	r.Now = r.Now.Add(500 * time.Millisecond)
	return r
}

func (r *Rollout) item(kind, members string) {
	r.Line("event_msg", fmt.Sprintf(`{"type":"item_completed","thread_id":%q,"turn_id":%q,"item":{"type":%q,"id":%q,%s}}`,
		r.ID, r.turn, kind, r.newID(), members))
}

// forModel adds the model's copy of something that the screen has as an item.
func (r *Rollout) forModel(kind, members string) {
	r.Line("response_item", fmt.Sprintf(`{"type":%q,"id":%q,%s}`, kind, r.newID(), members))
}

// bill adds a request of 1,000 tokens in, 600 of them cached, and 100 out.
func (r *Rollout) bill() *Rollout {
	const usage = `{"input_tokens":%d,"cached_input_tokens":%d,"output_tokens":%d,"reasoning_output_tokens":0,"total_tokens":%d}`
	r.input += 1000
	r.output += 100
	total := fmt.Sprintf(usage, r.input, r.input*6/10, r.output, r.input+r.output)
	last := fmt.Sprintf(usage, 1000, 600, 100, 1100)
	r.Line("token_usage_record", `{"usage":`+last+`,"thread_token_usage":`+total+"}")
	return r.Line("event_msg",
		`{"type":"token_count","info":{"total_token_usage":`+total+`,"last_token_usage":`+last+`,"model_context_window":258400}}`)
}

// Prompt starts a turn.
func (r *Rollout) Prompt(text string) *Rollout {
	r.turn = r.newID()
	r.Line("event_msg", fmt.Sprintf(`{"type":"task_started","turn_id":%q,"model_context_window":258400}`, r.turn))
	r.Line("turn_context", fmt.Sprintf(`{"turn_id":%q,"cwd":%s,"model":"gpt-5.5"}`, r.turn, quote(r.Dir)))
	r.forModel("message", `"role":"user","content":[{"type":"input_text","text":`+quote(text)+"}]")
	r.item("UserMessage", `"content":[{"type":"text","text":`+quote(text)+"}]")
	return r
}

// Think adds the summary of some reasoning.
func (r *Rollout) Think(text string) *Rollout {
	r.item("Reasoning", `"summary_text":[`+quote(text)+`],"raw_content":[]`)
	r.forModel("reasoning", `"summary":[{"type":"summary_text","text":`+quote(text)+"}]")
	return r
}

// Reply adds an answer.
func (r *Rollout) Reply(text string) *Rollout {
	r.item("AgentMessage", `"content":[{"type":"Text","text":`+quote(text)+"}]")
	r.forModel("message", `"role":"assistant","content":[{"type":"output_text","text":`+quote(text)+"}]")
	return r.bill()
}

// Command adds a command that succeeds.
func (r *Rollout) Command(script, output string) *Rollout {
	call := fmt.Sprintf(`"call_id":%q,`, r.newID())
	r.forModel("function_call", call+`"name":"exec_command","arguments":`+quote(`{"cmd":`+quote(script)+"}"))
	r.item("CommandExecution", fmt.Sprintf(`"command":["/bin/bash","-lc",%s],"cwd":%s,"status":"completed",`+
		`"aggregated_output":%s,"exit_code":0`, quote(script), quote(r.Dir), quote(output)))
	r.forModel("function_call_output", call+`"output":`+quote("Wall time: 0.1 seconds\nProcess exited with code 0\nOutput:\n"+output))
	return r.bill()
}

// Edit replaces some lines of a file, whose path is relative to Dir.
func (r *Rollout) Edit(file, before, after string) *Rollout {
	signed := func(sign, lines string) string {
		return sign + strings.ReplaceAll(strings.TrimSuffix(lines, "\n"), "\n", "\n"+sign) + "\n"
	}
	diff := signed("-", before) + signed("+", after)
	header := fmt.Sprintf("@@ -1,%d +1,%d @@\n", strings.Count(signed("", before), "\n"), strings.Count(signed("", after), "\n"))
	patch := "*** Begin Patch\n*** Update File: " + file + "\n@@\n" + diff + "*** End Patch\n"
	call := fmt.Sprintf(`"call_id":%q,`, r.newID())
	r.forModel("custom_tool_call", call+`"name":"apply_patch","input":`+quote(patch))
	r.item("FileChange", fmt.Sprintf(`"changes":{%s:{"type":"update","unified_diff":%s}},"status":"completed"`,
		quote(filepath.Join(r.Dir, file)), quote(header+diff)))
	r.forModel("custom_tool_call_output", call+`"output":`+quote("Success. Updated the following files:\nM "+file+"\n"))
	return r.bill()
}

// Size is how many bytes the file has so far.
func (r *Rollout) Size() int { return r.lines.Len() }

// String is the file's content.
func (r *Rollout) String() string { return r.lines.String() }

// Path is where the file goes, relative to the data dir.
func (r *Rollout) Path() string { return r.name }

// Write puts the file in a data dir of Codex's.
func (r *Rollout) Write(dataDir string) error {
	return createFile(filepath.Join(dataDir, r.name), []byte(r.String()))
}
