package catalog

import (
	"slices"
	"strings"

	"ccs/internal/disk"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// entry is what the cache holds on one session. It is replaced, never changed.
// An entry without a transcript holds stray subagent files, which count only in statistics.
type entry struct {
	place claude.Place
	fileSet
	// revision changes with any of the files.
	revision uint64
	// live is set when the archive adds to the live files. It has those alone, and fileSet has the whole.
	live *fileSet
	// comparedWith is the version of the manifest that the live files were last compared with.
	comparedWith uint64

	facts sessions.Facts
	spend []sessions.Spend
	// fileTitle is from custom-title.json, and hintedDir from outside a transcript that names none.
	fileTitle, hintedDir, problem string

	// ownCaptions sums the captions in this transcript.
	ownCaptions uint64
	titling
}

// fileSet is a session's files in its project folder.
type fileSet struct {
	transcript mark
	// names and marks are the other files, and dirs the sidecar folders that hold them.
	names []string
	marks []mark
	dirs  []sidecarDir
}

type sidecarDir struct {
	name  string
	stamp disk.Stamp
}

// mark is how far a file was read.
type mark struct {
	sessions.Mark
	// epoch stays the same for as long as the file only grows. It is 0 for a file whose lines are not read.
	epoch uint64
}

// stamped is the mark of a file that has not been read.
func stamped(stamp disk.Stamp) mark { return mark{Mark: sessions.Mark{Stamp: stamp}} }

// continues reports whether the file still starts with what an earlier mark covers.
func (m mark) continues(earlier mark) bool {
	return m.Stamp == earlier.Stamp || m.epoch != 0 && m.epoch == earlier.epoch && m.Read >= earlier.Read
}

func key(p claude.Place) string { return p.Folder + "/" + p.ID }

func (e *entry) describe(c *codec) {
	c.strings(&e.place.Folder, &e.place.ID, &e.fileTitle, &e.hintedDir, &e.problem, &e.caption)
	e.fileSet.describe(c)
	incomplete := e.live != nil
	c.flags(&incomplete)
	if incomplete && c.decoding {
		e.live = new(fileSet)
	}
	if incomplete {
		e.live.describe(c)
	}
	wide(c, &e.comparedWith)
	wide(c, &e.revision)
	wide(c, &e.ownCaptions)
	wide(c, &e.allCaptions)
	count(c, &e.checkedUpTo)
	list(c, &e.spend, func(s *sessions.Spend) { describeSpend(c, s, true) })

	f := &e.facts
	c.strings(&f.FirstDir, &f.RelocatedDir, &f.Branch, &f.Worktree, &f.WorktreeOf,
		&f.CustomTitle, &f.AITitle, &f.LastPrompt, &f.FirstPrompt, &f.FirstCommand, &f.AgentName)
	c.stringList(&f.Plans)
	c.counts(&f.Read, &f.Started, &f.LastActive, &f.Active, &f.Unbilled, &f.Entries, &f.Prompts, &f.Replies, &f.Damaged)
	c.flags(&f.Titled, &f.Interactive, &f.SDK, &e.unchecked)
	wide(c, &f.Root)
	count(c, &f.Checksum)
}

func (s *fileSet) describe(c *codec) {
	describeMark(c, &s.transcript)
	c.stringList(&s.names)
	list(c, &s.marks, func(m *mark) { describeMark(c, m) })
	list(c, &s.dirs, func(d *sidecarDir) {
		c.strings(&d.name)
		describeStamp(c, &d.stamp)
	})
}

// liveFiles is the files as they are on disk.
func (e *entry) liveFiles() *fileSet {
	if e.live != nil {
		return e.live
	}
	return &e.fileSet
}

// liveRevision changes with the files on disk.
func (e *entry) liveRevision() uint64 {
	if e.live != nil {
		return e.live.hash()
	}
	return e.revision
}

// describeSpend can leave the model out, which then stays as it was.
func describeSpend(c *codec, s *sessions.Spend, withModel bool) {
	if c.flags(&withModel); withModel {
		c.strings(&s.Model)
	}
	c.counts(&s.Tokens.Input, &s.Tokens.Output, &s.Tokens.CacheWrite, &s.Tokens.CacheRead, &s.LongCacheWrite)
}

// add adds to the session's tokens or, with a sign of -1, takes from them.
func (e *entry) add(spend sessions.Spend, sign int64) {
	i := slices.IndexFunc(e.spend, func(s sessions.Spend) bool { return s.Model == spend.Model })
	if i < 0 {
		i, e.spend = len(e.spend), append(e.spend, sessions.Spend{Model: spend.Model})
	}
	e.spend[i].Add(spend, sign)
}

// listed is false for stray subagent files.
func (e *entry) listed() bool { return e.liveFiles().transcript.Stamp.Kind == disk.Regular }

func describeMark(c *codec, m *mark) {
	describeStamp(c, &m.Stamp)
	count(c, &m.Read)
	count(c, &m.Checksum)
	wide(c, &m.epoch)
}

func describeStamp(c *codec, s *disk.Stamp) {
	count(c, &s.Size)
	count(c, &s.Kind)
	wide(c, &s.ModTime)
	wide(c, &s.Changed)
	wide(c, &s.Inode)
}

func (s *fileSet) hash() uint64 {
	c := &codec{}
	describeStamp(c, &s.transcript.Stamp)
	for i := range s.names {
		c.strings(&s.names[i])
		describeStamp(c, &s.marks[i].Stamp)
	}
	return text.Hash(string(c.data) + string(c.written))
}

// isAgentTranscript picks the other files that have messages of their own.
func isAgentTranscript(name string) bool {
	return strings.HasSuffix(name, claude.TranscriptExt) && claude.HoldsRecords(name)
}
