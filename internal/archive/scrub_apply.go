package archive

import (
	"errors"

	"ccs/internal/disk"
)

// ApplyScrub makes planned changes. Call it under the lock, with a Journal. After a failure each session is scrubbed or as
// it was, and planning again finishes the work.
func (s Store) ApplyScrub(changes []Scrubbed) error {
	var manifests []*Manifest
	var obsolete []string
	for _, change := range changes {
		for _, replacement := range change.Packs {
			if err := s.placeReplacement(replacement); err != nil {
				return err
			}
			obsolete = append(obsolete, replacement.Old.Name)
		}
		if change.Manifest != nil {
			manifests = append(manifests, change.Manifest)
		}
	}
	if err := s.FS.SyncDir(s.Home.Path(PacksDir)); err != nil {
		return err
	}
	return s.Publish(manifests, nil, obsolete)
}

// placeReplacement keeps the new pack out of the journal: if no manifest names it, a sweep would take the only copy.
func (s Store) placeReplacement(replacement PackReplacement) error {
	staged := s.stagedPath(replacement.New.Name)
	w, err := s.FS.Create(staged, disk.FileMode)
	if err != nil {
		return err
	}
	if err := errors.Join(replacement.Write(w), w.Close()); err != nil {
		return err
	}
	if err := s.FS.SyncFiles([]string{staged}); err != nil {
		return err
	}
	return s.FS.Rename(staged, s.Home.Path(PackFile(replacement.New.Name)))
}
