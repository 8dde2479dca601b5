package sessions

import (
	"strings"
	"time"
)

// Kind says what a message of a conversation is.
type Kind uint8

// The kinds of message.
const (
	Prompt Kind = iota
	Reply
	Thinking
	ToolCall
	ToolResult
	Command // a slash command, or a shell command typed with !
	CommandOutput
	Image
	Compaction // its text is the summary that replaced the earlier turns
	Notice
)

func (k Kind) String() string {
	return [...]string{
		"prompt", "reply", "thinking", "toolCall", "toolResult", "command", "commandOutput",
		"image", "compaction", "notice",
	}[k]
}

// Message is one readable piece of a conversation, in the same form for every agent.
// During a visit it shares its line's memory, and Keep makes a copy that lasts.
type Message struct {
	Kind Kind
	// Offset and End bound the line that holds the message.
	Offset, End int64
	Time        time.Time
	// Text is base64 data for an image, and empty for a tool call.
	Text string
	// Name is a tool's name, or an image's media type.
	Name string
	// CallID ties a tool result, and any image in it, to its call.
	CallID string
	// Failed marks a tool result that is an error.
	Failed bool
	// FromSubagent marks the messages of a subagent.
	FromSubagent bool
	// StartsTurn marks a prompt that a person typed and the model then worked on.
	StartsTurn bool
	// Follows is a hash of the message before a prompt that starts a turn, or 0. Prompts that share it are a rewind.
	Follows uint64
	// Clipped is set when Keep dropped the end of the text.
	Clipped bool

	// Gist is what a prompt is about: its text or, for a plan that the client pasted, the plan's heading.
	Gist string
	// Stop is set for a notice that ends a turn early.
	Stop Stop
	// Call is set for a ToolCall, and Result for a ToolResult.
	Call   Call
	Result Result
}

// Stop says why a turn ended early.
type Stop uint8

// The reasons.
const (
	NotStopped Stop = iota
	Interrupted
	StoppedByError
)

// Action says what a tool call does, whatever the agent calls the tool.
type Action uint8

// The actions.
const (
	OtherAction Action = iota
	EditsFile
	ReadsFile
	RunsCommand
	ChangesTasks
	ProposesPlan
	AsksUser
)

// Call is what a tool is asked to do.
type Call struct {
	Action Action
	// Argument is the one input that says most about the call.
	Argument string
	Input    Input
	// File is the path that is edited or read, and Edits the changes to it.
	File  string
	Edits []Edit
	// ClientsOwn is set when that file is no part of the project, as a plan is not.
	ClientsOwn bool
	// Todos replaces the task list unless it is nil. Task is created, or updated if it has an ID.
	Todos []Task
	Task  *Task
	// Plan is the heading of a plan that is put to the user.
	Plan string
}

// EditedFile is the file that the call writes to, if any.
func (c Call) EditedFile() string {
	if c.Action != EditsFile {
		return ""
	}
	return c.File
}

// Edit is one replacement in a file. Old is empty when the whole file is written.
type Edit struct{ Old, New string }

// Result is what came of a tool call.
type Result struct {
	// Output is the text without the client's own words.
	Output string
	// SavedFile is set where the client put a large output in a file of its own. It is that file's name, with no folder.
	SavedFile string
	// Subagent is the id of the subagent that the call began.
	Subagent string
	// Unsuccessful is set for a result that failed, or that says so without being marked as an error.
	Unsuccessful bool
	// Declined is set when the user turned the call down, and Reason is what they said then.
	Declined bool
	Reason   string
	// CreatedFile is set when the edited file is new, and NewTaskID when a task is.
	CreatedFile bool
	NewTaskID   string
	Answers     []Answer
}

// Answer is the user's reply to one question of a tool call.
type Answer struct{ Question, Answer string }

// Said is the text that a person or the model produced, without the client's own words.
func (m Message) Said() string {
	switch m.Kind {
	case Notice, Image:
		return ""
	case ToolResult:
		return m.Result.Output
	}
	return m.Text
}

// Keep copies the message out of its line, with about limit bytes of each of its texts at most.
func (m Message) Keep(limit int) Message {
	clip := func(whole string) string {
		if len(whole) <= limit {
			return strings.Clone(whole)
		}
		return strings.Clone(strings.ToValidUTF8(whole[:limit], ""))
	}
	original := m.Text
	// Most often these are the text itself, and need no copy of their own.
	clipUnlessText := func(part string) string {
		if part == original {
			return m.Text
		}
		return clip(part)
	}
	m.Clipped = m.Clipped || len(m.Text) > limit || m.Call.Input.Size() > limit
	m.Text = clip(m.Text)
	m.Gist = clipUnlessText(m.Gist)
	m.Name, m.CallID = strings.Clone(m.Name), strings.Clone(m.CallID)
	m.Call = m.Call.keep(limit)

	result := &m.Result
	result.Output, result.Reason = clipUnlessText(result.Output), clip(result.Reason)
	result.SavedFile, result.Subagent = strings.Clone(result.SavedFile), strings.Clone(result.Subagent)
	return m
}

// keep leaves of an input past the limit only the start of each of its texts, and no edits.
func (c Call) keep(limit int) Call {
	c.Argument = strings.Clone(c.Argument[:min(len(c.Argument), limit)])
	c.File = strings.Clone(c.File)
	edits := c.Edits
	c.Edits = nil
	if c.Input.Size() > limit {
		c.Input = c.Input.shortened(limit / 4)
		return c
	}
	c.Input = NewInput(strings.Clone(string(c.Input.json)), nil)
	for _, edit := range edits {
		c.Edits = append(c.Edits, Edit{Old: strings.Clone(edit.Old), New: strings.Clone(edit.New)})
	}
	return c
}
