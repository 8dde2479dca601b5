package gemini

import (
	"cmp"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/rawjson"
	"ccs/internal/text"
	"ccs/sessions"
)

// contextWindow is how many tokens fit in the context of each Gemini model.
const contextWindow = 1 << 20

// factsReader adds what each entry says to a session's facts.
type factsReader struct {
	*sessions.Facts
	details sessions.Details
	// dialogue decodes what the user sent.
	dialogue decoder
}

func (agent) ReadFacts(facts *sessions.Facts, file sessions.File) (sessions.Details, error) {
	r, err := newReader(file)
	defer r.close()
	if err != nil {
		return sessions.Details{}, err
	}
	end, err := settledEnd(r, facts)
	if err != nil {
		return sessions.Details{}, err
	}
	f := factsReader{Facts: facts}
	f.dialogue = decoder{reader: r, options: sessions.ReadOptions{OnlyDialogue: true, OnlyText: true}, visit: f.addDialogue}
	pick := func(line sessions.Line) bool {
		facts.Read = line.End()
		facts.Checksum.Add(line.Text)
		return true
	}
	err = r.walk(facts.Read, end, pick, f.add)
	facts.Damaged += r.damaged
	return f.details, err
}

// settledEnd is the end of the file, or the start of a last line that is torn, or that may turn out to be the summary of a compression.
func settledEnd(r *reader, facts *sessions.Facts) (int64, error) {
	end := r.file.Size()
	var last record
	for end > facts.Read {
		start, err := sessions.LineStart(r.file, facts.Read, end-1)
		if err != nil {
			return 0, err
		}
		line, err := (&sessions.LineReader{File: r.file}).At(start)
		if err != nil {
			return 0, err
		}
		if last.read(line) && !strings.HasSuffix(line, "\n") {
			end = start
			continue
		}
		if !isPrompt(&last) {
			break
		}
		// The client restarts before it compresses. It follows a real prompt with a time stamp at once.
		var before history
		err = before.moveTo(r.file, start)
		for steps := 1; steps <= 2; steps++ {
			if earlier := before.back(steps); earlier != nil && earlier.isRestart {
				end = start
			}
		}
		return end, err
	}
	return end, nil
}

func (f *factsReader) add(e *entry) error {
	f.Records++
	if !e.isMessage() {
		f.addMetadata(e.metadata)
		return nil
	}
	f.AddTime(timeOf(e.timestamp))
	switch {
	case e.kind == modelType:
		f.addReply(e)
	case e.kind == userType && e.earlier == nil:
		// A prompt counts at its first line, so that it counts once wherever a read stops.
		e.isSuperseded = false
		return f.dialogue.decode(e)
	}
	return nil
}

func (f *factsReader) addMetadata(metadata rawjson.Value) {
	f.Interactive = true // The client does not record whether a program ran it.
	if summary := metadata.Get("summary").Text(); summary != "" {
		f.AITitle = strings.Clone(text.OneLine(sessions.MaskedStart(summary), sessions.MaxTitle))
	}
}

// addDialogue takes in a prompt, the summary of a compression, or a command that the user typed and its output.
func (f *factsReader) addDialogue(m sessions.Message) error {
	switch {
	case m.Kind == sessions.Compaction:
		f.Context.Tokens = 0
	case m.Kind == sessions.Command:
		f.await("", strings.TrimPrefix(m.Text, "!"), "", m.Offset)
	case m.Kind == sessions.CommandOutput:
		if command, found := f.Shipped.Forget(""); found {
			f.Shipped.AddOutcome(command, m.Text, sessions.ExitUnknown)
		}
	case m.StartsTurn:
		f.Prompts++
		f.Root = cmp.Or(f.Root, m.Follows)
		f.Tail.From = m.Offset
		f.Tail.TasksAreCurrent = false
		if f.Topic.Offer(m) {
			f.Topic.Text = strings.Clone(sessions.TitleFor(m.Gist, ""))
		}
	}
	return nil
}

