package claude

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"ccs/internal/disk"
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
	return name != "" && len(name) <= 240 && name[0] != '.' && !strings.ContainsAny(name, "/\\:\x00")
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
		id = r.session.Kept()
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
	data, _ := sessions.ReadAt(f, make([]byte, min(f.Size(), 64<<10)), 0, f.Size())
	return text.OneLine(rawjson.Value(skipPadding(string(data))).Get("customTitle").Text(), sessions.MaxCustomTitle)
}

// Place is where a session's files are. Its paths are relative to the data dir, with forward slashes.
type Place struct {
	Folder string
	ID     string
}

// Transcript is the session's main file.
func (p Place) Transcript() string { return p.Sidecar() + TranscriptExt }

// Sidecar is the folder for the session's subagents and tool results.
func (p Place) Sidecar() string { return ProjectsDir + "/" + p.Folder + "/" + p.ID }

// InFolder is the path of a file in the session's project folder.
func (p Place) InFolder(name string) string { return ProjectsDir + "/" + p.Folder + "/" + name }

// KeyedByID lists where the client keeps things under the session's id alone. They stay put in a move.
func (p Place) KeyedByID() []string {
	return []string{
		CheckpointsDir + "/" + p.ID, tasksDir + "/" + p.ID, "session-env/" + p.ID, "image-cache/" + p.ID,
		"debug/" + p.ID + ".txt", uploadsDir + "/" + p.ID, p.TeamTasks(),
	}
}

// TeamTasks is the session's task list when agent teams are on. Only the start of the id names it.
func (p Place) TeamTasks() string { return tasksDir + "/session-" + p.ID[:min(len(p.ID), 8)] }

// TodoFiles lists older clients' task lists, by the id of their session.
func (h Home) TodoFiles() map[string][]string {
	byID := map[string][]string{}
	children, _ := os.ReadDir(h.Path(todosDir)) // Newer clients have no such folder.
	for _, child := range children {
		id, _, _ := strings.Cut(strings.TrimSuffix(child.Name(), ".json"), "-"+agentPrefix)
		byID[id] = append(byID[id], todosDir+"/"+child.Name())
	}
	return byID
}

// Owns reports whether a path of the data dir is one that the session's files can have.
func (p Place) Owns(name string) bool {
	if !fs.ValidPath(name) || strings.ContainsAny(name, "\\:\x00") || !IsID(p.ID) || !IsName(p.Folder) {
		return false
	}
	dir, base := path.Split(name)
	return name == p.Transcript() || strings.HasPrefix(name, p.Sidecar()+"/") || dir == p.InFolder("") && IsAgentFile(base) ||
		dir == PlansDir+"/" && strings.HasSuffix(base, ".md") || dir == todosDir+"/" && strings.HasPrefix(base, p.ID) ||
		slices.ContainsFunc(p.KeyedByID(), func(root string) bool { return name == root || strings.HasPrefix(name, root+"/") })
}

// Carry gives the name that one of the session's files has when the session is at another place.
func (p Place) Carry(name string, to Place) string {
	if rest, inFolder := strings.CutPrefix(name, p.InFolder("")); inFolder {
		if p.ID != to.ID && IsAgentFile(rest) { // Beside the transcript, its name would be taken.
			return to.Sidecar() + "/" + SubagentsDir + "/" + rest
		}
		return to.InFolder(strings.Replace(rest, p.ID, to.ID, 1))
	}
	if strings.HasPrefix(name, PlansDir+"/") {
		return name
	}
	if rest, inTasks := strings.CutPrefix(name, p.TeamTasks()+"/"); inTasks {
		return to.TeamTasks() + "/" + rest
	}
	top, rest, _ := strings.Cut(name, "/")
	return top + "/" + strings.Replace(rest, p.ID, to.ID, 1)
}

// HoldsSessionFiles reports whether a folder at the top of the data dir is one that sessions have files in.
func HoldsSessionFiles(top string) bool {
	return top == ProjectsDir || top == PlansDir || top == todosDir ||
		slices.ContainsFunc(Place{}.KeyedByID(), func(root string) bool { return strings.HasPrefix(root, top+"/") })
}

// Belongings lists every file of a live session, the transcript first. todos is from TodoFiles.
func (h Home) Belongings(s *sessions.Session, todos map[string][]string) (names []string, err error) {
	names = append(names, s.Transcript())
	for _, name := range s.Files {
		names = append(names, s.PathOf(name))
	}
	roots := append(PlaceOf(s).KeyedByID(), todos[s.ID]...)
	for _, slug := range s.Facts.Plans {
		roots = append(roots, PlanFile(slug))
	}
	for _, root := range roots {
		err = errors.Join(err, h.Walk(root, func(name string, info fs.FileInfo) error {
			if info.Mode().IsRegular() && info.Name() != ".lock" {
				names = append(names, name)
			}
			return nil
		}))
	}
	return slices.DeleteFunc(names, func(name string) bool { return !PlaceOf(s).Owns(name) }), err
}

// PlanFile is the path of a plan, which forks share.
func PlanFile(slug string) string { return PlansDir + "/" + slug + ".md" }

// MayBeShared reports whether a file is of a kind that several sessions can have in common: a plan or a paste.
func MayBeShared(name string) bool {
	return strings.HasPrefix(name, PlansDir+"/") || strings.HasPrefix(name, PastesDir+"/")
}

// SweptByOwnAge reports whether the client's cleanup goes by this file's mtime.
// For the others it goes by their folder's.
func SweptByOwnAge(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	switch top {
	case ProjectsDir:
		parts := strings.Split(name, "/")
		return len(parts) == 3 || len(parts) > 3 && slices.Contains([]string{ToolResultsDir, "mcp-tasks", "precompact.json"}, parts[3])
	case PlansDir, todosDir, "debug", PastesDir, usageDir:
		return true
	}
	return false
}

// Walk visits everything at and below a path of the data dir, parents first. It follows no symlink.
// A path that does not exist is not an error.
func (h Home) Walk(root string, visit func(name string, info fs.FileInfo) error) error {
	info, err := os.Lstat(h.Path(root))
	if disk.IsMissing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := visit(root, info); err != nil || !info.IsDir() {
		return err
	}
	children, err := os.ReadDir(h.Path(root))
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := h.Walk(root+"/"+child.Name(), visit); err != nil {
			return err
		}
	}
	return nil
}

// AgentFile is the file name of a subagent's transcript.
func AgentFile(agentID string) string { return agentPrefix + agentID + TranscriptExt }
