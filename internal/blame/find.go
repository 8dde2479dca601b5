package blame

import (
	"context"
	"path"
	"slices"

	"ccs/internal/catalog"
)

// Answer says which sessions wrote the question's lines. The snapshot should list every session, since the index drops the others.
func (q *Inquiry) Answer(ctx context.Context, snapshot catalog.Snapshot) (Answer, error) {
	question := q.question
	m := matcher{
		question:  question,
		sessions:  q.update(ctx, snapshot),
		namesWith: map[fingerprint][]string{},
		takenOut:  map[fingerprint]bool{},
		checkouts: newCheckouts(question),
	}
	for i := range question.Files {
		t := newTarget(&question.Files[i])
		m.targets = append(m.targets, t)
		for key := range t.removals {
			m.takenOut[key] = true
		}
	}
	m.placeEdits()
	elsewhere := m.scanAllEdits()
	for _, t := range m.targets {
		if err := ctx.Err(); err != nil {
			return Answer{}, err
		}
		m.claimAtPath(t)
		m.claimFromElsewhere(t, elsewhere[t])
	}
	answer := m.answer()
	for _, s := range m.sessions {
		if s.problem != nil {
			answer.Problems = append(answer.Problems, s.problem)
		}
	}
	return answer, ctx.Err()
}

// matcher answers one question.
type matcher struct {
	question Question
	sessions []*indexedSession
	// targets is in step with the question's files.
	targets   []*target
	checkouts checkouts
	// takenOut has the lines that the commit removed, from any file.
	takenOut map[fingerprint]bool
	// namesWith has, for a line of the question, some names of the files to which any session wrote it.
	namesWith map[fingerprint][]string
}

// placeEdits gives each target the edits that were made at its path.
func (m *matcher) placeEdits() {
	byName := map[string][]*target{}
	for _, t := range m.targets {
		for _, name := range t.baseNames() {
			byName[name] = append(byName[name], t)
		}
	}
	for _, s := range m.sessions {
		for i, file := range s.paths {
			for _, t := range byName[baseName(file)] {
				t.addEdits(s, i)
			}
		}
	}
}

func (t *target) addEdits(s *indexedSession, file int) {
	match, root := t.compare(s.paths[file])
	if match == otherPath {
		return
	}
	for i := range s.edits {
		if s.edits[i].path == file {
			t.edits = append(t.edits, placedEdit{edit: &s.edits[i], by: s, match: match, root: root})
		}
	}
}

// scanAllEdits fills in namesWith, and returns for each target the edits that wrote any of its lines, wherever.
func (m *matcher) scanAllEdits() map[*target][]placedEdit {
	targetsWith := map[fingerprint][]*target{}
	for _, t := range m.targets {
		for _, line := range t.lines {
			if key := line.fingerprint.key(); line.fingerprint.has(telling) && !slices.Contains(targetsWith[key], t) {
				targetsWith[key] = append(targetsWith[key], t)
			}
		}
	}
	found := map[*target][]placedEdit{}
	for _, s := range m.sessions {
		for i := range s.edits {
			m.scanEdit(placedEdit{edit: &s.edits[i], by: s}, targetsWith, found)
		}
	}
	return found
}

func (m *matcher) scanEdit(e placedEdit, targetsWith map[fingerprint][]*target, found map[*target][]placedEdit) {
	const mostNames = 8
	for i := range e.written.count() {
		key := e.written.at(i).key()
		if targetsWith[key] == nil {
			continue
		}
		name := path.Base(e.by.paths[e.path])
		if names := m.namesWith[key]; len(names) < mostNames && !slices.Contains(names, name) {
			m.namesWith[key] = append(names, name)
		}
		for _, t := range targetsWith[key] {
			if edits := found[t]; len(edits) == 0 || edits[len(edits)-1].edit != e.edit {
				found[t] = append(edits, e)
			}
		}
	}
}

func (m *matcher) claimAtPath(t *target) {
	anchors := t.anchors()
	for _, e := range t.edits {
		m.claimRuns(t, e, anchors)
		m.claimRemovals(t, e)
	}
}

func (m *matcher) claimRemovals(t *target, e placedEdit) {
	if timingOf(e.time, m.question.Commit) == tooLate {
		return
	}
	for i := range e.removed.count() {
		key := e.removed.at(i)
		best, isRemoved := t.removals[key]
		if !isRemoved {
			continue
		}
		c := claim{placedEdit: e, weight: float64(key.length())}
		if best == nil || m.compareClaims(&c, best, m.question.Commit) > 0 {
			t.removals[key] = &c
		}
	}
}

// claimFromElsewhere finds code that was written to another file and then moved, as when a file is renamed before its first commit.
func (m *matcher) claimFromElsewhere(t *target, edits []placedEdit) {
	anchors := map[fingerprint][]int{}
	for _, line := range t.lines {
		if key := line.fingerprint.key(); line.fingerprint.has(telling) {
			anchors[key] = append(anchors[key], line.start)
		}
	}
	for _, e := range edits {
		if match, _ := t.compare(e.by.paths[e.path]); match == otherPath {
			m.claimRuns(t, e, anchors)
		}
	}
}
