package claude

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"ccs/internal/text"
	"ccs/sessions"
)

// detailsPool reuses the lists of Details. Growing new ones for each transcript would make most of a first scan's garbage.
var detailsPool = sync.Pool{New: func() any { return new(sessions.Details) }}

// factsReader adds what each record says to a session's facts.
type factsReader struct{ *sessions.Facts }

// UpdateFacts takes in the lines of file after facts.Read. A torn last line is left for the next call.
// After an error, the facts and the details cover the lines before it.
func UpdateFacts(facts *sessions.Facts, file sessions.File) (sessions.Details, error) {
	reader := factsReader{Facts: facts}
	details := detailsPool.Get().(*sessions.Details)
	defer detailsPool.Put(details)
	*details = sessions.Details{Usage: details.Usage[:0], Messages: details.Messages[:0]}

	var record Record
	err := sessions.Lines(file, facts.Read, file.Size(), func(line sessions.Line) error {
		if isBeingWritten(line) {
			return sessions.ErrStop
		}
		damaged := record.Each(line.Text, func(r *Record) {
			r.file = file
			reader.addRecord(line, r, details)
		})
		if damaged {
			facts.Damaged++
		}
		facts.Read = line.End()
		facts.Checksum.Add(line.Text)
		return nil
	})

	if facts.AITitle != "" { // It outranks any caption, so these would only make the cache larger.
		details.Messages = details.Messages[:0]
	}
	return sessions.Details{
		Usage:    append([]sessions.Usage(nil), details.Usage...),
		Messages: append([]uint64(nil), details.Messages...),
		Captions: details.Captions,
	}, err
}

// isBeingWritten reports whether a line has no line feed yet, and is not made of whole records.
func isBeingWritten(line sessions.Line) bool {
	if line.Terminated() {
		return false
	}
	var record Record
	return record.Each(line.Text, func(*Record) {})
}

// addRecord updates the facts and the details with one record.
func (f factsReader) addRecord(line sessions.Line, r *Record, details *sessions.Details) {
	f.Records++
	f.addContext(r)
	switch r.kind {
	case "user":
		f.addUserUsage(r, details)
		f.addMessage(r, details)
		f.addShippingResults(r)
		if r.toolResult == "" && !r.sidechain {
			f.addPrompt(line, r)
			f.addTypedResult(r)
		}
	case "assistant":
		f.addReply(r)
		f.moveTailToReply(line, r)
		at := f.addMessage(r, details)
		f.addUsage(r, at, details)
		f.awaitShipping(line, r)
	case "system":
		f.addCompaction(r)
		f.addMessage(r, details)
	case "progress":
		f.addRelayed(line, r, details)
	case "pr-link":
		f.addPullRequestLink(r)
	case "summary":
		title := text.OneLine(r.raw.Get("summary").Text(), maxTitle)
		leaf := text.Hash(r.raw.Get("leafUuid").Text())
		details.Captions = append(details.Captions, sessions.Caption{Leaf: leaf, Title: title})
	case "custom-title":
		f.CustomTitle = text.OneLine(r.raw.Get("customTitle").Text(), sessions.MaxCustomTitle)
		f.Titled = true
		// A fork that ccs made has no other mark. The record stays when the fork is renamed.
		f.Shipped.Forked = f.Shipped.Forked || strings.HasSuffix(f.CustomTitle, strings.TrimSpace(ForkTitle("")))
	case "agent-name":
		r.raw.Get("agentName").CopyTo(&f.AgentName)
	case "ai-title":
		f.AITitle = cmp.Or(text.OneLine(r.raw.Get("aiTitle").Text(), maxTitle), f.AITitle)
	case "attachment", queueOperation:
		f.addModelChoice(r)
		f.addPrompt(line, r)
	case "continued-in":
		if id := r.raw.Get("continuedInSessionId"); IsName(id.Text()) {
			id.CopyTo(&f.ContinuedIn)
		}
	case "relocated":
		if dir := r.raw.Get("relocatedCwd"); dir.Text() != "" {
			dir.CopyTo(&f.RelocatedDir)
		}
	case "worktree-state":
		r.raw.Get("worktreeSession.worktreePath").CopyTo(&f.Worktree)
		r.raw.Get("worktreeSession.originalCwd").CopyTo(&f.WorktreeOf)
	}
}