func (f *factsReader) addReply(e *entry) {
	if e.earlier == nil {
		f.Replies++
		f.Tail.From = e.line.Offset
	}
	for i := range e.calls {
		call := &e.calls[i]
		isNew, hasNewResult := e.newsOf(i)
		if isNew {
			f.addCall(call, e.line.Offset)
		}
		if hasNewResult {
			f.addResult(call)
		}
	}
	if e.tokens.IsObject() {
		f.addUsage(e)
	}
}

func (f *factsReader) addCall(call *toolCall, offset int64) {
	f.Topic.NoteWork()
	switch call.name {
	case todosTool:
		f.Tail.TasksFrom = offset
		f.Tail.HasTasks = true
		f.Tail.TasksAreCurrent = true
	case shellTool:
		if command := call.args.Get("command"); call.id != "" && sessions.MayShip(string(command)) {
			f.await(call.id.Text(), command.Text(), cmp.Or(call.args.Get("dir_path"), call.args.Get("directory")).Text(), offset)
		}
	}
}

// await remembers a command that may commit or open a pull request.
func (f *factsReader) await(callID, script, dir string, offset int64) {
	f.Shipped.Forget(callID)
	if !sessions.MayShip(script) {
		return
	}
	if !anypath.IsAbs(dir) {
		dir = f.Dir()
	}
	f.Shipped.Await(sessions.AwaitedCommand{CallID: callID, Command: script, Dir: dir, Time: f.LastActive, Offset: offset})
}

func (f *factsReader) addResult(call *toolCall) {
	f.AddTime(timeOf(call.timestamp))
	if len(f.Shipped.Awaited) == 0 || call.id == "" {
		return
	}
	command, found := f.Shipped.Forget(call.id.Text())
	if !found || call.args.Get("is_background") == "true" {
		return
	}
	o := outcomeOf(call, new([]byte))
	status := sessions.ExitSucceeded
	if o.failed {
		status = sessions.ExitFailed
	}
	f.Shipped.AddOutcome(command, o.output, status)
}

// addUsage notes what a reply used. Records with the same id count once, so a reply's later versions add nothing.
func (f *factsReader) addUsage(e *entry) {
	if model := e.model.Text(); model != "" && model != f.Model {
		f.Model = strings.Clone(model)
	}
	usage := sessions.Usage{Message: hashOf(cmp.Or(e.id, e.timestamp)), At: f.LastActive, Active: f.Unbilled}
	if at := timeOf(e.timestamp); !at.IsZero() {
		usage.At = at.UnixMilli()
	}
	usage.Model = f.Model
	usage.Tokens = tokensIn(e.tokens)
	usage.LongPrompt = usage.Tokens.Prompt() > sessions.LongPromptTokens
	if usage.Tokens.Prompt() > 0 {
		f.Context = sessions.ContextUse{Tokens: usage.Tokens.Total(), Window: contextWindow}
	}
	isRepeat := e.earlier != nil && e.earlier.tokens == checksumOf(e.tokens)
	if !isRepeat {
		f.Unbilled = 0
		f.details.Usage = append(f.details.Usage, usage)
	}
}

// tokensIn splits a reply's total. The client's input includes what was cached, and its output leaves out the thoughts.
func tokensIn(counts rawjson.Value) (tokens sessions.Tokens) {
	var input, total int64
	counts.Members(func(key string, v rawjson.Value) {
		switch key {
		case "input", "tool":
			input += v.Count()
		case "output", "thoughts":
			tokens.Output += v.Count()
		case "cached":
			tokens.CacheRead = v.Count()
		case "total":
			total = v.Count()
		}
	})
	total = cmp.Or(total, input+tokens.Output)
	tokens.Output = min(tokens.Output, total)
	tokens.CacheRead = min(tokens.CacheRead, total-tokens.Output)
	tokens.Input = total - tokens.Output - tokens.CacheRead
	return tokens
}
