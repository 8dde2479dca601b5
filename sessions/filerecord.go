package sessions

import "time"

// FileRecord is what the result of a call tells of the file that was read or edited. It shares no memory with its line.
type FileRecord struct {
	// Before is the whole file as the call found it, or nil. Its CRLFs may have become line feeds.
	Before *string
	// After is the whole file as the call left it, or nil.
	After *string
	// Edits, unless nil, are the replacements as they were made, which can differ from those that were asked for.
	Edits []Edit
	// Hunks show the change to a person. Their lines may be indented otherwise than the file's.
	Hunks []Hunk
}

// Hunk is a stretch of a unified diff. Each line starts with its sign, and has no line feed.
type Hunk struct {
	// OldStart and NewStart count from 1.
	OldStart, NewStart int
	Lines              []string
}

// Checkpoint is an exact copy that the client took of a file.
type Checkpoint struct {
	// Path is the file's path, which may be relative to the directory in which the session began.
	// RealPath is the same with its links resolved, or empty.
	Path, RealPath string
	// Copy is the copy's path for the session's Source. It is empty if there was no such file.
	Copy string
	// Time is when the file had that content. It is zero for the copy that was taken before the first edit.
	Time time.Time
}