// addRelayed reads a subagent's record that the client copied into a progress record.
func (f factsReader) addRelayed(line sessions.Line, r *Record, details *sessions.Details) {
	isReply := r.relayed.Get("type") == `"assistant"`
	if !isReply && len(f.Shipped.Awaited) == 0 {
		return
	}
	var relayed Record
	if !relayed.parse(string(r.relayed)) {
		return
	}
	relayed.cwd = r.cwd
	if isReply {
		f.addRelayedUsage(&relayed.message, r.uuid, f.addTime(r), details)
		f.awaitShipping(line, &relayed)
	} else {
		f.addShippingResults(&relayed)
	}
}

// addContext notes where the record was written: the directory, the branch, the plan and the kind of client.
func (f factsReader) addContext(r *Record) {
	f.Desktop = f.Desktop || slices.Contains(desktopEntrypoints, r.entrypoint.Text())
	if r.cwd == "" {
		return
	}
	if f.FirstDir == "" {
		f.FirstDir = r.cwd.TextCopy()
	}
	if r.branch == `"HEAD"` || r.branch == `".invalid"` { // Outside git, detached, or in a reftable, which the client does not read.
		f.Branch = ""
	} else if r.branch.Text() != "" {
		r.branch.CopyTo(&f.Branch)
	}
	if slug := r.slug.Text(); slug != "" && !slices.Contains(f.Plans, slug) && IsName(slug) {
		f.Plans = append(f.Plans, strings.Clone(slug))
	}
	if r.entrypoint != "" {
		f.Interactive = f.Interactive || !strings.HasPrefix(r.entrypoint.Text(), "sdk")
		f.SDK = !f.Interactive
	}
}

// addMessage notes a message's uuid and time. It returns the time as addTime does.
func (f factsReader) addMessage(r *Record, details *sessions.Details) (at int64) {
	if r.uuid != "" && f.AITitle == "" {
		details.Messages = append(details.Messages, text.Hash(r.UUID()))
	}
	if f.Root == 0 && r.uuid != "" {
		f.Root = text.Hash(r.UUID())
		f.Shipped.Forked = r.isInherited()
	}
	return f.addTime(r)
}

// addTime is AddTime with a record's time.
func (f factsReader) addTime(r *Record) (at int64) { return f.AddTime(r.Time()) }

// addPrompt counts a record's prompt, and offers it as the topic.
func (f factsReader) addPrompt(line sessions.Line, r *Record) {
	// The texts of one record are one prompt, except in the queue.
	counted := false
	r.options = sessions.ReadOptions{OnlyDialogue: true, OnlyText: true}
	r.messages(line, func(m sessions.Message) {
		f.addTypedShipping(line, r, m)
		if m.Kind == sessions.Command && sessions.IsCommand(m.Text) && f.Topic.Weight < sessions.NamesTask {
			f.Command = text.OneLine(sessions.MaskedStart(m.Text), maxTitle)
		}
		if m.Kind != sessions.Prompt || m.FromSubagent {
			return
		}
		if !counted || r.kind == queueOperation {
			f.Prompts++
		}
		counted = true
		f.ContinuedIn = ""
		f.Tail.From = line.Offset
		f.Tail.TasksAreCurrent = f.Tail.TasksAreCurrent && !m.StartsTurn
		f.Command = ""
		f.offerTopic(m)
	})
}

func (f factsReader) offerTopic(prompt sessions.Message) {
	if f.Topic.Offer(prompt) {
		f.Topic.Text = sessions.TitleFor(prompt.Gist, f.Branch)
	}
}

// addReply counts a reply, and notes what it shows about the topic.
func (f factsReader) addReply(r *Record) {
	if f.Topic.Weight == sessions.NamesTask {
		f.Replies++
		return
	}
	if r.message.model == syntheticModel {
		if f.Prompts > 0 { // The client also writes such a reply after a command of its own.
			f.Replies++
		}
		return
	}
	f.Replies++
	if f.Command != "" {
		f.offerTopic(sessions.Message{Gist: f.Command})
		f.Command = ""
	}
	if strings.Contains(string(r.message.raw), `"tool_use"`) {
		f.Topic.NoteWork()
	}
}
