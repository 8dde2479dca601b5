// Package gemini turns Gemini CLI's files into the model of the package sessions. It writes nothing.
package gemini

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"ccs/sessions"
)

// Agent reads Gemini CLI's sessions.
var Agent sessions.Agent = agent{}

type agent struct{}

// The names in a data dir. Each project has a folder in projectsDir, which holds the others.
const (
	projectsDir     = "tmp"
	chatsDir        = "chats"
	toolOutputsDir  = "tool-outputs"
	projectRootFile = ".project_root"
	registryFile    = "projects.json"
	sessionPrefix   = "session-"
	transcriptExt   = ".jsonl"
	legacyExt       = ".json"
)

func (agent) Name() string { return "gemini" }

func (agent) Label() string { return "Gemini CLI" }

// DataDir follows the client, whose variable replaces the home and not the data dir itself.
func (agent) DataDir() (string, error) {
	if home := os.Getenv("GEMINI_CLI_HOME"); home != "" {
		return filepath.Abs(filepath.Join(home, ".gemini"))
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot find Gemini CLI's data dir: %w", err)
	}
	return filepath.Join(home, ".gemini"), nil
}

// Path relies on a session's Folder being the path of its transcript, whose name cannot be worked out from the id.
// The names of its other files are relative to the project's folder.
func (agent) Path(s *sessions.Session, name string) string {
	if name == "" {
		return s.Folder
	}
	return path.Join(projectOf(s.Folder), name)
}

// projectOf is the folder of the project that a transcript is in.
func projectOf(transcript string) string { return path.Dir(path.Dir(transcript)) }

func (agent) Role(name string) sessions.FileRole {
	switch {
	case strings.HasPrefix(name, toolOutputsDir+"/"):
		return sessions.SavedOutput
	case isTranscript(name):
		return sessions.SubagentTranscript
	}
	return sessions.OtherFile
}

func isTranscript(name string) bool { return strings.HasSuffix(name, transcriptExt) || isLegacy(name) }

func isLegacy(name string) bool { return strings.HasSuffix(name, legacyExt) }

func (agent) SubagentID(name string) string {
	return strings.TrimSuffix(path.Base(name), path.Ext(name))
}

func (agent) SavedOutput(s *sessions.Session, savedFile string) string {
	return savedOutputsOf(s.ID) + "/" + savedFile
}

func savedOutputsOf(id string) string { return toolOutputsDir + "/" + sessionPrefix + id }

// Checkpoints visits nothing: the result of each edit has the whole file, from before and after.
func (agent) Checkpoints(*sessions.Session, sessions.File, func(sessions.Checkpoint)) error {
	return nil
}

// IsInherited is false for every line, since the client marks none as copied.
func (agent) IsInherited(string) bool { return false }

// Overwritten returns what the files that a line's calls wrote whole held before.
func (agent) Overwritten(resultLine string) (content string) {
	var r record
	r.read(resultLine)
	for _, call := range r.calls {
		if call.name == writeTool {
			content += call.display.Get("originalContent").TextCopy()
		}
	}
	return content
}
