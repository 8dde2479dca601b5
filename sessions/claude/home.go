// Package claude knows Claude Code's files: where they are, what their records mean, which sessions
// are running, and how to splice a record. It writes nothing.
package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/disk"
	"ccs/sessions"
)

// Places in a data dir, relative to it.
const (
	ProjectsDir = "projects"
	HistoryFile = "history.jsonl"
	MemoryDir   = "memory"
	// OwnDir holds what ccs keeps, apart from backups.
	OwnDir = "ccs"
)

// ConfigDirVariable names the data dir for Claude Code and for ccs.
const ConfigDirVariable = "CLAUDE_CONFIG_DIR"

// Home is a Claude Code data dir.
type Home struct {
	// Dir is absolute.
	Dir string
	// Implicit is set when the client reaches Dir with ConfigDirVariable unset.
	// Setting it, even to the default place, makes the client use another .claude.json.
	Implicit bool
	// ManagedDir holds an administrator's settings for the client. If it is empty, they are in the system's usual place.
	ManagedDir string
}

// FindHome picks the data dir: the given one, else the environment's, else the default.
func FindHome(given string) (Home, error) {
	fromEnv := os.Getenv(ConfigDirVariable)
	if given == "" {
		given = fromEnv
	}
	standard, err := anypath.Expand("~/.claude")
	if given == "" {
		if err != nil {
			return Home{}, fmt.Errorf("%w; name the data dir with --claude-dir", err)
		}
		return Home{Dir: standard, Implicit: true}, nil
	}
	dir, err := anypath.Expand(given)
	if err != nil {
		return Home{}, err
	}
	envDir, _ := anypath.Expand(fromEnv)
	namedByEnv := fromEnv != "" && disk.Resolve(envDir) == disk.Resolve(dir)
	return Home{Dir: dir, Implicit: !namedByEnv && disk.Resolve(dir) == disk.Resolve(standard)}, nil
}

// Path joins slash-separated parts onto the data dir.
func (h Home) Path(parts ...string) string {
	return filepath.Join(h.Dir, filepath.FromSlash(filepath.Join(parts...)))
}

// StateFile is the client's .claude.json, which holds trust and MCP servers per project.
func (h Home) StateFile() string {
	if userHome, err := os.UserHomeDir(); h.Implicit && err == nil {
		return filepath.Join(userHome, ".claude.json")
	}
	return h.Path(".claude.json")
}

// Environ is this process's environment for a client in dir, pointed at this data dir and no other.
// It has nothing of a session that this process was started from.
func (h Home) Environ(dir string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, ConfigDirVariable+"=") || strings.HasPrefix(entry, "PWD=") || IsSessionVariable(entry)
	})
	if !h.Implicit {
		env = append(env, ConfigDirVariable+"="+h.Dir)
	}
	return append(env, "PWD="+dir)
}

// sessionVariables are the starts of the NAME=VALUE entries that a client gives its tools and hooks.
// The user's own configuration has names of the same style, so no wider prefix will do.
var sessionVariables = []string{
	"CLAUDECODE=", "CLAUDE_PID=", "CLAUDE_EFFORT=", "CLAUDE_SESSION_ID=", "CLAUDE_JOB_DIR=", "CLAUDE_BG_",
	"CLAUDE_PROJECT_DIR=", "CLAUDE_ENV_FILE=", "CLAUDE_PLUGIN_ROOT=", "CLAUDE_PLUGIN_DATA=",
	"CLAUDE_CODE_CHILD_", "CLAUDE_CODE_MESSAGING_", "CLAUDE_CODE_STARTER_", "CLAUDE_CODE_PERSONS_",
	"CLAUDE_CODE_ENTRYPOINT=", "CLAUDE_CODE_EXECPATH=", "CLAUDE_CODE_SESSION_ID=", "CLAUDE_CODE_SESSION_ATTENDED=",
	"CLAUDE_CODE_SESSION_KIND=", "CLAUDE_CODE_SESSION_NAME=", "CLAUDE_CODE_SESSION_LOG=", "AI_AGENT=claude-code",
}

// IsSessionVariable reports whether a NAME=VALUE entry belongs to one session of the client. A client that inherits
// such entries takes itself for that session's child, and then keeps no prompt history, or even no transcript.
func IsSessionVariable(entry string) bool {
	return slices.ContainsFunc(sessionVariables, func(start string) bool { return strings.HasPrefix(entry, start) })
}

// Open makes a data dir the Source of its live sessions.
func (h Home) Open(name string) (sessions.File, error) {
	f, err := disk.Open(h.Path(name))
	if err != nil {
		return nil, err
	}
	return f, nil
}
