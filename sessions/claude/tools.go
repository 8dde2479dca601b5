package claude

import (
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/rawjson"
	"ccs/internal/text"
	"ccs/sessions"
)

// The inputs that best say what a call does, most telling first.
var argumentKeys = []string{
	"file_path", "notebook_path", "command", "pattern", "url", "query", "subject", "description", "path", "skill",
	"prompt", "plan", "question",
}

// describeCall says what a call of one of the client's tools does.
func (r *Record) describeCall(tool string, input rawjson.Value) sessions.Call {
	call := sessions.Call{Argument: r.argumentOf(input)}
	switch tool {
	case "Edit", "MultiEdit", "Write":
		call.Action, call.File = sessions.EditsFile, input.Get("file_path").Text()
	case "NotebookEdit":
		call.Action, call.File = sessions.EditsFile, input.Get("notebook_path").Text()
	case "Read":
		call.Action, call.File = sessions.ReadsFile, input.Get("file_path").Text()
	case "Bash":
		call.Action = sessions.RunsCommand
	case "TodoWrite":
		call.Action, call.Todos = sessions.ChangesTasks, []sessions.Task{}
		input.Get("todos").Items(func(todo rawjson.Value) {
			call.Todos = append(call.Todos, sessions.Task{Subject: todo.Get("content").Kept(), Status: todo.Get("status").Kept()})
		})
	case "TaskCreate", "TaskUpdate":
		call.Action = sessions.ChangesTasks
		call.Task = &sessions.Task{ID: idIn(input.Get("taskId")), Subject: input.Get("subject").Kept(), Status: input.Get("status").Kept()}
	case "ExitPlanMode":
		call.Action, call.Plan = sessions.ProposesPlan, strings.Clone(text.Heading(input.Get("plan").Text()))
	case "AskUserQuestion":
		call.Action = sessions.AsksUser
	}
	call.ClientsOwn = strings.Contains(anypath.Slashed(call.File), "/.claude/"+PlansDir+"/")
	if call.EditedFile() != "" && !r.options.OnlyText {
		call.Edits = r.editsIn(input)
	}
	call.Input = sessions.NewInput(string(input), r.room)
	return call
}

// idIn takes a string or a number.
func idIn(v rawjson.Value) string { return strings.Clone(strings.Trim(string(v), `"`)) }

func (r *Record) argumentOf(input rawjson.Value) string {
	best, bestRank := rawjson.Value(""), len(argumentKeys)
	input.Members(func(key string, v rawjson.Value) {
		if rank := slices.Index(argumentKeys[:bestRank], key); rank >= 0 && v.IsString() && v != `""` {
			best, bestRank = v, rank
		}
	})
	if best != "" {
		return best.TextIn(&r.room)
	}
	if id := input.Get("taskId").Text(); id != "" {
		return "#" + id + " " + input.Get("status").Text()
	}
	return ""
}

func (r *Record) editsIn(input rawjson.Value) (edits []sessions.Edit) {
	add := func(change rawjson.Value) {
		var edit sessions.Edit
		change.Members(func(key string, v rawjson.Value) {
			switch key {
			case "old_string":
				edit.Old = v.TextIn(&r.room)
			case "new_string", "content", "new_source":
				edit.New += v.TextIn(&r.room)
			}
		})
		if edit != (sessions.Edit{}) {
			edits = append(edits, edit)
		}
	}
	add(input)
	input.Get("edits").Items(add)
	return edits
}

const (
	persistedTag    = "<persisted-output>"
	persistedPrefix = "saved to: "
)

// persistedPathIn says where the client put a tool result that was too large to keep inline.
func persistedPathIn(output string) string {
	if !strings.HasPrefix(output, persistedTag) {
		return ""
	}
	_, path, _ := strings.Cut(output, persistedPrefix)
	path, _, _ = strings.Cut(path, "\n")
	return path
}

// describeResult reads a tool result's text, and the client's structured copy of it.
func (r *Record) describeResult(output string, failed bool) sessions.Result {
	result := sessions.Result{Unsuccessful: failed}
	if failed {
		result.Declined = strings.HasPrefix(output, "The user doesn't want") || strings.HasPrefix(output, "[Request interrupted")
		result.Reason = reasonIn(output)
	}
	result.Output = r.withoutClientsWords(output, result.Reason)
	if r.options.OnlyText {
		return result
	}

	_, result.SavedFile = ToolResultAt(persistedPathIn(output))
	result.CreatedFile = strings.HasPrefix(output, "File created")
	r.toolResult.Members(func(key string, v rawjson.Value) {
		switch key {
		case "agentId":
			result.Subagent = v.Text()
		case "type":
			result.CreatedFile = result.CreatedFile || v == `"create"`
		case "success":
			result.Unsuccessful = result.Unsuccessful || v == "false"
		case "task":
			result.NewTaskID = idIn(v.Get("id"))
		case "answers":
			v.Members(func(question string, answer rawjson.Value) {
				result.Answers = append(result.Answers, sessions.Answer{Question: rawjson.Value(`"` + question + `"`).Kept(), Answer: answer.Kept()})
			})
		}
	})
	return result
}

// The client answers some tools in words of its own.
var (
	boilerplate = []string{
		"Todos have been modified", "File created successfully at", "The user doesn't want to", "User has approved your plan",
		"Async agent launched", "Command running in background with ID", "Updated task #", "Task #", "Entered plan mode",
	}
	rejectionReasons = []string{"reason for the rejection:", "the user said:"}
)

// withoutClientsWords leaves of a refusal only the user's reason.
func (r *Record) withoutClientsWords(output, reason string) string {
	switch {
	case strings.HasPrefix(output, persistedTag):
		_, preview, _ := strings.Cut(output, "\n\nPreview")
		_, preview, _ = strings.Cut(preview, "\n")
		return strings.TrimSuffix(preview, "</"+persistedTag[1:])
	case strings.HasPrefix(output, "The file ") && strings.Contains(output[:min(len(output), 400)], " has been updated"):
		_, excerpt, _ := strings.Cut(output, "\n")
		return excerpt
	case strings.HasPrefix(output, "[Subagent hand-back]"):
		var report []string
		eachBlock(r.toolResult.Get("content"), func(b block) { report = append(report, b.text.Text()) })
		return strings.Join(report, "\n")
	}
	for _, opening := range boilerplate {
		if strings.HasPrefix(output, opening) {
			return reason
		}
	}
	return output
}

// reasonIn is what the user said on turning a tool call down, if anything.
func reasonIn(output string) string {
	for _, lead := range rejectionReasons {
		if _, reason, found := strings.Cut(output, lead); found {
			return strings.TrimSpace(reason)
		}
	}
	return ""
}
