// Package search finds sessions by anything that was said or done in them.
package search

import (
	"context"

	"ccs/internal/catalog"
)

type (
	Query   = catalog.Query
	Hit     = catalog.Hit
	Results = catalog.Results
	Snippet = catalog.Snippet
	Field   = catalog.Field
)

const InTitle = catalog.InTitle

var ErrBadPattern = catalog.ErrBadPattern

// Index is the full-text index of a catalog's sessions.
type Index struct{ catalog *catalog.Catalog }

// New does not touch the disk.
func New(c *catalog.Catalog) *Index { return &Index{catalog: c} }

// Search finds the sessions that match, best first, in the files as they are now.
func (x *Index) Search(ctx context.Context, q Query) (Results, catalog.Snapshot, error) {
	return x.catalog.Search(ctx, q)
}

// SearchIn is Search for a caller that follows the files itself.
func (x *Index) SearchIn(ctx context.Context, snapshot catalog.Snapshot, q Query) (Results, error) {
	return x.catalog.SearchIn(ctx, snapshot, q)
}

// Update brings the index up to date with a snapshot, and returns how many sessions it read.
func (x *Index) Update(ctx context.Context, snapshot catalog.Snapshot, progress func(done, total int64)) (int, error) {
	return x.catalog.Index(ctx, snapshot, progress)
}

// ForgetGone removes every trace of the sessions that are gone, from the index and from its catalog.
func (x *Index) ForgetGone(ctx context.Context) error { return x.catalog.ForgetGone(ctx) }

// Erase removes the files of the index and of its catalog.
func (x *Index) Erase() error { return x.catalog.Erase() }

// Close releases the index and its catalog.
func (x *Index) Close() { x.catalog.Close() }
