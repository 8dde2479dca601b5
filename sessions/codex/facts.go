package codex

import (
	"cmp"
	"encoding/json"
	"net/url"
	"strings"
	"time"

	"ccs/internal/anypath"
	"ccs/internal/text"
	"ccs/sessions"
)

// factsReader adds what each record says to a session's facts.
type factsReader struct {
	*sessions.Facts
	record
	carried
	current sessions.Line
	usage   []sessions.Usage
	// inherited is how many bytes at the start of the file are in another session's rollouts.
	inherited int64
}

// carried is what one read of a file hands to the next.
type carried struct {
	// ID is the session's own, once its first rollout has begun.
	ID string `json:"id,omitempty"`
	// InheritedUpTo is the end of the last line that is another session's.
	InheritedUpTo int64 `json:"inheritedUpTo,omitempty"`
	// Total is a hash of the running total of tokens.
	Total uint64 `json:"total,omitempty"`
	// Restating is set from the start of a fork or a segment until the model answers. A count there only repeats an earlier one.
	Restating bool `json:"restating,omitempty"`
	// Copying is set among the lines that an older client copied from a fork's parent, and CopyHasTurns once one has named its turn.
	Copying      bool `json:"copying,omitempty"`
	CopyHasTurns bool `json:"copyHasTurns,omitempty"`
}

func (agent) ReadFacts(facts *sessions.Facts, file sessions.File) (sessions.Details, error) {
	f := factsReader{Facts: facts}
	if facts.ReaderState != "" && json.Unmarshal([]byte(facts.ReaderState), &f.carried) != nil {
		return sessions.Details{}, sessions.ErrReadAgain
	}
	if parts, isJoined := file.(*joined); isJoined {
		f.inherited = parts.inherited
	}
	err := sessions.Lines(file, facts.Read, file.Size(), func(line sessions.Line) error {
		if !line.Terminated() && !isWhole(line.Text) {
			return sessions.ErrStop
		}
		f.current = line
		if isDamaged := f.each(line.Text, f.addRecord); isDamaged {
			facts.Damaged++
		}
		if f.isInherited() {
			f.InheritedUpTo = line.End()
		}
		facts.Read = line.End()
		facts.Checksum.Add(line.Text)
		return nil
	})
	state, _ := json.Marshal(f.carried)
	facts.ReaderState = string(state)
	return sessions.Details{Usage: f.usage}, err
}

func (agent) InheritedBytes(facts *sessions.Facts) int64 {
	var state carried
	_ = json.Unmarshal([]byte(facts.ReaderState), &state) // Without a state, nothing has been read.
	return state.InheritedUpTo
}

// isWhole reports whether a line without a line feed is one record, and so is not still being written.
func isWhole(line string) bool {
	return json.Valid(text.Bytes(strings.TrimPrefix(line, byteOrderMark)))
}

func (f *factsReader) isInherited() bool { return f.Copying || f.current.Offset < f.inherited }

func (f *factsReader) addRecord() {
	f.Records++
	if f.Copying {
		f.noticeEndOfCopy()
	}
	if f.Restating && f.isFromModel() {
		f.Restating = false
		f.Total = 0
	}
	switch {
	case f.line == metaLine:
		f.addMeta()
	case f.isPrompt():
		f.addPrompt()
	case f.isReply():
		f.addReply()
	case f.line == contextLine:
		f.get("model").CopyTo(&f.Model)
		return
	case f.line == itemLine:
		f.addItem()
	case f.line == responseLine:
		f.addResponseItem()
	case f.line == eventLine:
		if !f.addEvent() {
			return
		}
	default:
		return
	}
	f.AddTime(f.time())
}

// isFromModel reports whether the record shows that a request was answered.
func (r *record) isFromModel() bool {
	return r.line == "token_usage_record" || r.line == responseLine && (r.kind != "message" || r.get("role") == `"assistant"`)
}

func (f *factsReader) addMeta() {
	f.Restating = f.isPaginated() && (f.Records > 1 || f.get("history_base").IsObject())
	id := f.get("id").Text()
	if f.Root == 0 {
		f.Root = text.Hash(id)
	}
	if f.ID != "" && id != f.ID {
		f.Copying = true
		f.Root = text.Hash(id)
		return
	}
	f.get("git").Get("branch").CopyTo(&f.Branch)
	if f.isInherited() {
		return
	}
	if f.ID == "" {
		f.ID = strings.Clone(id)
		f.FirstDir = strings.Clone(f.dir())
		f.Shipped.Forked = f.get("forked_from_id").Text() != ""
	}
	f.moveTo(f.dir())
	source := f.get("source")
	f.Interactive = f.Interactive || !source.IsObject() && source != `"exec"` && source != `"mcp"`
	f.SDK = !f.Interactive
}

func (f *factsReader) moveTo(dir string) {
	switch {
	case dir == "" || dir == f.Dir() || f.isInherited():
	case f.FirstDir == "":
		f.FirstDir = strings.Clone(dir)
	default:
		f.RelocatedDir = strings.Clone(dir)
	}
}

