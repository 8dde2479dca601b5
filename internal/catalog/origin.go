package catalog

import "ccs/sessions"

// origin is one place where sessions are found, as it is during one refresh.
// To add one, give it an originID and traits, and make it in findOrigins.
type origin interface {
	// list returns the sessions that the origin has.
	list(request listRequest) []listedSession
	// open returns a listed session's files. It is called from several goroutines, for the sessions that must be read.
	open(key entryKey) sessionFiles
	// locate sets a session's Source, and corrects its Folder, Dir and Title where the origin knows better than the transcript.
	locate(s *sessions.Session, e *entry)
}

// sideFileChecker is an origin whose versions do not cover side files, because checking those costs several stats a session.
type sideFileChecker interface {
	// withChangedSideFiles returns those of the entries that must be read again.
	withChangedSideFiles(entries []*entry) []*entry
}

// listRequest is what an origin may use to list its sessions.
type listRequest struct {
	cached entryMap
	// findStrays asks for a fresh look for strays. Without it, the cached ones are listed again.
	findStrays bool
	// isTaken reports whether an earlier origin has listed an id. Only live origins list such an id again.
	isTaken func(id string) bool
}

// listedSession is a session that an origin has.
type listedSession struct {
	key entryKey
	// version differs from the cached one if the session must be read again.
	version uint64
	// modTime, in Unix nanoseconds, lets the newest sessions be read first. It may be 0.
	modTime int64
	// stray is set if only subagent files are left. A later origin may then have the session itself.
	stray bool
}

// sessionFiles is a session's files, ready to be read.
type sessionFiles struct {
	// version is the one that list gives for as long as these files do not change.
	version uint64
	files   fileSet
	// onDisk is as in an entry.
	onDisk *fileSet
	source sessions.Source
	// folder is the project folder in the paths that source takes.
	folder string
}
