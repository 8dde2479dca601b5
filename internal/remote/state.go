package remote

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// state is what this machine knows of one remote. Without it a sync only has to compare more.
type state struct {
	Version int      `json:"version"`
	Markers []string `json:"markers"`
	// Strangers is a hash of the files that ccs did not write, as they were last reported.
	Strangers string `json:"strangers,omitempty"`
	// Scrubs is a hash of the records of scrubs at the last sync. Searched has a hash of the name and size of each file
	// on the remote that is known to hold none of their texts.
	Scrubs   string   `json:"scrubs,omitempty"`
	Searched []string `json:"searched,omitempty"`
	// Sessions is keyed by the hash of an id, so that it names no purged session.
	Sessions map[string]*sessionState `json:"sessions"`
}

// sessionState is what this machine remembers of one session from its last sync. Heads are named by their hashes.
type sessionState struct {
	// MergedHeads are the heads whose lines the local session has.
	MergedHeads []string `json:"covers,omitempty"`
	// ForkedHeads are the heads that went into forks instead, and Forks the ids of those forks.
	ForkedHeads []string `json:"forked,omitempty"`
	Forks       []string `json:"forks,omitempty"`
	// Epoch is the local manifest's. Once that has another, lines may have been lost, and MergedHeads cannot be trusted.
	Epoch string `json:"epoch,omitempty"`

	// Head is the last head that was equal to the local session. A fork that was never sent has none.
	Head string `json:"head,omitempty"`
	// Fingerprint is the local session's when it last had nothing to send.
	Fingerprint uint64 `json:"mark,omitempty"`
	// PackSizes has the sizes of Head's packs, by their names without the id.
	PackSizes map[string]int64 `json:"packs,omitempty"`
	// Files has the files of the last such head, by their names in the manifest.
	Files map[string]sentFile `json:"files,omitempty"`
	// TitleHash and LabelledAt (in microseconds) are Head's. They show which side has changed the title or the labels since.
	TitleHash  uint64 `json:"title,omitempty"`
	LabelledAt int64  `json:"labelledAt,omitempty"`
	// LastActive is the latest activity that was synced, in milliseconds.
	LastActive int64 `json:"lastActive,omitempty"`

	// Overrides names the purge files in spite of which the session has been sent.
	Overrides []string `json:"overrides,omitempty"`
	// HeldBackFingerprint is the session's fingerprint when it was found to hold only what another machine purged.
	HeldBackFingerprint uint64 `json:"heldBack,omitempty"`
	// StayingDigest is a hash of the files that a purge has had to leave on the remote.
	StayingDigest string `json:"stays,omitempty"`
}

// knows reports whether a head has been merged, into the session or into a fork.
func (ss *sessionState) knows(hash string) bool {
	return slices.Contains(ss.MergedHeads, hash) || slices.Contains(ss.ForkedHeads, hash)
}

// setHead remembers the head that is equal to the local session now.
func (ss *sessionState) setHead(name headName, h head) {
	ss.Head = name.hash
	ss.TitleHash = text.Hash(h.Manifest.Title)
	ss.LabelledAt = h.Notes.LabelledAt.UnixMicro()
	ss.LastActive = max(ss.LastActive, name.lastActive)
	ss.Files = sentFilesOf(h.Manifest)
	ss.PackSizes = map[string]int64{}
	for _, pack := range wholePacks(h.Manifest) {
		ss.PackSizes[strings.TrimPrefix(pack.Name, name.id)] = pack.Size()
	}
}

// forgetHeads makes the sync fetch and compare every head of the session again.
func (ss *sessionState) forgetHeads(epoch string) {
	ss.MergedHeads = nil
	ss.Head = ""
	ss.Fingerprint = 0
	ss.PackSizes = nil
	ss.Epoch = epoch
}

// wholePacks lists a manifest's packs, without those that it knows to be lost.
func wholePacks(m *archive.Manifest) []*archive.Pack {
	return slices.DeleteFunc(slices.Clone(m.Packs), func(pack *archive.Pack) bool { return pack.Lost })
}

// union returns the strings of both lists, sorted and without repeats.
func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// withAdded is union for a list that is sorted already and one more string. It reuses the list.
func withAdded(sorted []string, item string) []string {
	i, found := slices.BinarySearch(sorted, item)
	if found {
		return sorted
	}
	return slices.Insert(sorted, i, item)
}

// fingerprintOf hashes all that is shared of a session: its title, labels, saved files and summary.
func fingerprintOf(s *sessions.Session) uint64 {
	return text.Hash(s.Title+"\x00"+strings.Join(s.Tags, " ")+strconv.FormatBool(s.Pinned)) + s.SavedKey + s.SummaryKey
}

func stateFile(home claude.Home, address Address) string {
	return home.Path(stateDir, hashOf(string(address))+".json")
}

// Known reports whether this data dir has synced with a remote before.
func Known(home claude.Home, address Address) bool { return disk.Exists(stateFile(home, address)) }

func (s *Sync) saveState() error {
	if s.dryRun {
		return nil
	}
	s.state.Version = Version
	data, _ := json.Marshal(s.state) // It holds nothing that JSON cannot.
	return disk.WriteFile(s.engine.FS, stateFile(s.engine.Home, s.address), data)
}

// stateOf returns a session's state. For one that was never synced it returns an empty state, which is not stored.
func (s *Sync) stateOf(id string) *sessionState {
	if ss := s.state.Sessions[hashOf(id)]; ss != nil {
		return ss
	}
	return new(sessionState)
}

// stateToUpdate is like stateOf, but stores a new state, so that changes to it are saved.
func (s *Sync) stateToUpdate(id string) *sessionState {
	ss := s.stateOf(id)
	s.state.Sessions[hashOf(id)] = ss
	return ss
}
