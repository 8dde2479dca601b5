package catalog

import (
	"slices"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/text"
	"ccs/sessions"
)

// This file joins live sessions with their saved copies.

type packCard struct {
	name string
	size int64
}

func hashOfStamp(stamp disk.Stamp) uint64 {
	const prime = 0x100000001b3
	var hash uint64
	for _, part := range [...]uint64{uint64(stamp.Size), uint64(stamp.ModTime), uint64(stamp.Changed), stamp.Inode} {
		hash = (hash ^ part) * prime
		hash ^= hash >> 32
	}
	return hash
}

func hashOfFile(name string, stamp disk.Stamp) uint64 {
	return text.Hash(name) * (hashOfStamp(stamp) | 1)
}

// describeSaved notes what tells, without the manifest, whether the live files and the packs are as they were saved.
func (k *card) describeSaved(m *archive.Manifest) {
	k.epoch = m.Epoch
	k.unsaved = len(m.Unreadable) > 0
	for _, f := range m.Files {
		wasLive := f.Seen.Stamp.Kind != disk.Missing
		if _, inFolder := f.InFolder(); inFolder {
			k.ahead = k.ahead || !wasLive || f.Ahead > 0
		} else if wasLive {
			k.elsewhere += hashOfFile(f.Name, f.Seen.Stamp)
		}
	}
	for _, pack := range m.Packs {
		size := pack.Size()
		if pack.Lost {
			size = lostPack
		}
		k.packs = append(k.packs, packCard{name: pack.Name, size: size})
	}
}

// lostPack is a size that no pack has.
const lostPack = 0

func (k *card) packsKey() (key uint64) {
	for _, pack := range k.packs {
		key += text.Hash(pack.name) + uint64(pack.size)
	}
	return key
}

// savedCopyFor returns the manifest that belongs with a live transcript. Of one id in two folders, only one has it.
func (c *Catalog) savedCopyFor(f *folder, id string) *card {
	saved := c.saved.cards[id]
	if saved == nil || saved.problem != "" {
		return nil
	}
	if own := c.folders[saved.folder]; own != nil && own != f && own.transcripts[id].Kind == disk.Regular {
		return nil
	}
	return saved
}

// addsNothingTo reports whether live files of this revision are known to have all that was saved.
func (k *card) addsNothingTo(revision uint64) bool { return k.revision == revision && !k.ahead }

// needsComparing reports whether the archive may now add something else to the entry's live files than it did.
func (e *entry) needsComparing(saved *card) bool {
	if saved == nil || saved.addsNothingTo(e.liveRevision()) {
		return e.live != nil
	}
	return e.comparedWith != hashOfStamp(saved.stamp) || e.live != nil && e.problem != ""
}

// withSavedCopy has the job read the whole session, if the archive has lines or files that the live ones lack.
func (j job) withSavedCopy(store archive.Store) job {
	if j.saved == nil || j.saved.addsNothingTo(j.files.hash()) {
		return j
	}
	j.comparedWith = hashOfStamp(j.saved.stamp)
	m, _ := store.LoadAt(j.place) // The listing names a manifest that cannot be read.
	if m == nil {
		return j
	}
	source := store.SourceWithLive(m)
	live := j.files
	whole := live
	whole.names, whole.marks = slices.Clone(live.names), slices.Clone(live.marks)
	for i, f := range m.Files {
		name, inFolder := f.InFolder()
		if !inFolder {
			continue
		}
		file, err := source.Whole(f)
		if err != nil || file.LiveHasAll {
			continue
		}
		j.live = &live
		switch at := slices.Index(live.names, name); {
		case i == 0:
			whole.transcript = stamped(stampOfWhole(file))
		case at >= 0:
			whole.marks[at] = stamped(stampOfWhole(file))
		default:
			whole.names = append(whole.names, name)
			whole.marks = append(whole.marks, stamped(stampOfWhole(file)))
		}
	}
	if j.live != nil {
		j.files, j.source = whole, source
	}
	return j
}

func stampOfWhole(file archive.Whole) disk.Stamp {
	return disk.Stamp{Size: file.Size(), ModTime: file.Saved.ModTime.UnixNano(), Inode: file.Key(), Kind: disk.Regular}
}

// checkArchive looks at the packs of saved sessions, and at their files outside the project folder.
func (c *Catalog) checkArchive(list []*sessions.Session) {
	if len(c.saved.cards) == 0 {
		return
	}
	packs, err := disk.OpenDir(c.home.Path(archive.PacksDir))
	if err == nil {
		defer packs.Close()
	}
	todos := c.home.TodoFiles()
	sideBySide(list, func(s *sessions.Session) {
		saved := c.saved.cards[s.ID]
		if saved == nil || saved.problem != "" {
			return
		}
		s.ArchiveSuspect = slices.ContainsFunc(saved.packs, func(pack packCard) bool {
			if packs == nil {
				return true
			}
			now := packs.Stamp(pack.name)
			if pack.size == lostPack { // It is worth another look only if it has been put back since.
				return now.Changed > saved.stamp.ModTime || now.ModTime > saved.stamp.ModTime
			}
			return now.Size != pack.size || now.ModTime > saved.stamp.ModTime
		})
		if s.Saved && s.IsLive() {
			s.Saved = !(s.ArchiveSuspect && c.hasNewDamage(s.ID)) && c.savedElsewhereToo(s, saved, todos)
		}
	}, func() {})
}

// hasNewDamage hashes a session's packs.
func (c *Catalog) hasNewDamage(id string) bool {
	m, _ := c.archive().Load(id)
	return m == nil || slices.ContainsFunc(c.archive().Verify(m), func(pack *archive.Pack) bool { return !pack.Lost })
}

// savedElsewhereToo reports whether the session's plans, tasks and checkpoints are as they were saved.
func (c *Catalog) savedElsewhereToo(s *sessions.Session, saved *card, todos map[string][]string) bool {
	withoutFolder := sessions.Session{ID: s.ID, Folder: s.Folder, Format: s.Format, Facts: s.Facts}
	paths, err := c.home.Belongings(&withoutFolder, todos)
	if err != nil || len(paths) == 0 {
		return false
	}
	stamps := map[string]disk.Stamp{}
	var sum uint64
	for _, path := range paths[1:] {
		stamps[path] = disk.StampOf(c.home.Path(path))
		sum += hashOfFile(path, stamps[path])
	}
	if sum == saved.elsewhere {
		return true
	}
	// The cleanup may only have taken some of them.
	m, _ := c.archive().Load(s.ID)
	if m == nil {
		return false
	}
	for _, f := range m.Files {
		if stamps[f.Name] == f.Seen.Stamp {
			delete(stamps, f.Name)
		}
	}
	return len(stamps) == 0
}
