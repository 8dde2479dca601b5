package remote

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/mover"
	"ccs/sessions"
)

// arrival is a head that this machine has fetched, but not merged yet.
type arrival struct {
	head
	name headName
}

// isForkedAs reports whether id, the session that the arrival is merged into, is a fork rather than the arrival's own.
func (a arrival) isForkedAs(id string) bool { return id != a.name.id }

// Pull takes in what other machines sent. current gives the sessions here, and is called under the lock.
func (s *Sync) Pull(ctx context.Context, current func() ([]*sessions.Session, error)) error {
	tried := map[headName]bool{}
	// The newest head of a session includes most of the others, so each round takes only that one.
	for {
		due := s.newestUnknownHeads(tried)
		if len(due) == 0 {
			return nil
		}
		if s.dryRun {
			for _, name := range due {
				s.Received = append(s.Received, name.id)
			}
			return nil
		}
		for batch := range slices.Chunk(due, batchSize) {
			for _, name := range batch {
				tried[name] = true
			}
			s.progress(len(s.Received), len(due))
			if err := s.pullBatch(ctx, batch, current); err != nil {
				return err
			}
		}
	}
}

// newestUnknownHeads picks, for each session, the newest head that is neither merged nor tried. It postpones running sessions.
func (s *Sync) newestUnknownHeads(tried map[headName]bool) (due []headName) {
	registry := s.engine.Home.ReadRegistry()
	for id, heads := range s.remote.heads {
		lastSync := s.stateOf(id)
		unknown := slices.DeleteFunc(slices.Clone(heads), func(name headName) bool { return lastSync.knows(name.hash) || tried[name] })
		switch {
		case len(unknown) == 0 || s.isDeleted(id):
		case registry.Blocking(id) != nil && disk.Exists(s.engine.Home.Path(archive.ManifestFile(id))):
			s.postpone(id)
		default:
			due = append(due, slices.MaxFunc(unknown, headName.compare))
		}
	}
	slices.SortFunc(due, func(a, b headName) int { return b.compare(a) })
	return due
}

// postpone leaves a session for the next sync.
func (s *Sync) postpone(id string) { s.Waiting = withAdded(s.Waiting, id) }

// fetchHeads returns the heads that can be read, and an error for each of the others.
func (s *Sync) fetchHeads(ctx context.Context, wanted []headName) (arrivals []arrival, unreadable map[headName]error, err error) {
	files := make([]string, len(wanted))
	for i, name := range wanted {
		files[i] = s.remote.locate(name.path(), name.size)
	}
	staged, err := s.fetch(ctx, slices.DeleteFunc(slices.Clone(files), func(file string) bool { return file == "" }))
	if err != nil {
		return nil, nil, err
	}
	unreadable = map[headName]error{}
	for i, name := range wanted {
		if h, err := readHead(staged(files[i]), name); err != nil {
			unreadable[name] = err
		} else {
			arrivals = append(arrivals, arrival{head: h, name: name})
		}
	}
	return arrivals, unreadable, nil
}

// pullBatch fetches heads and their packs, merges them into the archive, and then updates the live files and the state.
func (s *Sync) pullBatch(ctx context.Context, names []headName, current func() ([]*sessions.Session, error)) error {
	arrivals, unreadable, err := s.fetchHeads(ctx, names)
	if err != nil {
		return err
	}
	var damaged []string
	for name, err := range unreadable {
		if disk.IsMissing(err) { // Another machine has just cleared it away.
			s.postpone(name.id)
			continue
		}
		s.Problems = append(s.Problems, err)
		if errors.Is(err, disk.ErrDamaged) {
			damaged = append(damaged, name.path())
		}
	}
	arrivals, err = s.withoutScrubbedCopies(arrivals)
	if err != nil {
		return err
	}
	packs, err := s.fetchPacks(ctx, arrivals)
	if err != nil {
		return err
	}
	if err := s.askFor(ctx, append(damaged, packs.damaged...)); err != nil {
		return err
	}
	if len(packs.ready) == 0 {
		return nil
	}

	m := &merge{Sync: s, packPaths: packs.paths}
	err = s.engine.Locked(ctx, func() error {
		list, err := current()
		if err != nil {
			return err
		}
		return m.mergeAll(packs.ready, list)
	})
	if err == nil && len(m.catchUps) > 0 {
		_, err = s.engine.Run(ctx, func(p *mover.Plan) error {
			list, err := current()
			if err != nil {
				return err
			}
			return m.planCatchUps(p, list)
		})
	}
	if err != nil {
		return err
	}
	// Only now are the heads recorded, so that after a crash they are taken in again.
	for _, update := range m.stateUpdates {
		update()
	}
	return s.saveState()
}

