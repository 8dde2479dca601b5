// Package catalog answers questions about all sessions at once, from a disposable cache that it
// checks against the files on every use.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Scans are stored, and shown, this often: soon at first, then less often.
const (
	firstBatchAfter = 20 * time.Millisecond
	batchEvery      = 250 * time.Millisecond
)

// Catalog is safe for use by several goroutines, and beside other processes.
type Catalog struct {
	home claude.Home

	mu      sync.Mutex
	store   store
	folders map[string]*folder
	shelves

	// The index has a lock and a file of its own, so building it never holds up a listing.
	index index
}

// New does not touch the disk.
func New(home claude.Home) *Catalog {
	c := &Catalog{home: home}
	c.store = store{home: home, name: "catalog.db", version: catalogVersion, schema: catalogSchema, forget: func() {
		c.folders, c.shelves = nil, shelves{}
	}}
	c.index.init(home)
	return c
}

// InMemory is a catalog that writes nothing, for someone else's data dir.
func InMemory(home claude.Home) *Catalog {
	c := New(home)
	c.store.inMemory, c.index.store.inMemory = true, true
	return c
}

// Close releases the cache.
func (c *Catalog) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.store.close()
	c.index.mu.Lock()
	defer c.index.mu.Unlock()
	c.index.store.close()
}

// Erase removes the cache's files, which makes room on a full disk.
func (c *Catalog) Erase() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.index.mu.Lock()
	defer c.index.mu.Unlock()
	c.store.close()
	c.index.store.close()
	return errors.Join(c.store.remove(), c.index.store.remove(), disk.Discard(disk.OS{}, c.store.path()+".new"), disk.Discard(disk.OS{}, c.index.store.path()+".new"))
}

// Options says how to refresh.
type Options struct {
	// Focus picks the sessions that the caller will use in full, from the list with every transcript
	// checked. Only these have their subagents, sidecars and repository checked too. Nil picks all.
	Focus func([]*sessions.Session) []*sessions.Session
	// LiveOnly leaves out the sessions that the client no longer has, which is quicker.
	LiveOnly bool
	// CheckArchive has Saved and ArchiveSuspect go by every file, at the price of several stats for each
	// saved session. Without it, only the sessions that Focus picks are checked beyond their project folder.
	CheckArchive bool
	// Partial is called with what is known so far while transcripts are being read.
	Partial func(Snapshot)
}

// Refresh returns the sessions as they are on disk now.
func (c *Catalog) Refresh(ctx context.Context, o Options) (snapshot Snapshot, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	err = c.store.use(func() (err error) {
		snapshot, err = c.refresh(ctx, o)
		return err
	})
	return snapshot, err
}

func (c *Catalog) refresh(ctx context.Context, o Options) (Snapshot, error) {
	if err := c.survey(); err != nil {
		return Snapshot{}, err
	}
	everything := o.Focus == nil
	kept, err := c.surveyKept(o.LiveOnly, everything, o.CheckArchive)
	if err != nil {
		return Snapshot{}, err
	}
	if _, err := c.update(ctx, kept, o.Partial, everything, func(*folder, string) bool { return everything }); err != nil {
		return Snapshot{}, err
	}
	snapshot := c.snapshot()
	focus := snapshot.Sessions
	if !everything {
		focus = o.Focus(focus)
		picked := make(map[claude.Place]bool, len(focus))
		for _, s := range focus {
			picked[claude.PlaceOf(s)] = true
		}
		changed, err := c.update(ctx, nil, nil, false, func(f *folder, id string) bool { return picked[claude.Place{Folder: f.name, ID: id}] })
		if err != nil {
			return Snapshot{}, err
		}
		if changed {
			snapshot = c.snapshot()
			focus = slices.DeleteFunc(slices.Clone(snapshot.Sessions), func(s *sessions.Session) bool { return !picked[claude.PlaceOf(s)] })
		}
	}
	for _, f := range c.folders {
		f.transcripts, f.sidecars, f.agentFiles = nil, nil, nil
	}
	describeRepositories(focus)
	if o.CheckArchive || !everything {
		c.checkArchive(focus)
	}
	return snapshot, nil
}

// survey lists the folders while the cache loads, and drops what is gone.
func (c *Catalog) survey() error {
	names, err := folderNames(c.home)
	if err != nil {
		return err
	}
	folders := make([]*folder, len(names))
	for i, name := range names {
		folders[i] = &folder{name: name}
	}
	known := map[string]map[string]*entry{}
	load := func() { known, err = c.loadEntries() }
	if c.folders != nil {
		load = func() {}
		for name, f := range c.folders {
			known[name] = f.entries
		}
	}
	sideBySide(folders, func(f *folder) { f.list(c.home) }, load)
	if err != nil {
		return err
	}
	c.folders = make(map[string]*folder, len(folders))
	for name, standing := range keptFolders {
		folders = append(folders, &folder{name: name, standing: standing})
	}
	for _, f := range folders {
		if f.entries = known[f.name]; f.entries == nil {
			f.entries = map[string]*entry{}
		}
		c.folders[f.name] = f
	}
	var gone []claude.Place
	for name, entries := range known {
		f := c.folders[name]
		for id, e := range entries {
			if f == nil || f.standing == sessions.Live && e.listed() && f.transcripts[id].Kind == disk.Missing {
				gone = append(gone, e.place)
				delete(entries, id)
			}
		}
	}
	return c.drop(gone)
}

