package sessions

import (
	"cmp"
)

// Facts is what a transcript says about its session. Reading more lines updates it,
// so a transcript that grew costs only its new lines.
type Facts struct {
	// Read is how many bytes have been taken in, and Checksum is of those.
	Read     int64
	Checksum Checksum

	FirstDir, RelocatedDir string
	Branch                 string
	// Worktree is set while the session is in a worktree that the client made from WorktreeOf.
	Worktree, WorktreeOf string
	// Plans are the slugs of the session's plan files.
	Plans []string

	// The sources of a title. One that can no longer win is not kept.
	CustomTitle, AITitle, LastPrompt, FirstPrompt, FirstCommand string
	// AgentName is what the prompt box shows.
	AgentName string
	// Titled is set by any custom-title record, even one that clears the title.
	Titled bool

	// Started and LastActive are in Unix milliseconds; Active is in milliseconds.
	Started, LastActive, Active int64
	// Unbilled is the active time since the last API message.
	Unbilled int64

	Entries, Prompts, Replies, Damaged int64
	Interactive, SDK                   bool
	// Root is a hash of the first message's uuid, which forks share.
	Root uint64
}

// Dir is the session's directory, or empty if no record names one.
func (f *Facts) Dir() string { return cmp.Or(f.RelocatedDir, f.FirstDir) }

// Title follows the client's order. fromFile is the title in custom-title.json,
// and caption that of a Caption which points into this session.
func (f *Facts) Title(fromFile, caption string) string {
	if f.Titled {
		fromFile = ""
	}
	return cmp.Or(f.CustomTitle, fromFile, f.AITitle, caption, f.LastPrompt, f.FirstPrompt, f.FirstCommand)
}

// MaxCustomTitle is the longest title that a person can give, in characters.
const MaxCustomTitle = 500
