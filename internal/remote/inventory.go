package remote

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ccs/internal/archive"
)

// The remote's layout. A name is never used for other content, so machines need no lock between them.
const (
	headsDir, packsDir = "heads", "packs"
	// An empty file here asks any machine that has the head or pack of the same name to send it again.
	wantedDir = "wanted"
	// A marker tells the remote from an empty mount point. Its name goes on with the format and a random id.
	markerPrefix = "format-"
	// A purge file's name goes on with the hash of an id. It says that the session's absence is no accident.
	purgedPrefix = "purged-"
	// The record of a scrub has this before the name that it has in a data dir.
	scrubbedPrefix = "scrubbed-"
	// A file has this prefix, and its machine's id, until it is whole.
	partPrefix = ".part."
)

// inventory is what is on a remote. Names are relative to ccs's folder there.
type inventory struct {
	// sizes has every file, and follows what this sync sends and erases.
	sizes map[string]int64
	// copies has, by the name of a head or a pack, the conflict copies that cloud clients made of it.
	copies map[string][]string
	// heads has those that are whole by their size, by id.
	heads   map[string][]headName
	markers []string
	// purges has the purge files, by the start of their names.
	purges map[string][]string
	// scrubs has the records of scrubs.
	scrubs []string
	// wanted has the heads and packs that some machine found damaged.
	wanted map[string]bool
	// uploaded has the files that this sync has sent.
	uploaded map[string]bool
	// parts are unfinished uploads, and strangers the files that ccs did not write.
	parts, strangers []string
}

func takeInventory(files listing) *inventory {
	inv := &inventory{
		sizes: make(map[string]int64, strings.Count(string(files), "\n")), copies: map[string][]string{},
		heads: map[string][]headName{}, purges: map[string][]string{}, wanted: map[string]bool{}, uploaded: map[string]bool{},
	}
	for name, size := range files.all {
		inv.sizes[name] = size
		inv.classify(name, size)
	}
	slices.Sort(inv.strangers)
	return inv
}

// classify adds one file of the remote to the lists that its name puts it in.
func (inv *inventory) classify(name string, size int64) {
	folder, file := path.Split(name)
	switch {
	case strings.HasPrefix(file, partPrefix) || strings.HasSuffix(file, ".partial"):
		inv.parts = append(inv.parts, name)
	case folder == "" && strings.HasPrefix(file, markerPrefix):
		inv.markers = append(inv.markers, name)
	case folder == "" && strings.HasPrefix(file, purgedPrefix) && len(file) >= len(purgeFilePrefix("")):
		start := file[:len(purgeFilePrefix(""))]
		inv.purges[start] = append(inv.purges[start], name)
	case strings.HasPrefix(name, scrubbedPrefix) && scrubRecordName().MatchString(name):
		inv.scrubs = append(inv.scrubs, name)
	case folder == wantedDir+"/":
		inv.wanted[originalOf(file)] = true
	case folder == packsDir+"/" && archive.OwnerOf(file) != "":
		// A pack under its own name needs only its entry in sizes.
	default:
		original := originalOf(file)
		if original != name {
			inv.strangers = append(inv.strangers, name)
			inv.copies[original] = append(inv.copies[original], name)
		}
		head, isHead := parseHeadName(strings.TrimPrefix(original, headsDir+"/"))
		if isHead && head.size == size && !slices.Contains(inv.heads[head.id], head) {
			inv.heads[head.id] = append(inv.heads[head.id], head)
		}
	}
}

// Cloud clients keep the start of a name when they copy a file, and add to it before or after the extension.
var (
	packStem = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^.~].*?\.\d{5,}-[a-z0-9]+\.(jsonl|tar)`) })
	headStem = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^.~].*?(\.\d+){3}\.[0-9a-f]{12}`) })
)

var scrubRecordName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + scrubbedPrefix + `[0-9a-f]{16}\.json$`) })

// originalOf gives the name of the head or pack that a file is, or is a copy of. It is empty for any other file.
func originalOf(file string) string {
	if _, isHead := parseHeadName(file); isHead {
		return headsDir + "/" + file
	}
	if stem := packStem().FindString(file); stem != "" {
		return packsDir + "/" + stem + ".zst"
	}
	if stem := headStem().FindString(file); stem != "" {
		return headsDir + "/" + stem + ".json"
	}
	return ""
}

// locate returns the file that holds a head or a pack of a size, which can be a conflict copy. It is empty if none does.
func (inv *inventory) locate(name string, size int64) string {
	for _, candidate := range append([]string{name}, inv.copies[name]...) {
		if have, found := inv.sizes[candidate]; found && have == size {
			return candidate
		}
	}
	return ""
}

// isIntact reports whether a head or a pack is there under its own name, whole as far as anyone knows.
func (inv *inventory) isIntact(name string, size int64) bool {
	have, found := inv.sizes[name]
	return found && have == size && (!inv.wanted[name] || inv.uploaded[name])
}

// byOwner groups the heads and packs that are under their own names, whole or not, by their session.
func (inv *inventory) byOwner() map[string][]string {
	owned := map[string][]string{}
	for name := range inv.sizes {
		folder, file := path.Split(name)
		id := ""
		if head, isHead := parseHeadName(file); isHead && folder == headsDir+"/" {
			id = head.id
		} else if folder == packsDir+"/" && !strings.HasPrefix(file, partPrefix) {
			id = archive.OwnerOf(file)
		}
		if id != "" {
			owned[id] = append(owned[id], name)
		}
	}
	return owned
}

func packPath(pack *archive.Pack) string { return packsDir + "/" + pack.Name }

// purgeFilePrefix is how the names of a session's purge files start.
func purgeFilePrefix(id string) string {
	return fmt.Sprintf("%s%x", purgedPrefix, sha256.Sum256([]byte(id)))
}
