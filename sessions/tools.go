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
	e.detail.eachString("", 0, func(key string, v value) { visit(key, v.text()) })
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
