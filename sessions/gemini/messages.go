package gemini

import (
	"cmp"
	"slices"
	"strings"

	"ccs/internal/rawjson"
	"ccs/sessions"
)

func (agent) Messages(f sessions.File, from, to int64, options sessions.ReadOptions, visit func(sessions.Message) error) error {
	r, err := newReader(f)
	defer r.close()
	if err != nil {
		return err
	}
	pick := func(line sessions.Line) bool { return options.Lines == nil || options.Lines(line.Text) }
	d := decoder{reader: r, options: options, visit: visit}
	return r.walk(from, to, pick, d.decode)
}

// decoder turns entries into messages.
type decoder struct {
	reader  *reader
	options sessions.ReadOptions
	visit   func(sessions.Message) error
	// These are for the entry that is being decoded.
	entry   *entry
	scratch []byte
	err     error
}

// decode visits what an entry adds to the conversation.
func (d *decoder) decode(e *entry) error {
	d.entry = e
	d.scratch = d.reader.memory.scratch[:0]
	hasNewText := !e.isSuperseded && (e.earlier == nil || e.earlier.content != checksumOf(e.content))
	switch {
	case e.kind == modelType:
		if !d.options.OnlyEdits {
			d.emitThoughts()
		}
		if hasNewText && !d.options.OnlyEdits {
			d.emitContent(e.content, func(reply string) { d.emit(sessions.Message{Kind: sessions.Reply, Text: reply}) })
		}
		d.emitCalls()
	case e.rewindTo != "" && d.err == nil:
		d.err = d.reader.rewinds.moveTo(d.reader.file, e.line.End())
		d.emit(sessions.RewindNotice(d.reader.rewinds.rewoundTo))
	case !hasNewText || e.isChange():
	case e.kind == userType:
		d.emitContent(e.typed(), d.emitTyped)
	case slices.Contains([]rawjson.Value{`"info"`, `"warning"`, `"error"`}, e.kind):
		d.emitContent(e.content, d.emitNotice)
	case !d.options.OnlyDialogue:
		d.emit(sessions.Message{Kind: sessions.Attachment, Name: cmp.Or(e.kind.Text(), "record"), Text: readableTextIn(e.json)})
	}
	return d.err
}

// emit completes a message and visits it, unless it is empty or an earlier visit has failed.
func (d *decoder) emit(m sessions.Message) {
	isEmpty := m.Text == "" && m.Kind != sessions.ToolCall && m.Kind != sessions.ToolResult
	if isEmpty || d.err != nil {
		return
	}
	m.Offset = d.entry.line.Offset
	m.End = d.entry.line.End()
	m.FromSubagent = d.reader.isSubagent
	if m.Time.IsZero() {
		m.Time = timeOf(d.entry.timestamp)
	}
	d.err = d.visit(m)
}

// typed is the content of a user's message, without the files that the client added for each @name.
func (r *record) typed() rawjson.Value {
	if len(r.displayContent) > len("null") {
		return r.displayContent
	}
	return r.content
}

// isPrompt reports whether a person wrote a message to the model.
func isPrompt(r *record) bool {
	if r.kind != userType {
		return false
	}
	typed := splitContent(r.typed(), r.kind, new([]byte)).text
	return typed != "" && !strings.HasPrefix(typed, shellOpening)
}

// emitContent passes a message's text to emitText, and emits its other parts around that.
func (d *decoder) emitContent(content rawjson.Value, emitText func(string)) {
	split := splitContent(content, d.entry.kind, &d.scratch)
	if d.options.OnlyDialogue {
		emitText(split.text)
		return
	}
	for _, thought := range split.thoughts {
		d.emit(sessions.Message{Kind: sessions.Thinking, Text: strings.TrimSpace(thought.TextIn(&d.scratch))})
	}
	emitText(split.text)
	for _, part := range split.others {
		d.emit(otherPart(part))
	}
}

// The client's account of a command that the user typed with "!".
const (
	shellOpening = "I ran the following shell command:\n```sh\n"
	shellMiddle  = "\n```\n\nThis produced the following result:\n```"
)

// emitTyped works out what the text of a user's message is.
func (d *decoder) emitTyped(typed string) {
	if account, isShell := strings.CutPrefix(typed, shellOpening); isShell {
		command, output, _ := strings.Cut(account, shellMiddle)
		d.emit(sessions.Message{Kind: sessions.Command, Text: "!" + command})
		d.emit(sessions.Message{Kind: sessions.CommandOutput, Text: strings.TrimSpace(strings.TrimSuffix(output, "```"))})
		return
	}
	if d.entry.isSummary || strings.HasPrefix(typed, "<state_snapshot>") {
		d.emit(sessions.Message{Kind: sessions.Compaction, Text: typed})
		return
	}
	prompt := sessions.Message{Kind: sessions.Prompt, Text: typed, Gist: typed, StartsTurn: !d.reader.isSubagent}
	if typed != "" && prompt.StartsTurn && d.err == nil {
		prompt.Follows, d.err = d.reader.follows(d.entry)
	}
	d.emit(prompt)
}

func (d *decoder) emitNotice(notice string) {
	m := sessions.Message{Kind: sessions.Notice, Text: notice}
	isAboutLimit := func(phrase string) bool { return strings.Contains(strings.ToLower(notice), phrase) }
	switch {
	case strings.HasPrefix(notice, "Request cancelled"):
		m.Stop = sessions.Interrupted
	case d.entry.kind != `"error"`:
	case slices.ContainsFunc([]string{"quota", "limit reached", "rate limit", "resource_exhausted"}, isAboutLimit):
		m.Stop = sessions.StoppedByLimit
	case strings.Contains(notice, "API Error"):
		m.Stop = sessions.StoppedByError
	}
	d.emit(m)
}

func (d *decoder) emitThoughts() {
	if d.options.OnlyDialogue {
		return
	}
	count := 0
	d.entry.thoughts.Items(func(thought rawjson.Value) {
		count++
		if d.entry.earlier != nil && count <= d.entry.earlier.thoughts {
			return
		}
		words := thought.Get("subject").Text() + "\n" + thought.Get("description").TextIn(&d.scratch)
		d.emit(sessions.Message{Kind: sessions.Thinking, Text: strings.TrimSpace(words)})
	})
}

// emitCalls emits the calls that are new in this version of the message, and the results that are.
func (d *decoder) emitCalls() {
	for i := range d.entry.calls {
		call := &d.entry.calls[i]
		isNew, hasNewResult := d.entry.newsOf(i)
		if isNew {
			d.emit(sessions.Message{Kind: sessions.ToolCall, Name: call.name.Text(), CallID: call.id.Text(), Call: d.describeCall(call)})
		}
		if hasNewResult && !d.options.OnlyDialogue {
			d.emitResult(call)
		}
	}
}

// newsOf says what is new of one of the message's calls. The client only ever adds calls at the end.
func (e *entry) newsOf(call int) (isNew, hasNewResult bool) {
	isNew = e.earlier == nil || call >= len(e.earlier.finished)
	return isNew, e.calls[call].isFinished() && (isNew || !e.earlier.finished[call])
}
