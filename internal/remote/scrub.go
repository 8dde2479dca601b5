package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/internal/scrub"
	"ccs/sessions"
)

// The records of scrubs travel like sessions, and every machine that has one keeps its text out of its archive and off the
// remote. A sync scrubs the remote before it pulls, so a merge only ever meets scrubbed copies.
//
// Whoever reads a record can test guesses at its text. So the record of a guessable text goes only to a remote that has held the text.

// ScrubReport is what a sync did about scrubbed texts.
type ScrubReport struct {
	// Erased counts the files on the remote that held one, and are gone. Any turns in them are in new files.
	Erased int `json:"erased"`
	// Staying has the paths of the files on or around the remote that hold one, or are damaged and may.
	Staying []string `json:"staying"`
	// Received counts the scrubs that came from other machines. HeldHere then has the live files that hold a scrubbed text.
	Received int      `json:"received"`
	HeldHere []string `json:"heldHere"`
}

// scrubs is what one sync knows of the scrubbed texts.
type scrubs struct {
	matcher *scrub.Matcher
	// digest is a hash of the records, and areNew is set if the last sync had others.
	digest string
	areNew bool
	// searched has the searchKey of each file that holds none of the texts.
	searched map[string]bool
	// replaced has the heads and packs that this sync has replaced.
	replaced map[string]bool
	// withheld has, by name, the records that the remote does not get unless it turns out to hold their texts.
	withheld map[string]scrub.Record
}

func searchKey(name string, size int64) string { return hashOf(fmt.Sprint(size, ";", name)) }

// isSearched reports whether a file on the remote is known to hold no scrubbed text. All that this sync sends is so.
func (s *Sync) isSearched(name string) bool {
	return s.remote.uploaded[name] || s.scrubs.searched[searchKey(name, s.remote.sizes[name])]
}

func (s *Sync) markSearched(name string) {
	if size, isThere := s.remote.sizes[name]; isThere {
		s.scrubs.searched[searchKey(name, size)] = true
	}
}

// BeginScrub shares the records of scrubs, and takes their texts out of the archive here and off the remote.
// It reports whether the archive changed.
func (s *Sync) BeginScrub(ctx context.Context, list []*sessions.Session) (changed bool, err error) {
	if s.dryRun {
		return false, nil
	}
	records, err := s.shareRecords(ctx)
	if err != nil || len(records) == 0 {
		return false, err
	}
	names := slices.Sorted(maps.Keys(records))
	s.scrubs = &scrubs{
		matcher: scrub.Recognising(slices.Collect(maps.Values(records))), digest: hashOf(strings.Join(names, " ")),
		searched: map[string]bool{}, replaced: map[string]bool{}, withheld: maps.Clone(records),
	}
	maps.DeleteFunc(s.scrubs.withheld, func(name string, record scrub.Record) bool { return !s.withholds(name, record) })
	s.scrubs.areNew = s.scrubs.digest != s.state.Scrubs
	if !s.scrubs.areNew {
		for _, key := range s.state.Searched {
			s.scrubs.searched[key] = true
		}
	} else {
		changed, err = s.scrubArchive(ctx, func(store archive.Store) ([]archive.Scrubbed, error) {
			return store.PlanScrub(ctx, s.scrubs.matcher)
		})
		if err != nil {
			return false, err
		}
	}
	if s.Scrub.Received > 0 {
		s.Scrub.HeldHere = s.liveFilesWithScrubbedText(list)
	}
	_, err = s.scrubRemote(ctx)
	return changed, err
}

// shareRecords gives each side the records that it lacks, and returns all by their names on the remote.
func (s *Sync) shareRecords(ctx context.Context) (map[string]scrub.Record, error) {
	local, err := s.engine.Archive().ScrubRecords()
	if err != nil {
		return nil, err
	}
	records := map[string]scrub.Record{}
	unsent := map[string][]byte{}
	for _, record := range local {
		name := scrubbedPrefix + record.FileName()
		records[name] = record
		content := []byte(record.Encode())
		if !s.withholds(name, record) && (s.afresh || !s.remote.isIntact(name, int64(len(content)))) {
			unsent[name] = content
		}
	}
	if err := s.send(ctx, "", unsent); err != nil {
		return nil, err
	}
	unknown := slices.DeleteFunc(slices.Clone(s.remote.scrubs), func(name string) bool { return records[name].Length > 0 })
	if len(unknown) == 0 {
		return records, nil
	}
	return records, s.receiveRecords(ctx, unknown, records)
}

func (s *Sync) withholds(name string, record scrub.Record) bool {
	return record.Guessable && !slices.Contains(s.remote.scrubs, name)
}

// sendRecordsOfFound sends the withheld records of the texts that the search of the remote has met.
func (s *Sync) sendRecordsOfFound(ctx context.Context) error {
	unsent := map[string][]byte{}
	for _, value := range s.scrubs.matcher.TakeFound() {
		for name, record := range s.scrubs.withheld {
			if record.Is(value) {
				unsent[name] = []byte(record.Encode())
				delete(s.scrubs.withheld, name)
			}
		}
	}
	return s.send(ctx, "", unsent)
}

