package codex

import (
	"cmp"
	"strings"

	"ccs/internal/rawjson"
	"ccs/sessions"
)

// reader turns the records of one rollout into messages. It can start at any line.
type reader struct {
	record
	file    sessions.File
	options sessions.ReadOptions
	visit   func(sessions.Message) error
	current sessions.Line
	err     error

	rewinds rewindFinder
	dirs    dirFinder
}

func readMessages(f sessions.File, from, to int64, options sessions.ReadOptions, visit func(sessions.Message) error) error {
	r := reader{file: f, options: options, visit: visit}
	return sessions.Lines(f, from, to, func(line sessions.Line) error {
		if options.Lines != nil && !options.Lines(line.Text) {
			return nil
		}
		r.current = line
		r.each(line.Text, r.readRecord)
		r.rewinds.passed(line)
		return r.err
	})
}

// emit gives the visitor a message of the current line.
func (r *reader) emit(m sessions.Message) {
	if r.err != nil {
		return
	}
	m.Offset = r.current.Offset
	m.End = r.current.End()
	m.Time = r.time()
	r.err = r.visit(m)
}

func (r *reader) emitText(kind sessions.Kind, content rawjson.Value) {
	isUnwanted := r.options.OnlyEdits || r.options.OnlyDialogue && kind == sessions.Thinking
	if isUnwanted {
		return
	}
	if said := textOf(content); strings.TrimSpace(said) != "" {
		r.emit(sessions.Message{Kind: kind, Text: said})
	}
}

func (r *reader) readRecord() {
	r.rewinds.note(&r.record)
	switch {
	case r.isPrompt():
		r.readPrompt()
	case r.isReply():
		r.emitText(sessions.Reply, cmp.Or(r.get("message"), r.get("content")))
	case r.sign() == mayHaveGoneBack && r.current.Offset > 0:
		if takenBack := r.rewinds.takenBackBy(r.file, r.current); takenBack != 0 {
			r.emit(sessions.RewindNotice(takenBack))
		}
	case r.line == itemLine:
		r.readItem()
	case r.line == eventLine:
		r.readEvent()
	case r.line == responseLine:
		r.readResponseItem()
	case r.line == compactedLine:
		r.emit(sessions.Message{Kind: sessions.Compaction, Text: r.get("message").Text()})
	}
}

// prompt reads a record for which isPrompt holds.
func (r *record) prompt() sessions.Message {
	// The editor extensions put the open files before this heading.
	const requestHeading = "## My request for Codex:"
	said := textOf(cmp.Or(r.get("message"), r.get("content")))
	if strings.TrimSpace(said) == "" {
		said = "[Image]"
	}
	gist := said
	if _, request, found := strings.Cut(said, requestHeading); found {
		gist = request
	}
	return sessions.Message{Kind: sessions.Prompt, Text: said, Gist: strings.TrimSpace(gist), StartsTurn: true}
}

func (r *reader) readPrompt() {
	prompt := r.prompt()
	prompt.Follows = r.rewinds.follows(r.file, r.current)
	r.emit(prompt)
	if r.options.OnlyDialogue || r.options.OnlyEdits {
		return
	}
	r.get("images").Items(r.emitImage)
	r.get("content").Items(func(part rawjson.Value) { r.emitImage(part.Get("image_url")) })
}

func (r *reader) emitImage(address rawjson.Value) {
	inline, isInline := strings.CutPrefix(address.Text(), "data:")
	if mediaType, data, found := strings.Cut(inline, ";base64,"); isInline && found {
		r.emit(sessions.Message{Kind: sessions.Image, Name: mediaType, Text: data})
	}
}

// readItem reads an item of a paginated rollout. One that stands for a call has the result too.
func (r *reader) readItem() {
	switch r.kind {
	case "Reasoning":
		r.emitText(sessions.Thinking, r.get("summary_text"))
		r.emitText(sessions.Thinking, r.get("raw_content"))
	case "Plan":
		r.emitText(sessions.Reply, r.get("text"))
	case "CommandExecution":
		r.readCommandItem()
	case "FileChange":
		r.readChanges(r.get("id").Text())
	case "CollabAgentToolCall":
		r.readSubagentItem()
	case "McpToolCall", "DynamicToolCall":
		r.readToolItem()
	case "WebSearch":
		query := r.get("query")
		r.emitCall("web_search", r.get("id").Text(), sessions.Call{Argument: query.Text(), Input: inputOf("query", query)})
	case "ContextCompaction", "HookPrompt":
		// The summary has a line of its own, and what a hook adds is not the user's.
	default:
		r.readUnknownItem()
	}
}

// readUnknownItem keeps the texts of an item that a newer client brought, so that they can be read and found.
func (r *reader) readUnknownItem() {
	if r.options.OnlyEdits {
		return
	}
	var texts []string
	add := func(key string, value rawjson.Value) {
		isLabel := key == "type" || key == "id" || key == "status" || strings.HasSuffix(key, "_id") || strings.HasPrefix(key, "encrypted")
		if said := value.Text(); !isLabel && said != "" {
			texts = append(texts, said)
		}
	}
	for _, m := range r.members {
		if m.value.IsString() {
			add(m.key, m.value)
		} else {
			m.value.EachString(add)
		}
	}
	if len(texts) > 0 {
		r.emit(sessions.Message{Kind: sessions.Attachment, Name: r.kind, Text: strings.Join(texts, "\n")})
	}
}

func (r *reader) readEvent() {
	switch r.kind {
	case "agent_reasoning", "agent_reasoning_raw_content":
		r.emitText(sessions.Thinking, r.get("text"))
	case "patch_apply_end":
		// Any other patch is read from its call, which clients without this event have too.
		if id := r.get("call_id").Text(); strings.HasPrefix(id, scriptedCallPrefix) {
			r.readChanges(id)
		}
	case "turn_aborted":
		r.emit(sessions.Message{Kind: sessions.Notice, Text: "[Request interrupted by user]", Stop: sessions.Interrupted})
	case "error":
		r.emitError(r.get("message"), r.get("codex_error_info"))
	case "task_complete":
		failure := r.get("error")
		r.emitError(failure.Get("message"), failure.Get("codex_error_info"))
	}
}

func (r *reader) emitError(message, cause rawjson.Value) {
	if message.Text() == "" {
		return
	}
	stop := sessions.StoppedByError
	if cause == `"usage_limit_exceeded"` {
		stop = sessions.StoppedByLimit
	}
	r.emit(sessions.Message{Kind: sessions.Notice, Text: message.Text(), Stop: stop})
}

// readResponseItem takes from the model's copy of the conversation only what no event shows.
func (r *reader) readResponseItem() {
	switch r.kind {
	case "function_call", "custom_tool_call", "local_shell_call":
		if !r.isPaginated() || r.get("name").Text() == planTool {
			r.readCall()
		}
	case "function_call_output", "custom_tool_call_output":
		if !r.isPaginated() || r.get("output") == planToolOutput {
			r.readOutput()
		}
	case "web_search_call":
		if action := r.get("action"); !r.isPaginated() && action.IsObject() {
			call := sessions.Call{Argument: action.Get("query").Text(), Input: sessions.NewInput(string(action), nil)}
			r.emitCall("web_search", r.get("id").Text(), call)
		}
	case "reasoning":
		if r.isBare {
			r.emitText(sessions.Thinking, r.get("summary"))
		}
	}
}
