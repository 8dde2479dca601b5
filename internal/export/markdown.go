package export

import (
	"fmt"
	"io"
	"strings"
	"time"

	"ccs/internal/render"
	"ccs/internal/text"
	"ccs/sessions"
)

// markdownDocument writes a heading for each change of speaker, and tool calls as a list.
type markdownDocument struct {
	*exporter
	// err is the first error of a write. Nothing is written after it.
	err error
	// speaker is the last heading, and inList is set right after a tool call's list item.
	speaker string
	inList  bool
}

func (d *markdownDocument) write(parts ...string) {
	for _, part := range parts {
		if d.err == nil {
			_, d.err = io.WriteString(d.w, part)
		}
	}
}

// block writes a paragraph, with a blank line before it.
func (d *markdownDocument) block(parts ...string) {
	d.write("\n")
	d.write(parts...)
	d.write("\n")
	d.inList = false
}

func (d *markdownDocument) begin() error {
	d.write("# ", literal(d.session.Title), "\n\n")
	for _, fact := range render.Facts(d.session, time.Time{}) {
		d.write("- **", fact.Name, ":** ", literal(d.clean(fact.Value)), "\n")
	}
	// The summary is Markdown, except for the quoted prompts, the names of files and what was shipped.
	summary := d.summary.Map(prose)
	escaped := d.summary.Map(literal)
	if outline := &summary.Outline; *outline != (sessions.Outline{}) {
		outline.Asked, outline.ThenAsked, outline.LastAsked = escaped.Outline.Asked, escaped.Outline.ThenAsked, escaped.Outline.LastAsked
		summary.Text = outline.String()
	}
	summary.Files = escaped.Files
	summary.Created = escaped.Created
	summary.Commits = escaped.Commits
	summary.PullRequests = escaped.PullRequests
	d.write("\n## Summary\n\n", summary.Markdown("### "))
	return d.err
}

func (d *markdownDocument) beginSubagent(agent subagent) error {
	d.block("# Subagent: ", literal(agent.task))
	d.speaker = ""
	return d.err
}

func (d *markdownDocument) endSubagent() error {
	d.block("*The subagent ends here.*")
	d.speaker = ""
	return d.err
}

func (d *markdownDocument) end() error { return d.err }

// setSpeaker writes a heading, unless the speaker is the same as before.
func (d *markdownDocument) setSpeaker(speaker string) {
	if speaker != d.speaker {
		d.block("## ", speaker)
		d.speaker = speaker
	}
}

// askerName says who wrote a prompt.
func (m message) askerName() string {
	switch {
	case m.StartsTurn:
		return fmt.Sprintf("You (turn %d)", m.turn)
	case m.FromSubagent:
		return "Prompt"
	}
	return "You"
}

// modelName says which model speaks in a message.
func (d *markdownDocument) modelName(m message) string {
	if m.FromSubagent {
		return "Subagent"
	}
	return d.session.Speaker()
}

func (d *markdownDocument) message(m message) error {
	if m.Rewound {
		d.block("*The conversation was rewound here.*")
	}
	switch m.Kind {
	case sessions.Prompt:
		d.setSpeaker(m.askerName())
		d.fenced("", "text", m.Text) // Only a code block keeps every character and all indentation.
	case sessions.Command:
		d.setSpeaker("You")
		d.block(codeSpan(m.Text))
	case sessions.Reply:
		d.setSpeaker(d.modelName(m))
		d.block(prose(m.Text))
	case sessions.Thinking:
		d.setSpeaker(d.modelName(m))
		d.block("> *Thinking*\n>\n> ", strings.ReplaceAll(prose(m.Text), "\n", "\n> "))
	case sessions.ToolCall:
		d.setSpeaker(d.modelName(m))
		d.toolCall(m)
	case sessions.ToolResult, sessions.CommandOutput:
		d.output(m)
	case sessions.Image:
		d.block("*Image (", literal(m.Name), ")*")
	case sessions.Compaction:
		d.setSpeaker("Compacted")
		d.block(prose(m.Text))
	case sessions.Report, sessions.Recap:
		d.setSpeaker(literal(m.Label()))
		d.block(prose(m.Text))
	case sessions.Attachment:
		d.fenced(literal(m.Label()), "", m.Text)
	case sessions.Notice:
		const longestNotice = 500
		d.block("*", literal(text.OneLine(m.Text, longestNotice)), "*")
	}
	for _, long := range d.longTexts(m) {
		d.writeLong(long)
	}
	return d.err
}

// toolCall writes a call as an item of a list. A full export adds its input, its edits as a diff, and its result.
func (d *markdownDocument) toolCall(m message) {
	if !d.inList {
		d.write("\n")
	}
	d.write("- **", literal(m.Name), "** ", codeSpan(m.argument))
	if m.outcome != "" {
		d.write(" **(", string(m.outcome), ")**")
	}
	d.write("\n")
	d.inList = true
	d.fenced("", "sh", m.command)
	if d.Full && !m.hasLongInput {
		d.callDetails(render.DescribeCall(m.Call, d.cleanValue))
	}
	if m.result != nil {
		d.output(*m.result)
	}
}

func (d *markdownDocument) callDetails(details render.CallDetails) {
	d.fenced("", "sh", details.Command)
	var lines strings.Builder
	for _, line := range details.Diff {
		lines.WriteString(line.Sign + line.Text + "\n")
	}
	d.fenced("", "diff", lines.String())
	lines.Reset()
	for _, input := range details.Inputs {
		lines.WriteString(input.Name + ": " + input.Value + "\n")
	}
	d.fenced("", "", lines.String())
}

func (d *markdownDocument) output(m message) {
	label := "Output:"
	if m.Failed {
		label = "Error:"
	}
	d.fenced(label, "", m.Text)
}

// fenced writes a code block, after its label if it has one. The fence is longer than any in the code.
func (d *markdownDocument) fenced(label, language, code string) {
	code = strings.TrimRight(code, "\n")
	if code == "" {
		return
	}
	if label != "" {
		d.block(label)
	}
	fence := strings.Repeat("`", max(3, longestBacktickRun(code)+1))
	d.block(fence, language, "\n", code, "\n", fence)
}
