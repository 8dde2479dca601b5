package remote

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/mover"
	"ccs/sessions"
)

// arrival is a head that this machine has not taken in yet.
type arrival struct {
	head
	name headName
}

// Pull takes in what other machines sent. current gives the sessions here, and is called under the lock.
func (s *Sync) Pull(ctx context.Context, current func() ([]*sessions.Session, error)) error {
	tried := map[headName]bool{}
	// The newest head of a session covers most of the others, so each round takes only that one.
	for {
		due := s.newest(tried)
		if len(due) == 0 {
			return nil
		}
		for i, n := range due {
			if tried[n] = true; s.dryRun {
				s.Received = append(s.Received, due[i].id)
			}
		}
		if s.dryRun {
			return nil
		}
		for some := range slices.Chunk(due, batch) {
			s.progress(len(s.Received), len(due))
			if err := s.pull(ctx, some, current); err != nil {
				return err
			}
		}
	}
}

func (s *Sync) newest(tried map[headName]bool) (due []headName) {
	registry := s.engine.Home.ReadRegistry()
	for id, heads := range s.heads {
		r := s.record(id)
		var best *headName
		for i, n := range heads {
			if !r.knows(n.hash) && !tried[n] && (best == nil || n.compare(*best) > 0) {
				best = &heads[i]
			}
		}
		switch {
		case best == nil || slices.Contains(s.Waiting, id) || s.deleted(id):
		case registry.Blocking(id) != nil && disk.Exists(s.engine.Home.Path(archive.ManifestFile(id))):
			s.Waiting = append(s.Waiting, id)
		default:
			due = append(due, *best)
		}
	}
	slices.SortFunc(due, func(a, b headName) int { return b.compare(a) })
	return due
}

// fetchHeads leaves out, and reports, those that are damaged.
func (s *Sync) fetchHeads(ctx context.Context, wanted []headName) (arrivals []arrival, err error) {
	names := make([]string, len(wanted))
	for i, n := range wanted {
		names[i] = n.String()
	}
	dir, err := s.fetch(ctx, headsDir, names)
	if err != nil {
		return nil, err
	}
	for _, n := range wanted {
		if h, err := readHead(filepath.Join(dir, n.String()), n); err != nil {
			s.Problems = append(s.Problems, err)
		} else {
			arrivals = append(arrivals, arrival{h, n})
		}
	}
	return arrivals, nil
}

func (s *Sync) pull(ctx context.Context, names []headName, current func() ([]*sessions.Session, error)) error {
	arrivals, err := s.fetchHeads(ctx, names)
	if err != nil {
		return err
	}
	store := s.engine.Archive()
	if arrivals, store.Elsewhere, err = s.fetchPacks(ctx, arrivals); err != nil || len(arrivals) == 0 {
		return err
	}
	m := &merge{Sync: s, store: store}
	if _, err := s.engine.Run(ctx, func(p *mover.Plan) error {
		list, err := current()
		if err != nil {
			return err
		}
		return m.all(p, arrivals, list)
	}); err != nil {
		return err
	}
	// Only now are the heads recorded, so that after a crash they are taken in again.
	for _, record := range m.afterwards {
		record()
	}
	return s.saveState()
}

// fetchPacks returns the arrivals that are whole, and where those of their packs are that the archive lacks.
func (s *Sync) fetchPacks(ctx context.Context, arrivals []arrival) (whole []arrival, paths map[string]string, err error) {
	dir, err := s.staging(packsDir)
	if err != nil {
		return nil, nil, err
	}
	paths = map[string]string{}
	var missing []string
	unchecked := map[string]bool{}
	for _, a := range arrivals {
		lacking := slices.DeleteFunc(slices.Clone(a.Manifest.Packs), func(pack *archive.Pack) bool {
			for _, id := range append([]string{a.name.id}, s.record(a.name.id).Forks...) {
				if path := s.engine.Home.Path(archive.PackFile(id + strings.TrimPrefix(pack.Name, a.name.id))); disk.StampOf(path).Size == pack.Size() {
					paths[pack.Name] = path
					return true
				}
			}
			paths[pack.Name] = filepath.Join(dir, pack.Name)
			return pack.Copy(io.Discard, paths[pack.Name]) == nil
		})
		// A folder that another program syncs can have a head before it has the packs.
		if slices.ContainsFunc(lacking, func(pack *archive.Pack) bool { return s.files[packsDir+"/"+pack.Name] != pack.Size() }) {
			s.Waiting = append(s.Waiting, a.name.id)
			continue
		}
		for _, pack := range lacking {
			missing, unchecked[pack.Name] = append(missing, pack.Name), true
		}
		whole = append(whole, a)
	}
	if _, err := s.fetch(ctx, packsDir, missing); err != nil {
		return nil, nil, err
	}
	return slices.DeleteFunc(whole, func(a arrival) bool {
		return slices.ContainsFunc(a.Manifest.Packs, func(pack *archive.Pack) bool {
			if !unchecked[pack.Name] {
				return false
			}
			err := pack.Copy(io.Discard, paths[pack.Name])
			if err != nil {
				s.Problems = append(s.Problems, fmt.Errorf("%q was not received: the remote's %w", a.Manifest.Title, err))
			}
			return err != nil
		})
	}), paths, nil
}
