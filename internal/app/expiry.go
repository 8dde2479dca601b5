package app

import (
	"maps"
	"slices"
	"sync"
	"time"

	"ccs/sessions"
	"ccs/sessions/claude"
)

// Expiring lists the unsaved sessions that the client's cleanup will delete within a week.
func (a *App) Expiring(caller Caller, list []*sessions.Session) []*sessions.Session {
	list = sessions.Alterable(list)
	unsaved := where(list, func(s *sessions.Session) bool { return s.IsLive() && !s.Saved && s.HasContent() })
	if len(unsaved) == 0 {
		return nil
	}
	cleanup := a.Home.Cleanup(clientDirs(caller, list))
	nextWeek := time.Now().AddDate(0, 0, 7)
	expiring := where(unsaved, func(s *sessions.Session) bool {
		expires := func(period time.Duration) bool { return period > 0 && s.ModTime.Add(period).Before(nextWeek) }
		return expires(cleanup.DesktopPeriod) || expires(cleanup.Period) && !a.isFromDesktop(s)
	})
	expiring, _ = a.worthSaving(expiring) // With broken settings, the save will say so.
	return expiring
}

// clientDirs lists the directories where the client is likely to run: those of the sessions, and the caller's.
func clientDirs(caller Caller, list []*sessions.Session) []string {
	dirs := map[string]bool{caller.Dir: true}
	for _, s := range list {
		dirs[s.Dir] = true
	}
	delete(dirs, "")
	return slices.Collect(maps.Keys(dirs))
}

type transcriptVersion struct {
	path    string
	modTime int64
}

// desktopTranscripts remembers the answer of isFromDesktop for each transcriptVersion.
// The terminal app asks about the same old files each time it polls.
var desktopTranscripts sync.Map

// isFromDesktop reports whether the desktop app made a session, since those have a cleanup period of their own.
func (a *App) isFromDesktop(s *sessions.Session) bool {
	if !s.Facts.Desktop { // The terminal app's first rows would wait for every old transcript to be opened.
		return false
	}
	version := transcriptVersion{path: a.Home.Path(s.Transcript()), modTime: s.ModTime.UnixNano()}
	if known, ok := desktopTranscripts.Load(version); ok {
		return known == true
	}
	f, err := s.Open()
	if err != nil {
		return false
	}
	defer f.Close()
	fromDesktop := claude.IsDesktopTranscript(f)
	desktopTranscripts.Store(version, fromDesktop)
	return fromDesktop
}
