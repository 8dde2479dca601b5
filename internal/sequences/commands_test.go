package sequences

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "ccs/internal/fixture"
)

// This file has the user's commands, and what each one promises.

// noteSaved takes all that is in the live files of these sessions for saved.
func (m *machine) noteSaved(before map[string]words) {
	for id, found := range before {
		for word := range found {
			if m.saved[word] == "" && m.scrubs[word] == nil {
				m.saved[word] = id
			}
		}
	}
}

// liveWords is by session. It leaves out a line that is torn or has NULs in it, which is only kept as a partial version.
func (m *machine) liveWords(ids ...string) map[string]words {
	byID := map[string]words{}
	for _, id := range ids {
		byID[id] = words{}
		for _, path := range m.liveFiles(id) {
			for line := range strings.Lines(string(m.read(path))) {
				if json.Valid([]byte(line)) {
					byID[id].add(wordsIn([]byte(line)))
				}
			}
		}
	}
	return byID
}

// onSession runs an action on one of the machine's sessions.
func onSession(action func(m *machine, id string)) func(*machine) {
	return func(m *machine) {
		if id, ok := pick(m.world, m.ids()); ok {
			action(m, id)
		}
	}
}

func (m *machine) save(id string) {
	live := m.liveWords(id)
	if m.run("save", id).ok {
		m.noteSaved(live)
	}
}

func (m *machine) saveAll() {
	live := m.liveWords(m.ids()...)
	if m.run("import").ok {
		m.noteSaved(live)
	}
}

func (m *machine) sync(flags ...string) result {
	args := append([]string{"sync", m.remote, "--yes"}, flags...)
	for _, other := range m.machines {
		if other != m {
			args = append(args, "--map", other.home+"="+m.home)
		}
	}
	live := m.liveWords(m.ids()...)
	onRemote := m.wordsOfFiles(filesBelow(m.remote))
	r := m.run(args...)
	if r.ok {
		m.noteSaved(live)
		m.checkRemoteHasNothingScrubbed(r, onRemote)
	}
	for id, purges := range m.purges {
		for _, p := range purges {
			if p.on == m && r.ok {
				p.synced, m.namedOnRemote[id] = true, false
			}
		}
		if strings.Contains(r.output, id+" still stays") || strings.Contains(r.output, id+" was purged on another machine, but") {
			m.namedOnRemote[id] = true
		}
	}
	return r
}

func (m *machine) move(id string) {
	for _, name := range []string{"one", "two"} {
		r := m.try("move", id, "--to", filepath.Join(m.home, name))
		if r.ok || m.wounded == m {
			return
		}
		if !strings.Contains(r.output, "is already in") {
			m.fail("the move failed:\n%s", r.output)
		}
	}
}

// savedWordsOf lists the words of a session that any reader must see.
func (m *machine) savedWordsOf(id string) words {
	found := words{}
	for word, owner := range m.saved {
		if owner == id && !m.superseded[word] && !m.mayBeDeleted[id] && m.wounded != m {
			found[word] = true
		}
	}
	return found
}

func (m *machine) fork(id string) {
	if len(m.ids()) >= mostSessions {
		return
	}
	before := m.ids()
	r := m.try("fork", id)
	if !r.ok && !strings.Contains(r.output, "no messages") && !strings.Contains(r.output, "damaged") && m.wounded != m {
		m.fail("the fork failed:\n%s", r.output)
	}
	for _, fork := range m.ids() {
		if !slices.Contains(before, fork) {
			m.require(m.savedWordsOf(id), m.wordsOfFiles(m.liveFiles(fork)), "in the fork")
		}
	}
}

func (m *machine) rename(id string) { m.run("rename", id, fmt.Sprint("Title ", m.random.IntN(1000))) }
func (m *machine) tag(id string)    { m.run("tag", id, fmt.Sprint("tag", m.random.IntN(3))) }

func (m *machine) restore(id string) {
	r := m.try("restore", id)
	if !r.ok && !strings.Contains(r.output, "was never saved") && m.wounded != m {
		m.fail("the restore failed:\n%s", r.output)
	}
	m.require(m.savedWordsOf(id), m.wordsOfFiles(m.liveFiles(id)), "live after a restore")
}

// resume requires every saved record in the live file. A slimmed one may stay so.
func (m *machine) resume(id string) {
	r := m.try("resume", id, "--here")
	if !r.ok && strings.Contains(r.output, "no longer exists") || m.wounded == m {
		return
	}
	if !r.ok {
		m.fail("the resume failed:\n%s", r.output)
	}
	if live := m.read(m.transcriptOf(id)); !strings.Contains(string(live), "[cut]") {
		missing := m.savedWordsOf(id)
		for word := range wordsIn([]byte(m.quietly("export", id, "--no-redact").output)) {
			if missing[word] && !strings.Contains(string(live), word) {
				m.fail("%s was resumed without %s", id, word)
			}
		}
	}
}

