package secrets

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"ccs/internal/catalog"
	"ccs/internal/parallel"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Scan is a look through the sessions of a snapshot. It is for one goroutine.
type Scan struct {
	// Progress, if set, is told from several goroutines how many bytes of each pass are done.
	Progress func(done, total int64)

	home     claude.Home
	snapshot catalog.Snapshot
	// targets is in step with the snapshot's sessions.
	targets []*target
	// hidden is what the cache has on the sessions of agents that are not shown.
	hidden map[string][]byte
	// changed is set when the cache is out of date.
	changed bool
	// values has the values that have been read back from the sessions, by hash.
	values map[string]string
	// key is the one in KeyFile, or empty.
	key        string
	keyedRoots claude.KeyedRoots
	// memoryOwners has, by directory, the session that has the project's memory among its files.
	memoryOwners map[string]*target
}

// Begin loads what earlier scans found. Call Close to store what this one finds.
func Begin(ctx context.Context, home claude.Home, snapshot catalog.Snapshot) *Scan {
	s := &Scan{home: home, snapshot: snapshot, values: map[string]string{}, key: loadKey(home), keyedRoots: home.ListKeyedRoots()}
	for i, session := range snapshot.Sessions {
		s.targets = append(s.targets, &target{Session: session, position: i})
	}
	s.loadCache()
	s.assignMemory(ctx)
	return s
}

// Close stores what was found, even by a scan that was cancelled.
func (s *Scan) Close() {
	if s.changed {
		s.storeCache()
	}
}

// Problems names the sessions that could not be read to their ends.
func (s *Scan) Problems() (problems []error) {
	for _, t := range s.targets {
		if t.problem != nil {
			problems = append(problems, fmt.Errorf("session %s was not searched whole: %w", t.ShortID(), t.problem))
		}
	}
	return problems
}

// readNew brings the first pass over some sessions up to date.
func (s *Scan) readNew(ctx context.Context, targets []*target) error {
	var stale []*target
	keys := map[*target]uint64{}
	for _, t := range targets {
		if key := s.filesKey(t); key != t.scanned.filesKey {
			keys[t] = key
			stale = append(stale, t)
		}
	}
	return s.each(ctx, stale, func(t *target) { s.applyRules(ctx, t, keys[t]) })
}

// each does work that changes what is known of sessions, on all cores.
func (s *Scan) each(ctx context.Context, targets []*target, work func(*target)) error {
	if len(targets) == 0 {
		return ctx.Err()
	}
	s.changed = true
	var total int64
	for _, t := range targets {
		total += t.DiskBytes
	}
	var done atomic.Int64
	parallel.Each(targets, func(t *target) {
		if ctx.Err() != nil {
			return
		}
		work(t)
		if s.Progress != nil {
			s.Progress(done.Add(t.DiskBytes), total)
		}
	})
	return ctx.Err()
}

// Fingerprints returns the set of secrets that the rules find in some sessions and in their projects' memory, but for some parts.
func (s *Scan) Fingerprints(ctx context.Context, list []*sessions.Session, leftOut ...Part) (map[string]bool, error) {
	targets := s.targetsOf(list)
	// isListed is false for a session of which only the memory counts.
	isListed := map[*target]bool{}
	for _, t := range targets {
		if owner := s.memoryOwners[t.Dir]; owner != nil && owner.memory != nil && !isListed[owner] {
			isListed[owner] = false
		}
		isListed[t] = true
	}
	if err := s.readNew(ctx, slices.Collect(maps.Keys(isListed))); err != nil {
		return nil, err
	}
	found := map[string]bool{}
	for t, isWhole := range isListed {
		for _, f := range t.scanned.files {
			if slices.Contains(leftOut, f.part) || !isWhole && f.part != Memory {
				continue
			}
			for _, known := range f.rules.findings {
				found[s.fingerprintOf(known)] = true
			}
		}
	}
	return found, nil
}

func (s *Scan) targetsOf(list []*sessions.Session) (targets []*target) {
	wanted := make(map[sessions.Key]bool, len(list))
	for _, session := range list {
		wanted[session.Key()] = true
	}
	for _, t := range s.targets {
		if wanted[t.Key()] {
			targets = append(targets, t)
		}
	}
	return targets
}

// Values reads the values of secrets back from the sessions, and returns them by fingerprint. It leaves out those that are gone.
// Call it after Fingerprints or List.
func (s *Scan) Values(ctx context.Context, wanted map[string]bool) map[string]string {
	known := s.bestFindings()
	hashes := map[string]bool{}
	for hash, best := range known {
		hashes[hash] = wanted[s.fingerprintOf(best)]
	}
	values := map[string]string{}
	for hash, value := range s.readBack(ctx, hashes) {
		if hashes[hash] {
			values[s.fingerprintOf(known[hash])] = value
		}
	}
	return values
}

// readBack is Values by hash.
func (s *Scan) readBack(ctx context.Context, wanted map[string]bool) map[string]string {
	for _, t := range s.targets {
		for i := range t.scanned.files {
			f := &t.scanned.files[i]
			for _, known := range f.rules.findings {
				if wanted[known.hash] && s.values[known.hash] == "" {
					s.readValues(ctx, t, f, known.offset)
				}
			}
		}
	}
	values := map[string]string{}
	for hash := range wanted {
		if value := s.values[hash]; value != "" {
			values[hash] = value
		}
	}
	return values
}

// readValues remembers the values in the line at an offset.
func (s *Scan) readValues(ctx context.Context, t *target, f *scannedFile, offset int64) {
	reader := &fileReader{find: byRules, onlyFirst: true, visit: func(m match) error {
		s.values[Hash(m.value)] = strings.Clone(m.value)
		return nil
	}}
	if _, err := s.readFile(ctx, t, f, offset, reader); err != nil {
		t.fail(err)
	}
}
