package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/internal/catalog"
	"ccs/internal/config"
	"ccs/internal/disk"
	"ccs/sessions"
)

// sessionsLoadedMsg is the data dir as it was just now, or as far as it has been read.
type sessionsLoadedMsg struct {
	catalog.Snapshot
	projects     []*catalog.Project
	repositories repositories
	// expiring holds the unsaved sessions that the client deletes this week.
	expiring []*sessions.Session
	// waiting holds the sessions that wait for the user, and bell says whether to ring for a new one.
	waiting []*sessions.Session
	bell    bool
	// rates has the user's prices.
	rates config.Rates
	// currentDir is where the app was started.
	currentDir string
	// whyEmpty is set when there are no sessions.
	whyEmpty string
	err      error
}

// redrawMsg says that only time has passed.
type redrawMsg struct{}

// watcher reads the sessions whenever they change, in the background.
// It starts before the terminal is set up, so that the first frame has rows.
type watcher struct {
	env
	currentDir string
	// latest holds the newest result until the model takes it.
	latest  chan sessionsLoadedMsg
	changes *catalog.Watcher
}

func startWatcher(e env) *watcher {
	w := &watcher{
		env:        e,
		currentDir: disk.Resolve(e.caller.Dir),
		latest:     make(chan sessionsLoadedMsg, 1),
		changes:    e.app.Watcher(),
	}
	go w.changes.Run(e.ctx, w.publish)
	return w
}

// publish offers a snapshot to the model, in place of any older one that it has not taken yet.
func (w *watcher) publish(snapshot catalog.Snapshot, err error) {
	settings, _ := w.app.Settings() // The settings screen says what is wrong with them.
	msg := sessionsLoadedMsg{
		Snapshot:     snapshot,
		projects:     catalog.Projects(snapshot.Sessions),
		repositories: groupRepositories(snapshot.Sessions),
		expiring:     w.app.Expiring(w.caller, snapshot.Sessions),
		waiting:      app.Waiting(snapshot.Sessions),
		bell:         bool(settings.Bell),
		rates:        settings.Prices.Rates(),
		currentDir:   w.currentDir,
		err:          err,
	}
	if len(snapshot.Sessions) == 0 && snapshot.Unread == 0 {
		msg.whyEmpty = w.app.WhyEmpty()
	}
	select {
	case <-w.latest:
	default:
	}
	w.latest <- msg
}

// awaitSessions is the command that waits for the next result.
func (w *watcher) awaitSessions() tea.Msg {
	select {
	case msg := <-w.latest:
		return msg
	case <-time.After(redrawInterval):
		return redrawMsg{}
	case <-w.ctx.Done():
		return nil
	}
}

// rescan has the disk read again at once.
func (w *watcher) rescan() { w.changes.Wake() }
