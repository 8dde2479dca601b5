package codex

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"ccs/internal/rawjson"
	"ccs/internal/shell"
	"ccs/sessions"
)

const (
	commandTool    = "exec_command"
	patchTool      = "apply_patch"
	planTool       = "update_plan"
	planToolOutput = `"Plan updated"`
	// scriptedCallPrefix starts the id of a call that a script of the model's made.
	scriptedCallPrefix = "exec-"
)

func (r *reader) emitCall(tool, id string, call sessions.Call) {
	r.emit(sessions.Message{Kind: sessions.ToolCall, Name: tool, CallID: id, Call: call})
}

func (r *reader) emitResult(id, output string, result sessions.Result) {
	result.Output = output
	r.emit(sessions.Message{Kind: sessions.ToolResult, CallID: id, Text: output, Failed: result.Unsuccessful, Result: result})
}

// wantsResult reports whether the result on the current line is worth decoding.
func (r *reader) wantsResult() bool {
	if r.options.OnlyDialogue {
		return false
	}
	return !r.options.OnlyEdits || r.options.AwaitsResult == nil || r.options.AwaitsResult(r.current.Text)
}

// statusResult says how the call of an item or an event ended.
func (r *record) statusResult() sessions.Result {
	status := r.get("status").Text()
	code := r.get("exit_code")
	hasFailed := status == "failed" || r.get("success") == "false" || code != "" && code != "0" && code != "null"
	return sessions.Result{Unsuccessful: hasFailed || status == "declined", Declined: status == "declined"}
}

// inputOf makes an input of one value.
func inputOf(key string, value rawjson.Value) sessions.Input {
	return sessions.NewInput(`{"`+key+`":`+string(cmp.Or(value, `""`))+"}", nil)
}

// scriptOf reads a command, which is a script or a program's arguments, without the shell that the client puts around it.
func scriptOf(command rawjson.Value) string {
	if !command.IsArray() {
		return command.Text()
	}
	var words []string
	command.Items(func(word rawjson.Value) { words = append(words, word.Text()) })
	if last := len(words) - 1; last >= 2 {
		flag := words[last-1]
		if flag == "-Command" || flag == "-lc" || flag == "-c" && strings.HasSuffix(path.Base(words[0]), "sh") {
			return words[last]
		}
	}
	return shell.Join(words...)
}

func commandCall(script string) sessions.Call {
	return sessions.Call{Action: sessions.RunsCommand, Argument: script, Input: inputOf("command", rawjson.Value(rawjson.Quote(script)))}
}

func (r *reader) readCommandItem() {
	if r.options.OnlyEdits && !r.wantsResult() {
		return
	}
	script := scriptOf(r.get("command"))
	if r.get("source") == `"user_shell"` {
		r.emit(sessions.Message{Kind: sessions.Command, Text: "!" + script})
		r.emitText(sessions.CommandOutput, r.get("aggregated_output"))
		return
	}
	id := r.get("id").Text()
	r.emitCall(commandTool, id, commandCall(script))
	if r.wantsResult() {
		r.emitResult(id, r.get("aggregated_output").Text(), r.statusResult())
	}
}

func (r *reader) readSubagentItem() {
	id := r.get("id").Text()
	tool := r.get("tool").Text()
	prompt := r.get("prompt")
	r.emitCall(tool, id, sessions.Call{Argument: prompt.Text(), Input: inputOf("prompt", prompt)})
	if !r.wantsResult() {
		return
	}
	result := r.statusResult()
	if tool == "spawn_agent" {
		r.get("receiver_thread_ids").Items(func(thread rawjson.Value) { result.Subagent = thread.Text() })
	}
	var states []string
	r.get("agents_states").EachString(func(_ string, state rawjson.Value) { states = append(states, state.Text()) })
	r.emitResult(id, strings.Join(states, "\n"), result)
}

func (r *reader) readToolItem() {
	id := r.get("id").Text()
	tool := r.get("tool").Text()
	if server := r.get("server").Text(); server != "" {
		tool = "mcp__" + server + "__" + tool
	}
	r.emitCall(tool, id, sessions.Call{Input: sessions.NewInput(string(cmp.Or(r.get("arguments"), "{}")), nil)})
	if r.wantsResult() {
		output := cmp.Or(r.get("result").Get("content"), r.get("content_items"), r.get("error").Get("message"))
		r.emitResult(id, textOf(output), r.statusResult())
	}
}

