package claude

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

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

// Owns reports whether a path of the data dir is one that the session's files can have.
func (p Place) Owns(name string) bool {
	if !fs.ValidPath(name) || strings.ContainsAny(name, "\\:\x00") || !IsID(p.ID) || !IsName(p.Folder) {
		return false
	}
	dir, base := path.Split(name)
	switch {
	case name == p.Transcript(),
		strings.HasPrefix(name, p.Sidecar()+"/"),
		dir == p.InFolder("") && IsAgentFile(base),
		dir == PlansDir+"/" && strings.HasSuffix(base, ".md"),
		dir == todosDir+"/" && strings.HasPrefix(base, p.ID):
		return true
	}
	return slices.ContainsFunc(p.KeyedByID(), func(root string) bool { return name == root || strings.HasPrefix(name, root+"/") })
}

// Carry gives the name that one of the session's files has when the session is at another place.
func (p Place) Carry(name string, to Place) string {
	if rest, inFolder := strings.CutPrefix(name, p.InFolder("")); inFolder {
		if p.ID != to.ID && IsAgentFile(rest) { // Beside the transcript, the original session's file has that name.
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
