package sessions

import (
	"cmp"
	"path/filepath"
	"time"

	"ccs/internal/text"
)

// Session is one conversation as ccs lists it. A value is a snapshot, and is not changed once shared.
type Session struct {
	ID string
	// UniqueIDLength is how much of the id it takes to differ from all others. It is 0 where ShortID need not care.
	UniqueIDLength int
	// Folder is where the agent files the session. One id can be in two.
	Folder string
	Format Format
	Facts  *Facts
	// DataDir is where the files of another agent's session are. It is empty for Claude Code's.
	DataDir string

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
	// Unfinished says why a session that has stopped is not done with.
	Unfinished Unfinished
	// UnfinishedDetail is the question, the error or the next task.
	UnfinishedDetail string
	// Stale is set for a session that was left long before the user last worked.
	Stale bool
	// DealtWith is set from when the user marks the session so until it goes on.
	DealtWith bool
	// Context says how full the model's context is.
	Context ContextUse
	// Repo and Worktree are empty outside git.
	Repo, Worktree string
	// NotedRoot is the main checkout of the repository in which a hook last saw it run.
	NotedRoot string
	// ProjectHidden is set when the user has hidden its project from lists.
	ProjectHidden bool
	// Repositories answers Repository. It is nil for a session that is in no catalog.
	Repositories RepositoryFinder
	// Machine names the other machine from which a sync brought the session. It is empty for one that began here.
	Machine string
	// TmuxPane is where a hook last saw it run.
	TmuxPane string
	// ContinuedIn is the id of the session in which this one went on, after any others between them. It is empty if that is gone.
	ContinuedIn string
	// CarriedFrom is the session of which this one is a copy, and CarriedTo lists the copies in which this one was continued.
	CarriedFrom Link
	CarriedTo   []Link
	// Superseded is set when every list that has this session has that successor too.
	Superseded bool

	Origin Origin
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
	// SavedBytes is the space that the session takes in the archive, and SavedKey changes with what is saved.
	SavedBytes int64
	SavedKey   uint64
	// SavedEpoch is the epoch in the archive's manifest, and ArchiveHasGaps is set when the manifest names a pack that is lost.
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

// Origin says where ccs finds what is left of a session.
type Origin uint8

// The origins, from the one with the most to the one with the least.
const (
	// Live sessions are in the client's own folders.
	Live Origin = iota
	Archived
	// SummaryOnly sessions were dropped from the archive by retention.
	SummaryOnly
	// SideFilesOnly sessions have lost their transcript, and left subagents' conversations or tool output in the project folder.
	SideFilesOnly
	// PromptsOnly sessions were deleted before they were saved, and only the client's prompt history still knows them.
	PromptsOnly
)

// String names the origin for people.
func (o Origin) String() string {
	return [...]string{"live", "archived", "summary only", "side files only", "prompts only"}[o]
}

// Key tells a session from every other, even where one id is in two folders.
type Key struct{ Folder, ID string }

// Key returns the session's key.
func (s *Session) Key() Key { return Key{Folder: s.Folder, ID: s.ID} }

// IsReadOnly reports whether the session is another Agent's, whose files ccs never changes.
func (s *Session) IsReadOnly() bool {
	_, isAgent := s.Format.(Agent)
	return isAgent
}

// IsLive reports whether the client's own folders have the session.
func (s *Session) IsLive() bool { return s.Origin == Live }

// HasTranscript reports whether the conversation itself is left, live or in the archive.
func (s *Session) HasTranscript() bool { return s.Origin == Live || s.Origin == Archived }

// IsLost reports whether the session's transcript went before it was saved, so that only what lay around it is left.
func (s *Session) IsLost() bool { return s.Origin == SideFilesOnly || s.Origin == PromptsOnly }

// HasAtLeast reports whether the session's origin is the given one, or one that preserves more.
func (s *Session) HasAtLeast(origin Origin) bool { return s.Origin <= origin }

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

// Empty reports whether the transcript has no prompt or reply that can be read.
func (s *Session) Empty() bool {
	return s.Facts.Prompts == 0 && s.Facts.Replies == 0 && s.Problem == ""
}

// Garbled reports whether the transcript has damaged lines and no readable message. What was said may be in those lines.
func (s *Session) Garbled() bool { return s.Empty() && s.Facts.Damaged > 0 }

// Blank reports whether the transcript surely has no message.
func (s *Session) Blank() bool { return s.Empty() && !s.Garbled() }

// HasContent reports whether there is anything to keep. A crash can empty a transcript, and leave its subagents and tool output.
func (s *Session) HasContent() bool { return !s.Blank() || len(s.Files) > 0 }

// HiddenByDefault reports whether lists leave the session out unless they are asked for all:
// it has no messages, or they are all in its successor. A running or pinned session is always listed.
func (s *Session) HiddenByDefault() bool {
	return (s.Blank() || s.Superseded) && s.Running == nil && !s.Pinned
}

// ShortID is enough of the id to tell sessions apart by eye.
func (s *Session) ShortID() string {
	const usualLength, timeLength, versionAt = 8, 13, 14
	length := usualLength
	// A UUID of version 7 starts with the time, of which the usual length gives only the minute.
	if s.IsReadOnly() && len(s.ID) > versionAt && s.ID[versionAt] == '7' {
		length = timeLength
	}
	return s.ID[:min(len(s.ID), max(length, s.UniqueIDLength))]
}

// Agent is the name of the agent whose session it is.
func (s *Session) Agent() string {
	if s.Format == nil {
		return ""
	}
	return s.Format.Name()
}

// TranscriptOnDisk is the absolute path of the session's main file. claudeDir is Claude Code's data dir.
func (s *Session) TranscriptOnDisk(claudeDir string) string {
	return filepath.Join(cmp.Or(s.DataDir, claudeDir), filepath.FromSlash(s.Transcript()))
}

// Transcript is the path of the session's main file, for its Source.
func (s *Session) Transcript() string { return s.Format.Path(s, "") }

// PathOf is the path of one of Files, for the session's Source.
func (s *Session) PathOf(name string) string { return s.Format.Path(s, name) }

// Open opens the transcript.
func (s *Session) Open() (Transcript, error) { return s.OpenFile("") }

// OpenFile opens one of Files, or the transcript if the name is empty.
func (s *Session) OpenFile(name string) (Transcript, error) {
	f, err := s.Source.Open(s.PathOf(name))
	return Transcript{File: f, Format: s.Format, sideFiles: s.Files}, err
}

// Subagents lists the session's subagent transcripts, as names in Files.
func (s *Session) Subagents() (names []string) {
	for _, name := range s.Files {
		if s.Format.Role(name) == SubagentTranscript {
			names = append(names, name)
		}
	}
	return names
}

// SubagentFile is the name in Files of the conversation that a tool result came from, or empty.
func (s *Session) SubagentFile(m Message) string {
	if m.Result.Subagent == "" {
		return ""
	}
	for _, name := range s.Subagents() {
		if s.Format.SubagentID(name) == m.Result.Subagent {
			return name
		}
	}
	return ""
}

// SavedOutputFile is the name in Files of a tool result that the client saved apart, or empty.
func (s *Session) SavedOutputFile(m Message) string {
	if m.Result.SavedFile == "" {
		return ""
	}
	return s.Format.SavedOutput(s, m.Result.SavedFile)
}

const largestPersisted = 16 << 20

// Output is a message's whole text. For a tool result that the client saved in a file of its own,
// that is the file's content, unless the file is unreadable or huge.
func (s *Session) Output(m Message) string {
	name := s.SavedOutputFile(m)
	if name == "" {
		return m.Text
	}
	f, err := s.OpenFile(name)
	if err != nil {
		return m.Text
	}
	defer f.Close()
	if f.Size() > largestPersisted {
		return m.Text
	}
	data, err := ReadAt(f, make([]byte, f.Size()), 0, f.Size())
	if err != nil {
		return m.Text
	}
	return text.View(data)
}
