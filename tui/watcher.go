package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/sessions"
)

// sessionsLoadedMsg is the data dir as it was just now, or as far as it has been read.
type sessionsLoadedMsg struct {
	catalog.Snapshot
	projects []*catalog.Project
	// expiring holds the unsaved sessions that the client deletes this week.
	expiring []*sessions.Session
	// currentDir is where the app was started.
	currentDir string
	// whyEmpty is set when there are no sessions.
	whyEmpty string
	err      error
}

// watcher reads the sessions again and again, in the background.
// It starts before the terminal is set up, so that the first frame has rows.
type watcher struct {
	env
	currentDir string
	// latest holds the newest result until the model takes it.
	latest chan sessionsLoadedMsg
	wake   chan struct{}
}

func startWatcher(e env) *watcher {
	w := &watcher{
		env:        e,
		currentDir: disk.Resolve(e.caller.Dir),
		latest:     make(chan sessionsLoadedMsg, 1),
		wake:       make(chan struct{}, 1),
	}
	go w.poll()
	return w
}

// poll publishes the sessions, pauses, and repeats until the app ends.
func (w *watcher) poll() {
	for {
		started := time.Now()
		readTranscripts := false
		snapshot, err := w.app.Sessions(w.ctx, func(partial catalog.Snapshot) {
			readTranscripts = true
			w.publish(partial, nil)
		})
		w.publish(snapshot, err)

		// A pass that had transcripts to read says nothing about the cost of the next one.
		pause := pollInterval
		if !readTranscripts {
			pause = max(pause, time.Since(started)*pollPauseFactor)
		}
		select {
		case <-w.ctx.Done():
			return
		case <-w.wake:
		case <-time.After(pause):
		}
	}
}

// publish offers a snapshot to the model, in place of any older one that it has not taken yet.
func (w *watcher) publish(snapshot catalog.Snapshot, err error) {
	msg := sessionsLoadedMsg{
		Snapshot:   snapshot,
		projects:   catalog.Projects(snapshot.Sessions),
		expiring:   w.app.Expiring(w.caller, snapshot.Sessions),
		currentDir: w.currentDir,
		err:        err,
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
	case <-w.ctx.Done():
		return nil
	}
}

// rescan ends the pause, so that the disk is read again at once.
func (w *watcher) rescan() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}