func (m *machine) search(id string) {
	said := wordsIn([]byte(m.quietly("export", id, "--no-redact").output))
	word, _ := pick(m.world, slices.Sorted(maps.Keys(said)))
	if word != "" && !strings.Contains(m.run("search", word, "--json").output, id) {
		m.fail("a search for %s misses %s", word, id)
	}
}

func (m *machine) remove(id string) {
	m.mayBeDeleted[id] = true
	m.run("delete", id)
}

func (m *machine) undelete() {
	present := m.ids()
	deleted := slices.DeleteFunc(slices.Sorted(maps.Keys(m.mayBeDeleted)), func(id string) bool { return slices.Contains(present, id) })
	id, ok := pick(m.world, deleted)
	if ok {
		m.try("restore", id)
	}
}

// undo may refuse an entry, but not the same one twice.
func (m *machine) undo() {
	before := m.ids()
	first := m.try("undo")
	if !first.ok && !strings.Contains(first.output, "nothing to undo") && m.try("undo") == first {
		m.fail("undo is stuck:\n%s", first.output)
	}
	for _, id := range before {
		if !slices.Contains(m.ids(), id) {
			m.mayBeDeleted[id] = true
		}
	}
}

// cleanEmpty may take only sessions of which no turn was saved.
func (m *machine) cleanEmpty() {
	savedTurns := map[string]words{}
	for _, id := range m.ids() {
		savedTurns[id] = m.wordsOfFiles(m.glob("ccs/archive/packs/" + id + ".*.jsonl.zst"))
	}
	m.run("clean", "--empty")
	for id, turns := range savedTurns {
		if slices.Contains(m.ids(), id) {
			continue
		}
		m.mayBeDeleted[id] = true
		for word := range turns {
			if m.saved[word] == id && m.wounded != m {
				m.fail("clean took %s for empty, though it says %s", id, word)
			}
		}
	}
}

func (m *machine) purge(id string) {
	own := slices.Concat(m.liveFiles(id), m.glob("ccs/archive/packs/"+id+".*"))
	p := &purge{on: m, words: m.wordsOfFiles(own)}
	m.mayBeDeleted[id] = true
	if !m.run("delete", id).ok {
		return
	}
	r := m.run("purge", id, "--yes")
	if !r.ok {
		return
	}
	p.forkNamed = strings.Contains(r.output, "still holds")
	m.purges[id] = append(m.purges[id], p)
	delete(m.mayBeDeleted, id)
	for word, owner := range m.saved {
		if owner == id {
			delete(m.saved, word)
		}
	}
	if left := m.findAny(p.words, filesBelow(m.home)); left != "" && !p.forkNamed {
		m.fail("the purge of %s left %s", id, left)
	}
}

// carry takes a session to another machine in a bundle.
func (m *machine) carry(id string) {
	to, _ := pick(m.world, m.machines)
	bundle := filepath.Join(m.root, "carried.ccs")
	if to == m || len(to.ids()) >= mostSessions || !m.run("export", id, "--format", "bundle", "--output", bundle, "--force").ok {
		return
	}
	if to.run("import", bundle, "--map", m.home+"="+to.home).ok {
		delete(m.purges, id) // The user has brought it back.
		to.noteImport(bundle)
	}
	Must(m.t, os.Remove(bundle))
}

// dropByRetention is the user's own choice to lose the archive here. The remote must lose nothing by it.
func (m *machine) dropByRetention() {
	if m.wounded != nil || m.remoteIsWounded {
		return
	}
	m.sync()
	packs := filepath.Join(m.remote, "ccs-sync", "packs")
	before := m.wordsOfFiles(filesBelow(packs))
	m.run("settings", "storage_cap", "1B", "--yes")
	clear(m.saved)
	m.run("settings", "storage_cap", "none")
	m.sync()
	m.require(before, m.wordsOfFiles(filesBelow(packs)), "on the remote after retention")
}

// heal is what a user does about damage: sync, and have doctor repair.
func (m *machine) heal() {
	if m.remoteIsWounded {
		for range 2 {
			for _, one := range m.machines {
				one.sync()
			}
		}
		// A request to send a file again may still be open, and no machine may have it any more.
		m.remoteIsWounded = slices.ContainsFunc(m.machines, func(one *machine) bool { return !one.sync().ok })
	}
	if hurt := m.wounded; hurt != nil {
		hurt.forgetWhatIsGone()
		hurt.sync()
		if strings.Contains(hurt.run("doctor", "--repair").output, "is lost") {
			// Where the only whole copy is gone for good, a word can be left only in an earlier version.
			m.superseded.add(hurt.inDamagedFile)
		}
		hurt.sync()
		if id := idOf(hurt.damagedFile); hurt.mayBeDeleted[id] && !slices.Contains(hurt.ids(), id) {
			m.damagedUnnoticed = append(m.damagedUnnoticed, filepath.Base(hurt.damagedFile))
		}
		m.wounded = nil
	}
}
