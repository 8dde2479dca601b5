// Package app has one function for each action, which every front end calls.
// An action checks its request, calls the packages below in order, and returns a typed result.
// The front ends turn input into requests, and results into words.
package app

import (
	"context"
	"fmt"
	"sync/atomic"

	"ccs/internal/catalog"
	"ccs/internal/search"
	"ccs/mover"
	"ccs/sessions/agents"
	"ccs/sessions/claude"
)

// App is ccs on one data dir.
type App struct {
	Home claude.Home

	catalog  *catalog.Catalog
	index    *search.Index
	settings atomic.Pointer[loadedSettings]
	outlines outlineCache
	// agentsOverride is empty unless it takes the place of the setting.
	agentsOverride agents.Set
}

// New returns the App for a data dir. It does not touch the disk.
func New(home claude.Home) *App {
	all := catalog.New(home)
	a := &App{Home: home, catalog: all, index: search.New(all)}
	all.Show(a.Agents)
	return a
}

// Close releases the cache.
func (a *App) Close() { a.index.Close() }

// Settle finishes or rolls back a change that a crash interrupted, and returns its id.
func (a *App) Settle(ctx context.Context) (string, error) { return mover.New(a.Home).Settle(ctx) }

// RequestError says that a request makes no sense, whatever the data dir holds. Nothing was changed.
type RequestError struct{ Cause error }

func (e *RequestError) Error() string { return e.Cause.Error() }

func (e *RequestError) Unwrap() error { return e.Cause }

func badRequest(format string, args ...any) error {
	return &RequestError{Cause: fmt.Errorf(format, args...)}
}
