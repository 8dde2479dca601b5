package sessions

import (
	"strings"
	"time"
)

// Kind says what an entry of a conversation is.
type Kind uint8

// The kinds of entry.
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

// Entry is one readable piece of a conversation. During a visit it shares its line's memory;
// Keep makes a copy that lasts.
type Entry struct {
	Kind Kind
	// Offset and End bound the line that holds the entry.
	Offset, End int64
	Time        time.Time
	// Text is base64 data for an image, and empty for a tool call.
	Text string
	// Name is a tool's name, or an image's media type.
	Name string
	// CallID ties a tool result, and any image in it, to its call.
	CallID string
	Failed bool
	// Sidechain marks a subagent's entries.
	Sidechain bool
	// StartsTurn marks a prompt that a person typed and the model then worked on.
	StartsTurn bool
	// Clipped is set when Keep dropped the end of the text.
	Clipped bool

	// detail is a call's input, or the client's structured copy of a result.
	detail value
	parent value
	// room is what is left of the record's.
	room []byte
}

// Keep copies the entry out of its line, with about limit bytes of its text at most.
func (e Entry) Keep(limit int) Entry {
	if len(e.Text) > limit {
		e.Text, e.Clipped = strings.ToValidUTF8(e.Text[:limit], ""), true
	}
	switch {
	case e.Kind == ToolResult:
		e.detail = e.detail.only(limit, "agentId", "persistedOutputPath")
	case len(e.detail) > limit:
		e.detail, e.Clipped = e.detail.only(limit/4, argumentKeys...), true
	}
	e.Text, e.Name, e.CallID = strings.Clone(e.Text), strings.Clone(e.Name), strings.Clone(e.CallID)
	e.detail, e.parent, e.room = value(strings.Clone(string(e.detail))), value(strings.Clone(string(e.parent))), nil
	return e
}

// only reduces an object to some of its string members, each cut to limit bytes.
func (v value) only(limit int, keys ...string) value {
	var kept []string
	v.members(func(key string, member value) {
		for _, wanted := range keys {
			if key == wanted {
				text := member.text()
				kept = append(kept, Quote(key)+":"+Quote(text[:min(len(text), limit)]))
			}
		}
	})
	return value("{" + strings.Join(kept, ",") + "}")
}

// Entries visits the conversation in f[from:to], in file order.
func Entries(f File, from, to int64, visit func(Entry) error) error {
	return Skim{}.Entries(f, from, to, visit)
}

// Skim says what a reader can do without.
type Skim struct {
	// OnlyDialogue leaves out tool results, thinking and images, which take most of the time to decode.
	OnlyDialogue bool
	// Lines, if set, picks the lines that are worth parsing.
	Lines func(raw string) bool
}

// Entries is the function Entries, less what is skimmed over.
func (s Skim) Entries(f File, from, to int64, visit func(Entry) error) error {
	var record Record
	room := lineBuffers.Get().(*[lineBuffer]byte)
	defer lineBuffers.Put(room)
	return Lines(f, from, to, func(line Line) (err error) {
		if s.Lines != nil && !s.Lines(line.Text) {
			return nil
		}
		record.Each(line.Text, func(r *Record) {
			r.onlyDialogue, r.room = s.OnlyDialogue, room[:0]
			r.entries(line, func(e Entry) {
				if err == nil {
					err = visit(e)
				}
			})
		})
		return err
	})
}

func (r *Record) entries(line Line, visit func(Entry)) {
	if r.meta {
		return
	}
	startsTurn := r.kind == "user" && r.toolResult == "" && !r.sidechain
	emit := func(e Entry) {
		if e.Text != "" || e.Kind == ToolCall || e.Kind == ToolResult {
			e.Offset, e.End, e.Time = line.Offset, line.End(), r.Time()
			e.Sidechain, e.parent, e.room = r.sidechain, r.parent, r.room
			if e.Kind == Prompt {
				e.StartsTurn, startsTurn = startsTurn, false
			}
			visit(e)
		}
	}
	switch r.kind {
	case "user", "assistant":
		eachBlock(r.message.get("content"), func(b block) { r.blockEntries(&b, emit) })
	case "system":
		if r.subtype == `"local_command"` {
			kind, text := unwrap(r.content.text())
			emit(Entry{Kind: max(kind, Command), Text: text})
		}
	case "attachment":
		// A prompt typed while the model was working is recorded as an attachment.
		if r.attachment.get("type") == `"queued_command"` {
			eachBlock(r.attachment.get("prompt"), func(b block) { r.blockEntries(&b, emit) })
		}
	}
}

// block is one element of a message's content.
type block struct {
	raw                                    value
	kind                                   string
	text, id, name, input, content, source value
	failed                                 bool
}

// eachBlock takes content as a string or as an array of blocks.
func eachBlock(content value, visit func(block)) {
	if content.isString() {
		visit(block{raw: content, kind: "text", text: content})
	}
	content.items(func(item value) {
		b := block{raw: item}
		item.members(b.set)
		visit(b)
	})
}

func (b *block) set(key string, v value) {
	switch key {
	case "type":
		b.kind = v.text()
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

func (r *Record) blockEntries(b *block, emit func(Entry)) {
	if r.onlyDialogue && b.kind != "text" && b.kind != "tool_use" {
		return
	}
	switch b.kind {
	case "text":
		emit(r.textEntry(b.text.text()))
	case "thinking":
		emit(Entry{Kind: Thinking, Text: strings.TrimSpace(b.text.textIn(&r.room))})
	case "image":
		emit(b.image())
	case "tool_use", "server_tool_use":
		emit(Entry{Kind: ToolCall, Name: b.name.text(), CallID: b.id.text(), detail: b.input})
	case "tool_result":
		var texts []string
		var images []Entry
		eachBlock(b.content, func(part block) {
			switch part.kind {
			case "text":
				texts = append(texts, withoutReminders(part.text.textIn(&r.room)))
			case "image":
				images = append(images, part.image())
			}
		})
		emit(Entry{Kind: ToolResult, Text: strings.Join(texts, "\n"), CallID: b.id.text(), Failed: b.failed, detail: r.toolResult})
		for _, image := range images {
			image.CallID = b.id.text()
			emit(image)
		}
	}
}

func (b *block) image() Entry {
	return Entry{Kind: Image, Name: b.source.get("media_type").text(), Text: b.source.get("data").text()}
}

func (r *Record) textEntry(text string) Entry {
	switch {
	case r.kind == "assistant" && r.message.get("model") == syntheticModel:
		return Entry{Kind: Notice, Text: strings.TrimSpace(text)}
	case r.kind == "assistant":
		return Entry{Kind: Reply, Text: strings.TrimSpace(text)}
	case r.compactSummary:
		return Entry{Kind: Compaction, Text: compactionSummary(text)}
	}
	kind, text := unwrap(text)
	if origin := r.origin.get("kind"); kind == Prompt && origin != "" && origin != `"human"` {
		kind = Notice
	}
	return Entry{Kind: kind, Text: text}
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
