package claude

import (
	"strings"

	"ccs/internal/text"
	"ccs/sessions"
)

// messages visits the messages that the record holds. line is the one that the record is on.
func (r *Record) messages(line sessions.Line, visit func(sessions.Message)) {
	if r.meta {
		return
	}
	// Only the first prompt of a record starts a turn.
	startsTurn := r.kind == "user" && r.toolResult == "" && !r.sidechain
	emit := func(m sessions.Message) {
		if m.Text == "" && m.Kind != sessions.ToolCall && m.Kind != sessions.ToolResult {
			return
		}
		m.Offset = line.Offset
		m.End = line.End()
		m.Time = r.Time()
		m.FromSubagent = r.sidechain
		switch m.Kind {
		case sessions.Prompt:
			m.Gist = gistOf(m.Text)
			m.StartsTurn = startsTurn
			startsTurn = false
		case sessions.Notice:
			m.Stop = stopIn(m.Text)
		}
		if m.StartsTurn && r.parent != "" {
			m.Follows = text.Hash(string(r.parent))
		}
		visit(m)
	}
	switch r.kind {
	case "user", "assistant":
		eachBlock(r.message.Get("content"), func(b block) { r.blockMessages(&b, emit) })
	case "system":
		if r.subtype == `"local_command"` {
			emit(r.localCommandMessage())
		}
	case "attachment":
		// A prompt typed while the model was working is recorded as an attachment.
		if r.attachment.Get("type") == `"queued_command"` {
			eachBlock(r.attachment.Get("prompt"), func(b block) { r.blockMessages(&b, emit) })
		}
	}
}

// localCommandMessage reads a command that the client ran by itself, or that command's output.
func (r *Record) localCommandMessage() sessions.Message {
	kind, content := unwrap(r.content.Text())
	if kind == sessions.Prompt {
		kind = sessions.Command // It lacks the usual tags, but was never sent to the model.
	}
	return sessions.Message{Kind: kind, Text: content}
}

// stopIn says whether a notice ends its turn early, and why.
func stopIn(notice string) sessions.Stop {
	switch {
	case notice == interruptedNotice:
		return sessions.Interrupted
	case strings.HasPrefix(notice, "API Error") || strings.Contains(notice, "limit reached"):
		return sessions.StoppedByError
	}
	return sessions.NotStopped
}

// blockMessages emits the messages that one block of the record holds.
func (r *Record) blockMessages(b *block, emit func(sessions.Message)) {
	if r.options.OnlyDialogue && b.kind != "text" && b.kind != "tool_use" {
		return
	}
	switch b.kind {
	case "text":
		emit(r.textMessage(b.text.Text()))
	case "thinking":
		emit(sessions.Message{Kind: sessions.Thinking, Text: strings.TrimSpace(b.text.TextIn(&r.scratch))})
	case "image":
		emit(b.image())
	case "tool_use", "server_tool_use":
		tool := b.name.Text()
		emit(sessions.Message{Kind: sessions.ToolCall, Name: tool, CallID: b.id.Text(), Call: r.describeCall(tool, b.input)})
	case "tool_result":
		r.resultMessages(b, emit)
	}
}

// resultMessages emits a tool result, and then each image in it.
func (r *Record) resultMessages(b *block, emit func(sessions.Message)) {
	var texts []string
	var images []sessions.Message
	eachBlock(b.content, func(part block) {
		switch part.kind {
		case "text":
			texts = append(texts, withoutReminders(part.text.TextIn(&r.scratch)))
		case "image":
			images = append(images, part.image())
		}
	})
	output := strings.Join(texts, "\n")
	callID := b.id.Text()
	emit(sessions.Message{
		Kind:   sessions.ToolResult,
		Text:   output,
		CallID: callID,
		Failed: b.failed,
		Result: r.describeResult(output, b.failed),
	})
	for _, image := range images {
		image.CallID = callID
		emit(image)
	}
}

// textMessage works out who wrote a text block: the model, a person or the client.
func (r *Record) textMessage(content string) sessions.Message {
	switch {
	case r.kind == "assistant" && r.message.Get("model") == syntheticModel:
		return sessions.Message{Kind: sessions.Notice, Text: strings.TrimSpace(content)}
	case r.kind == "assistant":
		return sessions.Message{Kind: sessions.Reply, Text: strings.TrimSpace(content)}
	case r.compactSummary:
		return sessions.Message{Kind: sessions.Compaction, Text: compactionSummary(content)}
	}
	kind, readable := unwrap(content)
	origin := r.origin.Get("kind")
	isFromPerson := origin == "" || origin == `"human"`
	if kind == sessions.Prompt && !isFromPerson {
		kind = sessions.Notice
	}
	return sessions.Message{Kind: kind, Text: readable}
}

// compactionClosings start the paragraphs that the client adds after a summary.
var compactionClosings = []string{"\nIf you need specific details", "\nPlease continue the conversation", "\nContinue the conversation"}

// compactionSummary drops the client's own words from around the model's summary.
func compactionSummary(content string) string {
	if strings.HasPrefix(content, "This session is being continued") {
		if _, summary, ok := strings.Cut(content, "\n"); ok {
			content = strings.TrimPrefix(strings.TrimSpace(summary), "Summary:")
		}
	}
	for _, closing := range compactionClosings {
		content, _, _ = strings.Cut(content, closing)
	}
	return strings.TrimSpace(content)
}
