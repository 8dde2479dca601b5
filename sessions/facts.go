package sessions

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"
)

// A longer gap between records is a pause, and is not active time.
const longPause = 10 * time.Minute

// Facts is what a transcript says about its session. Reading more lines updates it,
// so a transcript that grew costs only its new lines.
type Facts struct {
	// Read is how many bytes have been taken in, and Checksum is of those.
	Read     int64
	Checksum Checksum

	FirstDir, RelocatedDir string
	Branch                 string
	// Worktree is set while the session is in a worktree that the client made from WorktreeOf.
	Worktree, WorktreeOf string
	// Plans are the slugs of the session's plan files.
	Plans []string

	// The sources of a title. One that can no longer win is not kept.
	CustomTitle, AITitle, LastPrompt, FirstPrompt, FirstCommand string
	// AgentName is what the prompt box shows.
	AgentName string
	// Titled is set by any custom-title record, even one that clears the title.
	Titled bool

	// Started and LastActive are in Unix milliseconds; Active is in milliseconds.
	Started, LastActive, Active int64
	// Unbilled is the active time since the last API message.
	Unbilled int64

	Entries, Prompts, Replies, Damaged int64
	Interactive, SDK                   bool
	// Root is a hash of the first message's uuid, which forks share.
	Root uint64
}

// Dir is the session's directory, or empty if no record names one.
func (f *Facts) Dir() string { return cmp.Or(f.RelocatedDir, f.FirstDir) }

// Title follows the client's order. fromFile is the title in custom-title.json,
// and caption that of a Caption which points into this session.
func (f *Facts) Title(fromFile, caption string) string {
	if f.Titled {
		fromFile = ""
	}
	return cmp.Or(f.CustomTitle, fromFile, f.AITitle, caption, f.LastPrompt, f.FirstPrompt, f.FirstCommand)
}

// Details is what a read finds that grows with the transcript.
type Details struct {
	Usage []Usage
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

// ReadOn takes in the lines of file after f.Read. A torn last line is left for the next call.
// After an error, f and the details cover the lines before it.
func (f *Facts) ReadOn(file File) (Details, error) {
	details := gathering.Get().(*Details)
	defer gathering.Put(details)
	*details = Details{Usage: details.Usage[:0], Messages: details.Messages[:0]}
	var record Record
	var whole Line
	take := func(r *Record) { f.take(whole, r, details) }
	err := Lines(file, f.Read, file.Size(), func(line Line) error {
		if !line.Terminated() && record.Each(line.Text, func(*Record) {}) {
			return ErrStop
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
	return Details{append([]Usage(nil), details.Usage...), append([]uint64(nil), details.Messages...), details.Captions}, err
}

func (f *Facts) take(line Line, r *Record, details *Details) {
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
		if relayed := r.data.get("message"); relayed.get("type") == `"assistant"` {
			f.takeUsage(relayed.get("message"), r.uuid, f.takeTime(r), details)
		}
	case "summary":
		title := OneLine(r.raw.get("summary").text(), maxTitle)
		details.Captions = append(details.Captions, Caption{Hash(r.raw.get("leafUuid").text()), title})
	case "custom-title":
		f.CustomTitle, f.Titled = OneLine(r.raw.get("customTitle").text(), MaxCustomTitle), true
	case "agent-name":
		r.raw.get("agentName").keepIn(&f.AgentName)
	case "ai-title":
		f.AITitle = cmp.Or(OneLine(r.raw.get("aiTitle").text(), maxTitle), f.AITitle)
	case "last-prompt":
		if kind, text := unwrap(r.raw.get("lastPrompt").text()); kind == Prompt && text != "" && !isCommand(text) {
			f.LastPrompt = titleOf(text)
		}
	case "relocated":
		if dir := r.raw.get("relocatedCwd"); dir.text() != "" {
			dir.keepIn(&f.RelocatedDir)
		}
	case "worktree-state":
		r.raw.get("worktreeSession.worktreePath").keepIn(&f.Worktree)
		r.raw.get("worktreeSession.originalCwd").keepIn(&f.WorktreeOf)
	}
}

// MaxCustomTitle is the longest title that a person can give, in characters.
const MaxCustomTitle = 500

func isCommand(text string) bool {
	name, _, _ := strings.Cut(text, " ")
	return strings.HasPrefix(name, "/") && strings.Count(name, "/") == 1
}

func (f *Facts) takeContext(r *Record) {
	if r.cwd == "" {
		return
	}
	if f.FirstDir == "" {
		f.FirstDir = r.cwd.kept()
	}
	if r.branch == `"HEAD"` { // Outside git, or detached.
		f.Branch = ""
	} else if r.branch.text() != "" {
		r.branch.keepIn(&f.Branch)
	}
	if slug := r.slug.text(); slug != "" && !slices.Contains(f.Plans, slug) && IsName(slug) {
		f.Plans = append(f.Plans, strings.Clone(slug))
	}
	if r.entrypoint != "" {
		f.Interactive = f.Interactive || !strings.HasPrefix(r.entrypoint.text(), "sdk")
		f.SDK = !f.Interactive
	}
}

func (f *Facts) takeMessage(r *Record, details *Details) (at int64) {
	if r.uuid != "" && f.AITitle == "" {
		details.Messages = append(details.Messages, Hash(r.UUID()))
	}
	if f.Root == 0 && r.uuid != "" {
		f.Root = Hash(r.UUID())
	}
	return f.takeTime(r)
}

func (f *Facts) takeTime(r *Record) (at int64) {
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

func (f *Facts) takeUsage(message, fallbackID value, at int64, details *Details) {
	if u, ok := usageOf(message, fallbackID); ok {
		u.At, u.Active, f.Unbilled = at, f.Unbilled, 0
		details.Usage = addUsage(details.Usage, u)
	}
}

func (f *Facts) takePrompt(line Line, r *Record) {
	r.entries(line, func(e Entry) {
		switch {
		case e.StartsTurn:
			if f.Prompts++; f.FirstPrompt == "" {
				f.FirstPrompt = titleOf(e.Text)
			}
		case e.Kind == Command && (f.FirstCommand == "" || f.FirstCommand == "/clear"):
			f.FirstCommand = OneLine(e.Text, maxTitle)
		}
	})
}
