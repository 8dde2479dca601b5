package claude

import (
	"cmp"
	"slices"
	"strings"

	"ccs/internal/rawjson"
	"ccs/internal/text"
	"ccs/sessions"
)

// messages visits the messages that the record holds. line is the one that the record is on.
func (r *Record) messages(line sessions.Line, visit func(sessions.Message)) {
	// Only the first prompt of a record starts a turn.
	startsTurn := r.kind == "user" && r.toolResult == "" && !r.sidechain
	emit := func(m sessions.Message) {
		isEmpty := m.Text == "" && m.Kind != sessions.ToolCall && m.Kind != sessions.ToolResult
		// A meta record is the client talking to the model, unless it passes on what another agent said, or a document that was read.
		isClientsOwn := r.meta && m.Kind != sessions.Report && !isDocument(m)
		if isEmpty || isClientsOwn {
			return
		}
		m.Offset = line.Offset
		m.End = line.End()
		m.Time = r.Time()
		m.FromSubagent = r.sidechain
		switch m.Kind {
		case sessions.Prompt:
			m.StartsTurn = startsTurn
			startsTurn = false
		case sessions.Notice:
			m.Stop = r.stopIn(m.Text)
		}
		if m.StartsTurn && r.parent != "" {
			m.Follows = text.Hash(string(r.parent))
		}
		visit(m)
	}
	switch r.kind {
	case "user", "assistant":
		r.message.eachBlock(func(b block) { r.blockMessages(&b, emit) })
	case "system":
		emit(r.systemMessage())
	case "attachment":
		if r.isQueuedAttachment() {
			r.origin = r.attachment.Get("origin")
			eachBlock(r.attachment.Get("prompt"), func(b block) { r.blockMessages(&b, emit) })
		} else {
			emit(r.unknownMessage("attachment", r.attachment.Get("type").Text(), r.attachment))
		}
	case queueOperation:
		for _, content := range r.absorbedTexts(line) {
			emit(queuedMessage(content))
		}
	case "progress":
		r.relayedMessages(line, visit)
	default:
		emit(r.unknownMessage("record", r.kind, r.raw))
	}
}

// unknownMessage keeps the text of a record, an attachment or a system record of a kind that ccs does not know.
// It is empty for a known kind.
func (r *Record) unknownMessage(group, kind string, object rawjson.Value) sessions.Message {
	if r.options.OnlyDialogue || knownKinds()[KindName{Group: group, Name: kind}] {
		return sessions.Message{}
	}
	var texts []string
	object.Members(func(key string, v rawjson.Value) {
		if key == "message" && v.IsObject() {
			v = v.Get("content")
		}
		if slices.Contains([]string{"content", "text", "message", "prompt", "summary", "body"}, key) {
			texts = append(texts, readableTextIn(v))
		}
	})
	return sessions.Message{Kind: sessions.Attachment, Name: cmp.Or(kind, group), Text: strings.TrimSpace(strings.Join(texts, "\n"))}
}

// queuedMessage reads a text as it was typed into the queue, where a command has no markup.
func queuedMessage(content string) sessions.Message {
	m := unwrap(content)
	if m.Kind == sessions.Prompt && sessions.IsCommand(m.Text) {
		m.Kind = sessions.Command
	}
	return m
}

// relayedMessages visits the messages of a subagent that some clients copy into a progress record.
func (r *Record) relayedMessages(line sessions.Line, visit func(sessions.Message)) {
	if r.options.OnlyDialogue {
		return
	}
	var relayed Record
	if !relayed.parse(string(r.relayed)) || relayed.kind == "progress" {
		return
	}
	if r.options.HasOwnFile != nil && r.options.HasOwnFile(r.relayedFrom.Text()) {
		return
	}
	relayed.sidechain = true
	relayed.options = r.options
	relayed.scratch = r.scratch
	relayed.messages(line, visit)
}

// systemMessage reads a system record. The message is empty for those that say nothing to a person.
func (r *Record) systemMessage() sessions.Message {
	switch r.subtype.Text() {
	case "away_summary":
		recap := strings.TrimSuffix(strings.TrimSpace(r.content.Text()), "(disable recaps in /config)")
		return sessions.Message{Kind: sessions.Recap, Text: strings.TrimSpace(recap)}
	case "local_command":
		m := unwrap(r.content.Text())
		if m.Kind == sessions.Prompt {
			m.Kind = sessions.Command // It lacks the usual tags, but was never sent to the model.
		}
		return m
	}
	return r.unknownMessage("system", r.subtype.Text(), r.raw)
}

// stopIn says whether a notice ends its turn early, and why.
func (r *Record) stopIn(notice string) sessions.Stop {
	switch {
	case notice == interruptedNotice:
		return sessions.Interrupted
	case isAboutLimit(notice) || r.kind == "assistant" && r.raw.Get("error") == `"rate_limit"`:
		return sessions.StoppedByLimit
	case strings.HasPrefix(notice, "API Error") || r.kind == "assistant" && r.raw.Get("isApiErrorMessage") == "true":
		return sessions.StoppedByError
	}
	return sessions.NotStopped
}

// limitOpenings start the notices with which the client reports a limit.
var limitOpenings = []string{"You've hit your", "You're out of", "Prompt is too long", "Credit balance is too low", "API Error: 429"}

func isAboutLimit(notice string) bool {
	opens := func(opening string) bool { return strings.HasPrefix(notice, opening) }
	return strings.Contains(notice, "limit reached") || slices.ContainsFunc(limitOpenings, opens)
}

// blockMessages emits the messages that one block of the record holds.
func (r *Record) blockMessages(b *block, emit func(sessions.Message)) {
	if r.options.OnlyDialogue && b.kind != "text" && b.kind != "tool_use" {
		return
	}
	switch b.kind {
	case "text":
		emit(r.textMessage(b.text.TextIn(&r.scratch)))
	case "thinking":
		emit(sessions.Message{Kind: sessions.Thinking, Text: strings.TrimSpace(b.text.TextIn(&r.scratch))})
	case "image":
		emit(b.image())
	case "tool_use", "server_tool_use", "mcp_tool_use":
		tool := b.name.Text()
		emit(sessions.Message{Kind: sessions.ToolCall, Name: tool, CallID: b.id.Text(), Call: r.describeCall(tool, b.input)})
	case "tool_result":
		r.resultMessages(b, emit)
	default:
		emit(b.otherMessage())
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
		default:
			texts = append(texts, part.readableText())
		}
	})
	output := strings.Join(texts, "\n")
	callID := b.id.Text()
	emit(sessions.Message{
		Kind:   sessions.ToolResult,
		Text:   withoutResultMarkup(output),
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
	case r.kind == "assistant" && r.message.model == syntheticModel:
		return sessions.Message{Kind: sessions.Notice, Text: strings.TrimSpace(content)}
	case r.kind == "assistant":
		return sessions.Message{Kind: sessions.Reply, Text: strings.TrimSpace(content)}
	case r.compactSummary:
		return sessions.Message{Kind: sessions.Compaction, Text: compactionSummary(content)}
	}
	m := unwrap(content)
	if m.Kind != sessions.Prompt {
		return m
	}
	switch r.origin.Get("kind").Text() {
	case "", "human":
		return m
	case "peer", "teammate", "coordinator", "channel":
		return peerReport(m.Text)
	}
	return sessions.Message{Kind: sessions.Notice, Text: m.Text}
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
