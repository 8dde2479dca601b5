package claude

import (
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/rawjson"
	"ccs/sessions"
)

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

// ToolResultsIn adds to found each persisted output that f[:end] points at: the file's name,
// and the session in whose folder it was when the line was written.
func ToolResultsIn(f sessions.File, end int64, found map[string]Place) error {
	add := func(_ rawjson.Value, path string) {
		if owner, name := ToolResultAt(strings.Clone(path)); name != "" {
			found[name] = owner
		}
	}
	var record Record
	return sessions.Lines(f, 0, end, func(line sessions.Line) error {
		if strings.Contains(line.Text, ToolResultsDir) {
			record.Each(line.Text, func(r *Record) { r.persistedPaths(add) })
		}
		return nil
	})
}

// persistedPaths visits the paths of a record's persisted outputs, each as it stands inside its JSON string.
func (r *Record) persistedPaths(visit func(raw rawjson.Value, path string)) {
	// The tag's name is looked for without its brackets, which JSON may have escaped.
	if !strings.Contains(string(r.message.raw), persistedTag[1:len(persistedTag)-1]) {
		return
	}
	visitPathIn := func(output rawjson.Value) {
		decoded := persistedPathIn(output.Text())
		_, rest, _ := strings.Cut(string(output), persistedPrefix)
		if raw := rest[:escapedLineLength(rest)]; decoded != "" && raw != "" {
			visit(rawjson.Value(raw), decoded)
		}
	}
	r.message.eachBlock(func(b block) {
		if b.kind == "tool_result" {
			eachBlock(b.content, func(part block) { visitPathIn(part.text) })
		}
	})
	if path := r.toolResult.Get("persistedOutputPath"); path.Text() != "" {
		visit(path[1:len(path)-1], path.Text())
	}
}

// escapedLineLength measures JSON string content up to its first line feed or its closing quote.
func escapedLineLength(content string) int {
	for i := 0; i < len(content); i++ {
		switch {
		case content[i] == '"', strings.HasPrefix(content[i:], `\n`):
			return i
		case content[i] == '\\':
			i++
		}
	}
	return 0
}

// ToolResultAt reads a recorded path as a file in some session's tool-results folder.
// The name is empty if it is not one. The data dir may have been elsewhere at the time.
func ToolResultAt(path string) (owner Place, name string) {
	parts := anypath.Parts(path)
	if len(parts) < 4 {
		return Place{}, ""
	}
	parts = parts[len(parts)-4:]
	owner = Place{Folder: parts[0], ID: parts[1]}
	subfolder, name := parts[2], parts[3]
	if !IsName(owner.Folder) || !IsID(owner.ID) || subfolder != ToolResultsDir || !IsName(name) {
		return Place{}, ""
	}
	return owner, name
}
