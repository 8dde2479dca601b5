package catalog

import (
	"slices"

	"ccs/sessions"
)

// linkSuccessors sets ContinuedIn and Superseded on the sessions that went on under another id.
func linkSuccessors(list []sessions.Session, manifests manifestMap) {
	wentOn := false
	for i := range list {
		wentOn = wentOn || list[i].Facts.ContinuedIn != ""
	}
	if !wentOn {
		return // This is the usual case, and needs no map.
	}
	chains := successorChains{byID: make(map[string]*sessions.Session, len(list)), manifests: manifests}
	for i := range list {
		if s := &list[i]; s.HasTranscript() {
			chains.add(s)
		}
	}
	for i := range list {
		s := &list[i]
		if s.Facts.ContinuedIn == "" {
			continue
		}
		s.ContinuedIn = chains.endFrom(s)
		successor := chains.byID[s.ContinuedIn]
		s.Superseded = successor != nil && successor.HasAtLeast(s.Origin)
	}
}

// successorChains follows sessions from one id to the next.
type successorChains struct {
	byID map[string]*sessions.Session
	// manifests knows the archived sessions, which a list of only live ones lacks.
	manifests manifestMap
}

// add records a session. Of one id in two folders, the copy that was active last counts.
func (c successorChains) add(s *sessions.Session) {
	if known := c.byID[s.ID]; known == nil || s.LastActiveAt.After(known.LastActiveAt) {
		c.byID[s.ID] = s
	}
}

// endFrom returns the id of the last successor that can be resumed, or nothing if there is none.
// A session that is part of a loop has no successor, and a chain that runs into a loop ends where it enters it.
func (c successorChains) endFrom(start *sessions.Session) string {
	var passed []string
	for id := start.Facts.ContinuedIn; id != ""; {
		next := c.byID[id]
		switch {
		case id == start.ID:
			return ""
		case slices.Contains(passed, id):
			return id
		case next == nil && c.manifests.readable(id) != nil:
			return id
		case next == nil || next.Empty():
			id = ""
		default:
			passed = append(passed, id)
			id = next.Facts.ContinuedIn
		}
	}
	if len(passed) == 0 {
		return ""
	}
	return passed[len(passed)-1]
}
