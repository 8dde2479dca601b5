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
	// Purged is set if the session was erased for good. A sync then erases it on the remote too.
	Purged bool `json:"purged,omitempty"`
	// Turns identifies the turns that were purged, so that a sync can tell them from newer work on other machines.
	Turns Turns `json:"turns,omitempty"`
	// Expired is set if retention dropped the session, and not the user. It comes back if it is continued on another machine.
	Expired bool `json:"expired,omitempty"`
}

// Turns is a hash of the uuid of each of a session's turns, in eight bytes each. It holds nothing that was said.
type Turns []byte

const turnHashBytes = 8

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
	for ; len(t) >= turnHashBytes; t = t[turnHashBytes:] {
		set[binary.BigEndian.Uint64(t)] = true
	}
	return set
}

// TombstoneFile returns the path of a session's tombstone. It is named by a hash, so that not even the ID of a purged session is left.
func TombstoneFile(id string) string {
	return fmt.Sprintf("%s/%x.json", TombstonesDir, sha256.Sum256([]byte(id)))
}

// Encode gives the file's content.
func (t Tombstone) Encode() string {
	t.Version = Version
	t.DeletedAt = t.DeletedAt.UTC().Truncate(time.Second)
	data, _ := disk.EncodeJSON(t) // It holds nothing that JSON cannot.
	return string(data)
}

// LoadTombstone reads a session's tombstone. It is zero if the session was never deleted, or if the file cannot be read.
func LoadTombstone(home claude.Home, id string) Tombstone {
	return LoadTombstoneFile(home, TombstoneFile(id))
}

// LoadTombstoneFile is LoadTombstone for a session whose id is no longer known.
func LoadTombstoneFile(home claude.Home, name string) (t Tombstone) {
	if err := disk.ReadJSON(home.Path(name), Version, &t); err != nil {
		return Tombstone{}
	}
	return t
}

// SaveTombstone writes a tombstone durably. Call it under the lock.
func SaveTombstone(fsys disk.FS, home claude.Home, id string, t Tombstone) error {
	if err := disk.MkdirAll(fsys, home.Path(TombstonesDir)); err != nil {
		return err
	}
	return disk.WriteFile(fsys, home.Path(TombstoneFile(id)), []byte(t.Encode()))
}
