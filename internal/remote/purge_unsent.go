package remote

import (
	"context"
	"os"
	"path"
	"strings"

	"ccs/internal/notes"
)

// announcePurges sends a purge file for each purged session that the remote has never had.
// Another machine can have that session all the same, from a bundle or as the same fork, and would otherwise send it.
func (s *Sync) announcePurges(ctx context.Context) error {
	home := s.engine.Home
	entries, _ := os.ReadDir(home.Path(notes.TombstonesDir)) // The folder is missing until something is deleted.
	unannounced := map[string]notes.Tombstone{}
	for _, entry := range entries {
		// A tombstone and a purge file are named by the same hash of the id.
		prefix := purgedPrefix + strings.TrimSuffix(entry.Name(), path.Ext(entry.Name()))
		if len(s.remote.purges[prefix]) > 0 {
			continue
		}
		tombstone := notes.LoadTombstoneFile(home, path.Join(notes.TombstonesDir, entry.Name()))
		if tombstone.Purged && len(tombstone.Turns) > 0 {
			unannounced[prefix] = tombstone
		}
	}
	if len(unannounced) == 0 || s.dryRun {
		return nil
	}

	// A session that is in the archive has been brought back. One that is on the remote was dealt with by its id.
	saved, err := s.engine.Archive().List()
	if err != nil {
		return err
	}
	for id := range s.remote.byOwner() {
		delete(unannounced, purgeFilePrefix(id))
	}
	for _, id := range saved.IDs {
		delete(unannounced, purgeFilePrefix(id))
	}
	files := map[string][]byte{}
	for prefix, tombstone := range unannounced {
		files[purgeFileNameFrom(prefix, tombstone)] = []byte(tombstone.Encode())
	}
	return s.send(ctx, "", files)
}
