package catalog

import (
	"context"
	"time"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// A refresh looks at every file, which is too slow to repeat often. So a Watcher polls a few signs of change, and refreshes when
// one shows. It uses no notifications from the system: macOS needs an open file for each, and network disks send none.
const (
	// The clients' states are checked at each tick, and the folders at every few ticks.
	watchTick       = 200 * time.Millisecond
	ticksPerFolders = 4
	// The transcripts of this many of the latest sessions are checked with the folders.
	latestWatched = 20

	// Each pause is at least so many times as long as the work before it took: the check of the folders,
	// the refresh for a sign that is not a change of state, and the refresh without any sign.
	folderPauseFactor = 400
	changePauseFactor = 6
	quietPauseFactor  = 1000
	// These bound the pause before a refresh without any sign, which finds an older transcript that was edited in place.
	shortestQuietPause = 5 * time.Second
	longestQuietPause  = 5 * time.Minute
)

// Watcher follows the sessions of a data dir, at almost no cost while nothing changes.
type Watcher struct {
	catalog *Catalog
	wake    chan struct{}

	// waiting has the paths of the waiting sessions' transcripts, and active those of the running and the latest sessions,
	// and of other agents' folders.
	waiting, active []string
	// states and files are the signs as they were before the last refresh.
	states, files uint64
	// cost is how long a refresh takes that has little to read.
	cost time.Duration
	// whole is the result of the last refresh that succeeded. It is nil until one has.
	whole *Snapshot
}

// Watcher returns a watcher that has not started.
func (c *Catalog) Watcher() *Watcher { return &Watcher{catalog: c, wake: make(chan struct{}, 1)} }

// Wake makes the watcher refresh at once.
func (w *Watcher) Wake() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// Run calls publish with the sessions, and again whenever they may have changed, until ctx ends.
// While many transcripts are being read, it also publishes snapshots that count the unread ones.
func (w *Watcher) Run(ctx context.Context, publish func(Snapshot, error)) {
	for ctx.Err() == nil {
		states := w.signOfStates()
		files := w.signOfFiles()
		// A sign can show before its change is complete, as a backup does. So one more refresh follows.
		mayBeIncomplete := states != w.states || files != w.files
		w.states, w.files = states, files
		w.refresh(ctx, publish)
		w.awaitChange(ctx, mayBeIncomplete)
	}
}

func (w *Watcher) refresh(ctx context.Context, publish func(Snapshot, error)) {
	started := time.Now()
	readMuch := false
	snapshot, err := w.catalog.Refresh(ctx, Options{OnlyShown: true, Partial: func(partial Snapshot) {
		readMuch = true
		publish(w.whileReading(partial), nil)
	}})
	if err == nil {
		w.whole = &snapshot
	}
	publish(snapshot, err)
	if !readMuch {
		w.cost = time.Since(started)
	}
	w.pickTranscripts(snapshot.Sessions)
	w.active = append(w.active, snapshot.watched...)
}

// whileReading returns what to show during a refresh. Only the first scan shows its partial lists. A later one lacks
// the sessions that have moved until it has read them, so the last whole list stays, and no row leaves and comes back.
func (w *Watcher) whileReading(partial Snapshot) Snapshot {
	if w.whole == nil {
		return partial
	}
	shown := *w.whole
	shown.Unread = partial.Unread
	return shown
}

// pickTranscripts chooses the transcripts to check. The list is ordered by last activity.
func (w *Watcher) pickTranscripts(list []*sessions.Session) {
	w.waiting, w.active = nil, nil
	for i, s := range list {
		switch {
		case s.IsWaiting():
			w.waiting = append(w.waiting, s.TranscriptOnDisk(w.catalog.location.Home.Dir))
		case s.Running != nil || i < latestWatched:
			w.active = append(w.active, s.TranscriptOnDisk(w.catalog.location.Home.Dir))
		}
	}
}

// awaitChange returns when it is time for the next refresh.
func (w *Watcher) awaitChange(ctx context.Context, changed bool) {
	started := time.Now()
	quietPause := min(max(w.cost*quietPauseFactor, shortestQuietPause), longestQuietPause)
	var nextFolders time.Time
	ticker := time.NewTicker(watchTick)
	defer ticker.Stop()
	for tick := 1; ; tick++ {
		select {
		case <-ctx.Done():
			return
		case <-w.wake:
			return
		case <-ticker.C:
		}
		if w.signOfStates() != w.states {
			return
		}
		if now := time.Now(); !changed && tick%ticksPerFolders == 0 && now.After(nextFolders) {
			changed = w.signOfFiles() != w.files
			nextFolders = now.Add(min(time.Since(now)*folderPauseFactor, shortestQuietPause))
		}
		paused := time.Since(started)
		if changed && paused >= w.cost*changePauseFactor || paused >= quietPause {
			return
		}
	}
}

// signOfStates changes when a client starts, ends or changes its state, and when a waiting one writes what it waits for.
func (w *Watcher) signOfStates() uint64 {
	return w.catalog.location.Home.ReadClients().Fingerprint() + hashOfPaths(w.waiting...)
}

// signOfFiles changes when a session comes, goes or grows, and with anything that ccs itself changes.
func (w *Watcher) signOfFiles() uint64 {
	home := w.catalog.location.Home
	sign := hashOfPaths(w.active...) + hashOfPaths(home.Path(notes.Dir), home.Path(archive.ManifestsDir), home.Path(backup.Dir))
	sign += uint64(w.catalog.shown())
	projects, err := disk.OpenDir(home.Path(claude.ProjectsDir))
	if err != nil {
		return sign
	}
	defer projects.Close()
	folders, _ := projects.Names() // The refresh reports what cannot be listed.
	for _, name := range folders {
		sign += hashOfFile(name, projects.Stamp(name))
	}
	return sign
}

func hashOfPaths(paths ...string) (sum uint64) {
	for _, path := range paths {
		sum += hashOfFile(path, disk.StampOf(path))
	}
	return sum
}
