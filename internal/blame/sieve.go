package blame

import (
	"slices"
	"strings"
)

// sieve picks the edits that can bear on a question: those to a file with one of its names, and those that wrote one of its lines.
type sieve struct {
	names map[string]bool
	// lines has the keys of the telling lines, and filter is a quicker test for most others.
	lines  map[fingerprint]bool
	filter keyFilter
}

func newSieve(question Question) *sieve {
	s := &sieve{names: map[string]bool{}, lines: map[fingerprint]bool{}}
	for i := range question.Files {
		t := newTarget(&question.Files[i])
		for _, name := range t.baseNames() {
			s.names[name] = true
		}
		for _, line := range t.lines {
			if line.fingerprint.has(telling) {
				s.lines[line.fingerprint.key()] = true
				s.filter.add(line.fingerprint.key())
			}
		}
	}
	return s
}

// apply returns copies of the edits that pass, since the strings of a decoded row keep all of the row in memory.
func (s *sieve) apply(all sessionEdits) sessionEdits {
	passed := sessionEdits{revision: all.revision}
	for _, e := range all.edits {
		if s.names[baseName(all.paths[e.path])] || s.hasAnyOf(e.written) {
			e.transcript = strings.Clone(e.transcript)
			e.written = fingerprints(strings.Clone(string(e.written)))
			e.removed = fingerprints(strings.Clone(string(e.removed)))
			passed.edits = append(passed.edits, e)
		}
	}
	if passed.edits == nil {
		return passed
	}
	for _, path := range all.paths {
		passed.paths = append(passed.paths, strings.Clone(path))
	}
	return passed
}

func (s *sieve) hasAnyOf(lines fingerprints) bool {
	for i := range lines.count() {
		if key := lines.at(i).key(); s.filter.mayHave(key) && s.lines[key] {
			return true
		}
	}
	return false
}

// baseNames lists the names that the file has and had, without their folders.
func (t *target) baseNames() (names []string) {
	for _, file := range append([]string{t.Path}, t.EarlierPaths...) {
		if name := baseName(file); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
