package sessions

import (
	"errors"

	"ccs/internal/disk"
)

// Agent is a coding agent whose sessions ccs reads and never changes. One package below this one implements it,
// with a value that can be compared with ==. That value is also the Format of the agent's sessions.
type Agent interface {
	Format
	// DataDir is where the client keeps its sessions, by its own variable or else in the user's home. It need not exist.
	DataDir() (string, error)
	// List finds the sessions in a data dir. A data dir that is missing has none. If no file has changed since the last call,
	// it only lists folders and takes stats: whatever it must read in a transcript goes through the request's Memo.
	List(request ListRequest) Listing
	// ReadFacts takes in the lines after facts.Read of a transcript, or of a side file that has messages.
	// It moves facts.Read on, adds the bytes to facts.Checksum, and leaves a torn last line for the next call.
	// It may return ErrReadAgain, unless facts.Read was 0.
	ReadFacts(facts *Facts, file File) (Details, error)
}

// ErrReadAgain says that new lines take back earlier ones, so that the facts must be read from the file's start.
var ErrReadAgain = errors.New("the file must be read from its start")

// ListRequest is what an agent needs in order to list its sessions.
type ListRequest struct {
	DataDir string
	Memo    Memo
	// KnownDirs returns the directories in which sessions of any agent ran, for an agent that stores only a hash of one.
	KnownDirs func() []string
}

// Memo keeps what was learnt from files from one listing to the next. Several goroutines may use it at once.
type Memo interface {
	// Recall returns what learn returned for a name when its file last had this stamp, and else calls learn. An error is not kept.
	Recall(name string, stamp disk.Stamp, learn func() ([]string, error)) ([]string, error)
}

// NoMemo is a Memo that keeps nothing.
type NoMemo struct{}

// Recall calls learn.
func (NoMemo) Recall(_ string, _ disk.Stamp, learn func() ([]string, error)) ([]string, error) {
	return learn()
}

// Listing is what an agent has in its data dir.
type Listing struct {
	// Sessions has each id once, whatever its segments, copies and subagents.
	Sessions []Listed
	// Problems names the folders that could not be listed, and the files that belong to no session because they are damaged.
	Problems []error
	// Watch has the absolute paths of the folders and files whose stamps change when a session comes, goes, starts or is renamed.
	// They need not exist.
	Watch []string
}

// Listed is one session in a Listing.
type Listed struct {
	ID string
	// Folder becomes the session's Folder, from which the agent's Path makes paths relative to the data dir.
	Folder string
	// Title and Dir are what the agent stores outside the transcript, if anything. A Dir outranks the transcript's.
	Title, Dir string
	// Transcript has no Name. Files are the others, such as subagents' transcripts, in a fixed order.
	Transcript ListedFile
	Files      []ListedFile
	// Source opens those by their Path.
	Source Source
	// Problem says what is missing of the session, such as the file that a fork starts in. The rest is still read.
	Problem string
	// Running is nil unless a client is known to have the session open.
	Running *Process
}

// ListedFile is one state of a session's file, which may be made up of several on disk.
type ListedFile struct {
	Name string
	// Stamp is that of the file on disk that grows.
	Stamp disk.Stamp
	// ContentKey is 0 for a plain file. For one that is made up, it changes with all that Stamp does not cover,
	// and a change has the file read from its start.
	ContentKey uint64
}

// Details is what a read finds that grows with the transcript.
type Details struct {
	Usage []Usage
	// Messages holds hashes of the ids that a Caption could point at.
	Messages []uint64
	Captions []Caption
}

// Caption is a title for the session that holds the message Leaf. It can be in any session's transcript.
type Caption struct {
	Leaf  uint64
	Title string
}
