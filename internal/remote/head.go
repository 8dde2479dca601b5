package remote

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/sessions/claude"
)

const largestHead = 64 << 20

// head is one machine's copy of a session at one time.
type head struct {
	Version  int               `json:"version"`
	Manifest *archive.Manifest `json:"manifest"`
	Notes    notes.Notes       `json:"notes"`
	// Machine is the sender's name.
	Machine string `json:"machine,omitempty"`
	// Ancestors has the hashes of the earlier heads whose lines are all in this one.
	Ancestors []string `json:"covers"`
	// Overrides names the purge files that the sender had seen. It sent the session in spite of them.
	Overrides []string `json:"overrides,omitempty"`
	// ScrubbedFrom has the hashes of the heads that differ from this one only by a scrub.
	ScrubbedFrom []string `json:"scrubbedFrom,omitempty"`
}

func (h head) descendsFrom(hash string) bool { return slices.Contains(h.Ancestors, hash) }

// headName is a head's file name, in its parts. It says enough to tell, from a listing alone, what is new and what was cut short.
type headName struct {
	id string
	// lastActive is in milliseconds, generation counts the ancestors, and size is the length of the file.
	lastActive, generation, size int64
	hash                         string
}

func (n headName) String() string {
	return fmt.Sprintf("%s.%d.%d.%d.%s.json", n.id, n.lastActive, n.generation, n.size, n.hash)
}

func (n headName) path() string { return headsDir + "/" + n.String() }

// compare puts a head after its ancestors, whatever the clocks said.
func (n headName) compare(other headName) int {
	return cmp.Or(
		cmp.Compare(n.generation, other.generation),
		cmp.Compare(n.lastActive, other.lastActive),
		strings.Compare(n.hash, other.hash),
	)
}

// parseHeadName is the reverse of String. It refuses any other spelling, such as that of a conflict copy.
func parseHeadName(name string) (n headName, ok bool) {
	const fieldsAfterID = 5
	fields := strings.Split(name, ".")
	idEnd := len(fields) - fieldsAfterID
	if idEnd < 1 {
		return n, false
	}
	// A number that does not parse is 0, and then the name does not come out the same.
	n.id = strings.Join(fields[:idEnd], ".")
	n.lastActive, _ = strconv.ParseInt(fields[idEnd], 10, 64)
	n.generation, _ = strconv.ParseInt(fields[idEnd+1], 10, 64)
	n.size, _ = strconv.ParseInt(fields[idEnd+2], 10, 64)
	n.hash = fields[idEnd+3]
	return n, claude.IsID(n.id) && n.size <= largestHead && len(n.hash) == hashLength && n.String() == name
}

const hashLength = 12

// hashOf is a short hash, in hex.
func hashOf[T string | []byte](data T) string {
	sum := sha256.Sum256([]byte(data))
	return hex.EncodeToString(sum[:hashLength/2])
}

// encode gives the head's file, and the name that goes with that content.
func (h head) encode() (headName, []byte) {
	h.Version, h.Manifest.Version = Version, archive.Version
	data, _ := json.Marshal(h) // It holds nothing that JSON cannot.
	name := headName{
		id: h.Manifest.ID, lastActive: max(h.Manifest.LastActiveAt.UnixMilli(), 0),
		generation: int64(len(h.Ancestors)), size: int64(len(data)), hash: hashOf(data),
	}
	return name, data
}

// readHead reads a head that was fetched, and checks it against its name.
func readHead(path string, name headName) (h head, err error) {
	data, err := disk.ReadSmall(path, largestHead)
	if err == nil && hashOf(data) != name.hash {
		err = fmt.Errorf("%w: it does not match its hash", disk.ErrDamaged)
	}
	if err == nil {
		err = disk.DecodeJSON(data, Version, &h)
	}
	switch {
	case err != nil:
	case h.Manifest == nil || h.Manifest.ID != name.id:
		err = errors.New("is of another session")
	case h.Manifest.Version > archive.Version || h.Notes.Version > notes.Version:
		err = errors.New("is from a later release; upgrade ccs")
	default:
		err = h.Manifest.Check()
	}
	if err != nil {
		return h, fmt.Errorf("the remote's %s/%s %w", headsDir, name, err)
	}
	h.Manifest.ForgetLiveFiles()
	return h, nil
}
