package codex

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ccs/internal/disk"
	"ccs/internal/text"
	"ccs/sessions"
)

// lister makes one listing.
type lister struct {
	sessions.ListRequest
	sessions.Listing
	// byName has each rollout once, though it may be on disk both plain and packed.
	byName map[string]*rollout
	// bySession has the rollouts of each session and subagent, oldest first.
	bySession map[string][]*rollout
}

func (agent) List(request sessions.ListRequest) sessions.Listing {
	const depthOfDays = 3
	l := lister{ListRequest: request, byName: map[string]*rollout{}}
	l.walk(sessionsDir, depthOfDays)
	l.walk(archiveDir, depthOfDays)
	l.Watch = append(l.Watch, l.absolute(titleIndex), l.absolute(locksDir))

	l.bySession = make(map[string][]*rollout, len(l.byName))
	var ids []string
	for _, r := range l.byName {
		r.recallHeader(request)
		if l.bySession[r.id] == nil {
			ids = append(ids, r.id)
		}
		l.bySession[r.id] = append(l.bySession[r.id], r)
	}
	slices.Sort(ids)
	for _, rollouts := range l.bySession {
		// A segment's id starts with the time. That in the file's name is local, and can go backwards.
		slices.SortFunc(rollouts, func(a, b *rollout) int { return cmp.Compare(a.segment, b.segment) })
	}
	subagents := map[string][]string{}
	ids = slices.DeleteFunc(ids, func(id string) bool {
		owner := l.ownerOf(id)
		if owner != id {
			subagents[owner] = append(subagents[owner], id)
		}
		return owner != id
	})

	titles := l.titles()
	running := runningSessions(l.absolute(locksDir))
	l.Sessions = make([]sessions.Listed, 0, len(ids))
	for _, id := range ids {
		listed := l.session(id, subagents[id])
		listed.Title = titles[id]
		listed.Running = running[id]
		l.Sessions = append(l.Sessions, listed)
	}
	return l.Listing
}

func (l *lister) absolute(name string) string { return filepath.Join(l.DataDir, name) }

// walk finds the rollouts in a folder, and in those up to some levels below it.
func (l *lister) walk(folder string, depth int) {
	l.Watch = append(l.Watch, l.absolute(folder))
	dir, err := disk.OpenDir(l.absolute(folder))
	var names []string
	if err == nil {
		defer dir.Close()
		names, err = dir.Names()
	}
	if err != nil && !disk.IsMissing(err) {
		l.Problems = append(l.Problems, err)
	}
	slices.Sort(names) // A plain file then comes before its packed copy.
	for _, name := range names {
		r := rollout{path: folder + "/" + name, stamp: dir.Stamp(name)}
		r.id, r.segment = idsInName(name)
		switch {
		case r.stamp.Kind == disk.Directory && depth > 0:
			l.walk(r.path, depth-1)
		case r.stamp.Kind == disk.Regular && r.id != "" && l.byName[r.name()] == nil:
			l.byName[r.name()] = &r
		}
	}
}

// ownerOf returns the session that a subagent works for, however indirectly. One that has none is its own.
func (l *lister) ownerOf(id string) string {
	owner := id
	for range len(l.bySession) {
		parent := l.bySession[owner][0].parent
		if l.bySession[parent] == nil {
			return owner
		}
		owner = parent
	}
	return id
}

func (l *lister) session(id string, subagents []string) sessions.Listed {
	own := l.ownParts(id)
	parts, problem := l.inheritedParts(own[0].rollout)
	parts = append(parts, own...)
	for _, p := range own[1:] {
		if p.base.thread != "" && l.byName[p.base.thread] == nil {
			problem = cmp.Or(problem, missingBase(p.base.thread))
		}
	}

	files := &source{dataDir: l.DataDir, transcripts: [][]part{parts}}
	listed := sessions.Listed{ID: id, Transcript: stateOf(parts), Source: files}
	listed.Folder = listed.Transcript.Name
	listed.Transcript.Name = ""
	for _, subagent := range subagents {
		parts := l.ownParts(subagent)
		files.transcripts = append(files.transcripts, parts)
		listed.Files = append(listed.Files, stateOf(parts))
	}
	for _, p := range slices.Concat(files.transcripts...) {
		problem = cmp.Or(problem, p.damage)
	}
	listed.Problem = problem
	return listed
}

func (l *lister) ownParts(id string) (parts []part) {
	for _, r := range l.bySession[id] {
		parts = append(parts, part{rollout: r})
	}
	return parts
}

// inheritedParts returns what comes before a fork's first rollout, as far back as that can be followed.
func (l *lister) inheritedParts(first *rollout) (parts []part, problem string) {
	for r := first; r.base.thread != ""; {
		base := l.byName[r.base.thread]
		switch {
		case base == nil:
			return parts, missingBase(r.base.thread)
		case base.id == first.id || slices.ContainsFunc(parts, func(p part) bool { return p.rollout == base }):
			return parts, "its earlier turns cannot all be found: the files that should have them point at each other"
		case !base.isPacked() && base.stamp.Size < r.base.endOffset:
			problem = "its earlier turns are in " + path.Base(base.path) + ", which has been shortened, so Codex cannot resume it"
		}
		parts = slices.Insert(parts, 0, part{rollout: base, upTo: &r.base})
		r = base
	}
	return parts, problem
}

func missingBase(thread string) string {
	const longestID = 64
	return "its earlier turns are missing: the file of " + text.OneLine(thread, longestID) + " is gone, so Codex cannot resume it"
}

// stateOf describes the transcript that some parts make up.
func stateOf(parts []part) sessions.ListedFile {
	last := parts[len(parts)-1]
	state := sessions.ListedFile{Name: last.path, Stamp: last.stamp}
	if len(parts) == 1 && !last.isPacked() {
		return state
	}
	var key strings.Builder
	for _, p := range parts[:len(parts)-1] {
		length := p.stamp.Size
		if p.upTo != nil { // What the other session adds later does not matter.
			length = min(length, p.upTo.endOffset)
		} else {
			state.Stamp.Size += length // The session takes up the space of all its segments.
		}
		fmt.Fprintln(&key, p.path, p.stamp.Inode, length, p.damage)
	}
	state.ContentKey = text.Hash(key.String()) | 1
	return state
}

// titles reads the index, in which the last line for a session wins.
func (l *lister) titles() map[string]string {
	stamp := disk.StampOf(l.absolute(titleIndex))
	if stamp.Kind == disk.Missing {
		return nil
	}
	pairs, err := l.Memo.Recall(titleIndex, stamp, l.readTitles)
	if err != nil {
		l.Problems = append(l.Problems, err)
	}
	titles := make(map[string]string, len(pairs)/2)
	for i := 1; i < len(pairs); i += 2 {
		titles[pairs[i-1]] = pairs[i]
	}
	return titles
}

// readTitles returns ids and titles by turns.
func (l *lister) readTitles() (pairs []string, err error) {
	f, err := disk.Open(l.absolute(titleIndex))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var r record
	err = sessions.Lines(f, 0, f.Size(), func(line sessions.Line) error {
		r.each(line.Text, func() {
			title := text.OneLine(sessions.MaskedStart(r.get("thread_name").Text()), sessions.MaxCustomTitle)
			pairs = append(pairs, r.get("id").TextCopy(), strings.Clone(title))
		})
		return nil
	})
	return pairs, err
}
