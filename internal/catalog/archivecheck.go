package catalog

import (
	"slices"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/parallel"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// checkArchive corrects Saved and sets ArchiveSuspect. It looks at what a plain listing does not:
// the packs of saved sessions, and their files outside the project folder.
func checkArchive(home claude.Home, manifests manifestMap, list []*sessions.Session) {
	if len(manifests) == 0 {
		return
	}
	check := archiveCheck{home: home, store: archive.Store{Home: home}, todoFiles: home.TodoFiles()}
	if packs, err := disk.OpenDir(home.Path(archive.PacksDir)); err == nil {
		defer packs.Close()
		check.packs = packs
	}
	parallel.Each(list, func(s *sessions.Session) {
		manifest := manifests.readable(s.ID)
		if manifest == nil || s.IsReadOnly() {
			return
		}
		s.ArchiveSuspect = slices.ContainsFunc(manifest.info.packs, func(pack packInfo) bool {
			return check.isSuspect(pack, manifest.stamp.ModTime)
		})
		if s.Saved && s.IsLive() {
			damaged := s.ArchiveSuspect && check.hasNewDamage(s.ID)
			s.Saved = !damaged && check.outsideFilesAreSaved(s, &manifest.info)
		}
	})
}

type archiveCheck struct {
	home  claude.Home
	store archive.Store
	// packs is nil if their folder cannot be opened.
	packs     *disk.Dir
	todoFiles map[string][]string
}

// isSuspect reports whether a pack's stamp suggests a change since savedAt, which is in Unix nanoseconds.
func (c archiveCheck) isSuspect(pack packInfo, savedAt int64) bool {
	if c.packs == nil {
		return true
	}
	now := c.packs.Stamp(pack.name)
	if pack.lost {
		// It is worth another look only if it has been put back since. File times are coarse, so an equal one may be later.
		return now.Changed >= savedAt || now.ModTime >= savedAt
	}
	return now.Size != pack.size || now.ModTime > savedAt
}

// hasNewDamage hashes a session's packs, and reports whether one is bad that the manifest does not yet call lost.
func (c archiveCheck) hasNewDamage(id string) bool {
	m, _ := c.store.Load(id)
	return m == nil || slices.ContainsFunc(c.store.Verify(m), func(pack *archive.Pack) bool { return !pack.Lost })
}

// outsideFilesAreSaved reports whether the session's plans, tasks and checkpoints are as they were saved.
func (c archiveCheck) outsideFilesAreSaved(s *sessions.Session, saved *manifestInfo) bool {
	withoutSideFiles := sessions.Session{ID: s.ID, Folder: s.Folder, Format: s.Format, Facts: s.Facts}
	paths, err := c.home.SessionFiles(&withoutSideFiles, c.todoFiles)
	if err != nil || len(paths) == 0 {
		return false
	}
	stamps := map[string]disk.Stamp{}
	var hash uint64
	for _, path := range paths[1:] { // The first is the transcript.
		stamps[path] = disk.StampOf(c.home.Path(path))
		hash += hashOfFile(path, stamps[path])
	}
	if hash == saved.outsideFiles {
		return true
	}
	// The client's cleanup may only have removed some. Then all that are left are still saved.
	m, _ := c.store.Load(s.ID)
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
