package sessions

import (
	"strings"
)

// The inputs that best say what a call does, most telling first.
var argumentKeys = []string{
	"file_path", "notebook_path", "command", "pattern", "url", "query", "subject", "description", "path", "skill",
	"prompt", "plan", "question",
}

// Argument is the one input that a folded tool call shows.
func (e Entry) Argument() string {
	for _, key := range argumentKeys {
		if text := e.detail.get(key).text(); text != "" {
			return text
		}
	}
	if id := e.detail.get("taskId").text(); id != "" {
		return "#" + id + " " + e.detail.get("status").text()
	}
	return ""
}

// InputTexts visits every string in a tool call's input, with the key that it is under.
func (e Entry) InputTexts(visit func(key, text string)) {
	e.detail.eachString("", 0, func(key string, v value) { visit(key, v.textIn(&e.room)) })
}

func (v value) eachString(key string, depth int, visit func(key string, v value)) {
	const deepest = 64 // Each level reads its text again.
	switch {
	case v.isString():
		visit(key, v)
	case depth < deepest:
		v.members(func(key string, member value) { member.eachString(key, depth+1, visit) })
		v.items(func(item value) { item.eachString(key, depth+1, visit) })
	}
}

// EditedFile is the file that a tool call writes to, if any.
func (e Entry) EditedFile() string {
	if e.Kind != ToolCall {
		return ""
	}
	switch e.Name {
	case "Edit", "MultiEdit", "Write":
		return e.detail.get("file_path").text()
	case "NotebookEdit":
		return e.detail.get("notebook_path").text()
	}
	return ""
}

// ReadFile is the file that a tool call reads, if any.
func (e Entry) ReadFile() string {
	if e.Kind != ToolCall || e.Name != "Read" {
		return ""
	}
	return e.detail.get("file_path").text()
}

// Edit is one replacement in a file. Old is empty when the whole file is written.
type Edit struct{ Old, New string }

// Edits lists what a tool call changes in its EditedFile.
func (e Entry) Edits() []Edit {
	var edits []Edit
	add := func(v value) {
		edit := Edit{Old: v.get("old_string").text()}
		for _, key := range []string{"new_string", "content", "new_source"} {
			edit.New += v.get(key).text()
		}
		if edit != (Edit{}) {
			edits = append(edits, edit)
		}
	}
	if e.EditedFile() != "" {
		add(e.detail)
		e.detail.get("edits").items(add)
	}
	return edits
}

// AgentID names the subagent that a tool result came from, if any.
func (e Entry) AgentID() string { return e.detail.get("agentId").text() }

const (
	persistedTag    = "<persisted-output>"
	persistedPrefix = "saved to: "
)

// PersistedPath is where the client put a tool result that was too large to keep inline.
func (e Entry) PersistedPath() string {
	if e.Kind != ToolResult || !strings.HasPrefix(e.Text, persistedTag) {
		return ""
	}
	_, path, _ := strings.Cut(e.Text, persistedPrefix)
	path, _, _ = strings.Cut(path, "\n")
	return path
}

// MapInput returns a tool call's input as JSON, with each string passed through change.
func (e Entry) MapInput(change func(key, text string) string) string {
	var mapped strings.Builder
	input, done := string(e.detail), 0
	e.detail.eachString("", 0, func(key string, v value) {
		start := offsetIn(input, v)
		mapped.WriteString(input[done:start] + Quote(change(key, v.text())))
		done = start + len(v)
	})
	return mapped.String() + input[done:]
}

// The client answers some tools in words of its own.
var (
	boilerplate = []string{
		"Todos have been modified", "File created successfully at", "The user doesn't want to", "User has approved your plan",
		"Async agent launched", "Command running in background with ID", "Updated task #", "Task #", "Entered plan mode",
	}
	rejectionReasons = []string{"reason for the rejection:", "the user said:"}
)

// Said is an entry's text without the client's own words.
func (e Entry) Said() string {
	switch {
	case e.Kind == Notice, e.Kind == Image:
		return ""
	case e.Kind != ToolResult:
		return e.Text
	case strings.HasPrefix(e.Text, persistedTag):
		_, preview, _ := strings.Cut(e.Text, "\n\nPreview")
		_, preview, _ = strings.Cut(preview, "\n")
		return strings.TrimSuffix(preview, "</"+persistedTag[1:])
	case strings.HasPrefix(e.Text, "The file ") && strings.Contains(e.Text[:min(len(e.Text), 400)], " has been updated"):
		_, excerpt, _ := strings.Cut(e.Text, "\n")
		return excerpt
	case strings.HasPrefix(e.Text, "[Subagent hand-back]"):
		var report []string
		eachBlock(e.detail.get("content"), func(b block) { report = append(report, b.text.text()) })
		return strings.Join(report, "\n")
	}
	for _, opening := range boilerplate {
		if strings.HasPrefix(e.Text, opening) {
			return e.Rejection()
		}
	}
	return e.Text
}

// Rejection is what the user said on turning a tool call down, if anything.
func (e Entry) Rejection() string {
	for _, lead := range rejectionReasons {
		if _, reason, found := strings.Cut(e.Text, lead); found && e.Failed {
			return strings.TrimSpace(reason)
		}
	}
	return ""
}
