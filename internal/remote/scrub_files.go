package remote

import (
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/archive"
	"ccs/internal/disk"
)

// scrubRemote takes the scrubbed texts out of the files on the remote that have not been searched yet.
// It returns the paths of those that may still hold one.
func (s *Sync) scrubRemote(ctx context.Context) (staying []string, err error) {
	s.scrubs.matcher.TakeFound() // What was found so far was found on this machine.
	for {
		known := s.scrubs.matcher.Known()
		searchedBefore := maps.Clone(s.scrubs.searched)
		staying, err = s.scrubUnsearched(ctx)
		if err != nil || s.scrubs.matcher.Known() == known {
			return staying, err
		}
		s.scrubs.searched = searchedBefore
	}
}

func (s *Sync) scrubUnsearched(ctx context.Context) (staying []string, err error) {
	// packs has, by session, the name of each pack that is on the remote, if only as a conflict copy.
	packs := map[string][]string{}
	var due []string
	for name := range s.remote.sizes {
		original := originalOf(path.Base(name))
		id := ownerOf(original)
		if id == "" || s.isPartOrRequest(name) {
			continue
		}
		if strings.HasPrefix(original, packsDir) {
			packs[id] = append(packs[id], path.Base(original))
		}
		if !s.isSearched(name) {
			due = append(due, id)
		}
	}
	// settled has the files that were searched as a session's. It is true for those that may still hold a text.
	settled := map[string]bool{}
	for batch := range slices.Chunk(union(due, nil), batchSize) {
		run := &remoteScrub{Sync: s, settled: settled, store: s.engine.Archive(), newHeads: map[string][]byte{}}
		if err := run.scrubSessions(ctx, batch, packs); err != nil {
			return nil, err
		}
	}
	for name, stays := range settled {
		if _, isThere := s.remote.sizes[name]; isThere && stays {
			staying = append(staying, s.transport.at(name))
		}
	}
	strangers, err := s.scrubLitter(ctx, settled)
	return append(staying, strangers...), err
}

func (s *Sync) isPartOrRequest(name string) bool {
	return strings.HasPrefix(name, wantedDir+"/") || slices.Contains(s.remote.parts, name)
}

// ownerOf gives the session of a head or a pack.
func ownerOf(original string) string {
	if head, isHead := parseHeadName(path.Base(original)); isHead {
		return head.id
	}
	return archive.OwnerOf(path.Base(original))
}

// scrubLitter erases the part files, conflict copies and damaged heads that hold a text.
// It returns the paths of the files that hold one but are not ccs's.
func (s *Sync) scrubLitter(ctx context.Context, settled map[string]bool) (staying []string, err error) {
	var toSearch, toErase []string
	for name := range s.remote.sizes {
		original := originalOf(withoutPartPrefix(path.Base(name)))
		isPart := slices.Contains(s.remote.parts, name)
		_, isSettled := settled[name]
		switch {
		case strings.HasPrefix(name, wantedDir+"/") || s.isSearched(name):
		case s.scrubs.replaced[original] || isPart && original != "" && s.scrubs.areNew:
			// A file that is cut short cannot be searched to its end, so it goes by its name.
			toErase = append(toErase, name)
		case !isSettled && (original != "" || isPart || slices.Contains(s.remote.strangers, name)):
			toSearch = append(toSearch, name)
		}
	}
	staged, err := s.fetch(ctx, toSearch)
	if err != nil {
		return nil, err
	}
	for _, name := range toSearch {
		switch holds, err := archive.FileHolds(staged(name), s.scrubs.matcher); {
		case disk.IsMissing(err):
		case err != nil:
			return nil, err
		case !holds:
			s.markSearched(name)
		case originalOf(withoutPartPrefix(path.Base(name))) != "":
			toErase = append(toErase, name)
		default:
			staying = append(staying, s.transport.at(name))
		}
	}
	if err := s.sendRecordsOfFound(ctx); err != nil {
		return nil, err
	}
	return staying, s.eraseScrubbed(ctx, toErase)
}

// eraseScrubbed erases files that hold a text, on the remote and among those that were fetched.
func (s *Sync) eraseScrubbed(ctx context.Context, names []string) error {
	names = slices.DeleteFunc(union(names, nil), func(name string) bool {
		_, isThere := s.remote.sizes[name]
		return !isThere
	})
	for _, name := range names {
		if err := disk.RemoveIfExists(disk.OS{}, s.stagedPath(name)); err != nil {
			return err
		}
	}
	if err := s.erase(ctx, names); err != nil {
		return err
	}
	s.Scrub.Erased += len(names)
	return nil
}

// scrubTrash erases the files that hold a text in trash folders inside the remote's folder. It returns the searchKey of
// each that holds none, and the paths of those outside that do.
func (s *Sync) scrubTrash() (searched, staying []string, err error) {
	for _, name := range s.transport.trash() {
		key := searchKey(name, disk.StampOf(name).Size)
		holds := s.scrubs.replaced[originalOf(filepath.Base(name))]
		if !holds && !s.scrubs.searched[key] {
			var readErr error
			holds, readErr = archive.FileHolds(name, s.scrubs.matcher)
			holds = holds || readErr != nil && !disk.IsMissing(readErr)
		}
		switch _, inside := anypath.Within(string(s.address), name); {
		case !holds:
			searched = append(searched, key)
		case !inside:
			staying = append(staying, name)
		default:
			err = errors.Join(err, os.Remove(name))
			s.Scrub.Erased++
		}
	}
	return searched, staying, err
}