// receiveRecords stores the named records here, and adds them to records. It erases a damaged one, which any machine that
// has it then sends again.
func (s *Sync) receiveRecords(ctx context.Context, names []string, records map[string]scrub.Record) error {
	staged, err := s.fetch(ctx, names)
	if err != nil {
		return err
	}
	var damaged []string
	for _, name := range names {
		record, err := scrub.ReadRecord(staged(name))
		if err != nil && !errors.Is(err, disk.ErrDamaged) && !disk.IsMissing(err) {
			return err
		}
		if err != nil || name != scrubbedPrefix+record.FileName() {
			damaged = append(damaged, name)
			continue
		}
		if err := disk.MkdirAll(s.engine.FS, s.engine.Home.Path(archive.ScrubsDir)); err != nil {
			return err
		}
		file := s.engine.Home.Path(archive.ScrubsDir, record.FileName())
		if err := disk.WriteFile(s.engine.FS, file, []byte(record.Encode())); err != nil {
			return err
		}
		records[name] = record
		s.Scrub.Received++
	}
	return s.erase(ctx, damaged)
}

// scrubArchive plans and makes changes to the archive under the lock, and reports whether there were any.
func (s *Sync) scrubArchive(ctx context.Context, plan func(archive.Store) ([]archive.Scrubbed, error)) (changed bool, err error) {
	err = s.engine.Locked(ctx, func() error {
		changes, err := plan(s.engine.Archive())
		changed = slices.ContainsFunc(changes, archive.Scrubbed.Changes)
		if err != nil || !changed {
			return err
		}
		return s.engine.Archiving(func(store archive.Store) error { return store.ApplyScrub(changes) })
	})
	return changed, err
}

func (s *Sync) liveFilesWithScrubbedText(list []*sessions.Session) (holding []string) {
	home := s.engine.Home
	todos := home.TodoFiles()
	for _, session := range list {
		if !session.IsLive() {
			continue
		}
		paths, _ := home.SessionFiles(session, todos) // The save names what cannot be read.
		for _, path := range paths {
			if holds, _ := archive.FileHolds(home.Path(path), s.scrubs.matcher); holds {
				holding = append(holding, home.Path(path))
			}
		}
	}
	return union(holding, nil)
}

// ScrubOutgoing scrubs the packs that Push is about to send, in case older ones were put back in the archive.
// It reports whether the archive changed.
func (s *Sync) ScrubOutgoing(ctx context.Context, list []*sessions.Session) (changed bool, err error) {
	if s.scrubs == nil {
		return false, nil
	}
	due := s.dueToSend(list)
	if len(due) == 0 {
		return false, nil
	}
	isOnRemote := func(pack string) bool { return s.isSearched(packsDir + "/" + pack) }
	return s.scrubArchive(ctx, func(store archive.Store) (changes []archive.Scrubbed, err error) {
		for _, session := range due {
			manifest, _ := store.Load(session.ID) // Push names a manifest that cannot be read.
			if manifest == nil {
				continue
			}
			change, err := store.ScrubManifest(manifest, s.scrubs.matcher, isOnRemote)
			if err != nil {
				return nil, err
			}
			changes = append(changes, change)
		}
		return changes, nil
	})
}

// FinishScrub looks again at what BeginScrub had to leave, empties the trash of scrubbed texts, and reports what stays.
func (s *Sync) FinishScrub(ctx context.Context) error {
	if s.scrubs == nil {
		return nil
	}
	// The pull may have replaced a live file with its scrubbed copy.
	s.Scrub.HeldHere = slices.DeleteFunc(s.Scrub.HeldHere, func(path string) bool {
		holds, _ := archive.FileHolds(path, s.scrubs.matcher)
		return !holds
	})
	staying, err := s.scrubRemote(ctx)
	if err != nil {
		return err
	}
	var searched []string
	for name, size := range s.remote.sizes {
		if s.isSearched(name) {
			searched = append(searched, searchKey(name, size))
		}
	}
	searchedTrash, inTrash, err := s.scrubTrash()
	if err != nil {
		return err
	}
	s.Scrub.Staying = union(staying, inTrash)
	// A cloud client may yet put what was erased in its trash.
	s.unfinished = s.unfinished || s.Scrub.Erased > 0 || len(s.Scrub.Staying) > 0
	s.state.Scrubs, s.state.Searched = s.scrubs.digest, union(searched, searchedTrash)
	return s.saveState()
}

// withoutScrubbedCopies leaves out the arrivals that differ only by a scrub from a head that was taken in before,
// and remembers them as taken in too.
func (s *Sync) withoutScrubbedCopies(arrivals []arrival) ([]arrival, error) {
	var rest []arrival
	for _, incoming := range arrivals {
		lastSync := s.stateOf(incoming.name.id)
		hashes := append([]string{incoming.name.hash}, incoming.ScrubbedFrom...)
		isMerged := func(hash string) bool { return slices.Contains(lastSync.MergedHeads, hash) }
		switch {
		case slices.ContainsFunc(incoming.ScrubbedFrom, isMerged):
			lastSync.MergedHeads = union(lastSync.MergedHeads, hashes)
		case slices.ContainsFunc(incoming.ScrubbedFrom, lastSync.knows):
			lastSync.ForkedHeads = union(lastSync.ForkedHeads, hashes)
		default:
			rest = append(rest, incoming)
		}
	}
	if len(rest) == len(arrivals) {
		return rest, nil
	}
	return rest, s.saveState()
}

// scrubNotes returns notes with markers over the texts, and whether there were any.
func scrubNotes(original notes.Notes, matcher *scrub.Matcher) (scrubbed notes.Notes, changed bool) {
	data, _ := json.Marshal(original) // It holds nothing that JSON cannot.
	data, count := matcher.Replace(data)
	if count == 0 {
		return original, false
	}
	if json.Unmarshal(data, &scrubbed) != nil {
		// The text stands in a number or a date, which is no copy of it.
		return original, false
	}
	return scrubbed, true
}
