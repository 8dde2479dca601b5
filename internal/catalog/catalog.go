// Package catalog says which sessions there are, from a disposable cache that it checks against the files on every use.
//
// Sessions come from origins: the client's own folders, the archive, the notes, the prompt history
// and other agents' data dirs (origin.go).
// A refresh (refresh.go) asks each for its sessions and their versions, reads the ones that changed (scan.go),
// stores an entry for each (database.go), and returns a Snapshot.
package catalog

import (
	"context"
	"sync"

	"ccs/internal/cache"
	"ccs/sessions/agents"
	"ccs/sessions/claude"
)

// Catalog is safe for use by several goroutines, and beside other processes.
type Catalog struct {
	location cache.Location
	shown    func() agents.Set

	mu     sync.Mutex
	db     database
	loaded loadedRows
}

// New does not touch the disk.
func New(home claude.Home) *Catalog { return newAt(cache.Location{Home: home}) }

// InMemory returns a catalog that writes nothing, for someone else's data dir.
func InMemory(home claude.Home) *Catalog { return newAt(cache.Location{Home: home, MemoryOnly: true}) }

func newAt(location cache.Location) *Catalog {
	c := &Catalog{location: location, shown: func() agents.Set { return agents.Claude }}
	c.db = database{Store: cache.New(location, schema, func() { c.loaded = loadedRows{} })}
	return c
}

// Show has every refresh ask which agents' sessions to list. Without it, they are Claude Code's. Call it before the first refresh.
func (c *Catalog) Show(shown func() agents.Set) { c.shown = shown }

// Location says where the catalog's cache is, for another that belongs with it.
func (c *Catalog) Location() cache.Location { return c.location }

// Close releases the cache.
func (c *Catalog) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.db.Close()
}

// Unload frees the memory of what has been loaded from the cache. The next refresh loads it again.
func (c *Catalog) Unload() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.loaded = loadedRows{}
}

// Erase removes the cache's files, which makes room on a full disk.
func (c *Catalog) Erase() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.db.Erase()
}

// Compact rewrites the cache's file, so that nothing is left in it of the sessions that a Refresh has dropped.
func (c *Catalog) Compact() error { return c.use(c.db.Compact) }

// Refresh returns the sessions as they are on disk now.
func (c *Catalog) Refresh(ctx context.Context, options Options) (snapshot Snapshot, err error) {
	err = c.useRefreshed(ctx, options, func(refreshed Snapshot) error {
		snapshot = refreshed
		return nil
	})
	return snapshot, err
}

// useRefreshed refreshes the cache and then runs work, under one lock. Both are repeated if the cache fails.
func (c *Catalog) useRefreshed(ctx context.Context, options Options, work func(Snapshot) error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.db.RetryFile()
	return c.db.Use(func() error {
		r := refresh{home: c.location.Home, db: c.db, loaded: &c.loaded, options: options, shown: c.shown()}
		if !options.OnlyShown {
			r.shown |= agents.Claude
		}
		snapshot, err := r.run(ctx)
		if err != nil {
			return err
		}
		return work(snapshot)
	})
}

// use runs work on the cache under the lock, without refreshing it first. If the cache is damaged, work is repeated on a new one.
func (c *Catalog) use(work func() error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.db.Use(work)
}
