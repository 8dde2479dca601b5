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
	// Sessions is keyed by the hash of an id, so that it names no purged session.
	Sessions map[string]*record `json:"sessions"`
}

// record is a session at its last sync.
type record struct {
	// Covers has the hashes of the heads whose lines the session has, and Forked those that went to the Forks.
	Covers []string `json:"covers,omitempty"`
	Forked []string `json:"forked,omitempty"`
	Forks  []string `json:"forks,omitempty"`
	// Epoch is that of the manifest of which Covers is true.
	Epoch string `json:"epoch,omitempty"`

	// Head is the one that matched the session when that had Mark. A fork that only mirrors a head has none.
	Head string `json:"head,omitempty"`
	Mark uint64 `json:"mark,omitempty"`
	// Packs has the sizes of that head's packs, by their names without the id.
	Packs      map[string]int64 `json:"packs,omitempty"`
	Title      uint64           `json:"title,omitempty"`
	LabelledAt int64            `json:"labelledAt,omitempty"`
	LastActive int64            `json:"lastActive,omitempty"`

	// Overrides is as in a head. HeldBack is the session's mark when it was found to hold only what another machine purged.
	Overrides []string `json:"overrides,omitempty"`
	HeldBack  uint64   `json:"heldBack,omitempty"`
	// Stays is a hash of the names that a purge has had to leave on the remote.
	Stays string `json:"stays,omitempty"`
}

func (r *record) knows(hash string) bool {
	return slices.Contains(r.Covers, hash) || slices.Contains(r.Forked, hash)
}

// match notes the head that says what the session is now.
func (r *record) match(name headName, h head) {
	r.Head = name.hash
	r.Title = text.Hash(h.Manifest.Title)
	r.LabelledAt = h.Notes.LabelledAt.UnixMicro()
	r.LastActive = max(r.LastActive, name.lastActive)
	r.Packs = map[string]int64{}
	for _, pack := range wholePacks(h.Manifest) {
		r.Packs[strings.TrimPrefix(pack.Name, name.id)] = pack.Size()
	}
}

// startOver has every head of the session compared again.
func (r *record) startOver(epoch string) {
	r.Covers = nil
	r.Head = ""
	r.Mark = 0
	r.Packs = nil
	r.Epoch = epoch
}

func wholePacks(m *archive.Manifest) []*archive.Pack {
	return slices.DeleteFunc(slices.Clone(m.Packs), func(pack *archive.Pack) bool { return pack.Lost })
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// markOf changes with anything of a session that is shared.
func markOf(s *sessions.Session) uint64 {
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

// record returns an empty one, which is not stored, for a session that was never synced.
func (s *Sync) record(id string) *record {
	if r := s.state.Sessions[hashOf(id)]; r != nil {
		return r
	}
	return new(record)
}

// storedRecord is record for one that is about to be changed.
func (s *Sync) storedRecord(id string) *record {
	r := s.record(id)
	s.state.Sessions[hashOf(id)] = r
	return r
}
