package claude

import (
	"slices"
	"strings"

	"ccs/internal/rawjson"
	"ccs/sessions"
)

// describeResult reads a tool result's text, and the client's structured copy of it.
func (r *Record) describeResult(output string, failed bool) sessions.Result {
	result := sessions.Result{Unsuccessful: failed}
	if failed {
		result.Declined = strings.HasPrefix(output, "The user doesn't want") || strings.HasPrefix(output, "[Request interrupted")
		result.Denied = isDenial(output)
		result.Reason = reasonIn(output)
	}
	result.Output = r.withoutClientsWords(output, result.Reason)
	if r.options.OnlyText {
		return result
	}

	if r.options.FileRecords {
		result.File = r.fileRecord()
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
				unescaped := rawjson.Value(`"` + question + `"`).TextCopy()
				result.Answers = append(result.Answers, sessions.Answer{Question: unescaped, Answer: answer.TextCopy()})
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

// withoutClientsWords strips the client's stock phrases from a tool result.
// All that is left of a refusal is the reason that the user gave.
func (r *Record) withoutClientsWords(output, reason string) string {
	switch {
	case strings.HasPrefix(output, persistedTag):
		_, preview, _ := strings.Cut(output, "\n\nPreview")
		_, preview, _ = strings.Cut(preview, "\n")
		return strings.TrimSuffix(preview, "</"+persistedTag[1:])
	case confirmsEdit(output):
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
	return withoutResultMarkup(output)
}

// denialOpenings start the errors with which the client says that it did not let a call run.
var denialOpenings = []string{
	"Permission to use ", "Permission for this ", "Claude requested permissions to ", "This command requires approval", "PreToolUse:",
}

func isDenial(output string) bool {
	output = strings.TrimPrefix(output, "<tool_use_error>")
	return slices.ContainsFunc(denialOpenings, func(opening string) bool { return strings.HasPrefix(output, opening) })
}

// confirmsEdit reports whether a tool result starts with the client's sentence that a file was changed.
func confirmsEdit(output string) bool {
	const longestSentence = 400
	return strings.HasPrefix(output, "The file ") && strings.Contains(output[:min(len(output), longestSentence)], " has been updated")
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
