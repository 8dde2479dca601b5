package claude

import (
	"slices"
	"strings"

	"ccs/internal/rawjson"
	"ccs/internal/text"
	"ccs/sessions"
)

// Names in a project folder and in a session's sidecar folder.
const (
	TranscriptExt  = ".jsonl"
	AgentMetaExt   = ".meta.json"
	TitleFile      = "custom-title.json"
	ToolResultsDir = "tool-results"
	SubagentsDir   = "subagents"
	agentPrefix    = "agent-"
)

// Folders of the data dir that hold something per session.
const (
	CheckpointsDir = "file-history"
	PlansDir       = "plans"
	todosDir       = "todos"
	tasksDir       = "tasks"
	uploadsDir     = "uploads"
)

// IsName reports whether text from a record is safe to use as one file name.
func IsName(name string) bool {
	const longest = 240 // File systems allow 255 bytes, and an extension may be added.
	return name != "" && len(name) <= longest && name[0] != '.' && !strings.ContainsAny(name, "/\\:\x00")
}

// IsID reports whether a name in a project folder can be a session's id.
func IsID(name string) bool {
	return IsName(name) && name != MemoryDir && !strings.HasPrefix(name, agentPrefix)
}

// IsAgentFile reports whether a file name is a subagent's transcript.
// Older clients put these directly in the project folder.
func IsAgentFile(name string) bool {
	return strings.HasPrefix(name, agentPrefix) && strings.HasSuffix(name, TranscriptExt)
}

// HoldsRecords reports whether a file that belongs to a session is made of records.
func HoldsRecords(name string) bool {
	return (strings.HasSuffix(name, TranscriptExt) || strings.HasSuffix(name, TranscriptExt+".record")) &&
		!strings.Contains(name, "/"+ToolResultsDir+"/")
}

// AgentOwner returns the id of the session that an older client's agent file belongs to.
func AgentOwner(f sessions.File) (id string) {
	_ = Records(f, 0, f.Size(), func(_ sessions.Line, r *Record) error { // An unreadable file has no owner.
		if !IsID(r.session.Text()) {
			return nil
		}
		id = r.session.TextCopy()
		return sessions.ErrStop
	})
	return id
}

// ReadTitleFile returns the title in a custom-title.json, or nothing.
func ReadTitleFile(source sessions.Source, name string) string {
	f, err := source.Open(name)
	if err != nil {
		return ""
	}
	defer f.Close()
	const largest = 64 << 10
	data, _ := sessions.ReadAt(f, make([]byte, min(f.Size(), largest)), 0, f.Size())
	title := rawjson.Value(skipPadding(string(data))).Get("customTitle").Text()
	return text.OneLine(title, sessions.MaxCustomTitle)
}

// HoldsSessionFiles reports whether a folder at the top of the data dir is one that sessions have files in.
func HoldsSessionFiles(top string) bool {
	return top == ProjectsDir || top == PlansDir || top == todosDir ||
		slices.ContainsFunc(Place{}.KeyedByID(), func(root string) bool { return strings.HasPrefix(root, top+"/") })
}

// PlanFile is the path of a plan, which forks share.
func PlanFile(slug string) string { return PlansDir + "/" + slug + ".md" }

// MayBeShared reports whether a file is of a kind that several sessions can have in common: a plan or a paste.
func MayBeShared(name string) bool {
	return strings.HasPrefix(name, PlansDir+"/") || strings.HasPrefix(name, PastesDir+"/")
}

// AgentFile is the file name of a subagent's transcript.
func AgentFile(agentID string) string { return agentPrefix + agentID + TranscriptExt }
