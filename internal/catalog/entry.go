package catalog

import (
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"ccs/internal/disk"
	"ccs/sessions"
)

// entry is what the cache holds on one session. It is replaced, never changed.
// An entry without a transcript holds stray subagent files, which count only in statistics.
type entry struct {
	place sessions.Place
	fileSet
	// revision changes with any of the files.
	revision uint64

	facts sessions.Facts
	spend []sessions.Spend
	// fileTitle is from custom-title.json, and hintedDir from outside a transcript that names none.
	fileTitle, hintedDir, problem string

	// ownSummaries sums the summary records in this transcript.
	ownSummaries uint64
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

// mark is how a file was when it was read, and how far.
type mark struct {
	stamp       disk.Stamp
	read        int64
	fingerprint uint64
}

func key(p sessions.Place) string { return p.Folder + "/" + p.ID }

func (e *entry) describe(c *codec) {
	c.strings(&e.place.Folder, &e.place.ID, &e.fileTitle, &e.hintedDir, &e.problem, &e.summary)
	e.transcript.describe(c)
	c.stringList(&e.names)
	list(c, &e.marks, func(m *mark) { m.describe(c) })
	list(c, &e.dirs, func(d *sidecarDir) {
		c.strings(&d.name)
		describeStamp(c, &d.stamp)
	})
	wide(c, &e.revision)
	wide(c, &e.ownSummaries)
	wide(c, &e.allSummaries)
	count(c, &e.checkedUpTo)
	list(c, &e.spend, func(s *sessions.Spend) { describeSpend(c, s, true) })

	f := &e.facts
	c.strings(&f.FirstDir, &f.RelocatedDir, &f.Branch, &f.Worktree, &f.WorktreeOf,
		&f.CustomTitle, &f.AITitle, &f.LastPrompt, &f.FirstPrompt, &f.FirstCommand, &f.AgentName)
	c.stringList(&f.Plans)
	c.counts(&f.Read, &f.Started, &f.LastActive, &f.Active, &f.Unbilled, &f.Entries, &f.Prompts, &f.Replies, &f.Damaged)
	c.flags(&f.Titled, &f.Interactive, &f.SDK, &e.unchecked)
	wide(c, &f.Root)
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
func (e *entry) listed() bool { return e.transcript.stamp.Kind == disk.Regular }

func (m *mark) describe(c *codec) {
	describeStamp(c, &m.stamp)
	count(c, &m.read)
	wide(c, &m.fingerprint)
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
	describeStamp(c, &s.transcript.stamp)
	for i := range s.names {
		c.strings(&s.names[i])
		describeStamp(c, &s.marks[i].stamp)
	}
	return sessions.Hash(string(c.data) + string(c.written))
}

// onlyGrew reports whether f, which now has the given stamp, still starts with what was read.
func (m mark) onlyGrew(f io.ReaderAt, now disk.Stamp) bool {
	return now.Inode == m.stamp.Inode && now.Size > m.stamp.Size && fingerprint(f, m.read) == m.fingerprint
}

// fingerprint samples the start, the middle and the end of the first length bytes.
func fingerprint(f io.ReaderAt, length int64) uint64 {
	var sample [2048]byte
	size := min(length, int64(len(sample)))
	var sum uint32
	for _, offset := range []int64{0, (length - size) / 2, length - size} {
		n, _ := f.ReadAt(sample[:size], offset) // A short read gives another sum.
		sum = crc32.Update(sum, crc32.IEEETable, sample[:n])
	}
	return uint64(sum)
}

// isAgentTranscript picks the other files that have messages of their own.
func isAgentTranscript(name string) bool {
	return strings.HasSuffix(name, sessions.TranscriptExt) && sessions.HoldsRecords(name)
}
