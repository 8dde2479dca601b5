package web

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"ccs/internal/app"
	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/internal/text"
)

const (
	// backgroundHeader marks the requests that a page makes by itself. They do not keep an idle server running.
	backgroundHeader = "Ccs-Background"
	// watchLinger is how long the sessions are watched after a page last asked about them.
	watchLinger = 30 * time.Second
)

// changeClock knows when the sessions last changed. It watches them only while some page keeps asking.
//
// Pages poll it, and hold no connection open: a browser has only six for all its tabs.
type changeClock struct {
	app *app.App
	// asked gets a value whenever a page asks.
	asked chan struct{}

	mu        sync.Mutex
	changedAt time.Time
}

func newChangeClock(a *app.App) *changeClock {
	return &changeClock{app: a, asked: make(chan struct{}, 1)}
}

// run watches whenever pages are asking, until ctx ends.
func (c *changeClock) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.asked:
			c.watchWhileAsked(ctx)
		}
	}
}

func (c *changeClock) watchWhileAsked(ctx context.Context) {
	ctx, stop := context.WithCancel(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop()
	watching.Go(func() { c.watch(ctx) })
	for {
		select {
		case <-c.asked:
		case <-time.After(watchLinger):
			return
		case <-ctx.Done():
			return
		}
	}
}

// watch notes each change. Its first look counts as one, since anything may have happened while nobody watched.
func (c *changeClock) watch(ctx context.Context) {
	var last uint64
	isFirst := true
	c.app.Watcher().Run(ctx, func(snapshot catalog.Snapshot, err error) {
		if err != nil || snapshot.Unread > 0 {
			return
		}
		current := fingerprint(snapshot)
		if isFirst || current != last {
			c.mu.Lock()
			c.changedAt = time.Now().Round(0) // Like a page's clock, it must run on while the machine sleeps.
			c.mu.Unlock()
		}
		last, isFirst = current, false
	})
}

// fingerprint changes with the sessions, and when one of their directories comes or goes.
func fingerprint(snapshot catalog.Snapshot) uint64 {
	sum := snapshot.Version
	seen := map[string]bool{}
	for _, s := range snapshot.Sessions {
		if !seen[s.Dir] && disk.IsDir(s.Dir) {
			sum += text.Hash(s.Dir)
		}
		seen[s.Dir] = true
	}
	return sum
}

// ServeHTTP answers with the milliseconds since the last change. A page that is older than that fetches itself again.
func (c *changeClock) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	select {
	case c.asked <- struct{}{}:
	default:
	}
	c.mu.Lock()
	quietFor := time.Since(c.changedAt)
	c.mu.Unlock()
	fmt.Fprint(w, quietFor.Milliseconds())
}
