package catalog

import (
	"cmp"
	"slices"
	"time"

	"ccs/internal/cache"
	"ccs/sessions"
)

// entry is what the cache holds on one session. Once shared it is replaced, never changed.
// An entry without a transcript is a stray: side files whose transcript is gone. It counts in statistics,
// and sideFilesOnlyOrigin lists it as a session.
type entry struct {
	key entryKey
	// version is the one that the origin gave when the files were read.
	version uint64
	files   fileSet
	// revision is that of files.
	revision uint64
	// onDisk is set when the archive adds to a live session. It has the live files alone, and files has the whole.
	onDisk *fileSet

	facts  sessions.Facts
	ending sessions.Ending
	spend  []sessions.Spend
	// sideReaders has an item for each side file that has usage, in the order of files.
	sideReaders []sideReader
	// fileTitle is from a side file.
	fileTitle string
	// hintedDir is from outside the transcript, if that names no directory.
	hintedDir string
	// problem says why the transcript could not be read to its end.
	problem string
}

// sideReader is what the read of a side file carries over to the next.
type sideReader struct {
	lastReply sessions.LastReply
	// model and state are the facts' Model and ReaderState, in another agent's session.
	model, state string
}

func (e *entry) encodeOrDecode(c *cache.Codec) {
	c.Strings(&e.key.folder, &e.key.id, &e.fileTitle, &e.hintedDir, &e.problem)
	cache.Varint(c, &e.key.origin)
	cache.Fixed(c, &e.version)
	cache.Fixed(c, &e.revision)
	e.files.encodeOrDecode(c)
	cache.Pointer(c, &e.onDisk, func(files *fileSet) { files.encodeOrDecode(c) })
	cache.List(c, &e.spend, func(s *sessions.Spend) {
		encodeOrDecodeTariff(c, &s.Tariff)
		encodeOrDecodeCounts(c, s)
	})
	cache.List(c, &e.sideReaders, func(r *sideReader) {
		encodeOrDecodeLastReply(c, &r.lastReply)
		c.Strings(&r.model, &r.state)
	})
	encodeOrDecodeFacts(c, &e.facts)
	cache.Varint(c, &e.ending.Reason)
	c.Strings(&e.ending.Detail)
}

// liveFiles returns the files without what the archive adds to them.
func (e *entry) liveFiles() *fileSet {
	if e.onDisk != nil {
		return e.onDisk
	}
	return &e.files
}

// liveRevision is the revision of liveFiles.
func (e *entry) liveRevision() uint64 {
	if e.onDisk != nil {
		return e.onDisk.revision()
	}
	return e.revision
}

func (e *entry) isStray() bool { return !e.liveFiles().transcript.Version.exists() }

// dir is where the session ran, or empty if its own files do not say.
func (e *entry) dir() string { return cmp.Or(e.facts.Dir(), e.hintedDir) }

// spendOn returns the session's tokens at a tariff, which it adds to the list if need be.
func (e *entry) spendOn(tariff sessions.Tariff) *sessions.Spend {
	i := slices.IndexFunc(e.spend, func(s sessions.Spend) bool { return s.Tariff == tariff })
	if i < 0 {
		i = len(e.spend)
		e.spend = append(e.spend, sessions.Spend{Tariff: tariff})
	}
	return &e.spend[i]
}

// marks returns how far each of the session's files was read, by name. The transcript's name is empty.
func (e *entry) marks() map[string]Mark {
	marks := map[string]Mark{"": e.files.transcript}
	for i, name := range e.files.names {
		marks[name] = e.files.marks[i]
	}
	return marks
}

// session returns the session as far as the entry and its caption describe it.
func (e *entry) session(caption string) sessions.Session {
	transcript := e.files.transcript.Version.Stamp
	s := sessions.Session{
		ID:           e.key.id,
		Folder:       e.key.folder,
		Origin:       originTraits[e.key.origin].kind,
		Format:       e.key.agent().format,
		Facts:        &e.facts,
		Files:        e.files.names,
		Spend:        e.spend,
		Context:      e.facts.Context,
		Problem:      e.problem,
		Revision:     e.revision,
		LiveRevision: e.liveRevision(),
		Incomplete:   e.onDisk != nil,
		ModTime:      e.liveFiles().transcript.Version.Stamp.Modified(),
		Title:        e.facts.Title(e.fileTitle, caption),
		Dir:          e.dir(),
		LastActiveAt: time.UnixMilli(cmp.Or(e.facts.LastActive, transcript.ModTime/int64(time.Millisecond))),
		Bytes:        transcript.Size,
		DiskBytes:    transcript.Size,
		Worktree:     e.facts.Worktree,
	}
	for _, spend := range e.spend {
		s.Tokens = s.Tokens.Plus(spend.Tokens)
	}
	for i := range e.files.marks {
		s.DiskBytes += e.files.marks[i].Version.Stamp.Size
	}
	if s.Title == "" {
		s.Title = placeholderTitle(&s)
	}
	return s
}

func placeholderTitle(s *sessions.Session) string {
	switch {
	case s.Problem != "" || s.Garbled():
		return "(unreadable)"
	case s.Empty():
		return "(no messages)"
	}
	return "(untitled)"
}

// entryMap is the cached sessions.
type entryMap map[entryKey]*entry
