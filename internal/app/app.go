// Package app has one function per action, which every front end calls. It only sequences the packages below it.
package app

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/internal/search"
	"ccs/mover"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// App is ccs on one data dir.
type App struct {
	Home claude.Home

	catalog  *catalog.Catalog
	index    *search.Index
	settings atomic.Pointer[loadedSettings]
}

// New does not touch the disk.
func New(home claude.Home) *App {
	all := catalog.New(home)
	return &App{Home: home, catalog: all, index: search.New(all)}
}

// Close releases the cache.
func (a *App) Close() { a.index.Close() }

// Settle finishes or rolls back a change that a crash interrupted, and returns its id.
func (a *App) Settle(ctx context.Context) (string, error) { return mover.New(a.Home).Settle(ctx) }

// Sessions returns every session. partial, if set, gets what is known while transcripts are being read.
func (a *App) Sessions(ctx context.Context, partial func(catalog.Snapshot)) (catalog.Snapshot, error) {
	return a.catalog.Refresh(ctx, catalog.Options{Partial: partial})
}

// Paging picks one page of a list. A Limit of 0 means no limit.
type Paging struct{ Limit, Page int }

// Listing is one page of sessions.
type Listing struct {
	Sessions []*sessions.Session
	// First is the number of the page's first row, and Total counts the rows of all pages.
	First, Total, Pages int
	// Snapshot is the unfiltered list.
	Snapshot catalog.Snapshot
}

// WithAtLeast keeps the sessions of which at least so much is left.
func WithAtLeast(least sessions.Origin, list []*sessions.Session) []*sessions.Session {
	if !slices.ContainsFunc(list, func(s *sessions.Session) bool { return !s.HasAtLeast(least) }) {
		return list
	}
	return where(list, func(s *sessions.Session) bool { return s.HasAtLeast(least) })
}

// List returns a page of the sessions that pass the filter, newest first. Those of which less than least is left are not listed.
func (a *App) List(ctx context.Context, filter catalog.Filter, least sessions.Origin, paging Paging) (Listing, error) {
	page := func(all []*sessions.Session) Listing { return paging.of(filter.Apply(WithAtLeast(least, all))) }
	snapshot, err := a.catalog.Refresh(ctx, catalog.Options{
		LiveOnly: least == sessions.Live, Focus: func(all []*sessions.Session) []*sessions.Session { return page(all).Sessions },
	})
	listing := page(snapshot.Sessions)
	listing.Snapshot = snapshot
	return listing, err
}

func (p Paging) of(list []*sessions.Session) Listing {
	limit := max(len(list), 1)
	if p.Limit > 0 {
		limit = min(limit, p.Limit)
	}
	pages := (len(list) + limit - 1) / limit
	first := min(min(max(p.Page-1, 0), pages)*limit, len(list))
	return Listing{Sessions: slices.Clip(list[first:min(first+limit, len(list))]), First: first, Total: len(list), Pages: max(pages, 1)}
}

// WhyEmpty explains a data dir with no sessions.
func (a *App) WhyEmpty() string {
	const elsewhere = "If Claude Code keeps its data elsewhere, name the place with --claude-dir or " + claude.ConfigDirVariable + ".\n" +
		"To look around with sample sessions, run `ccs demo`."
	saved, _ := a.engine(ChangeOptions{}).Archive().List()
	switch {
	case len(saved.IDs) > 0:
		return "Claude Code has no sessions left here, but the archive has some: `ccs list --all` shows them."
	case !disk.Exists(a.Home.Dir):
		return fmt.Sprintf("No sessions: %s does not exist.\n%s", a.Home.Dir, elsewhere)
	case !disk.IsDir(a.Home.Dir):
		return fmt.Sprintf("No sessions: %s is not a directory.\n%s", a.Home.Dir, elsewhere)
	}
	return fmt.Sprintf("No sessions in %s yet. Each conversation with `claude` will appear here.\n%s", a.Home.Dir, elsewhere)
}
