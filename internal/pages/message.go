package pages

import (
	"time"

	"ccs/internal/render"
	"ccs/internal/text"
	"ccs/sessions"
)

// Message is a message as a page shows it, with all its text printable.
type Message struct {
	Kind sessions.Kind
	Text string
	// Agent is the name over a reply.
	Agent string
	// Anchor is the id that a link to the message names.
	Anchor  string
	Time    time.Time
	Rewound bool
	// Outcome marks a tool call or its result.
	Outcome sessions.Outcome
	// Turn is the number of the turn that a prompt starts, or 0.
	Turn int
	// Label is set for a report, an attachment or a recap.
	Label        string
	FromSubagent bool
	// Open unfolds it.
	Open bool

	// A tool call has these.
	Tool, Argument string
	render.CallDetails
	Result *Message
	// Subagent and Whole are links to the conversation that a call began, and to a text that was clipped.
	Subagent, Whole string
	// Image is the address of a picture.
	Image string
}

// Describe prepares a message for a page. Its text must be printable already.
// With details, a tool call also gets its input or its diff, whose texts are passed through clean.
func Describe(m sessions.Message, argument string, details bool, clean func(key, text string) string) Message {
	shown := Message{Kind: m.Kind, Text: m.Text, Time: m.Time, Rewound: m.Rewound}
	shown.Outcome = sessions.Item{Message: m}.Outcome()
	shown.FromSubagent = m.FromSubagent
	shown.Label = render.Line(m.Label())
	switch m.Kind {
	case sessions.Image:
		shown.Text = render.Line(m.Name)
	case sessions.ToolCall:
		shown.Tool = render.Line(m.Name)
		shown.Argument = argument
		if details {
			shown.CallDetails = render.DescribeCall(m.Call, clean)
		}
	}
	return shown
}

// gist is the start of the text on one line, which a folded report shows after its Label.
func (m Message) gist() string {
	const longest = 160
	return text.OneLine(m.Text, longest)
}

// IsPicture reports whether a media type is one that a browser can only draw. SVG could hold a script.
func IsPicture(mediaType string) bool {
	return mediaType == "image/png" || mediaType == "image/jpeg" || mediaType == "image/gif" || mediaType == "image/webp"
}
