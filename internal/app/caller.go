package app

import (
	"fmt"
	"os"

	"ccs/internal/anypath"
	"ccs/internal/catalog"
	"ccs/mover"
)

// CallerVariable holds the session's id in the commands that Claude Code runs.
const CallerVariable = "CLAUDE_CODE_SESSION_ID"

// Caller says who makes a request. One App serves any number of callers at a time.
// The zero value suits a request that has only ids and absolute paths.
type Caller struct {
	// Dir is the caller's working directory. Relative paths start there.
	Dir string
	// Session is the id of the agent's session that the request comes from, if it comes from one.
	Session string
	// Terminal identifies where the caller's lists are shown, so that a number can mean one of their rows.
	Terminal string
}

// ProcessCaller describes whoever started this process.
func ProcessCaller() Caller {
	dir, _ := os.Getwd() // Only a request that needs the directory fails without it.
	session := os.Getenv(CallerVariable)
	return Caller{Dir: dir, Session: session, Terminal: session}
}

// absolute expands a typed path. A relative one starts at the caller's directory, never at the process's.
func (c Caller) absolute(typed string) (string, error) {
	if c.Dir == "" && anypath.NeedsBase(typed) {
		return "", fmt.Errorf("cannot find %q, because the current directory is unknown or was deleted", typed)
	}
	return anypath.Expand(anypath.From(c.Dir, typed))
}

// existingDir turns a typed path into a directory as the client would record it, and fails if there is no such directory.
func (c Caller) existingDir(typed string) (string, error) {
	path, err := c.absolute(typed)
	if err != nil {
		return "", err
	}
	return mover.ResolveTarget(path)
}

// recordedPath turns a typed path into the form that transcripts have. The path need not exist, and may be another system's.
func (c Caller) recordedPath(typed string) string {
	return catalog.RecordedPath(anypath.From(c.Dir, typed))
}
