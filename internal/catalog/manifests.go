package catalog

import (
	"io/fs"
	"slices"

	"ccs/internal/archive"
	"ccs/internal/cache"
	"ccs/internal/disk"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

var manifestKind = metadataKind[manifestInfo]{dir: archive.ManifestsDir, read: readManifest, codeInfo: (*manifestInfo).encodeOrDecode}

type manifestFile = metadataFile[manifestInfo]

// manifestMap is the archive's manifests, by session id.
type manifestMap map[string]*manifestFile

// readable returns a session's manifest, or nil if it has none that can be read.
func (m manifestMap) readable(id string) *manifestFile {
	if file := m[id]; file != nil && file.problem == "" {
		return file
	}
	return nil
}

// manifestInfo is enough of a manifest to list its session, and to tell whether the live files and the packs are as they were saved.
type manifestInfo struct {
	folder, dir string
	// newTitle is set if the session was renamed after its lines were saved.
	newTitle string
	epoch    string
	// tags ends with TagNoAISummary, so that a listing can add or drop that one without a copy.
	tags  []string
	bytes int64
	packs []packInfo

	// revision is that of the live files in the project folder when they were saved.
	revision uint64
	// outsideFiles is a hash of the live files outside the project folder, such as plans, when they were saved.
	outsideFiles uint64
	// mayHaveMore is set if the archive may have something of the project folder that the live files lacked even then.
	mayHaveMore bool
	// missedFiles is set if the save could not read a live file.
	missedFiles bool
}

type packInfo struct {
	name string
	size int64
	lost bool
}

func (m *manifestInfo) encodeOrDecode(c *cache.Codec) {
	c.Strings(&m.folder, &m.dir, &m.newTitle, &m.epoch)
	c.StringList(&m.tags)
	cache.Varint(c, &m.bytes)
	cache.List(c, &m.packs, func(pack *packInfo) {
		c.Strings(&pack.name)
		cache.Varint(c, &pack.size)
		c.Flags(&pack.lost)
	})
	cache.Fixed(c, &m.revision)
	cache.Fixed(c, &m.outsideFiles)
	c.Flags(&m.mayHaveMore, &m.missedFiles)
}

func readManifest(home claude.Home, id string) (manifestInfo, error) {
	m, err := archive.Store{Home: home}.Load(id)
	if err != nil {
		return manifestInfo{}, err
	}
	if m == nil {
		return manifestInfo{}, fs.ErrNotExist
	}
	info := manifestInfo{
		folder:      m.Folder,
		dir:         m.Dir,
		epoch:       m.Epoch,
		tags:        append(m.Tags, sessions.TagNoAISummary),
		bytes:       m.Bytes(),
		revision:    m.Revision,
		missedFiles: len(m.Unreadable) > 0,
	}
	if m.Renamed {
		info.newTitle = m.Title
	}
	for _, f := range m.Files {
		wasLive := f.Seen.Stamp.Kind != disk.Missing
		if _, inFolder := f.InFolder(); inFolder {
			info.mayHaveMore = info.mayHaveMore || !wasLive || f.Ahead > 0
		} else if wasLive {
			info.outsideFiles += hashOfFile(f.Name, f.Seen.Stamp)
		}
	}
	for _, pack := range m.Packs {
		info.packs = append(info.packs, packInfo{name: pack.Name, size: pack.Size(), lost: pack.Lost})
	}
	return info, nil
}

// addsNothingTo reports whether live files of this revision are known to have all that was saved.
func (m *manifestInfo) addsNothingTo(revision uint64) bool {
	return m.revision == revision && !m.mayHaveMore
}

// packsKey changes with what is saved.
func (m *manifestInfo) packsKey() (key uint64) {
	for _, pack := range m.packs {
		key += text.Hash(pack.name)
		if !pack.lost {
			key += uint64(pack.size)
		}
	}
	return key
}

// applyTo adds what the manifest knows to a session. notes is nil if the session has none.
func (m *manifestInfo) applyTo(s *sessions.Session, notes *notesFile) {
	s.Saved = s.Origin == sessions.Archived || m.revision == s.LiveRevision && !m.missedFiles
	s.SavedBytes = m.bytes
	s.SavedKey = m.packsKey()
	s.SavedEpoch = m.epoch
	s.ArchiveHasGaps = slices.ContainsFunc(m.packs, func(pack packInfo) bool { return pack.lost })
	s.Tags = m.tags
	hasAISummary := notes != nil && notes.info.summarized > 0
	if hasAISummary || s.Empty() {
		s.Tags = m.tags[:len(m.tags)-1]
	}
}

// versionOfSaved is the version of a file that is read from the archive, alone or together with the live one.
func versionOfSaved(file archive.Whole) FileVersion {
	return generatedVersion(file.Size(), file.Saved.ModTime.UnixNano(), file.Key())
}
