package claude

import (
	"strings"

	"ccs/sessions"
)

// The sizes of a model's context, in tokens.
const (
	standardWindow = 200_000
	largeWindow    = 1_000_000
)

// largeWindowSuffix ends the name by which a model is asked for with the large window.
const largeWindowSuffix = "[1m]"

// standardWindowModels are parts of the names of the models that have the large window only on request, or not at all.
var standardWindowModels = []string{
	"claude-3", "haiku-4", "sonnet-4", "opus-4-0", "opus-4-1", "opus-4-2025", "opus-4@", "opus-4-5", "opus-4-6",
}

// windowOf is the window that the client gives a model unless it is asked for another.
func windowOf(model string) int64 {
	model = strings.ReplaceAll(strings.ToLower(model), ".", "-")
	if strings.Contains(model, largeWindowSuffix) {
		return largeWindow
	}
	if !strings.Contains(model, "claude") {
		return standardWindow
	}
	for _, part := range standardWindowModels {
		if strings.Contains(model, part) {
			return standardWindow
		}
	}
	return largeWindow
}

// addContextUse notes how full the context was once a reply was in it.
func (f factsReader) addContextUse(reply *billedReply) {
	request := reply.spend
	// The counts of a reply that took several requests are their sum.
	if strings.Count(string(reply.iterations), `"message"`) > 1 {
		if own, _ := reply.splitIterations(); len(own) > 0 {
			request = own[len(own)-1]
		}
	}
	prompt := request.Tokens.Prompt()
	if prompt == 0 {
		return
	}
	if f.Model == "" || !strings.HasPrefix(request.Model, f.Model) {
		f.Model = strings.Clone(request.Model)
		f.Context.Window = windowOf(f.Model)
	}
	// Older clients do not say that the large window was asked for, but a prompt that needs it does.
	if prompt > standardWindow {
		f.Context.Window = largeWindow
	}
	f.Context.Tokens = prompt + request.Tokens.Output
}

// addModelChoice notes the model that the client announces. Unlike a reply, that says whether the large window was asked for.
func (f factsReader) addModelChoice(r *Record) {
	if r.sidechain || r.attachment.Get("type") != `"model"` {
		return
	}
	if id := r.attachment.Get("identity.modelId").Text(); id != "" {
		f.Model = strings.Clone(strings.TrimSuffix(id, largeWindowSuffix))
		f.Context.Window = windowOf(id)
	}
}

// addCompaction notes what a compaction left in the context. Older clients do not say, and then it is unknown until the next reply.
func (f factsReader) addCompaction(r *Record) {
	if r.subtype == `"compact_boundary"` && !r.sidechain {
		f.Context.Tokens = r.raw.Get("compactMetadata.postTokens").Count()
	}
}

// moveTailToReply notes that the conversation now ends with an assistant record, if that says or does anything.
func (f factsReader) moveTailToReply(line sessions.Line, r *Record) {
	if r.sidechain {
		return
	}
	r.message.eachBlock(func(b block) {
		switch b.kind {
		case "text":
			// The client's own notices only make sense with what came before them.
			if r.message.model != syntheticModel {
				f.Tail.From = line.Offset
			}
		case "tool_use":
			f.Tail.From = line.Offset
			f.noteTaskCall(line, b.name.Text())
		}
	})
}

// noteTaskCall notes where the task list starts, if a tool changes it.
func (f factsReader) noteTaskCall(line sessions.Line, tool string) {
	if !changesTasks(tool) {
		return
	}
	if !f.Tail.HasTasks || tool == replacesTasksTool {
		f.Tail.TasksFrom = line.Offset
	}
	f.Tail.HasTasks = true
	f.Tail.TasksAreCurrent = true
}

const replacesTasksTool = "TodoWrite"

func changesTasks(tool string) bool {
	return tool == replacesTasksTool || tool == "TaskCreate" || tool == "TaskUpdate"
}
