package archive

import (
	"crypto/rand"
	"errors"
	"path"
	"strconv"
	"strings"
	"sync/atomic"

	"ccs/internal/disk"
)

// Journal records which packs one write to the archive may leave behind if it fails.
// Only those are ever swept, so a pack whose manifest has gone missing is safe.
type Journal struct {
	// token starts the unique part of the name of each pack that this write creates.
	token string
	count atomic.Int64
	// noted has the other packs: those that the write places under a given name, or means to remove.
	noted []string
	save  func(text string) error
}

// StartJournal takes a function that stores the journal's text durably.
func StartJournal(save func(text string) error) (*Journal, error) {
	j := &Journal{token: strings.ToLower(rand.Text()[:7]), save: save}
	return j, save(j.text())
}

func (j *Journal) text() string { return j.token + "\n" + strings.Join(j.noted, "\n") }

func (j *Journal) uniqueName() string { return j.token + strconv.FormatInt(j.count.Add(1), 36) }

// Note records packs that can go if, after a failure, no manifest names them.
func (j *Journal) Note(packs []string) error {
	if len(packs) == 0 {
		return nil
	}
	j.noted = append(j.noted, packs...)
	return j.save(j.text())
}

// Sweep removes what the write with this journal text left over. Call it under the lock.
func (s Store) Sweep(journal string) error {
	if !disk.IsDir(s.Home.Path(ManifestsDir)) {
		return nil
	}
	listing, err := s.List()
	// A manifest that is gone must stay gone before its packs go.
	if err := errors.Join(err, s.FS.SyncDir(s.Home.Path(ManifestsDir))); err != nil {
		return err
	}
	for _, other := range listing.Others {
		if path.Dir(other) == ManifestsDir && strings.HasPrefix(path.Base(other), ".") && strings.HasSuffix(other, stagedSuffix) {
			err = errors.Join(err, disk.RemoveIfExists(s.FS, s.Home.Path(other)))
		}
	}
	return errors.Join(err, s.discardPacks(s.leftovers(listing, journal)), s.FS.SyncDir(s.Home.Path(ManifestsDir)))
}

// leftovers lists the packs that the journal's write created or noted, and that no manifest names.
func (s Store) leftovers(listing Listing, journal string) (leftovers []string) {
	token, rest, _ := strings.Cut(journal, "\n")
	noted := map[string]bool{}
	for name := range strings.SplitSeq(rest, "\n") {
		noted[name] = true
	}
	for id, packs := range listing.Packs {
		var suspects []string
		for _, name := range packs {
			parsed, _ := parsePackName(name)
			createdByWrite := token != "" && strings.HasPrefix(parsed.unique, token)
			if noted[name] || createdByWrite {
				suspects = append(suspects, name)
			}
		}
		if suspects == nil {
			continue
		}
		m, err := s.Load(id)
		if err != nil {
			continue // A manifest that cannot be read may still need the packs.
		}
		for _, name := range suspects {
			if m == nil || m.Pack(name) == nil {
				leftovers = append(leftovers, name)
			}
		}
	}
	return leftovers
}
