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
	// expiring is the unsaved sessions that the client deletes this week.
	expiring []*sessions.Session
	// here is the current directory, and whyEmpty is set when there are no sessions.
	here, whyEmpty string
	err            error
}

// feed follows the disk. It starts before the terminal is set up, so the first frame has rows.
type feed struct {
	env
	loaded chan sessionsLoadedMsg
	wake   chan struct{}
}

func startFeed(e env) *feed {
	f := &feed{e, make(chan sessionsLoadedMsg, 1), make(chan struct{}, 1)}
	go f.follow()
	return f
}

func (f *feed) follow() {
	here := disk.Resolve(f.caller.Dir)
	publish := func(snapshot catalog.Snapshot, err error) {
		msg := sessionsLoadedMsg{Snapshot: snapshot, projects: catalog.Projects(snapshot.Sessions), here: here, err: err}
		if msg.expiring = f.app.Expiring(f.caller, snapshot.Sessions); len(snapshot.Sessions) == 0 && snapshot.Unread == 0 {
			msg.whyEmpty = f.app.WhyEmpty()
		}
		select {
		case <-f.loaded: // Nobody has seen it, and this one is newer.
		default:
		}
		f.loaded <- msg
	}
	for {
		started, scanned := time.Now(), false
		publish(f.app.Sessions(f.ctx, func(partial catalog.Snapshot) {
			scanned = true
			publish(partial, nil)
		}))
		pause := pollEvery
		if !scanned {
			pause = max(pause, time.Since(started)*pollShare)
		}
		select {
		case <-f.ctx.Done():
			return
		case <-f.wake:
		case <-time.After(pause):
		}
	}
}

func (f *feed) next() tea.Msg {
	select {
	case msg := <-f.loaded:
		return msg
	case <-f.ctx.Done():
		return nil
	}
}

func (f *feed) rescan() {
	select {
	case f.wake <- struct{}{}:
	default:
	}
}
