package sessions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Shipped is the commits and pull requests of a session, with those of its subagents.
type Shipped struct {
	// Commits are in the order in which they were made, and include those that were amended later.
	Commits      []Commit
	PullRequests []PullRequest
	// Awaited carries the commands that have no result yet over to the next read.
	Awaited []AwaitedCommand
	// Forked is set if the transcript says that it began as a copy of another.
	Forked bool
}

// Commit is a commit that a session made.
type Commit struct {
	// Hash is in lower case, and as short as git printed it. It is empty if git printed none.
	Hash    string
	Subject string
	// Branch is empty for a detached HEAD.
	Branch string
	// Dir is where the command ran git, as far as it says.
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
	CallID, Command string
	// These are as for a Commit.
	Dir, Branch  string
	Time, Offset int64
	Inherited    bool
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
	copied := *s
	copied.Commits = slices.Clone(s.Commits)
	copied.PullRequests = slices.Clone(s.PullRequests)
	copied.Awaited = slices.Clone(s.Awaited)
	return copied
}

// String is the commit's line in a summary.
func (c Commit) String() string {
	const shortHash = 10
	return cmp.Or(strings.TrimSpace(c.Hash[:min(len(c.Hash), shortHash)]+" "+c.Subject), "(no subject recorded)")
}

// String is the pull request's line in a summary.
func (p PullRequest) String() string {
	return cmp.Or(p.URL, fmt.Sprintf("%s#%d", p.Repository, p.Number))
}

// Lines lists the standing commits and the pull requests, as a summary has them.
func (s *Shipped) Lines() (commits, pullRequests []string) {
	for _, commit := range s.StandingCommits() {
		commits = append(commits, commit.String())
	}
	for _, pull := range s.PullRequests {
		pullRequests = append(pullRequests, pull.String())
	}
	return commits, pullRequests
}

// Map returns a copy with every text that is shown passed through change.
func (s *Shipped) Map(change func(string) string) Shipped {
	changed := s.Clone()
	for i, commit := range s.Commits {
		changed.Commits[i].Subject = change(commit.Subject)
		changed.Commits[i].Branch = change(commit.Branch)
	}
	for i, pull := range s.PullRequests {
		changed.PullRequests[i].URL = change(pull.URL)
		changed.PullRequests[i].Repository = change(pull.Repository)
	}
	return changed
}
