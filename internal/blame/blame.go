// Package blame finds the sessions that wrote some lines of code. It knows lines and paths, and does not run git.
package blame

import (
	"time"

	"ccs/sessions"
)

// Question asks who wrote some lines.
type Question struct {
	// Root is the absolute path of the checkout or, outside git, of the file's folder.
	Root string
	// OtherRoots are the repository's other checkouts on this machine, if they are known.
	OtherRoots []string
	Files      []File
	// Commit is set when the lines are what one commit changed.
	Commit *Commit
}

// File is the part of one file that is in question.
type File struct {
	// Path is relative to the root, with forward slashes. EarlierPaths are the names that the file had before.
	Path         string
	EarlierPaths []string
	// Lines are in order. For a commit they are those that it added.
	Lines []Line
	// Removed are the lines that a commit took out, with the numbers that they had.
	Removed []Line
}

// Line is one line of a file, without its ending.
type Line struct {
	// Number counts from 1.
	Number int
	Text   string
	// Context is set for a line that is not asked about. It only helps to place its neighbours, so give some 20 on each side.
	Context bool
	// Commit brought the line into the file. It is nil if that is the question's commit, or if there is none.
	Commit *Commit
}

// Commit is what git knows of a commit.
type Commit struct {
	Hash, Subject string
	// Authored stays as it is through a rebase or an amendment, and Committed is the time of the last of those.
	Authored, Committed time.Time
}

// Answer says who wrote the lines of a question.
type Answer struct {
	// Matches has the best first.
	Matches []Match
	// Authors is in step with the question's Files, and each list with that file's Lines.
	Authors [][]Author
	// Problems names the sessions that could not be read to their ends.
	Problems []error
}

// Author is the edit that wrote one line. Session is nil if no session did.
type Author struct {
	Session *sessions.Session
	Place
}

// Place is where in a session an edit or a commit was made.
type Place struct {
	// Turn counts from 1. For a subagent's edit it is the turn that began the subagent.
	Turn int
	// Transcript is a subagent's, as a name in the session's Files, or empty for the session's own.
	Transcript string
	// Offset is the start of the line that has the call.
	Offset int64
	Time   time.Time
}

// Match is one session's part in the lines.
type Match struct {
	Session *sessions.Session
	// Place is the edit that wrote most of them or, if the session only made the commit, where it did that.
	Place
	// Ranges are the lines that it wrote, in the question's order.
	Ranges   []Range
	Sureness Sureness
	Evidence Evidence
}

// Range is a run of lines of one file, with both ends included.
type Range struct {
	Path     string
	From, To int
}

// Sureness says how far a match can be trusted.
type Sureness uint8

// The degrees, from the lowest.
const (
	Possible Sureness = iota
	Likely
	Certain
)

// String is the degree's name, for people and in JSON.
func (s Sureness) String() string { return [...]string{"possible", "likely", "certain"}[s] }

// Evidence is why a session is named.
type Evidence struct {
	// Written counts the lines in question that the session's edits wrote, out of Lines. Both count only lines
	// that say something: no blank line, brace or import.
	Written, Lines int
	// Removed counts the lines that both the commit and the session's edits took out, out of RemovedLines.
	Removed, RemovedLines int
	// SamePath is set if it edited the file at that path, EarlierPath if under a name that the file had before,
	// and OtherPath if it wrote the lines into another file.
	SamePath, EarlierPath, OtherPath bool
	// CommitHash is set if the session made the very commit, and CommitSubject if it made one with that subject.
	CommitHash, CommitSubject bool
	// BySubagent is set if a subagent made the edit at the match's place, and ByShell if a shell command did.
	BySubagent, ByShell bool
	// Drafted is set if it wrote the lines only into a plan or the like, just before the commit, and no edit of any session has them.
	Drafted bool
}