// arguments returns the input of a response item that calls a tool, as an object.
func (r *record) arguments() rawjson.Value {
	if action := r.get("action"); action.IsObject() {
		return action
	}
	given := cmp.Or(r.get("arguments"), r.get("input"), `""`)
	decoded := strings.TrimSpace(given.Text())
	if decoded != "" && rawjson.Members(decoded, func(string, rawjson.Value) {}) == len(decoded) {
		return rawjson.Value(decoded)
	}
	return `{"input":` + given + "}"
}

// scriptIn returns the command that the record's tool runs, or nothing for another tool.
func (r *record) scriptIn(arguments rawjson.Value) string {
	switch r.get("name").Text() {
	case commandTool, "shell", "shell_command", "container.exec", "":
		return scriptOf(cmp.Or(arguments.Get("cmd"), arguments.Get("command")))
	}
	return ""
}

func (r *reader) readCall() {
	if r.options.OnlyEdits && !strings.Contains(r.current.Text, patchTool) && !r.wantsResult() {
		return
	}
	id := r.get("call_id").Text()
	tool := cmp.Or(r.get("name").Text(), "shell")
	arguments := r.arguments()
	script := r.scriptIn(arguments)
	if changes := parsePatch(patchIn(tool, script, arguments)); len(changes) > 0 {
		r.emitPatch(id, changes, arguments.Get("workdir").Text())
		return
	}
	call := sessions.Call{Input: sessions.NewInput(string(arguments), nil)}
	switch {
	case script != "":
		call.Action = sessions.RunsCommand
		call.Argument = script
	case tool == planTool:
		call.Action = sessions.ChangesTasks
		call.Todos = tasksOf(arguments.Get("plan"))
	default:
		call.Argument = cmp.Or(arguments.Get("input"), arguments.Get("message"), arguments.Get("path")).Text()
	}
	r.emitCall(tool, id, call)
}

func tasksOf(plan rawjson.Value) []sessions.Task {
	tasks := []sessions.Task{}
	plan.Items(func(step rawjson.Value) {
		tasks = append(tasks, sessions.Task{Subject: step.Get("step").TextCopy(), Status: step.Get("status").TextCopy()})
	})
	return tasks
}

func (r *reader) readOutput() {
	if !r.wantsResult() {
		return
	}
	id := r.get("call_id").Text()
	output, status := unwrapOutput(textOf(r.get("output")))
	if files, isPatched := strings.CutPrefix(output, patchedHeading); isPatched {
		for n, file := range strings.Split(strings.TrimSpace(files), "\n") {
			r.emitResult(nthCallID(id, n), file, sessions.Result{CreatedFile: strings.HasPrefix(file, "A ")})
		}
		return
	}
	result := sessions.Result{Declined: strings.HasSuffix(output, "rejected by user")}
	result.Unsuccessful = status == sessions.ExitFailed || result.Declined ||
		strings.HasPrefix(output, patchTool+" verification failed") || strings.HasPrefix(output, "patch rejected") ||
		strings.HasPrefix(output, "aborted")
	if strings.HasPrefix(output, `{"agent_id":`) {
		result.Subagent = rawjson.Value(output).Get("agent_id").Text()
	}
	r.emitResult(id, output, result)
}

// unwrapOutput parts what a command printed from what the client tells the model about it, in JSON or in lines before it.
func unwrapOutput(wrapped string) (output string, status sessions.ExitStatus) {
	if strings.HasPrefix(wrapped, `{"output":`) {
		if code := rawjson.Value(wrapped).Get("metadata.exit_code"); code != "" {
			return rawjson.Value(wrapped).Get("output").Text(), statusOf(string(code))
		}
	}
	hasHeader := strings.HasPrefix(wrapped, "Chunk ID: ") || strings.HasPrefix(wrapped, "Exit code: ") ||
		strings.HasPrefix(wrapped, "Wall time: ")
	if !hasHeader {
		return wrapped, sessions.ExitUnknown
	}
	header, output, found := strings.Cut(wrapped, "\nOutput:")
	if !found {
		output = wrapped
	}
	for line := range strings.SplitSeq(header, "\n") {
		for _, label := range [...]string{"Exit code: ", "Process exited with code "} {
			if code, found := strings.CutPrefix(line, label); found {
				status = statusOf(code)
			}
		}
	}
	return strings.TrimPrefix(output, "\n"), status
}

func statusOf(exitCode string) sessions.ExitStatus {
	switch code, err := strconv.Atoi(exitCode); {
	case err != nil:
		return sessions.ExitUnknown
	case code != 0:
		return sessions.ExitFailed
	}
	return sessions.ExitSucceeded
}
