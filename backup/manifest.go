// Package backup keeps the originals of each change, with a manifest of what was done to them.
package backup

import (
	"io/fs"
	"time"

	"ccs/sessions/claude"
)

// Version is the manifest format that this release writes. Format 1 kept a whole copy of history.jsonl
// beside its edits, and is still read.
const Version = 2

// State is how far a change got. The next start of ccs rolls back any change that is not Done.
type State string

// The states, in order.
const (
	// Planned changes may have files beside their targets, and have touched nothing else.
	Planned State = "planned"
	// Staged changes have all their new files written and verified, and may have published some.
	Staged State = "staged"
	Done   State = "done"
)

// Action names a kind of change.
type Action string

// The actions.
const (
	Move    Action = "move"
	Fork    Action = "fork"
	Rename  Action = "rename"
	Delete  Action = "delete"
	Undo    Action = "undo"
	Restore Action = "restore"
	Repair  Action = "repair"
	Import  Action = "import"
	Sync    Action = "sync"
	// Scrub keeps no originals, and cannot be undone. Once it is cleaned up, its manifest says only when it was made.
	Scrub Action = "scrub"
)

// Manifest describes one change. Its paths are relative to the data dir, with forward slashes.
type Manifest struct {
	Version   int       `json:"version"`
	ID        string    `json:"id"`
	Action    Action    `json:"action"`
	State     State     `json:"state"`
	CreatedAt time.Time `json:"createdAt"`
	// Undoes is the id of the change that an undo takes back.
	Undoes string `json:"undoes,omitempty"`
	// Restore is the command that takes this change back.
	Restore string `json:"restore"`

	Sessions []Session `json:"sessions,omitempty"`
	Files    []*File   `json:"files,omitempty"`
	// Trees are folders that were moved or copied as a whole. An undo looks in them for files added since.
	Trees []Tree `json:"trees,omitempty"`
	// CreatedDirs did not exist before. EmptiedDirs are removed afterwards, if they are empty.
	CreatedDirs []string `json:"createdDirs,omitempty"`
	EmptiedDirs []string `json:"emptiedDirs,omitempty"`
	Appends     []Append `json:"appends,omitempty"`
	// Projects lists the entries added to, or taken from, the client's .claude.json.
	Projects []ProjectEntry `json:"projects,omitempty"`
	// TempDir is the absolute path of the client's temporary folder, if the change has names in it.
	TempDir string `json:"tempDir,omitempty"`
	// EditsBytes is the size of the record of history edits. It is 0 in format 1.
	EditsBytes int64 `json:"historyEditsBytes,omitempty"`
}

// Session is a session before and after a change. One side is nil if it did not exist then.
type Session struct {
	ID     string    `json:"id"`
	Before *Location `json:"before"`
	After  *Location `json:"after"`
	// Root is shared by a session and its forks.
	Root uint64 `json:"root,string,omitempty"`
}

// Location is where a session is, and what it is called.
type Location struct {
	Folder string `json:"folder"`
	Dir    string `json:"dir"`
	Title  string `json:"title"`
}

// Latest is After, or Before for a session that the change took away.
func (s Session) Latest() Location {
	if s.After != nil {
		return *s.After
	}
	if s.Before != nil {
		return *s.Before
	}
	return Location{}
}

// File is one file that a change retired, published, or both.
type File struct {
	// Session is the id of the session that the file belongs to, if any.
	Session string `json:"session,omitempty"`
	// AlsoOf names the change's other sessions that have the same plan or paste.
	AlsoOf []string `json:"alsoOf,omitempty"`
	// Source is the path that the change retires: the file goes from there to the backup. It is empty for a new file.
	Source string `json:"source,omitempty"`
	// Destination is the path that the change publishes: the new version appears there.
	// It is empty for a deleted file, and equals Source for a replaced one.
	Destination string   `json:"destination,omitempty"`
	Before      *Content `json:"before,omitempty"`
	After       *Content `json:"after,omitempty"`
	// Splice is what was done to the lines. An undo does the reverse to lines added since.
	Splice *claude.Splice `json:"splice,omitempty"`
	// Shared files are also written by the client, under its lock. An undo edits them as they are then.
	Shared bool `json:"shared,omitempty"`
	// EditsOnly says that the backup has no original of history.jsonl, but only the lines that were edited.
	EditsOnly bool `json:"editsOnly,omitempty"`
	// StaysInPlace marks a file that a delete backs up but leaves, because another session still uses it.
	// An undo brings it back only if it has gone since.
	StaysInPlace bool `json:"kept,omitempty"`
	// IsMetadata marks a file that describes the session: its archive manifest, its notes or a job's state.
	// If it has been written since, an undo edits the newer version and does not put the original back.
	IsMetadata bool `json:"follows,omitempty"`
}

// Owners lists the sessions that the file belongs to.
func (f *File) Owners() []string { return append([]string{f.Session}, f.AlsoOf...) }

// InPlace reports whether the file is replaced where it is.
func (f *File) InPlace() bool { return f.Source == f.Destination }

// InTemp reports whether the file's source or destination is in the client's temporary folder.
func (f *File) InTemp() bool { return IsTemp(f.Source) || IsTemp(f.Destination) }

// isDescribed reports whether the file has the Content of each of its two sides that exists.
func (f *File) isDescribed() bool {
	return (f.Source == "" || f.Before != nil) && (f.Destination == "" || f.After != nil)
}

// Content identifies a version of a file.
type Content struct {
	SHA256  string      `json:"sha256"`
	Size    int64       `json:"size"`
	Lines   int64       `json:"lines"`
	ModTime time.Time   `json:"mtime"`
	Mode    fs.FileMode `json:"mode"`
	// Link is set for a symlink, which is carried as one.
	Link string `json:"link,omitempty"`
	// ReadFrom is set for a file of records that was read through a symlink. It is the link's target, which outlives the link.
	ReadFrom string `json:"readFrom,omitempty"`
}

// Tree is a folder that was moved or copied from Source to Destination. Source is empty for a copy.
type Tree struct {
	Session     string         `json:"session,omitempty"`
	Source      string         `json:"source,omitempty"`
	Destination string         `json:"destination"`
	Splice      *claude.Splice `json:"splice,omitempty"`
}

// Append is lines added to the end of a transcript, which may be in use.
type Append struct {
	Session string    `json:"session"`
	Path    string    `json:"path"`
	Size    int64     `json:"sizeBefore"`
	ModTime time.Time `json:"mtime"`
	Lines   string    `json:"lines"`
	// Revert is the lines that cancel them.
	Revert string `json:"revert"`
}

// ProjectEntry is a project's settings, copied to another directory or, by an undo, removed from it.
type ProjectEntry struct {
	From    string `json:"from"`
	To      string `json:"to"`
	Removed bool   `json:"removed,omitempty"`
	// SHA256 is of the entry as it was written. The entry itself can hold secrets.
	SHA256 string `json:"sha256,omitempty"`
}
