package sequences

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	_ "ccs/internal/cli" // The test builds the binary itself. Without this, go test would reuse a result after the code has changed.
	. "ccs/internal/fixture"
)

const (
	stepsPerSeed = 250
	// Few sessions make the actions meet.
	mostSessions = 5
)

var binary = os.Getenv("CCS_SEQUENCE_BINARY")

var actions = []struct {
	weight int
	do     func(*machine)
}{
	{4, (*machine).startSession},
	{14, (*machine).goOn},
	{8, (*machine).writeSideFile},
	{4, (*machine).cleanUp},
	{3, (*machine).cleanUpOpenSession},
	{4, (*machine).spoilLiveFile},
	{3, (*machine).damageStoredFile},
	{1, (*machine).damageRemoteFile},
	{2, (*machine).litter},
	{2, (*machine).syncWhileAFileIsLate},

	{10, onSession((*machine).save)},
	{3, (*machine).saveAll},
	{12, func(m *machine) { m.sync() }},
	{1, func(m *machine) { m.sync("--afresh") }},
	{3, onSession((*machine).move)},
	{1, onSession((*machine).fork)},
	{2, onSession((*machine).rename)},
	{2, onSession((*machine).tag)},
	{4, onSession((*machine).restore)},
	{4, onSession((*machine).resume)},
	{2, onSession((*machine).search)},
	{2, onSession((*machine).remove)},
	{2, (*machine).undelete},
	{4, (*machine).undo},
	{1, (*machine).cleanEmpty},
	{2, onSession((*machine).purge)},
	{1, onSession((*machine).carry)},
	{2, (*machine).scrub},
	{1, (*machine).dropByRetention},
	{5, (*machine).heal},
}

func TestNothingSavedIsLostAndNothingPurgedStays(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for the client is a shell script")
	}
	if binary == "" {
		binary = filepath.Join(t.TempDir(), "ccs")
		t.Cleanup(func() { binary = "" })
		if output, err := exec.Command("go", "build", "-o", binary, "ccs").CombinedOutput(); err != nil {
			t.Fatal(string(output), err)
		}
	}
	var weighted []func(*machine)
	for _, action := range actions {
		weighted = append(weighted, slices.Repeat([]func(*machine){action.do}, action.weight)...)
	}

	seeds, _ := strconv.Atoi(os.Getenv("CCS_SEQUENCE_SEEDS"))
	for seed := range cmp.Or(seeds, Effort(2, 8)) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, uint64(seed))
			for range stepsPerSeed {
				m, _ := pick(w, w.machines)
				action, _ := pick(w, weighted)
				action(m)
				m.checkNothingIsLost()
				m.checkArchiveHasNothingScrubbed()
				w.checkRemoteHasNothingPurged()
			}
			w.checkANewMachineGetsEverything()
		})
	}
}

// require fails unless every wanted word was found.
func (w *world) require(wanted, found words, where string) {
	w.t.Helper()
	for _, word := range slices.Sorted(maps.Keys(wanted)) {
		if !found[word] && w.scrubs[word] == nil {
			w.fail("%s is not %s", word, where)
		}
	}
}

// findAny names the first file that has one of the words, or is empty.
func (w *world) findAny(wanted words, files []string) string {
	for _, path := range files {
		for word := range w.wordsOf(path) {
			if wanted[word] {
				return word + " in " + path
			}
		}
	}
	return ""
}

// forgetWhatIsGone gives up on the words that only the damaged file had, or a live file that has since been spoiled.
func (m *machine) forgetWhatIsGone() {
	m.intact = m.wordsOfFiles(filesBelow(m.path("ccs", "archive", "packs")))
	live := m.liveWords(m.ids()...)
	for word, id := range m.saved {
		if !m.intact[word] && !live[id][word] {
			delete(m.saved, word)
		}
	}
}

// checkNothingMoreIsLost is for a machine with a damaged file. What was in its other packs must still be there.
func (m *machine) checkNothingMoreIsLost() {
	stored := m.wordsOfFiles(filesBelow(m.path("ccs", "archive"), m.path("backups")))
	for word, id := range m.saved {
		if m.intact[word] && !stored[word] {
			m.fail("%s had %s of %s in an intact pack, and no longer has it", m.name, word, id)
		}
	}
}

// everything is what a bundle of all the machine's sessions holds.
func (m *machine) everything() words {
	bundle := filepath.Join(m.root, "everything.ccs")
	r := m.quietly("export", "--all", "--format", "bundle", "--output", bundle, "--force")
	if !r.ok && strings.Contains(r.output, "no session passes") {
		return words{}
	}
	if !r.ok {
		m.fail("%s cannot export its sessions:\n%s", m.name, r.output)
	}
	return m.wordsOf(bundle)
}

// checkNothingIsLost has ccs give back each saved word. An earlier version, a deleted session and what a
// repair has yet to reach only have to be in the archive or in a backup.
func (m *machine) checkNothingIsLost() {
	if m.wounded == m {
		m.checkNothingMoreIsLost()
		return
	}
	stored := m.wordsOfFiles(filesBelow(m.path("ccs", "archive"), m.path("backups")))
	given := m.everything()
	for _, word := range slices.Sorted(maps.Keys(m.saved)) {
		id := m.saved[word]
		switch {
		case !stored[word]:
			m.fail("%s saved %s in %s, and no longer has it", m.name, word, id)
		case !given[word] && !m.superseded[word] && !m.mayBeDeleted[id]:
			m.fail("%s saved %s in %s, and does not give it back", m.name, word, id)
		}
	}
}

func (w *world) checkRemoteHasNothingPurged() {
	for id, purges := range w.purges {
		own := slices.DeleteFunc(filesBelow(w.remote), func(path string) bool { return !strings.Contains(path, id) })
		for _, p := range purges {
			if left := w.findAny(p.words, own); left != "" && p.synced && !w.namedOnRemote[id] {
				w.fail("%s purged %s and synced, and no sync has named %s", p.on.name, id, left)
			}
		}
	}
}

// checkANewMachineGetsEverything also requires that the machines come to rest.
func (w *world) checkANewMachineGetsEverything() {
	w.machines[0].heal()
	for round, busy := 0, true; busy; round++ {
		if round == 8 {
			w.fail("the machines never come to rest")
		}
		busy = false
		for _, m := range w.machines {
			output := m.sync().output
			busy = busy || !strings.Contains(output, "Sent 0 sessions") || !strings.Contains(output, "received 0 ")
		}
	}
	fresh := w.newMachine("fresh", 0)
	// Only a machine that fetches a file finds that it is damaged, and asks the others for it.
	w.remoteIsWounded = true
	for _, m := range slices.Concat([]*machine{fresh}, w.machines, []*machine{fresh}, w.machines) {
		m.sync()
	}
	fresh.sync()
	received := w.wordsOfFiles(filesBelow(fresh.path("ccs", "archive")))
	for _, m := range w.machines {
		wanted := words{}
		for word, id := range m.saved {
			if len(w.purges[id]) == 0 && !m.mayBeDeleted[id] {
				wanted[word] = true
			}
		}
		w.require(wanted, received, "on a new machine, though "+m.name+" saved it")
	}
}
