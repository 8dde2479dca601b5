// Package sessions is the model that every agent's sessions fit: a session, its messages and its usage.
// A package below it, such as claude, knows one agent's files and turns them into this model.
package sessions

// Format is what the model needs to know of one agent's files.
type Format interface {
	// Name is the agent's name in settings, flags and JSON, such as "claude".
	Name() string
	// Label is the agent's name in a sentence, such as "Claude Code".
	Label() string
	// Path locates one of a session's Files, or its transcript if the name is empty, for the session's Source.
	Path(s *Session, name string) string
	// Role says what one of a session's Files holds.
	Role(name string) FileRole
	// SubagentID gives the id that a tool result names a subagent's transcript by.
	SubagentID(name string) string
	// SavedOutput gives the name in Files of a Result's SavedFile.
	SavedOutput(s *Session, savedFile string) string
	// Messages visits the conversation in f[from:to], in file order.
	Messages(f File, from, to int64, options ReadOptions, visit func(Message) error) error
	// Checkpoints visits the copies of files that the session's transcript f names.
	Checkpoints(s *Session, f File, visit func(Checkpoint)) error
}

// FileRole says what one of a session's other files holds.
type FileRole uint8

// The roles.
const (
	OtherFile FileRole = iota
	// A SubagentTranscript is a conversation that a tool call began.
	SubagentTranscript
	// A SideTranscript has messages too, but is no subagent's.
	SideTranscript
	// A SavedOutput is the text of a tool result that was too large for the transcript.
	SavedOutput
	// A CallLog has the usage of calls that the agent made beside the conversation, such as to compact it.
	CallLog
)

// HasMessages reports whether the file can be read as a conversation.
func (r FileRole) HasMessages() bool { return r == SubagentTranscript || r == SideTranscript }

// ReadOptions says what a reader can do without. The zero value reads everything.
type ReadOptions struct {
	// OnlyDialogue leaves out tool results, thinking and images, which take most of the time to decode.
	OnlyDialogue bool
	// OnlyText leaves out a call's Edits, which repeat its Input, and all of a Result but its Output.
	OnlyText bool
	// FileRecords adds the File of each Result, which is left out otherwise.
	FileRecords bool
	// OnlyEdits may leave out all but the prompts that start turns, the calls that edit files, and the results on lines that
	// AwaitsResult picks.
	OnlyEdits    bool
	AwaitsResult func(raw string) bool
	// Lines, if set, picks the lines that are worth parsing.
	Lines func(raw string) bool
	// LinesByText promises that Lines picks every line that holds a wanted text. A message whose text is on an earlier line
	// is then left out if Lines has rejected all such lines.
	LinesByText bool
	// HasOwnFile, if set, reports whether a subagent has a transcript of its own. Copies of its messages in this one are then left out.
	HasOwnFile func(subagent string) bool
}
