package sessions

import (
	"errors"
	"time"
)

// Client is what ccs knows of an agent's own program: how to start it on a session, and how to give it a conversation.
// Every agent's Format is one. It writes and starts nothing.
type Client interface {
	Format
	// Program describes the program.
	Program() Program
	// Resume says how to continue a session in dir, which need not be the session's own.
	// It fails if the client cannot continue that session, or with ErrBoundToDir if it cannot do so there.
	Resume(s *Session, dir string) (Resumption, error)
	// NewID makes an id of the kind that the client gives its sessions.
	NewID() string
	// Compose gives the files of a new session in a data dir. The last of them is the transcript.
	Compose(dataDir string, conversation Carried) ([]NewFile, error)
}

// Client returns the client of the session's agent.
func (s *Session) Client() Client { return s.Format.(Client) }

// Program describes an agent's client.
type Program struct {
	// Command is the program's name on PATH, and Provider says whose models it talks to by default.
	Command, Provider string
	// SkipPermissions is the flag that turns its permission prompts off.
	SkipPermissions string
	// Variable is the environment variable that moves its data dir.
	Variable string
	// Relinks is set if a resume in another directory makes that the session's directory.
	Relinks bool
}

// Resumption is how a client continues a session.
type Resumption struct {
	// Args are the client's arguments.
	Args []string
	// First, if set, are the arguments of a run of the client that must come before.
	First []string
}

// ErrBoundToDir reports a client that finds a session only in the directory where it began.
var ErrBoundToDir = errors.New("resumes a session only in the directory where it began")

// Carried is a conversation that is to become a new session.
type Carried struct {
	ID, Dir string
	Time    time.Time
	// Exchanges are in order, and none has an empty text.
	Exchanges []CarriedExchange
}

// CarriedExchange is what the user said, and all that the agent said and did in answer, as text.
type CarriedExchange struct{ Prompt, Reply string }

// Timestamp is the conversation's time, as all the clients write it.
func (c Carried) Timestamp() string { return c.Time.UTC().Format("2006-01-02T15:04:05.000Z") }

// NewFile is a file to create. Its Name is relative to the data dir, with forward slashes.
type NewFile struct{ Name, Content string }

// Link names a session of some agent.
type Link struct {
	Agent string `json:"agent"`
	ID    string `json:"id"`
}

// String names the session for people.
func (l Link) String() string { return l.Agent + " " + l.ID }
