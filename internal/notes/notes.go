// Package notes keeps what only ccs knows of a session, in one plain file each.
package notes

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Version is the format of the notes that this release writes.
const Version = 1

// Where the notes are, relative to the data dir.
const (
	Dir           = claude.OwnDir + "/notes"
	TombstonesDir = Dir + "/deleted"
)

// Notes is one session's.
type Notes struct {
	Version int      `json:"version"`
	Tags    []string `json:"tags,omitempty"`
	Pinned  bool     `json:"pinned,omitempty"`
	// LabelledAt is when the tags or the pin last changed.
	LabelledAt time.Time `json:"labelledAt,omitzero"`

	Summary *sessions.Summary `json:"summary,omitempty"`
	// Summarized is how many messages the session had when a model wrote Summary. It is 0 for the rules.
	Summarized int64 `json:"summarized,omitempty"`

	Context
	Remains *Remains `json:"remains,omitempty"`
}

// Context is where a session last ran.
type Context struct {
	Repo       string `json:"repo,omitempty"`
	Branch     string `json:"branch,omitempty"`
	Worktree   string `json:"worktree,omitempty"`
	TmuxPane   string `json:"tmuxPane,omitempty"`
	TmuxSocket string `json:"tmuxSocket,omitempty"`
}

// Remains stands for a session whose transcript retention dropped from the archive.
type Remains struct {
	Title        string    `json:"title"`
	Dir          string    `json:"dir"`
	Branch       string    `json:"branch,omitempty"`
	StartedAt    time.Time `json:"startedAt"`
	LastActiveAt time.Time `json:"lastActiveAt"`
	// Cap is the storage cap at the time. While it stands, an import does not save the session again.
	Cap int64 `json:"cap,omitempty"`
}

// File is a session's notes, relative to the data dir.
func File(id string) string { return Dir + "/" + id + ".json" }

// Load is empty for a session with no notes.
func Load(home claude.Home, id string) (n Notes, err error) {
	if err = disk.ReadJSON(home.Path(File(id)), Version, &n); disk.IsMissing(err) {
		return n, nil
	}
	return n, err
}

// Encode gives the file's content.
func (n Notes) Encode() string {
	n.Version = Version
	data, _ := disk.EncodeJSON(n) // It holds nothing that JSON cannot.
	return string(data)
}

// Portable leaves out what only means something on this machine.
func (n Notes) Portable() Notes {
	n.TmuxPane, n.TmuxSocket, n.Worktree = "", "", ""
	return n
}

// Update edits a session's notes durably, and writes nothing if they stay the same. Call it under the lock.
func Update(fsys disk.FS, home claude.Home, id string, edit func(*Notes)) error {
	n, err := Load(home, id)
	if err != nil {
		return err
	}
	before := n.Encode()
	switch edit(&n); n.Encode() {
	case before:
		return nil
	case Notes{}.Encode():
		return disk.Discard(fsys, home.Path(File(id)))
	}
	if err := disk.MkdirAll(fsys, home.Path(Dir)); err != nil {
		return err
	}
	return disk.WriteFile(fsys, home.Path(File(id)), []byte(n.Encode()))
}

// ParseTag gives a typed tag its one spelling.
func ParseTag(typed string) (string, error) {
	tag := strings.ToLower(strings.TrimPrefix(strings.TrimSpace(typed), "#"))
	if tag == "" || len(tag) > 64 || strings.ContainsFunc(tag, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) || r == ',' }) {
		return "", fmt.Errorf("%q is not a tag: a tag is one word of up to 64 bytes", typed)
	}
	return tag, nil
}
