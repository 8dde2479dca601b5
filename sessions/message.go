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
	Report     // what a teammate, another session or a background task says; Name says which
	Attachment // a document, or text of a kind that ccs does not know; Name says what it is
	Recap      // the client's own account of what was done and what is next
)

// String is the kind's name in JSON and in style sheets.
func (k Kind) String() string {
	return [...]string{
		"prompt", "reply", "thinking", "toolCall", "toolResult", "command", "commandOutput",
		"image", "compaction", "notice", "report", "attachment", "recap",
	}[k]
}

// Message is one readable piece of a conversation, in the same form for every agent.
// During a visit it shares its line's memory, and Clone makes a copy that lasts.
type Message struct {
	Kind Kind
	// Offset and End bound the line that holds the message.
	Offset, End int64
	Time        time.Time
	// Text is base64 data for an image, and empty for a tool call.
	Text string
	// Name is a tool's name, an image's media type, or as the Kind says.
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
	// Rewound marks a prompt that replaced an earlier one. A Format does not set it, since it takes the earlier turns to know.
	Rewound bool
	// TakesBack is set for a notice of a rewind. It is the Follows of the earliest prompt that no longer stands.
	TakesBack uint64
	// Clipped is set when Clone dropped the end of the text.
	Clipped bool

	// Gist is what a prompt is about: the words that were typed around any paste or, for a plan that the client pasted, its heading.
	Gist string
	// Stop is set for a notice that ends a turn early.
	Stop Stop
	// Call is set for a ToolCall, and Result for a ToolResult.
	Call   Call
	Result Result
}

// RewindNotice is the message for a client's record of a rewind. Without it, a rewind would show only once another prompt is typed.
func RewindNotice(takesBack uint64) Message {
	return Message{Kind: Notice, Text: "[Turns taken back by user]", TakesBack: takesBack}
}

// Stop says why a turn ended early.
type Stop uint8

// The reasons.
const (
	NotStopped Stop = iota
	Interrupted
	StoppedByError
	// StoppedByLimit is for a limit on usage, on spending or on the length of the conversation.
	StoppedByLimit
)

// Label introduces a report, an attachment or a recap. It is empty for the other kinds.
func (m Message) Label() string {
	switch m.Kind {
	case Report:
		return "From " + m.Name
	case Attachment:
		return "Attached: " + m.Name
	case Recap:
		return "Recap"
	}
	return ""
}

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

// Clone copies the message out of its line, so that it can be used after the visit.
// Each of its texts is cut to about limit bytes.
func (m Message) Clone(limit int) Message {
	copied := m
	copied.Text = clippedCopy(m.Text, limit)
	copied.Name = strings.Clone(m.Name)
	copied.CallID = strings.Clone(m.CallID)
	copied.Call, copied.Clipped = m.Call.clippedCopy(limit)
	copied.Clipped = copied.Clipped || m.Clipped || len(m.Text) > limit

	// The gist and the output are most often the text itself, and then share its copy.
	copyOrShare := func(part string) string {
		if part == m.Text {
			return copied.Text
		}
		return clippedCopy(part, limit)
	}
	copied.Gist = copyOrShare(m.Gist)
	copied.Result.Output = copyOrShare(m.Result.Output)
	copied.Result.Reason = clippedCopy(m.Result.Reason, limit)
	copied.Result.SavedFile = strings.Clone(m.Result.SavedFile)
	copied.Result.Subagent = strings.Clone(m.Result.Subagent)
	return copied
}

// clippedCopy copies at most limit bytes of a text, and leaves no half of a character at the end.
func clippedCopy(content string, limit int) string {
	if len(content) <= limit {
		return strings.Clone(content)
	}
	return strings.Clone(strings.ToValidUTF8(content[:limit], ""))
}