func (c *Catalog) drop(gone []claude.Place) error {
	if len(gone) == 0 {
		return nil
	}
	return c.store.write(func() (err error) {
		for _, place := range gone {
			err = errors.Join(err, c.dropRows(place))
		}
		return err
	})
}

// update reads the sessions that changed.
func (c *Catalog) update(ctx context.Context, jobs []job, partial func(Snapshot), strays bool, thorough func(*folder, string) bool) (changed bool, err error) {
	var mu sync.Mutex
	folders := make([]*folder, 0, len(c.folders))
	for _, f := range c.folders {
		if f.standing == sessions.Live {
			folders = append(folders, f)
		}
	}
	slices.SortFunc(folders, func(a, b *folder) int { return len(b.transcripts) - len(a.transcripts) })
	sideBySide(folders, func(f *folder) {
		found := f.stale(c.home, func(id string) *card { return c.savedCopyFor(f, id) }, func(id string) bool { return thorough(f, id) }, strays)
		mu.Lock()
		defer mu.Unlock()
		jobs = append(jobs, found...)
	}, func() {})
	if len(jobs) > 0 {
		if err := c.run(ctx, jobs, partial); err != nil {
			return false, err
		}
	}
	return len(jobs) > 0, c.resolveCaptions()
}

// run reads on all cores, newest first, and stores the results in batches.
func (c *Catalog) run(ctx context.Context, jobs []job, partial func(Snapshot)) (err error) {
	slices.SortFunc(jobs, func(a, b job) int {
		return cmp.Compare(b.files.transcript.Stamp.ModTime, a.files.transcript.Stamp.ModTime)
	})
	for i, j := range jobs {
		if jobs[i].source = c.sourceOf(j.place); j.old != nil {
			if jobs[i].old, err = c.storedEntry(j.place); err != nil {
				return err
			}
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	hints := sync.OnceValue(c.historyDirs)
	scans := make(chan scan, 256)
	go func() {
		defer close(scans)
		sideBySide(jobs, func(j job) {
			if ctx.Err() != nil {
				return
			}
			j = j.withSavedCopy(c.archive())
			s := j.read(j.source)
			if s.facts.Dir() == "" && s.hintedDir == "" && s.transcript.Stamp.Kind == disk.Regular {
				s.hintedDir = hints()[s.place.ID]
			}
			select {
			case scans <- s:
			case <-ctx.Done():
			}
		}, func() {})
	}()
	var batch []scan
	for done, timer := 0, time.NewTimer(firstBatchAfter); ; {
		select {
		case s, more := <-scans:
			if !more {
				return errors.Join(c.commit(batch), ctx.Err())
			}
			batch = append(batch, s)
		case <-ctx.Done():
			return errors.Join(c.commit(batch), ctx.Err())
		case <-timer.C:
			if err := c.commit(batch); err != nil {
				return err
			}
			if done, batch = done+len(batch), nil; partial != nil {
				snapshot := c.snapshot()
				snapshot.Unread = len(jobs) - done
				partial(snapshot)
			}
			timer.Reset(batchEvery)
		}
	}
}

func (c *Catalog) commit(batch []scan) error {
	if len(batch) == 0 {
		return nil
	}
	return c.store.write(func() error {
		for _, s := range batch {
			if s.transcript.Stamp.Kind == disk.Missing && len(s.names) == 0 {
				delete(c.folders[s.place.Folder].entries, s.place.ID)
				if err := c.dropRows(s.place); err != nil {
					return err
				}
				continue
			}
			err := c.putScan(s)
			if errors.Is(err, errOvertaken) {
				s = job{place: s.place, files: s.fileSet, live: s.live, comparedWith: s.comparedWith}.read(s.source)
				err = c.putScan(s)
			}
			if err != nil {
				return err
			}
			c.remember(s.entry)
		}
		return nil
	})
}

func (c *Catalog) remember(e *entry) { c.folders[e.place.Folder].entries[e.place.ID] = e }

// entries iterates over every entry, strays too.
func (c *Catalog) entries(yield func(*entry) bool) {
	for _, f := range c.folders {
		for _, e := range f.entries {
			if !yield(e) {
				return
			}
		}
	}
}

// historyDirs gives the directories of sessions whose transcripts name none.
func (c *Catalog) historyDirs() map[string]string {
	dirs := map[string]string{}
	_ = c.home.History(func(line claude.HistoryLine) { // Only a hint.
		if line.SessionID != "" && dirs[line.SessionID] == "" {
			dirs[strings.Clone(line.SessionID)] = strings.Clone(line.Project)
		}
	})
	return dirs
}

// sideBySide does work for each item on all cores. The caller's core does first before it joins in.
func sideBySide[T any](items []T, work func(T), first func()) {
	var next atomic.Int64
	var workers sync.WaitGroup
	drain := func() {
		for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
			work(items[i])
		}
	}
	for range min(runtime.GOMAXPROCS(0), len(items)) - 1 {
		workers.Go(drain)
	}
	defer workers.Wait()
	first()
	drain()
}
