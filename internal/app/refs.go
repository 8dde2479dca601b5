package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"ccs/internal/anypath"
	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/internal/render"
	"ccs/sessions"
	"ccs/sessions/claude"
)

const (
	shortestPrefix = 5
	longestNumber  = 4
)

// The REFs that stand in where none is given. No typed REF can hold a NUL.
const (
	// Current is the calling session inside Claude Code, else this directory's latest.
	Current = "\x00current"
	// Previous is this directory's latest other session in which a person typed a prompt.
	Previous = "\x00previous"
)

// Ref is the REF that means exactly this session, even where its id is in two folders.
func (a *App) Ref(s *sessions.Session) string { return a.Home.Path(s.Transcript()) }

// Refs is Ref for each session.
func (a *App) Refs(list []*sessions.Session) []string {
	refs := make([]string, len(list))
	for i, s := range list {
		refs[i] = a.Ref(s)
	}
	return refs
}

// Find resolves one REF.
func (a *App) Find(ctx context.Context, caller Caller, ref string) (*sessions.Session, error) {
	found, _, err := a.resolve(ctx, caller, []string{ref})
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

// resolve returns the sessions that the REFs mean, newest first and each once, and all sessions.
func (a *App) resolve(ctx context.Context, caller Caller, refs []string) (found, all []*sessions.Session, err error) {
	// A live session is preferred, and is quicker to find.
	for _, liveOnly := range []bool{true, false} {
		snapshot, refreshErr := a.catalog.Refresh(ctx, catalog.Options{LiveOnly: liveOnly, Focus: func(all []*sessions.Session) []*sessions.Session {
			if found, err := a.match(caller, all, refs); err == nil {
				return found
			}
			return all // A title may be in a sidecar that has not been checked yet.
		}})
		if all = snapshot.Sessions; refreshErr != nil {
			return nil, nil, refreshErr
		}
		if found, err = a.match(caller, all, refs); err == nil {
			return found, all, nil
		}
	}
	if len(all) == 0 {
		err = fmt.Errorf("%w%s", errNoMatch, a.WhyEmpty())
	}
	return nil, all, err
}

// errNoMatch marks the errors for a REF that means no session. It adds nothing to their text.
var errNoMatch = errors.New("")

// resolver looks REFs up in one list.
type resolver struct {
	*App
	caller Caller
	all    []*sessions.Session
	byID   map[string][]*sessions.Session
}

func (a *App) match(caller Caller, all []*sessions.Session, refs []string) ([]*sessions.Session, error) {
	r := resolver{a, caller, all, make(map[string][]*sessions.Session, len(all))}
	for i, s := range all {
		if r.byID[s.ID] == nil {
			r.byID[s.ID] = all[i : i+1 : i+1]
		} else {
			r.byID[s.ID] = append(r.byID[s.ID], s)
		}
	}
	picked := map[*sessions.Session]bool{}
	for _, ref := range refs {
		candidates, err := r.candidates(ref)
		if err != nil {
			return nil, err
		}
		if len(candidates) != 1 {
			return nil, r.notOne(ref, candidates)
		}
		picked[candidates[0]] = true
	}
	return where(all, func(s *sessions.Session) bool { return picked[s] }), nil
}

func where(list []*sessions.Session, keep func(*sessions.Session) bool) (kept []*sessions.Session) {
	for _, s := range list {
		if keep(s) {
			kept = append(kept, s)
		}
	}
	return kept
}

// IsNumber reports whether a REF means a row.
func IsNumber(ref string) bool {
	return ref != "" && len(ref) <= longestNumber && strings.Trim(ref, "0123456789") == ""
}

func (r resolver) candidates(ref string) ([]*sessions.Session, error) {
	ref = strings.TrimSpace(ref)
	switch {
	case ref == Current || ref == Previous:
		return r.implied(ref == Previous)
	case IsNumber(ref):
		row, _ := strconv.Atoi(ref)
		return r.numbered(row)
	case r.byID[ref] != nil:
		return r.byID[ref], nil
	}
	if stem, isFile := strings.CutSuffix(ref, claude.TranscriptExt); isFile {
		path := r.caller.recordedPath(ref)
		if found := where(r.byID[anypath.Base(stem)], func(s *sessions.Session) bool {
			return r.Ref(s) == path || ref == s.ID+claude.TranscriptExt || disk.Same(r.Ref(s), path)
		}); found != nil {
			return found, nil
		}
	}
	found := where(r.all, func(s *sessions.Session) bool {
		return s.Title == ref || hasIDPrefix(s.ID, ref)
	})
	if found == nil {
		found = where(r.all, func(s *sessions.Session) bool { return strings.EqualFold(s.Title, ref) })
	}
	return found, nil
}

func hasIDPrefix(id, prefix string) bool {
	return len(prefix) >= shortestPrefix && len(id) >= len(prefix) && strings.EqualFold(id[:len(prefix)], prefix)
}

func (r resolver) implied(previous bool) ([]*sessions.Session, error) {
	caller := r.caller.Session
	if !previous && caller != "" {
		if r.byID[caller] == nil {
			return nil, fmt.Errorf("the calling session %s has no transcript in %s yet", caller, r.Home.Dir)
		}
		return r.byID[caller][:1], nil
	}
	dir, err := r.caller.absolute(".")
	if err != nil {
		return nil, err
	}
	resolved := disk.Resolve(dir)
	i := slices.IndexFunc(r.all, func(s *sessions.Session) bool {
		return (s.Dir == dir || s.Dir == resolved) && s.Origin != sessions.PromptsOnly && (!previous || s.ID != caller && s.Facts.Prompts > 0 && !s.Facts.SDK)
	})
	if i < 0 {
		return nil, fmt.Errorf("there is no earlier session in %s; `ccs list` shows the others", dir)
	}
	return r.all[i : i+1], nil
}

func (r resolver) numbered(row int) ([]*sessions.Session, error) {
	shown, ok := r.lastShown(r.caller)
	if !ok {
		live := WithAtLeast(sessions.Live, r.all)
		if row >= len(live) {
			return nil, fmt.Errorf("there is no session %d; `ccs list` has %s, from 0", row, render.Count(len(live), "row"))
		}
		return live[row : row+1], nil
	}
	if row < shown.First || row >= shown.First+len(shown.Rows) {
		return nil, fmt.Errorf("the list just shown has no row %d; show one that has, or use an id", row)
	}
	place := shown.Rows[row-shown.First]
	found := r.byID[place.ID]
	if len(found) > 1 {
		found = where(found, func(s *sessions.Session) bool { return claude.PlaceOf(s) == place })
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("row %d of the list just shown (%s) is gone", row, place.ID)
	}
	return found, nil
}

func (r resolver) notOne(ref string, candidates []*sessions.Session) error {
	if len(candidates) == 0 {
		return fmt.Errorf("%wno session matches %q; give an id, %d or more of its first characters, an exact title, or a row number from `ccs list`", errNoMatch, ref, shortestPrefix)
	}
	const most = 20
	lines := []string{fmt.Sprintf("%q matches %d sessions; name one of them:", ref, len(candidates))}
	for _, s := range candidates[:min(len(candidates), most)] {
		name := s.ID
		if len(r.byID[s.ID]) > 1 {
			name = r.Ref(s)
		}
		lines = append(lines, fmt.Sprintf("  %s  %s  %s  %s", name, render.Ago(s.LastActiveAt, time.Now()), render.Path(s.Dir), s.Title))
	}
	if len(candidates) > most {
		lines = append(lines, fmt.Sprintf("  and %d more", len(candidates)-most))
	}
	return errors.New(strings.Join(lines, "\n"))
}

// FindByKey finds the session with an id, and prefers the one in a folder.
func (a *App) FindByKey(ctx context.Context, key sessions.Key) (*sessions.Session, error) {
	caller, place := Caller{}, claude.Place(key)
	s, err := a.Find(ctx, caller, a.Home.Path(place.Transcript()))
	if errors.Is(err, errNoMatch) {
		s, err = a.Find(ctx, caller, place.ID)
	}
	if errors.Is(err, errNoMatch) || err == nil && s.ID != place.ID {
		return nil, nil
	}
	return s, err
}
