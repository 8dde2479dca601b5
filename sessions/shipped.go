package sessions

import (
	"slices"
)

// Shipped is the commits and pull requests of a session, with those of its subagents.
type Shipped struct {
	// Commits are in the order in which they were made, and include those that were amended later.
	Commits      []Commit
	PullRequests []PullRequest
	// Awaited carries the commands that have no result yet over to the next read.
	Awaited []AwaitedCommand
}

// Commit is a commit that a session made.
type Commit struct {
	// Hash is in lower case, and as short as git printed it. It is empty if git printed none.
	Hash    string
	Subject string
	// Branch is empty for a detached HEAD.
	Branch string
	// Dir is where the command says that it ran git. It is empty for the session's own directory.
	Dir string
	// Time is when the command was given, in Unix milliseconds.
	Time int64
	// File is the side file of the subagent that gave the command, or empty for the transcript. Offset is the command's line in it.
	File   string
	Offset int64
	// Amends is set if the commit took the place of the one before it, and Replaced if a later one took its place.
	Amends, Replaced bool
	// Inherited is set if the transcript says that the command was copied from another session.
	Inherited bool
}

// PullRequest is a pull request that a session opened or worked on.
type PullRequest struct {
	Number int64
	URL    string
	// Repository is "owner/name".
	Repository string
	// Opened is set if the session is seen to create it.
	Opened bool
	// Inherited is as for a Commit.
	Inherited bool
}

// AwaitedCommand is a shell command that may commit or open a pull request.
type AwaitedCommand struct {
	// CallID is empty for a command that the user typed.
	CallID, Command, Branch string
	Time, Offset            int64
}

// StandingCommits lists the commits that no later one replaced.
func (s *Shipped) StandingCommits() []Commit {
	return slices.DeleteFunc(slices.Clone(s.Commits), func(c Commit) bool { return c.Replaced })
}

// MadeCommit reports whether a message is a command that made a commit. file is as in a Commit.
func (s *Shipped) MadeCommit(file string, m Message) bool {
	isCommand := m.Kind == Command || m.Kind == ToolCall && m.Call.Action == RunsCommand
	return isCommand && slices.ContainsFunc(s.Commits, func(c Commit) bool { return c.File == file && c.Offset == m.Offset })
}

// Clone returns a copy that can be changed.
func (s *Shipped) Clone() Shipped {
	return Shipped{Commits: slices.Clone(s.Commits), PullRequests: slices.Clone(s.PullRequests), Awaited: slices.Clone(s.Awaited)}
}
