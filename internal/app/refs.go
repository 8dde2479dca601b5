package app

import (
	"context"
	"errors"
	"strings"

	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/sessions"
)

const (
	// shortestPrefix is how many characters of an id make a REF.
	shortestPrefix = 5
	// longestNumber is how many digits a row number can have. More digits are the start of an id.
	longestNumber = 4
)

// These REFs stand in where none is given. No typed REF can hold a NUL.
const (
	// Current is the calling session inside Claude Code, and otherwise the latest in the caller's directory.
	Current = "\x00current"
	// Previous is the latest session in the caller's directory that a person typed in, apart from the calling one.
	Previous = "\x00previous"
)

// noMatchError says that a REF means no session at all.
type noMatchError string

func (e noMatchError) Error() string { return string(e) }

func isNoMatch(err error) bool { return errors.As(err, new(noMatchError)) }

// Ref is the REF that means exactly this session, even where its id is in two folders.
func (a *App) Ref(s *sessions.Session) string { return s.TranscriptOnDisk(a.Home.Dir) }

// Refs is Ref for each session.
func (a *App) Refs(list []*sessions.Session) []string {
	refs := make([]string, len(list))
	for i, s := range list {
		refs[i] = a.Ref(s)
	}
	return refs
}

// IsNumber reports whether a REF means a row of a list.
func IsNumber(ref string) bool {
	return ref != "" && len(ref) <= longestNumber && strings.Trim(ref, "0123456789") == ""
}

// Find returns the session that a REF means.
func (a *App) Find(ctx context.Context, caller Caller, ref string) (*sessions.Session, error) {
	found, _, err := a.resolve(ctx, caller, []string{ref})
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

// FindToOpen is Find for an action that changes nothing. Where a REF matches nothing exactly, it takes the one title that contains it.
func (a *App) FindToOpen(ctx context.Context, caller Caller, ref string) (*sessions.Session, error) {
	found, all, err := a.resolve(ctx, caller, []string{ref})
	if err == nil {
		return found[0], nil
	}
	part := strings.ToLower(strings.TrimSpace(ref))
	if !isNoMatch(err) || part == "" {
		return nil, err
	}
	found = where(all, func(s *sessions.Session) bool { return strings.Contains(strings.ToLower(s.Title), part) })
	if found == nil {
		return nil, err
	}
	// A session that is lost, or went on in another, does not compete with one that can be resumed.
	if usual := where(found, func(s *sessions.Session) bool { return !s.IsLost() && !s.HiddenByDefault() }); usual != nil {
		found = usual
	}
	if len(found) > 1 {
		return nil, a.newResolver(caller, all).notOneError(ref, found)
	}
	found, err = a.Reload(ctx, found) // So far, it has not been checked in full.
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

// Reload returns sessions as they are now.
func (a *App) Reload(ctx context.Context, list []*sessions.Session) ([]*sessions.Session, error) {
	if len(list) == 0 {
		return nil, nil
	}
	found, _, err := a.resolve(ctx, Caller{}, a.Refs(list))
	return found, err
}

// FindByKey returns the session with a key or, if that has moved to another folder, the one with its id.
// It returns nil if there is none.
func (a *App) FindByKey(ctx context.Context, key sessions.Key) (*sessions.Session, error) {
	return a.findPreferring(ctx, key.ID, func(s *sessions.Session) bool { return s.Key() == key })
}

// findPreferring returns the session with an id, or nil if there is none. If the id is in several folders, isPreferred picks one.
// It is an error if isPreferred picks none of them.
func (a *App) findPreferring(ctx context.Context, id string, isPreferred func(*sessions.Session) bool) (*sessions.Session, error) {
	found, _, err := a.lookUp(ctx, func(all []*sessions.Session) ([]*sessions.Session, error) {
		withID := where(all, func(s *sessions.Session) bool { return s.ID == id })
		if preferred := where(withID, isPreferred); preferred != nil {
			return preferred, nil
		}
		if len(withID) == 0 {
			return nil, noMatchError(id) // An error makes lookUp try the sessions that are not live.
		}
		if len(withID) > 1 {
			return nil, a.newResolver(Caller{}, withID).notOneError(id, withID)
		}
		return withID, nil
	})
	if isNoMatch(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

// resolve returns the sessions that the REFs mean, newest first and each once, and the list that they were found in.
func (a *App) resolve(ctx context.Context, caller Caller, refs []string) (found, all []*sessions.Session, err error) {
	found, snapshot, err := a.resolveWithSnapshot(ctx, caller, refs)
	return found, snapshot.Sessions, err
}

// resolveWithSnapshot is resolve with the whole snapshot. If a REF matches nothing, that has the sessions of every origin.
func (a *App) resolveWithSnapshot(ctx context.Context, caller Caller, refs []string) ([]*sessions.Session, catalog.Snapshot, error) {
	found, snapshot, err := a.lookUp(ctx, func(all []*sessions.Session) ([]*sessions.Session, error) { return a.match(caller, all, refs) })
	return found, snapshot, a.explainHidden(refs, snapshot.Sessions, err)
}

// picker chooses some sessions out of a list, or says why it cannot.
type picker func(all []*sessions.Session) ([]*sessions.Session, error)

// lookUp tries a picker on the live sessions, which are preferred and quicker to list, and then on all sessions.
// Only the sessions that it picks are checked in full.
func (a *App) lookUp(ctx context.Context, pick picker) (found []*sessions.Session, snapshot catalog.Snapshot, err error) {
	focus := func(all []*sessions.Session) []*sessions.Session {
		picked, _ := pick(all) // The error comes again below.
		return picked
	}
	for _, liveOnly := range []bool{true, false} {
		snapshot, err = a.catalog.Refresh(ctx, catalog.Options{OnlyShown: true, LiveOnly: liveOnly, Focus: focus, RetryFocus: true})
		if err != nil {
			return nil, catalog.Snapshot{}, err
		}
		found, err = pick(snapshot.Sessions)
		if err == nil {
			return found, snapshot, nil
		}
	}
	if len(snapshot.Sessions) == 0 {
		err = noMatchError(a.WhyEmpty())
	}
	return nil, snapshot, err
}

// match returns the sessions of a list that the REFs mean. Each REF must mean exactly one.
func (a *App) match(caller Caller, all []*sessions.Session, refs []string) ([]*sessions.Session, error) {
	r := a.newResolver(caller, all)
	picked := map[*sessions.Session]bool{}
	for _, ref := range refs {
		candidates, err := r.candidates(ref)
		if err != nil {
			return nil, err
		}
		if len(candidates) != 1 {
			return nil, r.notOneError(ref, candidates)
		}
		picked[candidates[0]] = true
	}
	return where(all, func(s *sessions.Session) bool { return picked[s] }), nil
}

func (a *App) isTranscriptOf(s *sessions.Session, path string) bool {
	return a.Ref(s) == path || disk.Same(a.Ref(s), path)
}
