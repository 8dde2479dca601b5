package claude

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"ccs/internal/rawjson"
	"ccs/internal/text"
	"ccs/sessions"
)

// A longer gap between records is a pause, and is not active time.
const longPause = 10 * time.Minute

// Details is what a read finds that grows with the transcript.
type Details struct {
	Usage []sessions.Usage
	// Messages holds hashes of the uuids that a Caption could point at.
	Messages []uint64
	Captions []Caption
}

// Caption is an older client's "summary" record: a title for the session that holds the message Leaf.
type Caption struct {
	Leaf  uint64
	Title string
}

// Lists that grew anew for each transcript would be most of a first scan's garbage.
var gathering = sync.Pool{New: func() any { return new(Details) }}

// factsReader adds what each record says to a session's facts.
type factsReader struct{ *sessions.Facts }

// ReadOn takes in the lines of file after facts.Read. A torn last line is left for the next call.
// After an error, the facts and the details cover the lines before it.
func ReadOn(facts *sessions.Facts, file sessions.File) (Details, error) {
	f := factsReader{facts}
	details := gathering.Get().(*Details)
	defer gathering.Put(details)
	*details = Details{Usage: details.Usage[:0], Messages: details.Messages[:0]}
	var record Record
	var whole sessions.Line
	take := func(r *Record) { f.take(whole, r, details) }
	err := sessions.Lines(file, f.Read, file.Size(), func(line sessions.Line) error {
		if !line.Terminated() && record.Each(line.Text, func(*Record) {}) {
			return sessions.ErrStop
		}
		if whole = line; record.Each(line.Text, take) {
			f.Damaged++
		}
		f.Read = line.End()
		f.Checksum.Add(line.Text)
		return nil
	})
	if f.AITitle != "" {
		details.Messages, f.LastPrompt = details.Messages[:0], "" // It outranks any caption or prompt.
	}
	if f.AITitle != "" || f.LastPrompt != "" {
		f.FirstPrompt, f.FirstCommand = "", ""
	}
	return Details{append([]sessions.Usage(nil), details.Usage...), append([]uint64(nil), details.Messages...), details.Captions}, err
}

func (f factsReader) take(line sessions.Line, r *Record, details *Details) {
	f.Entries++
	f.takeContext(r)
	switch r.kind {
	case "user":
		f.takeMessage(r, details)
		if r.toolResult == "" && !r.sidechain {
			f.takePrompt(line, r)
		}
	case "assistant":
		f.Replies++
		f.takeUsage(r.message, r.uuid, f.takeMessage(r, details), details)
	case "system":
		f.takeMessage(r, details)
	case "progress":
		if relayed := r.data.Get("message"); relayed.Get("type") == `"assistant"` {
			f.takeUsage(relayed.Get("message"), r.uuid, f.takeTime(r), details)
		}
	case "summary":
		title := text.OneLine(r.raw.Get("summary").Text(), maxTitle)
		details.Captions = append(details.Captions, Caption{text.Hash(r.raw.Get("leafUuid").Text()), title})
	case "custom-title":
		f.CustomTitle, f.Titled = text.OneLine(r.raw.Get("customTitle").Text(), sessions.MaxCustomTitle), true
	case "agent-name":
		r.raw.Get("agentName").KeepIn(&f.AgentName)
	case "ai-title":
		f.AITitle = cmp.Or(text.OneLine(r.raw.Get("aiTitle").Text(), maxTitle), f.AITitle)
	case "last-prompt":
		if kind, text := unwrap(r.raw.Get("lastPrompt").Text()); kind == sessions.Prompt && text != "" && !isCommand(text) {
			f.LastPrompt = titleOf(text)
		}
	case "relocated":
		if dir := r.raw.Get("relocatedCwd"); dir.Text() != "" {
			dir.KeepIn(&f.RelocatedDir)
		}
	case "worktree-state":
		r.raw.Get("worktreeSession.worktreePath").KeepIn(&f.Worktree)
		r.raw.Get("worktreeSession.originalCwd").KeepIn(&f.WorktreeOf)
	}
}

func isCommand(text string) bool {
	name, _, _ := strings.Cut(text, " ")
	return strings.HasPrefix(name, "/") && strings.Count(name, "/") == 1
}

func (f factsReader) takeContext(r *Record) {
	if r.cwd == "" {
		return
	}
	if f.FirstDir == "" {
		f.FirstDir = r.cwd.Kept()
	}
	if r.branch == `"HEAD"` { // Outside git, or detached.
		f.Branch = ""
	} else if r.branch.Text() != "" {
		r.branch.KeepIn(&f.Branch)
	}
	if slug := r.slug.Text(); slug != "" && !slices.Contains(f.Plans, slug) && IsName(slug) {
		f.Plans = append(f.Plans, strings.Clone(slug))
	}
	if r.entrypoint != "" {
		f.Interactive = f.Interactive || !strings.HasPrefix(r.entrypoint.Text(), "sdk")
		f.SDK = !f.Interactive
	}
}

func (f factsReader) takeMessage(r *Record, details *Details) (at int64) {
	if r.uuid != "" && f.AITitle == "" {
		details.Messages = append(details.Messages, text.Hash(r.UUID()))
	}
	if f.Root == 0 && r.uuid != "" {
		f.Root = text.Hash(r.UUID())
	}
	return f.takeTime(r)
}

func (f factsReader) takeTime(r *Record) (at int64) {
	when := r.Time()
	if when.IsZero() {
		return f.LastActive
	}
	at = when.UnixMilli()
	if f.Started == 0 || at < f.Started {
		f.Started = at
	}
	if gap := at - f.LastActive; gap > 0 {
		if gap <= longPause.Milliseconds() {
			f.Active += gap
			f.Unbilled += gap
		}
		f.LastActive = at
	}
	return at
}

func (f factsReader) takeUsage(message, fallbackID rawjson.Value, at int64, details *Details) {
	if u, ok := usageOf(message, fallbackID); ok {
		u.At, u.Active, f.Unbilled = at, f.Unbilled, 0
		details.Usage = addUsage(details.Usage, u)
	}
}

func (f factsReader) takePrompt(line sessions.Line, r *Record) {
	r.messages(line, func(e sessions.Message) {
		switch {
		case e.StartsTurn:
			if f.Prompts++; f.FirstPrompt == "" {
				f.FirstPrompt = titleOf(e.Text)
			}
		case e.Kind == sessions.Command && (f.FirstCommand == "" || f.FirstCommand == "/clear"):
			f.FirstCommand = text.OneLine(e.Text, maxTitle)
		}
	})
}
