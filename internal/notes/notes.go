// Package notes stores what only ccs knows about a session, such as its tags and summary, in one JSON file for each session.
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

// Notes is what ccs stores about one session.
type Notes struct {
	Version int      `json:"version"`
	Tags    []string `json:"tags,omitempty"`
	Pinned  bool     `json:"pinned,omitempty"`
	// LabelledAt is when the tags or the pin last changed.
	LabelledAt time.Time              `json:"labelledAt,omitzero"`
	DealtWith  sessions.DealtWithMark `json:"dealtWith,omitzero"`

	Summary *sessions.Summary `json:"summary,omitempty"`
	// Summarized is how many messages the session had when a model wrote Summary. It is 0 for the rules.
	Summarized int64 `json:"summarized,omitempty"`

	// Machine names the other machine from which a sync brought the session. It is empty for one that began here.
	Machine string `json:"machine,omitempty"`

	// CarriedFrom is the session of which this one is a copy in another agent, and CarriedTo lists such copies of this one.
	CarriedFrom sessions.Link   `json:"carriedFrom,omitzero"`
	CarriedTo   []sessions.Link `json:"carriedTo,omitempty"`

	Context
	Remains *ExpiredSession `json:"remains,omitempty"`
}

// Context is where a session last ran.
type Context struct {
	Repo     string `json:"repo,omitempty"`
	Branch   string `json:"branch,omitempty"`
	Worktree string `json:"worktree,omitempty"`
	// Root is the repository's main checkout, or a bare one's own folder.
	Root       string `json:"root,omitempty"`
	TmuxPane   string `json:"tmuxPane,omitempty"`
	TmuxSocket string `json:"tmuxSocket,omitempty"`
}

// ExpiredSession is what is needed to list a session after retention has dropped its transcript from the archive.
type ExpiredSession struct {
	Title        string    `json:"title"`
	Dir          string    `json:"dir"`
	Branch       string    `json:"branch,omitempty"`
	StartedAt    time.Time `json:"startedAt"`
	LastActiveAt time.Time `json:"lastActiveAt"`
	// Cap is the storage cap when the transcript was dropped. While the cap is unchanged, an import does not save the session again.
	Cap int64 `json:"cap,omitempty"`
}

// File returns the path of a session's notes, relative to the data dir.
func File(id string) string { return Dir + "/" + id + ".json" }

// Load reads a session's notes. They are empty if it has none.
func Load(home claude.Home, id string) (Notes, error) { return LoadFile(home.Path(File(id))) }

// LoadFile is Load for notes that lie at another path, as those of a deleted session do.
func LoadFile(path string) (Notes, error) {
	var n Notes
	err := disk.ReadJSON(path, Version, &n)
	if disk.IsMissing(err) {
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
	n.DealtWith = sessions.DealtWithMark{}
	n.TmuxPane = ""
	n.TmuxSocket = ""
	n.Worktree = ""
	n.Root = ""
	return n
}

const maxTagBytes = 64

// ParseTag checks a typed tag, and returns it as it is stored: in lower case, and without a leading #.
func ParseTag(typed string) (string, error) {
	tag := strings.ToLower(strings.TrimPrefix(strings.TrimSpace(typed), "#"))
	if tag == "" || len(tag) > maxTagBytes || strings.ContainsFunc(tag, isForbiddenInTag) {
		return "", fmt.Errorf("%q is not a tag: a tag is one word of up to %d bytes", typed, maxTagBytes)
	}
	return tag, nil
}

func isForbiddenInTag(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) || r == ',' }
