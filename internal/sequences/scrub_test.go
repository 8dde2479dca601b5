package sequences

import (
	"maps"
	"slices"
	"strings"
)

// Each scrub costs every later save and sync a slow hash or two.
const mostScrubs = 2

// scrubbing is one word's scrub.
type scrubbing struct {
	on *machine
	// isKey is set for a word that cannot be guessed. The record of any other reaches the remote only once that has held the word.
	isKey bool
	// shared is set once the remote must have the record, and imported once a bundle has brought that machine the word again.
	shared, imported bool
}

// scrub takes a word that any machine has saved, which this one need not have.
func (m *machine) scrub() {
	owner, _ := pick(m.world, m.machines)
	word, ok := pick(m.world, slices.Sorted(maps.Keys(owner.saved)))
	if !ok || len(m.scrubs) >= mostScrubs || m.wounded == m {
		return
	}
	r := m.withInput(word, "scrub", "--stdin", "--yes")
	m.note("%s: scrubs %s", m.name, word)
	if !r.ok {
		m.fail("the scrub failed:\n%s", r.output)
	}
	m.scrubs[word] = &scrubbing{on: m, isKey: strings.HasSuffix(word, keyEnding)}
	for _, each := range m.machines {
		delete(each.saved, word)
	}
	files := slices.DeleteFunc(filesBelow(m.home), func(path string) bool { return strings.Contains(path, "file-history") })
	if left := m.findAny(words{word: true}, files); left != "" {
		m.fail("the scrub left %s", left)
	}
}

// checkArchiveHasNothingScrubbed is for the machine that ran a scrub. The others keep the word in their backups.
func (m *machine) checkArchiveHasNothingScrubbed() {
	gone := words{}
	for word, s := range m.scrubs {
		gone[word] = s.on == m && !s.imported
	}
	if left := m.findAny(gone, filesBelow(m.path("ccs", "archive"))); left != "" && m.wounded != m {
		m.fail("the scrubbed %s is back", left)
	}
}

// checkRemoteHasNothingScrubbed follows a sync that worked. before is what the remote held at its start.
func (m *machine) checkRemoteHasNothingScrubbed(sync result, before words) {
	gone := words{}
	for word, s := range m.scrubs {
		s.shared = s.shared || s.on == m && (s.isKey || before[word])
		gone[word] = s.shared || s.on == m
	}
	unnamed := slices.DeleteFunc(filesBelow(m.remote), func(path string) bool { return strings.Contains(sync.output, path) })
	if left := m.findAny(gone, unnamed); left != "" {
		m.fail("%s synced, and did not name the scrubbed %s", m.name, left)
	}
}

// noteImport allows for the scrubbed words that the user has brought back in a bundle.
func (m *machine) noteImport(bundle string) {
	for word := range m.wordsOf(bundle) {
		if s := m.scrubs[word]; s != nil && s.on == m {
			s.imported = true
		}
	}
}
