package claude

import (
	"io/fs"
	"strings"
	"time"

	"ccs/sessions"
)

// MadeUpSource is the Source of a session whose files are gone. The function writes a transcript, and there is no other file.
type MadeUpSource func() (transcript string, err error)

// Open gives the made-up transcript for the path of a transcript in any project folder.
func (write MadeUpSource) Open(path string) (sessions.File, error) {
	directlyInProjectFolder := strings.Count(path, "/") == 2
	if !directlyInProjectFolder {
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	transcript, err := write()
	return sessions.InMemory(transcript), err
}

// SummarizedSession is what is known of a session of which only a summary is left.
type SummarizedSession struct {
	ID, Title, Dir, Branch  string
	StartedAt, LastActiveAt time.Time
	Summary                 string
}

// Transcript makes up a transcript that has these facts, and the summary as its one reply.
func (s SummarizedSession) Transcript() string {
	return Titled(s.ID, s.Title, "") +
		StandIn("system", "", s.Dir, s.Branch, s.StartedAt) +
		StandIn("assistant", s.Summary, s.Dir, s.Branch, s.LastActiveAt)
}
