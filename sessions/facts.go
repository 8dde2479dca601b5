package sessions

import (
	"cmp"
	"time"
)

// Facts is what a transcript says about its session. Reading more lines updates it,
// so a transcript that grew costs only its new lines.
type Facts struct {
	// Read is how many bytes of the transcript have been read, and Checksum covers those bytes.
	Read     int64
	Checksum Checksum

	// FirstDir is where the session began, and RelocatedDir where it was last moved to.
	FirstDir, RelocatedDir string
	Branch                 string
	// Worktree is set while the session is in a worktree that the client made from WorktreeOf.
	Worktree, WorktreeOf string
	// Plans are the slugs of the session's plan files.
	Plans []string

	// CustomTitle is from the user, and AITitle from the client. Without them, the session is named by its Topic.
	CustomTitle, AITitle string
	Topic                Topic
	// Command is the client's own command that was typed last. It becomes the topic if the model replies to it.
	Command string
	// AgentName is what the prompt box shows.
	AgentName string
	// Titled is set once the transcript records that the user set a title, or cleared it.
	Titled bool

	// Started and LastActive are in Unix milliseconds; Active is in milliseconds.
	Started, LastActive, Active int64
	// Unbilled is the active time since the last API message.
	Unbilled int64
	// LastReply carries the latest reply over to the next read.
	LastReply LastReply

	// Records counts records of every kind, and Damaged the lines that hold something other than whole records.
	Records, Prompts, Replies, Damaged int64
	// Interactive is set if a person ever ran the session, and SDK if only a program did.
	Interactive, SDK bool
	// Desktop is set if the desktop app wrote any of the records.
	Desktop bool
	// ContinuedIn is the id under which the session went on, unless it has had a prompt of its own since.
	ContinuedIn string
	// Root is a hash of the first message's id, which forks share.
	Root uint64

	// Model wrote the latest reply, and Context says how full its context is.
	Model   string
	Context ContextUse
	Tail    Tail

	Shipped Shipped

	// ReaderState is whatever else an Agent's ReadFacts must carry over to the next read of the file, in a form of its own.
	ReaderState string
}

// Tail says where to read a transcript from, in order to learn how its conversation ends.
type Tail struct {
	// From is the line of the latest prompt, reply or tool call.
	From int64
	// TasksFrom is the first line that the task list depends on, if HasTasks is set.
	TasksFrom int64
	// TasksAreCurrent is set if the latest turn changed that list.
	HasTasks, TasksAreCurrent bool
}

// Dir is the session's directory, or empty if no record names one.
func (f *Facts) Dir() string { return cmp.Or(f.RelocatedDir, f.FirstDir) }

// A longer gap between records is a pause, and is not active time.
const longPause = 10 * time.Minute

// AddTime extends the session's start, end and active time by that of a record. It returns that time in Unix milliseconds
// or, if it is zero, the latest time so far.
func (f *Facts) AddTime(when time.Time) (at int64) {
	if when.IsZero() {
		return f.LastActive
	}
	at = when.UnixMilli()
	if f.Started == 0 || at < f.Started {
		f.Started = at
	}
	if gap := at - f.LastActive; gap > 0 {
		if gap <= longPause.Milliseconds() {
			f.Active += gap
			f.Unbilled += gap
		}
		f.LastActive = at
	}
	return at
}

// Title picks the title. fromFile is a title that is stored beside the transcript,
// and caption is one that some transcript gives to a message of this session.
func (f *Facts) Title(fromFile, caption string) string {
	if f.Titled {
		fromFile = ""
	}
	return cmp.Or(f.CustomTitle, fromFile, f.AITitle, caption, f.Topic.Text)
}

// MaxCustomTitle is the longest title that a person can give, in characters.
const MaxCustomTitle = 500
