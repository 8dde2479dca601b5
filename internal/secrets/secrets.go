// Package secrets lists the secrets that lie in sessions. It knows each one by its fingerprint, and stores no value.
//
// A scan has two passes. The first applies the masking rules to every text (read.go). The second looks for echoes: places where
// a value that is known from elsewhere stands with nothing around it to give it away (echoes.go). What both find is cached (cache.go).
package secrets

import (
	"strings"
	"time"

	"ccs/internal/text"
	"ccs/sessions"
)

// preview shows enough of a long value to recognise it by. Of a short one it shows nothing, not even the length.
func preview(value string) string {
	const (
		hidden            = "********"
		shown             = 4
		shortestWithStart = 20
		shortestWithEnd   = 32
	)
	characters := []rune(value)
	// Whatever has spaces is a phrase, of which a few letters say too much, or a key block, of which they say nothing.
	if len(characters) < shortestWithStart || strings.ContainsAny(value, " \n") {
		return hidden
	}
	masked := string(characters[:shown]) + hidden
	if len(characters) >= shortestWithEnd {
		masked += string(characters[len(characters)-shown:])
	}
	return text.Printable(masked)
}

// Secret is one distinct value, and where it is.
type Secret struct {
	Fingerprint string
	// Kind says what it is, such as "GitHub token".
	Kind    string
	Preview string
	// Sure is set where the value's own shape shows it to be a secret.
	Sure      bool
	Dismissed bool
	// Sightings has one entry for each session, the latest active first.
	Sightings []Sighting
}

// Sighting is a secret in one session.
type Sighting struct {
	Session *sessions.Session
	// Title is the session's, with every secret masked.
	Title       string
	First, Last time.Time
	// Parts lists the kinds of file that hold the secret.
	Parts []Part
	// Sent is set if a sync remote has got the secret with this session.
	Sent bool
	// File and Offset locate a line that holds the secret, in a file of the kind Parts[0].
	// For a subagent or tool output, File is a name in the session's Files.
	File   string
	Offset int64
}

// Part is a kind of file that a session has.
type Part uint8

// The parts, with those first that a reader can best show.
const (
	Transcript Part = iota
	Subagent
	ToolOutput
	OtherFile
	Plan
	// Prompts is the session's lines in the prompt history, with what was pasted into them.
	Prompts
	// Checkpoint is the client's copy of one of the user's own files.
	Checkpoint
	// Memory is the project's. It counts as a part of the project's latest session.
	Memory
	// EarlierVersion is a version of any file that only the archive has.
	EarlierVersion
)

// String names the part, for people and in JSON.
func (p Part) String() string {
	return [...]string{
		"transcript", "subagent", "tool output", "other file", "plan", "prompt history", "checkpoint", "project memory", "earlier version",
	}[p]
}

func (p Part) holdsRecords() bool { return p == Transcript || p == Subagent || p == Prompts }

// Seen gives the first and the last time at which the secret was written to any session.
func (s Secret) Seen() (first, last time.Time) {
	for _, sighting := range s.Sightings {
		if first.IsZero() || sighting.First.Before(first) {
			first = sighting.First
		}
		if sighting.Last.After(last) {
			last = sighting.Last
		}
	}
	return first, last
}

// Sent reports whether a sync remote has got the secret with any of the sessions.
func (s Secret) Sent() bool {
	for _, sighting := range s.Sightings {
		if sighting.Sent {
			return true
		}
	}
	return false
}
