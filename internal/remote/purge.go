package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ccs/internal/anypath"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// What a purge erases is decided by content, and never by a clock. The purge file on the remote is a copy of the session's
// tombstone, which has a hash of each turn that was purged. A file that holds any other turn is newer work, and stays.

// isDeleted reports whether a session was deleted here, and has not been brought back.
func (s *Sync) isDeleted(id string) bool {
	home := s.engine.Home
	return disk.Exists(home.Path(notes.TombstoneFile(id))) && !disk.Exists(home.Path(archive.ManifestFile(id))) &&
		!notes.LoadTombstone(home, id).Expired
}

// purgeFileName is the name on the remote of one purge.
func purgeFileName(id string, tombstone notes.Tombstone) string {
	return purgeFileNameFrom(purgeFilePrefix(id), tombstone)
}

func purgeFileNameFrom(prefix string, tombstone notes.Tombstone) string {
	return prefix + "." + hashOf(tombstone.Encode())
}

// checkPurges decides whether a session that a machine has purged is held back. If it is not, the head
// that is sent has to name the purges that it overrides.
func (s *Sync) checkPurges(
	ctx context.Context, session *sessions.Session, manifest *archive.Manifest,
) (overrides []string, held bool, err error) {
	id := manifest.ID
	lastSync := s.stateOf(id)
	purgeFiles := s.remote.purges[purgeFilePrefix(id)]
	broughtBackHere := purgeFileName(id, notes.LoadTombstone(s.engine.Home, id))
	inForce := slices.DeleteFunc(slices.Clone(purgeFiles), func(name string) bool {
		return name == broughtBackHere || slices.Contains(lastSync.Overrides, name)
	})
	if len(inForce) == 0 {
		return union(lastSync.Overrides, purgeFiles), false, nil
	}
	purged, err := s.purgedTurns(ctx, inForce)
	if err != nil {
		return nil, false, err
	}
	// A purge file of version 1 lists no turns, so there the session is compared with itself at its last sync.
	hasNewTurns := len(purged) == 0 && session.LastActiveAt.UnixMilli() > lastSync.LastActive
	if len(purged) > 0 {
		err = s.engine.Archive().Turns(manifest, func(turn claude.MessageStamp) { hasNewTurns = hasNewTurns || !purged[turn.Hash] })
	}
	if err != nil || hasNewTurns {
		s.Resent = append(s.Resent, id)
		return union(lastSync.Overrides, purgeFiles), false, err
	}
	s.stateToUpdate(id).HeldBackFingerprint = fingerprintOf(session)
	s.HeldBack = append(s.HeldBack, id)
	// This machine may have sent a head before the purge file reached it. That head holds nothing new, so it goes too.
	_, err = s.eraseSession(ctx, id, purged, inForce)
	return nil, true, err
}

// purgedTurns fetches purge files, and returns the hashes of all the turns that they list.
func (s *Sync) purgedTurns(ctx context.Context, purgeFiles []string) (map[uint64]bool, error) {
	staged, err := s.fetch(ctx, purgeFiles)
	if err != nil {
		return nil, err
	}
	turns := map[uint64]bool{}
	for _, name := range purgeFiles {
		var tombstone notes.Tombstone
		if disk.ReadJSON(staged(name), notes.Version, &tombstone) == nil {
			maps.Copy(turns, tombstone.Turns.Set())
		}
	}
	return turns, nil
}

// Purge erases from the remote what was purged here, and reports what stays.
func (s *Sync) Purge(ctx context.Context) error {
	for _, id := range s.purgedHere() {
		tombstone := notes.LoadTombstone(s.engine.Home, id)
		name := purgeFileName(id, tombstone)
		content := []byte(tombstone.Encode())
		if s.dryRun {
			s.Erased++
			continue
		}
		if !s.remote.isIntact(name, int64(len(content))) {
			if err := s.send(ctx, "", map[string][]byte{name: content}); err != nil {
				return err
			}
		}
		erased, err := s.eraseSession(ctx, id, tombstone.Turns.Set(), []string{name})
		if err != nil {
			return err
		}
		if erased {
			s.Erased++
		}
	}
	return s.announcePurges(ctx)
}

var uuidPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`) })

// purgedHere lists the purged sessions that have files on the remote, or in a trash folder around it.
func (s *Sync) purgedHere() (ids []string) {
	tombstones, _ := os.ReadDir(s.engine.Home.Path(notes.TombstonesDir))
	if len(tombstones) == 0 {
		return nil
	}
	s.trash = s.transport.trash()
	candidates := slices.Collect(maps.Keys(s.remote.byOwner()))
	for _, name := range slices.Concat(s.remote.parts, s.remote.strangers, s.trash) {
		original := path.Base(originalOf(withoutPartPrefix(path.Base(name))))
		head, _ := parseHeadName(original)
		candidates = append(candidates, uuidPattern().FindString(name), archive.OwnerOf(original), head.id)
	}
	for _, id := range union(candidates, nil) {
		if id != "" && s.isDeleted(id) && notes.LoadTombstone(s.engine.Home, id).Purged {
			ids = append(ids, id)
		}
	}
	return ids
}

// eraseSession erases a session's files, except those that newer work needs. purgeFiles are the purges that ask for it.
func (s *Sync) eraseSession(ctx context.Context, id string, purged map[uint64]bool, purgeFiles []string) (erased bool, err error) {
	var files []string
	for name := range s.remote.sizes {
		if archive.Mentions(name, id) {
			files = append(files, name)
		}
	}
	slices.Sort(files) // Heads go before packs.

	lastSync := s.stateToUpdate(id)
	staying := files
	if lastSync.StayingDigest != s.stayingDigest(files, purgeFiles) {
		staying, err = s.newerWork(ctx, id, files, purged, purgeFiles)
		if err != nil {
			return false, err
		}
	}
	toErase := slices.DeleteFunc(slices.Clone(files), func(name string) bool {
		// A request to send a file again stays as long as that file does, or no machine would ever mend it.
		asksForStaying := strings.HasPrefix(name, wantedDir) && slices.Contains(staying, originalOf(path.Base(name)))
		return asksForStaying || slices.Contains(staying, name)
	})
	if err := s.erase(ctx, toErase); err != nil {
		return false, err
	}
	lastSync.StayingDigest = s.stayingDigest(staying, purgeFiles)
	if len(staying) > 0 {
		paths := make([]string, len(staying))
		for i, name := range staying {
			paths[i] = s.transport.at(name)
		}
		s.Staying = append(s.Staying, Staying{ID: id, Paths: paths, Reason: "another machine has turns in it that were not purged here"})
	}
	emptied, err := s.emptyTrash(id)
	return len(toErase) > 0 || emptied, errors.Join(err, s.saveState())
}

// stayingDigest hashes the purges and the files that they left. While it is unchanged, those files need not be read again.
func (s *Sync) stayingDigest(files, purgeFiles []string) string {
	text := strings.Join(purgeFiles, "\n")
	for _, name := range files {
		text += fmt.Sprintln(name, s.remote.sizes[name])
	}
	return hashOf(text)
}

// newerWork picks, of a session's files, the heads that hold turns that were not purged, and the packs that those need.
func (s *Sync) newerWork(ctx context.Context, id string, files []string, purged map[uint64]bool, purgeFiles []string) ([]string, error) {
	// Nothing needs an unfinished upload, or a request to send a file again.
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return slices.Contains(s.remote.parts, file) || strings.HasPrefix(file, wantedDir)
	})
	newerPacks, err := s.packsWithOtherTurns(ctx, id, files, purged)
	if err != nil {
		return nil, err
	}
	arrivals, unreadable, err := s.fetchHeads(ctx, s.unseenHeads(id, files))
	if err != nil {
		return nil, err
	}

	needed := map[string]bool{}
	for name := range unreadable {
		needed[name.path()] = true
	}
	for _, incoming := range arrivals {
		overrides := slices.ContainsFunc(purgeFiles, func(name string) bool { return slices.Contains(incoming.Overrides, name) })
		if overrides || len(purged) == 0 || s.mayBeNewer(incoming, newerPacks) {
			needed[incoming.name.path()] = true
			for _, pack := range incoming.Manifest.Packs {
				needed[packPath(pack)] = true
			}
		}
	}
	// Without its head, nothing says which other packs newer work needs.
	needsAllPacks := len(unreadable) > 0
	for name := range newerPacks {
		needsAllPacks = needsAllPacks || !needed[name]
	}
	return slices.DeleteFunc(files, func(file string) bool {
		original := originalOf(path.Base(file))
		if needsAllPacks && strings.HasPrefix(original, packsDir) {
			return false
		}
		return !needed[original]
	}), nil
}

// unseenHeads picks, of a session's files, the heads whose lines this machine has never taken in.
func (s *Sync) unseenHeads(id string, files []string) (unseen []headName) {
	for _, file := range files {
		name, isHead := parseHeadName(path.Base(originalOf(path.Base(file))))
		if isHead && !slices.Contains(s.stateOf(id).MergedHeads, name.hash) {
			unseen = append(unseen, name)
		}
	}
	return unseen
}

// mayBeNewer reports whether a head names a pack with newer turns, or one that has not arrived and so cannot be read.
func (s *Sync) mayBeNewer(incoming arrival, newerPacks map[string]bool) bool {
	return slices.ContainsFunc(wholePacks(incoming.Manifest), func(pack *archive.Pack) bool {
		return newerPacks[packPath(pack)] || s.remote.locate(packPath(pack), pack.Size()) == ""
	})
}

// packsWithOtherTurns finds the transcript packs that hold a turn that was not purged.
// It finds none if the purge lists no turns, as a purge file of version 1 does not.
func (s *Sync) packsWithOtherTurns(ctx context.Context, id string, files []string, purged map[uint64]bool) (map[string]bool, error) {
	newer := map[string]bool{}
	packs := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return !archive.IsLinesPack(path.Base(originalOf(path.Base(file))))
	})
	if len(purged) == 0 || len(packs) == 0 {
		return newer, nil
	}
	staged, err := s.fetch(ctx, packs)
	if err != nil {
		return nil, err
	}
	for _, file := range packs {
		original := originalOf(path.Base(file))
		isWhole := s.engine.Archive().TurnsInPack(staged(file), func(turn claude.MessageStamp) {
			if !purged[turn.Hash] {
				newer[original] = true
			}
		})
		// What a damaged pack held is unknown, unless it is one that this machine sent or took in.
		_, isKnown := s.stateOf(id).PackSizes[strings.TrimPrefix(path.Base(original), id)]
		if !isWhole && !isKnown && file == original {
			newer[original] = true
		}
	}
	return newer, nil
}

// emptyTrash erases a session's files in trash folders inside the remote's folder. Those outside it are only reported.
func (s *Sync) emptyTrash(id string) (emptied bool, err error) {
	var outside []string
	for _, name := range s.trash {
		if !archive.Mentions(filepath.ToSlash(name), id) {
			continue
		}
		if !anypath.Contains(string(s.address), name) {
			outside = append(outside, name)
			continue
		}
		emptied = true
		err = errors.Join(err, disk.RemoveIfExists(disk.OS{}, name))
	}
	if outside != nil {
		s.Staying = append(s.Staying, Staying{ID: id, Paths: outside, Reason: "a trash folder outside the remote has copies"})
	}
	return emptied, err
}
