package export

import (
	"context"
	"path"
	"strings"

	"ccs/internal/redact"
	"ccs/internal/render"
	"ccs/internal/text"
	"ccs/sessions"
)

// message is a message that is ready to be written: its text is printable and masked.
type message struct {
	sessions.Message
	// turn counts from 1.
	turn int
	// long is a text of which Text has only the start. It is not cleaned yet.
	long string

	// The rest is for a tool call. argument is what it shows when folded.
	argument string
	// command is all of a command that argument cuts short. A full export has the input in its place.
	command string
	// hasLongInput is set when the input is left to longTexts.
	hasLongInput bool
	outcome      sessions.Outcome
	// result is set only in a full export.
	result *message
}

// subagent introduces a subagent's conversation.
type subagent struct{ name, task string }

// writeConversation writes the messages in one of the session's files, or in its transcript if the name is empty.
func (x *exporter) writeConversation(ctx context.Context, doc document, file string) error {
	f, err := x.session.OpenFile(file)
	if err != nil {
		return err
	}
	defer f.Close()
	turn := 0
	return f.Items(sessions.ReadOptions{OnlyText: !x.Full}, func(item sessions.Item) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		if item.StartsTurn {
			turn++
		}
		isInlineSubagent := item.FromSubagent && file == ""
		if (isDetail(item.Kind) || isInlineSubagent) && !x.Full {
			return nil
		}
		isOfTool := item.Kind == sessions.ToolCall || item.CallID != "" || isInlineSubagent
		// What comes before the first prompt goes with the first turn.
		isOutOfRange := file == "" && !x.Turns.Has(max(turn, 1))
		if isOutOfRange || isOfTool && x.NoTools {
			return nil
		}
		return x.writeItem(ctx, doc, item, turn)
	})
}

// writeItem writes a message. A tool call is followed by the subagent that it began.
func (x *exporter) writeItem(ctx context.Context, doc document, item sessions.Item, turn int) error {
	ready := x.prepare(item.Message, turn)
	ready.outcome = item.Outcome()
	if item.Answer == nil || !x.Full {
		return doc.message(ready)
	}
	ready.result = new(x.prepare(*item.Answer, turn))
	if err := doc.message(ready); err != nil {
		return err
	}
	if file := x.session.SubagentFile(*item.Answer); file != "" && !x.written[file] {
		return x.writeSubagent(ctx, doc, file, ready.argument)
	}
	return nil
}

func (x *exporter) prepare(m sessions.Message, turn int) message {
	ready := message{Message: m, turn: turn}
	ready.Name = render.Line(m.Name)
	if m.Kind != sessions.Image {
		ready.Text, ready.long = x.cleanOrStart(x.session.Output(m))
	}
	if m.Kind != sessions.ToolCall {
		return ready
	}
	ready.hasLongInput = m.Call.Input.Size() > redact.PieceBytes
	if x.Full || ready.hasLongInput && m.Call.Action == sessions.RunsCommand {
		defer x.keepCount()() // The whole input follows, and its secrets must not be counted twice.
	}
	gist := m.Call.Gist(x.cleanStart)
	ready.argument = render.Argument(gist, x.Homes.Shorten(x.session.Dir))
	if m.Call.Action == sessions.RunsCommand && !x.Full && !ready.hasLongInput && ready.argument != strings.TrimSpace(gist) {
		ready.command = gist
	}
	return ready
}

// cleanOrStart cleans a text. Of a long one it gives the start, and the text as it is.
func (x *exporter) cleanOrStart(content string) (cleaned, long string) {
	const shownOfLong = 300
	if !isLong(content) {
		return x.clean(content), ""
	}
	defer x.keepCount()()
	return text.OneLine(x.cleanStart("", content), shownOfLong), content
}

func (x *exporter) writeSubagent(ctx context.Context, doc document, file, task string) error {
	x.written[file] = true
	name := render.Line(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	if task == "" {
		task = name
	}
	if err := doc.beginSubagent(subagent{name: name, task: task}); err != nil {
		return err
	}
	if err := x.writeConversation(ctx, doc, file); err != nil {
		return err
	}
	return doc.endSubagent()
}

// writeOtherSubagents writes the subagents that no result names, such as one that was interrupted. They belong to no turn.
func (x *exporter) writeOtherSubagents(ctx context.Context, doc document) error {
	isLeftOut := x.NoTools || x.Turns != sessions.TurnRange{}
	if isLeftOut && x.session.Origin != sessions.SideFilesOnly {
		return nil
	}
	for _, file := range x.session.Subagents() {
		if x.written[file] {
			continue
		}
		if err := x.writeSubagent(ctx, doc, file, x.taskIn(file)); err != nil {
			return err
		}
	}
	return nil
}

// taskIn is the start of what a subagent was asked. It is empty if the file cannot be read, which reading it whole then reports.
func (x *exporter) taskIn(file string) (task string) {
	const longest = 100
	f, err := x.session.OpenFile(file)
	if err != nil {
		return ""
	}
	defer f.Close()
	_ = f.Messages(0, f.Size(), sessions.ReadOptions{OnlyDialogue: true}, func(m sessions.Message) error {
		defer x.keepCount()()
		task = strings.Clone(render.Line(text.OneLine(x.cleanStart("", m.Text), longest)))
		return sessions.ErrStop
	})
	return task
}

// isDetail reports whether only a full export has messages of a kind.
func isDetail(kind sessions.Kind) bool {
	return kind == sessions.ToolResult || kind == sessions.Thinking || kind == sessions.CommandOutput || kind == sessions.Attachment
}
