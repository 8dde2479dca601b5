package notes

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"time"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// Tombstone says that a session left this data dir on purpose, so that a sync does not bring it back.
type Tombstone struct {
	Version   int       `json:"version"`
	DeletedAt time.Time `json:"deletedAt"`
	// Purged is set once it was erased for good, which a sync carries out on the remote.
	Purged bool `json:"purged,omitempty"`
	// Turns tells what was purged from the newer work of other machines.
	Turns Turns `json:"turns,omitempty"`
	// Expired is set when only retention took it. It comes back if another machine goes on with it.
	Expired bool `json:"expired,omitempty"`
}

// Turns is a hash of the uuid of each of a session's turns, in eight bytes each. It holds nothing that was said.
type Turns []byte

// TurnsOf packs a set of hashes.
func TurnsOf(set map[uint64]bool) (turns Turns) {
	for _, hash := range slices.Sorted(maps.Keys(set)) {
		turns = binary.BigEndian.AppendUint64(turns, hash)
	}
	return turns
}

// Set is the reverse of TurnsOf.
func (t Turns) Set() map[uint64]bool {
	set := map[uint64]bool{}
	for ; len(t) >= 8; t = t[8:] {
		set[binary.BigEndian.Uint64(t)] = true
	}
	return set
}

// TombstoneFile is named by a hash, so that nothing of a purged session is left.
func TombstoneFile(id string) string {
	return fmt.Sprintf("%s/%x.json", TombstonesDir, sha256.Sum256([]byte(id)))
}

// Encode gives the file's content.
func (t Tombstone) Encode() string {
	t.Version, t.DeletedAt = Version, t.DeletedAt.UTC().Truncate(time.Second)
	data, _ := disk.EncodeJSON(t) // It holds nothing that JSON cannot.
	return string(data)
}

// LoadTombstone is zero for a session that was never deleted, or whose tombstone cannot be read.
func LoadTombstone(home claude.Home, id string) (t Tombstone) {
	if disk.ReadJSON(home.Path(TombstoneFile(id)), Version, &t) != nil {
		return Tombstone{}
	}
	return t
}

// SaveTombstone writes one durably. Call it under the lock.
func SaveTombstone(fsys disk.FS, home claude.Home, id string, t Tombstone) error {
	if err := disk.MkdirAll(fsys, home.Path(TombstonesDir)); err != nil {
		return err
	}
	return disk.WriteFile(fsys, home.Path(TombstoneFile(id)), []byte(t.Encode()))
}