// askFor leaves requests on the remote, so that a machine that has these heads and packs sends them again.
func (s *Sync) askFor(ctx context.Context, names []string) error {
	requests := map[string][]byte{}
	for _, name := range names {
		if !s.remote.wanted[name] {
			s.remote.wanted[name] = true
			requests[path.Base(name)] = []byte("\n")
		}
	}
	return s.send(ctx, wantedDir, requests)
}

// fetchedPacks is the outcome of fetching what some arrivals need.
type fetchedPacks struct {
	// ready has the arrivals of which every pack is here, and paths says where those packs are.
	ready []arrival
	paths map[string]string
	// damaged has the remote's names of the packs that failed their hash.
	damaged []string
}

// fetchPacks fetches the packs that the arrivals need and this machine lacks, and checks them against their hashes.
func (s *Sync) fetchPacks(ctx context.Context, arrivals []arrival) (fetchedPacks, error) {
	result := fetchedPacks{paths: map[string]string{}}
	lacking := map[headName][]*archive.Pack{}
	var complete []arrival
	var files []string
	for _, incoming := range arrivals {
		var needed []string
		for _, pack := range incoming.Manifest.Packs {
			file := s.remote.locate(packPath(pack), pack.Size())
			if local := s.findLocalPack(incoming.name.id, pack, file); local != "" {
				result.paths[pack.Name] = local
				pack.Lost = false // The sender may have lost a pack that this machine still has.
			} else if !pack.Lost {
				lacking[incoming.name] = append(lacking[incoming.name], pack)
				needed = append(needed, file)
				result.paths[pack.Name] = s.stagedPath(file)
			}
		}
		// A folder that another program syncs can have a head before it has the packs.
		if slices.Contains(needed, "") {
			s.postpone(incoming.name.id)
			continue
		}
		complete = append(complete, incoming)
		files = append(files, needed...)
	}
	if _, err := s.fetch(ctx, files); err != nil {
		return result, err
	}

	for _, incoming := range complete {
		isWhole := true
		for _, pack := range lacking[incoming.name] {
			if pack.IsAt(result.paths[pack.Name]) {
				continue
			}
			isWhole = false
			if !disk.Exists(result.paths[pack.Name]) {
				s.postpone(incoming.name.id)
				continue
			}
			result.damaged = append(result.damaged, packPath(pack))
			s.Problems = append(s.Problems, fmt.Errorf(
				"%q was not received: the remote's %s does not match its hash; a machine that has it sends it again at its next sync",
				incoming.Manifest.Title, pack.Name))
		}
		if isWhole {
			result.ready = append(result.ready, incoming)
		}
	}
	return result, nil
}

// findLocalPack looks for a whole copy of a pack in the archive, also under a fork's id, and among what was fetched before.
func (s *Sync) findLocalPack(id string, pack *archive.Pack, remoteFile string) string {
	var candidates []string
	for _, owner := range append([]string{id}, s.stateOf(id).Forks...) {
		candidates = append(candidates, s.engine.Home.Path(archive.PackFile(owner+strings.TrimPrefix(pack.Name, id))))
	}
	if remoteFile != "" {
		candidates = append(candidates, s.stagedPath(remoteFile))
	}
	if i := slices.IndexFunc(candidates, pack.IsAt); i >= 0 {
		return candidates[i]
	}
	return ""
}
