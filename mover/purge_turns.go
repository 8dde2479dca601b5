package mover

import (
	"errors"
	"path"
	"syscall"
	"time"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/sessions/claude"
)

// recordTurns notes in each session's tombstone which turns are purged, while the backups still have them.
// By those a sync tells the purged text from another machine's newer work.
func (e *Engine) recordTurns(gone map[string]bool) error {
	if len(gone) == 0 {
		return nil
	}
	log, err := e.Backups().Log()
	if err != nil {
		return err
	}
	for id := range gone {
		tombstone := notes.LoadTombstone(e.Home, id)
		if tombstone.Version == 0 || tombstone.Purged {
			continue
		}
		tombstone.Purged, tombstone.Turns = true, notes.TurnsOf(e.TurnsInBackups(log, id).Hashes)
		// With no room for the turns, a sync keeps and names whatever it has not seen before.
		if err := notes.SaveTombstone(e.FS, e.Home, id, tombstone); err != nil && !errors.Is(err, syscall.ENOSPC) {
			return err
		}
	}
	return nil
}

// TurnSet is the turns of one session, and the times of the earliest and the latest.
type TurnSet struct {
	Hashes      map[uint64]bool
	First, Last time.Time
}

func (s *TurnSet) add(turn claude.Turn) {
	s.Hashes[turn.Hash] = true
	if !turn.At.IsZero() && (s.First.IsZero() || turn.At.Before(s.First)) {
		s.First = turn.At
	}
	if turn.At.After(s.Last) {
		s.Last = turn.At
	}
}

// TurnsInBackups reads a session's transcripts and packs. What cannot be read counts as not purged, and so stays on a remote.
func (e *Engine) TurnsInBackups(log backup.Log, id string) TurnSet {
	turns := TurnSet{Hashes: map[uint64]bool{}}
	for _, change := range log.Changes {
		for _, f := range change.Files {
			original, name := e.Backups().Original(change.ID, f.Source), path.Base(f.Source)
			switch {
			case f.Session != id:
			case archive.IsLinesPack(name):
				e.Archive().TurnsInPack(original, turns.add)
			case name == id+claude.TranscriptExt:
				if transcript, err := disk.Open(original); err == nil {
					_ = claude.Turns(transcript, turns.add)
					_ = transcript.Close()
				}
			}
		}
	}
	return turns
}
