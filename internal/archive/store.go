package archive

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"ccs/internal/disk"
	"ccs/sessions"
)

// Sessions are made durable this many at a time, since one sync of many files costs little more than of one.
const (
	batchSessions = 512
	batchBytes    = 512 << 20
)

// Request says how to save.
type Request struct {
	// Tag says why, and can be empty.
	Tag string
	// Verify hashes what is saved already, and saves afresh what is damaged.
	Verify   bool
	Progress func(done, total int64)
}

// Save archives live sessions, which may be running. Call it under the lock.
//
// Each session is saved whole or stays as it was. After an error, Sweep removes what was left over.
// One that cannot be read is Failed, is named in the error, and does not stop the others.
func (s Store) Save(ctx context.Context, list []*sessions.Session, r Request) (outcomes []Outcome, err error) {
	if err := s.Prepare(); err != nil {
		return nil, err
	}
	var done atomic.Int64
	var total int64
	for _, session := range list {
		total += session.DiskBytes
	}
	todos := s.Home.TodoFiles()
	var unreadable error
	for len(list) > 0 {
		var batch []*saving
		for size := int64(0); len(list) > 0 && len(batch) < batchSessions && size < batchBytes; list = list[1:] {
			batch, size = append(batch, &saving{Store: s, ctx: ctx, session: list[0]}), size+list[0].DiskBytes
		}
		var group errgroup.Group
		var failed atomic.Bool
		group.SetLimit(workers())
		for _, one := range batch {
			group.Go(func() (err error) {
				if !failed.Load() {
					err = one.run(r, todos)
					failed.CompareAndSwap(false, err != nil)
				}
				if r.Progress != nil {
					r.Progress(done.Add(one.session.DiskBytes), total)
				}
				return err
			})
		}
		if err := errors.Join(group.Wait(), s.commit(batch)); err != nil {
			return outcomes, err
		}
		for _, one := range batch {
			if one.unreadable != nil {
				one.outcome, unreadable = Failed, errors.Join(unreadable, fmt.Errorf("%q was not saved: %w", one.session.Title, one.unreadable))
			}
			outcomes = append(outcomes, one.outcome)
		}
	}
	return outcomes, unreadable
}

// Prepare creates the archive's folders.
func (s Store) Prepare() error {
	return errors.Join(disk.MkdirAll(s.FS, s.Home.Path(ManifestsDir)), disk.MkdirAll(s.FS, s.Home.Path(PacksDir)))
}

func (s Store) commit(batch []*saving) error {
	var manifests []*Manifest
	var written, obsolete []string
	for _, one := range batch {
		if one.manifest != nil {
			manifests, written, obsolete = append(manifests, one.manifest), append(written, one.written...), append(obsolete, one.obsolete...)
		}
	}
	if err := s.Publish(manifests, written); err != nil {
		return err
	}
	return s.Discard(obsolete)
}

// Publish makes new packs durable, and then the manifests that name them.
func (s Store) Publish(manifests []*Manifest, packs []string) error {
	if len(manifests) == 0 {
		return nil
	}
	staged := func(m *Manifest) string { return s.Home.Path(ManifestsDir, "."+m.ID+".new") }
	for _, m := range manifests {
		w, err := s.FS.Create(staged(m), disk.FileMode)
		if err != nil {
			return err
		}
		_, err = w.Write([]byte(m.Encode()))
		if err := errors.Join(err, w.Close()); err != nil {
			return err
		}
		packs = append(packs, staged(m))
	}
	if err := errors.Join(s.FS.SyncFiles(packs), s.FS.SyncDir(s.Home.Path(PacksDir))); err != nil {
		return err
	}
	for _, m := range manifests {
		if err := s.FS.Rename(staged(m), s.Home.Path(ManifestFile(m.ID))); err != nil {
			return err
		}
	}
	return s.FS.SyncDir(s.Home.Path(ManifestsDir))
}

// Discard removes packs, by their paths, that no manifest names any more.
func (s Store) Discard(paths []string) error {
	for _, path := range paths {
		if err := disk.Discard(s.FS, path); err != nil {
			return err
		}
	}
	if len(paths) == 0 {
		return nil
	}
	return s.FS.SyncDir(s.Home.Path(PacksDir))
}

// Drop erases sessions from the archive, manifests first. Call it under the lock.
func (s Store) Drop(ids []string) error {
	for _, id := range ids {
		if err := disk.Discard(s.FS, s.Home.Path(ManifestFile(id))); err != nil {
			return err
		}
	}
	return s.Sweep()
}

// Sweep removes the files that no manifest names. Call it under the lock.
func (s Store) Sweep() error {
	children, err := os.ReadDir(s.Home.Path(ManifestsDir))
	if disk.IsMissing(err) {
		return nil
	}
	// A manifest that is gone must stay gone before its packs go.
	if err := errors.Join(err, s.FS.SyncDir(s.Home.Path(ManifestsDir))); err != nil {
		return err
	}
	var leftovers, unreadable []string
	used := map[string]bool{}
	for _, child := range children {
		id, isManifest := strings.CutSuffix(child.Name(), ".json")
		if !isManifest {
			if strings.HasPrefix(id, ".") && strings.HasSuffix(id, ".new") {
				leftovers = append(leftovers, s.Home.Path(ManifestsDir, id))
			}
		} else if m, err := s.Load(id); err != nil || m == nil {
			unreadable = append(unreadable, id+".")
		} else {
			for _, pack := range m.Packs {
				used[pack.Name] = true
			}
		}
	}
	packs, _ := os.ReadDir(s.Home.Path(PacksDir))
	for _, pack := range packs {
		name := pack.Name()
		if !used[name] && strings.HasSuffix(name, ".zst") && !slices.ContainsFunc(unreadable, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			leftovers = append(leftovers, s.Home.Path(PackFile(name)))
		}
	}
	return errors.Join(s.Discard(leftovers), s.FS.SyncDir(s.Home.Path(ManifestsDir)))
}
