package app

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"ccs/internal/anypath"
	"ccs/internal/config"
	"ccs/internal/disk"
	"ccs/internal/render"
	"ccs/internal/shell"
	"ccs/sessions"
)

// resolver looks one caller's REFs up in one list of sessions.
type resolver struct {
	app    *App
	caller Caller
	all    []*sessions.Session
	byID   map[string][]*sessions.Session
}

func (a *App) newResolver(caller Caller, all []*sessions.Session) resolver {
	byID := make(map[string][]*sessions.Session, len(all))
	for i, s := range all {
		if byID[s.ID] == nil {
			byID[s.ID] = all[i : i+1 : i+1] // Nearly every id occurs once, and this spares an allocation for each.
		} else {
			byID[s.ID] = append(byID[s.ID], s)
		}
	}
	return resolver{app: a, caller: caller, all: all, byID: byID}
}

// candidates lists the sessions that a REF could mean, by the first reading of it that fits any.
func (r resolver) candidates(ref string) ([]*sessions.Session, error) {
	ref = strings.TrimSpace(ref)
	switch {
	case ref == Current:
		return r.current()
	case ref == Previous:
		return r.latestHere(func(s *sessions.Session) bool { return s.ID != r.caller.Session && s.Facts.Prompts > 0 && !s.Facts.SDK })
	case IsNumber(ref):
		row, _ := strconv.Atoi(ref)
		return r.byRow(row)
	case r.byID[ref] != nil:
		return r.byID[ref], nil
	}
	if found := r.byFile(ref); found != nil {
		return found, nil
	}
	if found := where(r.all, func(s *sessions.Session) bool { return s.Title == ref || hasIDPrefix(s.ID, ref) }); found != nil {
		return found, nil
	}
	if found := where(r.all, func(s *sessions.Session) bool { return strings.EqualFold(s.Title, ref) }); found != nil {
		return found, nil
	}
	if shipped, ok := sessions.ParseShippedRef(ref); ok {
		return shipped.Makers(r.all), nil
	}
	return nil, nil
}

func hasIDPrefix(id, prefix string) bool {
	return len(prefix) >= shortestPrefix && len(id) >= len(prefix) && strings.EqualFold(id[:len(prefix)], prefix)
}

// byFile finds the sessions whose transcript has a path, or a bare file name.
func (r resolver) byFile(ref string) []*sessions.Session {
	name := anypath.Base(ref)
	id := strings.TrimSuffix(name, filepath.Ext(name))
	candidates := r.byID[id]
	if candidates == nil && strings.Contains(name, ".") { // Other agents' files are not named by the id alone.
		candidates = where(r.all, func(s *sessions.Session) bool { return s.IsReadOnly() && anypath.Base(s.Transcript()) == name })
	}
	return where(candidates, func(s *sessions.Session) bool {
		return ref == anypath.Base(s.Transcript()) || r.app.isTranscriptOf(s, r.caller.recordedPath(ref))
	})
}

func (r resolver) current() ([]*sessions.Session, error) {
	if r.caller.Session == "" {
		return r.latestHere(func(*sessions.Session) bool { return true })
	}
	found := r.byID[r.caller.Session]
	if found == nil {
		return nil, fmt.Errorf("the calling session %s has no transcript in %s yet", r.caller.Session, r.app.Home.Dir)
	}
	return found[:1], nil
}

// latestHere finds the newest session in the caller's directory that passes a test.
func (r resolver) latestHere(passes func(*sessions.Session) bool) ([]*sessions.Session, error) {
	dir, err := r.caller.absolute(".")
	if err != nil {
		return nil, err
	}
	resolved := disk.Resolve(dir)
	for _, s := range r.all {
		isHere := s.Dir == dir || s.Dir == resolved
		if isHere && !s.IsLost() && passes(s) {
			return []*sessions.Session{s}, nil
		}
	}
	return nil, fmt.Errorf("there is no earlier session in %s; `ccs list` shows the others", dir)
}

// byRow finds a row of the list that the caller was last shown or, if there is none, of the plain list.
func (r resolver) byRow(row int) ([]*sessions.Session, error) {
	shown, ok := r.app.lastRows(r.caller)
	if !ok {
		live := ListRequest{}.pageOf(r.all, config.Rates{}).Sessions
		if row >= len(live) {
			return nil, fmt.Errorf("there is no session %d; `ccs list` has %s, from 0", row, render.Count(len(live), "row"))
		}
		return live[row : row+1], nil
	}
	if row < shown.First || row >= shown.First+len(shown.Rows) {
		return nil, fmt.Errorf("the list just shown has no row %d; show one that has, or use an id", row)
	}
	key := shown.Rows[row-shown.First]
	found := r.byID[key.ID]
	if len(found) > 1 {
		found = where(found, func(s *sessions.Session) bool { return s.Key() == key })
	}
	if len(found) == 0 {
		return nil, goneRowError{row: row, id: key.ID}
	}
	return found, nil
}

// goneRowError reports a row whose session is no longer listed.
type goneRowError struct {
	row int
	id  string
}

func (e goneRowError) Error() string {
	return fmt.Sprintf("row %d of the list just shown (%s) is gone", e.row, e.id)
}

// notOneError explains a REF that means no session, or several.
func (r resolver) notOneError(ref string, candidates []*sessions.Session) error {
	if len(candidates) == 0 {
		const advice = "give an id, %d or more of its first characters, an exact title, or a row number from `ccs list`; " +
			"a commit's hash or pr:NUMBER names the session that made it\nTo look in what was said: ccs search %s"
		return noMatchError(fmt.Sprintf("no session matches %q; "+advice, ref, shortestPrefix, shell.Quote(ref)))
	}
	const mostListed = 20
	lines := []string{fmt.Sprintf("%q matches %d sessions; name one of them:", ref, len(candidates))}
	for _, s := range candidates[:min(len(candidates), mostListed)] {
		name := s.ID
		if len(r.byID[s.ID]) > 1 {
			name = r.app.Ref(s)
		}
		lines = append(lines, fmt.Sprintf("  %s  %s  %s  %s", name, render.Ago(s.LastActiveAt, time.Now()), render.Path(s.Dir), s.Title))
	}
	if len(candidates) > mostListed {
		lines = append(lines, fmt.Sprintf("  and %d more", len(candidates)-mostListed))
	}
	return errors.New(strings.Join(lines, "\n"))
}
