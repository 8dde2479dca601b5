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

// Input is a tool call's input as JSON.
func (e Entry) Input() string { return string(e.detail) }

// InputTexts visits every string in a tool call's input.
func (e Entry) InputTexts(visit func(string)) { e.detail.texts(visit, 0) }

func (v value) texts(visit func(string), depth int) {
	const deepest = 16 // Each level reads its text again.
	switch {
	case v.isString():
		visit(v.text())
	case depth > deepest:
		visit(string(v))
	case v.isObject():
		v.members(func(_ string, member value) { member.texts(visit, depth+1) })
	default:
		v.items(func(item value) { item.texts(visit, depth+1) })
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
