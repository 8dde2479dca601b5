package remote

import (
	"context"
	"path"
	"slices"
	"strings"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Refill fetches the packs of these sessions that are missing or damaged here, where the remote has them.
func (s *Sync) Refill(ctx context.Context, list []*sessions.Session) error {
	if s.dryRun {
		return nil
	}
	files := map[*archive.Pack]string{}
	var names []string
	for _, session := range list {
		manifest, _ := s.engine.Archive().Load(session.ID) // The save that follows rebuilds a damaged manifest.
		if manifest == nil {
			continue
		}
		for _, pack := range s.engine.Archive().Verify(manifest) {
			if file := s.remote.locate(packPath(pack), pack.Size()); file != "" {
				files[pack] = file
				names = append(names, file)
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	staged, err := s.fetch(ctx, names)
	if err != nil {
		return err
	}
	paths := map[string]string{}
	for pack, file := range files {
		if pack.IsAt(staged(file)) {
			paths[pack.Name] = staged(file)
			s.Mended = withAdded(s.Mended, archive.OwnerOf(pack.Name))
		}
	}
	return s.place(ctx, paths)
}

// place puts packs in the archive that a manifest names already, or that one will be rebuilt from.
func (s *Sync) place(ctx context.Context, paths map[string]string) error {
	return s.engine.Locked(ctx, func() error {
		store := s.engine.Archive()
		if err := store.Prepare(); err != nil {
			return err
		}
		var placed []string
		for name, from := range paths {
			if err := store.Place(from, name); err != nil {
				return err
			}
			placed = append(placed, s.engine.Home.Path(archive.PackFile(name)))
		}
		return s.engine.FS.SyncFiles(placed)
	})
}

// NoteLosses finds the sessions of which the archive may hold less than at the last sync, and has Pull merge their heads again.
func (s *Sync) NoteLosses(list []*sessions.Session) {
	epochs := map[string]string{}
	for _, session := range list {
		if session.SavedBytes > 0 || session.Saved {
			epochs[session.ID] = session.SavedEpoch
		}
	}
	holdsLess := func(id string) bool {
		epoch, isSaved := epochs[id]
		if isSaved {
			return epoch != s.stateOf(id).Epoch
		}
		return !s.leftOnPurpose(id)
	}
	for id := range s.remote.heads {
		if lastSync := s.stateOf(id); slices.ContainsFunc(lastSync.Forks, holdsLess) {
			lastSync.ForkedHeads = nil
		}
		if holdsLess(id) {
			s.stateOf(id).forgetHeads(epochs[id])
		}
	}
	for id, epoch := range epochs {
		if holdsLess(id) {
			s.stateToUpdate(id).forgetHeads(epoch)
		}
	}
}

// leftOnPurpose reports whether a delete or retention took a session out of the archive.
func (s *Sync) leftOnPurpose(id string) bool {
	if disk.Exists(s.engine.Home.Path(notes.TombstoneFile(id))) {
		return true
	}
	n, _ := notes.Load(s.engine.Home, id)
	return n.Remains != nil
}

// Salvage fetches the packs of the sessions that are not here, and of which the remote has no head that is whole.
// A save then rebuilds each from what is intact. It is for a sync afresh, since such files are most often only late.
func (s *Sync) Salvage(ctx context.Context) error {
	if s.dryRun || !s.afresh {
		return nil
	}
	var names []string
	for id, files := range s.remote.byOwner() {
		isHere := disk.Exists(s.engine.Home.Path(archive.ManifestFile(id)))
		if isHere || s.leftOnPurpose(id) || s.remote.purges[purgeFilePrefix(id)] != nil || !claude.IsID(id) {
			continue
		}
		names = append(names, slices.DeleteFunc(files, func(name string) bool { return !strings.HasPrefix(name, packsDir) })...)
	}
	if len(names) == 0 {
		return nil
	}
	staged, err := s.fetch(ctx, names)
	if err != nil {
		return err
	}
	paths := map[string]string{}
	for _, name := range names {
		if pack := path.Base(name); disk.Exists(staged(name)) && !disk.Exists(s.engine.Home.Path(archive.PackFile(pack))) {
			paths[pack] = staged(name)
		}
	}
	return s.place(ctx, paths)
}
