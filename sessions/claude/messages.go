package claude

import (
	"strings"

	"ccs/internal/rawjson"
	"ccs/internal/text"
	"ccs/sessions"
)

func (r *Record) messages(line sessions.Line, visit func(sessions.Message)) {
	if r.meta {
		return
	}
	startsTurn := r.kind == "user" && r.toolResult == "" && !r.sidechain
	emit := func(e sessions.Message) {
		if e.Text != "" || e.Kind == sessions.ToolCall || e.Kind == sessions.ToolResult {
			e.Offset, e.End, e.Time = line.Offset, line.End(), r.Time()
			e.FromSubagent = r.sidechain
			if e.Kind == sessions.Prompt {
				e.Gist, e.StartsTurn = gistOf(e.Text), startsTurn
				startsTurn = false
			}
			if e.StartsTurn && r.parent != "" {
				e.Follows = text.Hash(string(r.parent))
			}
			if e.Kind == sessions.Notice {
				e.Stop = stopIn(e.Text)
			}
			visit(e)
		}
	}
	switch r.kind {
	case "user", "assistant":
		eachBlock(r.message.Get("content"), func(b block) { r.blockMessages(&b, emit) })
	case "system":
		if r.subtype == `"local_command"` {
			kind, text := unwrap(r.content.Text())
			emit(sessions.Message{Kind: max(kind, sessions.Command), Text: text})
		}
	case "attachment":
		// A prompt typed while the model was working is recorded as an attachment.
		if r.attachment.Get("type") == `"queued_command"` {
			eachBlock(r.attachment.Get("prompt"), func(b block) { r.blockMessages(&b, emit) })
		}
	}
}

func stopIn(notice string) sessions.Stop {
	switch {
	case notice == interruptedNotice:
		return sessions.Interrupted
	case strings.HasPrefix(notice, "API Error") || strings.Contains(notice, "limit reached"):
		return sessions.StoppedByError
	}
	return sessions.NotStopped
}

// block is one element of a message's content.
type block struct {
	raw                                    rawjson.Value
	kind                                   string
	text, id, name, input, content, source rawjson.Value
	failed                                 bool
}

// eachBlock takes content as a string or as an array of blocks.
func eachBlock(content rawjson.Value, visit func(block)) {
	if content.IsString() {
		visit(block{raw: content, kind: "text", text: content})
	}
	content.Items(func(item rawjson.Value) {
		b := block{raw: item}
		item.Members(b.set)
		visit(b)
	})
}

func (b *block) set(key string, v rawjson.Value) {
	switch key {
	case "type":
		b.kind = v.Text()
	case "text", "thinking":
		b.text = v
	case "id", "tool_use_id":
		b.id = v
	case "name":
		b.name = v
	case "input":
		b.input = v
	case "content":
		b.content = v
	case "source":
		b.source = v
	case "is_error":
		b.failed = v == "true"
	}
}

func (r *Record) blockMessages(b *block, emit func(sessions.Message)) {
	if r.options.OnlyDialogue && b.kind != "text" && b.kind != "tool_use" {
		return
	}
	switch b.kind {
	case "text":
		emit(r.textMessage(b.text.Text()))
	case "thinking":
		emit(sessions.Message{Kind: sessions.Thinking, Text: strings.TrimSpace(b.text.TextIn(&r.room))})
	case "image":
		emit(b.image())
	case "tool_use", "server_tool_use":
		emit(sessions.Message{Kind: sessions.ToolCall, Name: b.name.Text(), CallID: b.id.Text(), Call: r.describeCall(b.name.Text(), b.input)})
	case "tool_result":
		var texts []string
		var images []sessions.Message
		eachBlock(b.content, func(part block) {
			switch part.kind {
			case "text":
				texts = append(texts, withoutReminders(part.text.TextIn(&r.room)))
			case "image":
				images = append(images, part.image())
			}
		})
		output := strings.Join(texts, "\n")
		emit(sessions.Message{Kind: sessions.ToolResult, Text: output, CallID: b.id.Text(), Failed: b.failed, Result: r.describeResult(output, b.failed)})
		for _, image := range images {
			image.CallID = b.id.Text()
			emit(image)
		}
	}
}

func (b *block) image() sessions.Message {
	return sessions.Message{Kind: sessions.Image, Name: b.source.Get("media_type").Text(), Text: b.source.Get("data").Text()}
}

func (r *Record) textMessage(text string) sessions.Message {
	switch {
	case r.kind == "assistant" && r.message.Get("model") == syntheticModel:
		return sessions.Message{Kind: sessions.Notice, Text: strings.TrimSpace(text)}
	case r.kind == "assistant":
		return sessions.Message{Kind: sessions.Reply, Text: strings.TrimSpace(text)}
	case r.compactSummary:
		return sessions.Message{Kind: sessions.Compaction, Text: compactionSummary(text)}
	}
	kind, text := unwrap(text)
	if origin := r.origin.Get("kind"); kind == sessions.Prompt && origin != "" && origin != `"human"` {
		kind = sessions.Notice
	}
	return sessions.Message{Kind: kind, Text: text}
}

// compactionSummary drops the client's own words from around the model's summary.
func compactionSummary(text string) string {
	if strings.HasPrefix(text, "This session is being continued") {
		if _, summary, ok := strings.Cut(text, "\n"); ok {
			text = strings.TrimPrefix(strings.TrimSpace(summary), "Summary:")
		}
	}
	for _, closing := range []string{"\nIf you need specific details", "\nPlease continue the conversation", "\nContinue the conversation"} {
		text, _, _ = strings.Cut(text, closing)
	}
	return strings.TrimSpace(text)
}
