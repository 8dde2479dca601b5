package mover

import (
	"errors"
	"strings"

	"ccs/internal/archive"
	"ccs/internal/disk"
)

// archiveMarker starts the marker of a write to the archive. A space and the write's journal follow it.
const archiveMarker = "archive"

// Archive is the archive of the engine's data dir.
func (e *Engine) Archive() archive.Store { return archive.Store{Home: e.Home, FS: e.FS} }

// Archiving runs a write to the archive. The files that a failure leaves are removed at once, and those
// that a crash leaves at the next start. Call it while Locked.
func (e *Engine) Archiving(work func(archive.Store) error) (err error) {
	store := e.Archive()
	store.Journal, err = archive.StartJournal(func(journal string) error {
		return disk.WriteFile(e.FS, e.Home.Path(pendingFile), []byte(archiveMarker+" "+journal))
	})
	if err == nil {
		err = work(store)
	}
	if err != nil {
		sweepErr := e.sweepArchive()
		return errors.Join(err, sweepErr)
	}
	_ = disk.RemoveIfExists(e.FS, e.Home.Path(pendingFile)) // If the marker stays, it only costs a sweep.
	return nil
}

// sweepArchive removes what the unfinished write in pendingFile left in the archive.
func (e *Engine) sweepArchive() error {
	journal := strings.TrimPrefix(e.Pending(), archiveMarker)
	journal = strings.TrimPrefix(journal, " ")
	if err := e.Archive().Sweep(journal); err != nil {
		return err
	}
	return e.clearPending()
}