// noticeEndOfCopy finds a fork's first own line. The copies have new times, but their turns keep their ids, which start with the time.
// Where turns have no ids, the sign is a pause after the copies, which were written all at once.
func (f *factsReader) noticeEndOfCopy() {
	if turn := f.get("turn_id").Text(); f.kind == "task_started" && len(turn) == len(f.ID) {
		f.CopyHasTurns = true
		f.Copying = turn < f.ID
	} else if !f.CopyHasTurns {
		f.Copying = f.time().UnixMilli()-f.LastActive < time.Second.Milliseconds()
	}
}

func (f *factsReader) addPrompt() {
	f.Prompts++
	f.Tail.From = f.current.Offset
	f.Tail.TasksAreCurrent = false
	if f.Topic.Weight == sessions.NamesTask {
		return
	}
	if prompt := f.prompt(); f.Topic.Offer(prompt) {
		f.Topic.Text = strings.Clone(sessions.TitleFor(prompt.Gist, f.Branch))
	}
}

func (f *factsReader) addReply() {
	f.Replies++
	f.Tail.From = f.current.Offset
}

func (f *factsReader) addCall() {
	f.addReply()
	f.Topic.NoteWork()
}

// addEvent reports whether the event is part of the work, which merely opening a session is not.
func (f *factsReader) addEvent() (isWork bool) {
	switch f.kind {
	case "token_count":
		f.AddTime(f.time())
		f.addUsage()
	case "task_started":
		f.Context.Window = cmp.Or(f.get("model_context_window").Count(), f.Context.Window)
	case "thread_settings_applied":
		f.moveTo(f.dir())
		return false
	}
	return true
}

// addUsage counts a request. The running total only shows whether there was one: a fork starts from its parent's.
func (f *factsReader) addUsage() {
	const unknownModel = "unknown"
	info := f.get("info")
	if !info.IsObject() {
		return
	}
	total := string(info.Get("total_token_usage"))
	last := info.Get("last_token_usage")
	f.Context.Tokens = last.Get("total_tokens").Count()
	f.Context.Window = cmp.Or(info.Get("model_context_window").Count(), f.Context.Window)
	totalHash := text.Hash(total)
	if totalHash == f.Total || f.Restating {
		return
	}
	f.Total = totalHash

	usage := sessions.Usage{Message: text.Hash(f.ID + string(f.timestamp) + total), At: f.LastActive, Active: f.Unbilled}
	f.Unbilled = 0
	input := last.Get("input_tokens").Count()
	cached := min(input, last.Get("cached_input_tokens").Count())
	usage.Tokens = sessions.Tokens{Input: input - cached, CacheRead: cached, Output: last.Get("output_tokens").Count()}
	usage.Model = cmp.Or(f.Model, unknownModel)
	usage.LongPrompt = input > sessions.LongPromptTokens
	if !f.isInherited() && !usage.IsEmpty() {
		f.usage = append(f.usage, usage)
	}
}

func (f *factsReader) addItem() {
	switch f.kind {
	case "FileChange", "CollabAgentToolCall", "McpToolCall", "DynamicToolCall":
		f.addCall()
	case "CommandExecution":
		if f.get("source") != `"user_shell"` {
			f.addCall()
		}
		if !sessions.MayShip(string(f.get("command"))) {
			return
		}
		status := statusOf(string(f.get("exit_code")))
		if f.statusResult().Unsuccessful {
			status = sessions.ExitFailed
		}
		command := f.awaited(f.get("id").Text(), scriptOf(f.get("command")), dirOfURL(f.get("cwd").Text()))
		f.Shipped.Await(command)
		if command, found := f.Shipped.Forget(command.CallID); found {
			f.Shipped.AddOutcome(command, f.get("aggregated_output").Text(), status)
		}
	}
}

// dirOfURL reads a directory that may be given as a file: URL.
func dirOfURL(dir string) string {
	address, err := url.Parse(dir)
	if err != nil || address.Scheme != "file" {
		return dir
	}
	if withDrive := strings.TrimPrefix(address.Path, "/"); anypath.IsWindowsPath(withDrive) {
		return withDrive
	}
	return address.Path
}

func (f *factsReader) awaited(id, script, dir string) sessions.AwaitedCommand {
	command := sessions.AwaitedCommand{
		CallID: id, Command: script, Dir: resolve(f.Dir(), dir), Branch: f.Branch,
		Time: f.LastActive, Offset: f.current.Offset, Inherited: f.isInherited(),
	}
	if at := f.time(); !at.IsZero() {
		command.Time = at.UnixMilli()
	}
	return command
}

func (f *factsReader) addResponseItem() {
	if f.get("name").Text() == planTool {
		f.Tail.TasksFrom = f.current.Offset
		f.Tail.HasTasks = true
		f.Tail.TasksAreCurrent = true
	}
	if f.isPaginated() {
		return
	}
	switch f.kind {
	case "message":
		f.moveTo(f.dir())
	case "function_call", "custom_tool_call", "local_shell_call":
		f.addCall()
		if !sessions.MayShip(f.current.Text) {
			return
		}
		arguments := f.arguments()
		if script := f.scriptIn(arguments); sessions.MayShip(script) {
			f.Shipped.Await(f.awaited(f.get("call_id").Text(), script, arguments.Get("workdir").Text()))
		}
	case "function_call_output":
		if command, found := f.Shipped.Forget(f.get("call_id").Text()); found {
			output, status := unwrapOutput(textOf(f.get("output")))
			f.Shipped.AddOutcome(command, output, status)
		}
	}
}
