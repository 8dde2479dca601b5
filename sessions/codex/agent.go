// Package codex reads the sessions of Codex CLI, which calls their files rollouts. It writes nothing:
// a fork points into another rollout by byte offset, so a change to one file can ruin another session.
package codex

import (
	"os"
	"path/filepath"
	"strings"

	"ccs/sessions"
)

// Agent lists Codex's sessions and turns them into the model of the package sessions.
var Agent sessions.Agent = agent{}

type agent struct{}

// homeVariable moves the data dir.
const homeVariable = "CODEX_HOME"

// The places in the data dir.
const (
	sessionsDir = "sessions"
	archiveDir  = "archived_sessions"
	titleIndex  = "session_index.jsonl"
	locksDir    = "thread-writer-locks"
)

func (agent) Name() string  { return "codex" }
func (agent) Label() string { return "Codex" }

func (agent) DataDir() (string, error) {
	if dir := os.Getenv(homeVariable); dir != "" {
		return filepath.Abs(dir)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(home, ".codex"), nil
}

// Path has little to do, since a session's Folder and the names of its Files are the paths of their newest rollouts.
func (agent) Path(s *sessions.Session, name string) string {
	if name == "" {
		return s.Folder
	}
	return name
}

// IsArchived reports whether the client has put a session away, and must take it back before it can be resumed.
func IsArchived(s *sessions.Session) bool { return strings.HasPrefix(s.Folder, archiveDir+"/") }

func (agent) Role(string) sessions.FileRole { return sessions.SubagentTranscript }

func (agent) SubagentID(name string) string {
	id, _ := idsInName(name)
	return id
}

func (agent) SavedOutput(*sessions.Session, string) string { return "" }

func (agent) Checkpoints(*sessions.Session, sessions.File, func(sessions.Checkpoint)) error {
	return nil
}

func (agent) Messages(f sessions.File, from, to int64, options sessions.ReadOptions, visit func(sessions.Message) error) error {
	return readMessages(f, from, to, options, visit)
}
