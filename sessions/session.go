package sessions

import (
	"path"
	"strings"
	"time"

	"ccs/internal/disk"
)

// Session is one conversation as ccs lists it. A value is a snapshot, and is not changed once shared.
type Session struct {
	Place
	Facts *Facts

	Title string
	// Dir is empty when nothing on disk says where the session ran.
	Dir          string
	LastActiveAt time.Time
	// Bytes is the transcript's size, and DiskBytes adds its subagents and tool results.
	Bytes, DiskBytes int64
	// Tokens includes the subagents'.
	Tokens Tokens
	// Spend is the same tokens by model.
	Spend []Spend
	// Files lists the session's other files in its project folder, relative to that folder.
	Files []string
	// Problem says why the transcript could not be read to its end.
	Problem string
	Running *Process
	// Repo and Worktree are empty outside git.
	Repo, Worktree string
	// TmuxPane is where a hook last saw it run.
	TmuxPane string

	Standing Standing
	// Revision changes with any of the files in the project folder, and ModTime is the transcript's.
	Revision uint64
	// LiveRevision is the same for the live files alone, without what the archive adds to them.
	LiveRevision uint64
	ModTime      time.Time
	// Saved is set when the archive has all that the session now has.
	Saved, Pinned bool
	// Incomplete is set when a live session's folder lacks lines or files that the archive has. Source gives the whole.
	Incomplete bool
	// ArchiveSuspect is set when one of its packs is missing, has another size, or was written to since the save.
	ArchiveSuspect bool
	// SavedBytes is the room that it takes in the archive, and SavedKey changes with what is saved.
	SavedBytes int64
	SavedKey   uint64
	// SavedEpoch is the manifest's, and ArchiveHasGaps is set when that names a pack that is lost.
	SavedEpoch     string
	ArchiveHasGaps bool
	// Tags has the user's own, and those that say why the session was saved.
	Tags []string
	// Summarized is how many messages the session had when a model summarised it, or 0.
	Summarized int64
	// SummaryKey changes with the summary in the notes, and is 0 without one.
	SummaryKey uint64

	Source Source
}

// The tags that ccs gives by itself. All but the last say why a session was saved.
const (
	TagSnapshot    = "snapshot"
	TagImported    = "imported"
	TagPreCompact  = "pre-compact"
	TagPreClear    = "pre-clear"
	TagNoAISummary = "no-ai-summary"
)

// IsOwnTag tells ccs's tags from the user's.
func IsOwnTag(tag string) bool {
	return tag == TagSnapshot || tag == TagImported || tag == TagPreCompact || tag == TagPreClear || tag == TagNoAISummary
}

// Standing says what is left of a session.
type Standing uint8

// The standings.
const (
	// Live sessions are in the client's own folders.
	Live Standing = iota
	Archived
	// SummaryOnly sessions were dropped from the archive by retention.
	SummaryOnly
	// PromptsOnly sessions were deleted before they were saved, and have only their lines in history.jsonl.
	PromptsOnly
)

func (s Standing) String() string {
	return [...]string{"live", "archived", "summary only", "prompts only"}[s]
}

// StartedAt is the time of the first message.
func (s *Session) StartedAt() time.Time {
	if s.Facts.Started == 0 {
		return s.LastActiveAt
	}
	return time.UnixMilli(s.Facts.Started)
}

// Duration is the active time, without long pauses.
func (s *Session) Duration() time.Duration { return time.Duration(s.Facts.Active) * time.Millisecond }

// Messages counts prompts and replies, which only talking to the model adds to.
func (s *Session) Messages() int64 { return s.Facts.Prompts + s.Facts.Replies }

// Empty reports whether nothing was asked or answered.
func (s *Session) Empty() bool {
	return s.Facts.Prompts == 0 && s.Facts.Replies == 0 && s.Problem == ""
}

// ShortID is enough of the id to tell sessions apart by eye.
func (s *Session) ShortID() string { return s.ID[:min(len(s.ID), 8)] }

// Open opens the transcript.
func (s *Session) Open() (File, error) { return s.Source.Open(s.Transcript()) }

// Agents lists the session's subagent transcripts, as names in Files.
func (s *Session) Agents() (names []string) {
	for _, name := range s.Files {
		if IsAgentFile(path.Base(name)) {
			names = append(names, name)
		}
	}
	return names
}

// OpenFile opens one of Files, or the transcript if the name is empty.
func (s *Session) OpenFile(name string) (File, error) {
	if name == "" {
		return s.Open()
	}
	return s.Source.Open(s.InFolder(name))
}

// PersistedFile is the name in Files of a tool result that the client saved apart, or empty.
// Only the file's own name is taken from the transcript.
func (s *Session) PersistedFile(e Entry) string {
	if _, name := ToolResultAt(e.PersistedPath()); name != "" {
		return s.ID + "/" + ToolResultsDir + "/" + name
	}
	return ""
}

const largestPersisted = 16 << 20

// Output is an entry's text or, for a tool result that the client saved apart, that file's, if it is there and not huge.
func (s *Session) Output(e Entry) string {
	name := s.PersistedFile(e)
	if name == "" {
		return e.Text
	}
	f, err := s.OpenFile(name)
	if err != nil {
		return e.Text
	}
	defer f.Close()
	if f.Size() > largestPersisted {
		return e.Text
	}
	data, err := readAt(f, make([]byte, f.Size()), 0, f.Size())
	if err != nil {
		return e.Text
	}
	return View(data)
}

// Source gives a session's files, live or archived, by their paths in the data dir.
type Source interface {
	Open(name string) (File, error)
}

// Open makes a data dir the Source of its live sessions.
func (h Home) Open(name string) (File, error) {
	f, err := disk.Open(h.Path(name))
	if err != nil {
		return nil, err
	}
	return f, nil
}

// InMemory is a File that holds a text.
func InMemory(text string) File { return memoryFile{strings.NewReader(text)} }

type memoryFile struct{ *strings.Reader }

func (memoryFile) Close() error { return nil }
