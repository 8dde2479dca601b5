package mover

import (
	"errors"
	"path"
	"path/filepath"
	"syscall"
	"time"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/sessions/claude"
)

// recordPurgedTurns notes in each session's tombstone which turns are purged, while the backups still have them.
// A sync uses them to tell the purged text from another machine's newer work.
func (e *Engine) recordPurgedTurns(purged map[string]bool) error {
	if len(purged) == 0 {
		return nil
	}
	log, err := e.Backups().Log()
	if err != nil {
		return err
	}
	originals := e.LinesInBackups(log)
	for id := range purged {
		tombstone := notes.LoadTombstone(e.Home, id)
		if tombstone.Version == 0 || tombstone.Purged {
			continue
		}
		tombstone.Purged = true
		tombstone.Turns = notes.TurnsOf(e.TurnsIn(originals[id]).Hashes)
		// A full disk must not stop a purge. Without the turns, a sync keeps and reports whatever it has not seen before.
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
	// times has the time of each turn, in Unix milliseconds.
	times map[int64]bool
}

// HasTurnAt reports whether a turn was made in the same millisecond.
func (s *TurnSet) HasTurnAt(at time.Time) bool { return s.times[at.UnixMilli()] }

func (s *TurnSet) add(turn claude.MessageStamp) {
	s.Hashes[turn.Hash] = true
	if turn.At.IsZero() {
		return
	}
	s.times[turn.At.UnixMilli()] = true
	if s.First.IsZero() || turn.At.Before(s.First) {
		s.First = turn.At
	}
	if turn.At.After(s.Last) {
		s.Last = turn.At
	}
}

// BackedUpLines says, by a session's id, which of the backups' originals have its lines: transcripts and archive packs.
type BackedUpLines map[string][]string

// LinesInBackups finds those originals in one pass over the log.
func (e *Engine) LinesInBackups(log backup.Log) BackedUpLines {
	paths := BackedUpLines{}
	for _, change := range log.Changes {
		for _, f := range change.Files {
			if name := path.Base(f.Source); name == f.Session+claude.TranscriptExt || archive.IsLinesPack(name) {
				paths[f.Session] = append(paths[f.Session], e.Backups().Original(change.ID, f.Source))
			}
		}
	}
	return paths
}

// TurnsIn collects a session's turns from its originals in BackedUpLines.
// It skips what cannot be read. Such turns count as not purged, and so stay on a remote.
func (e *Engine) TurnsIn(originals []string) TurnSet {
	turns := TurnSet{Hashes: map[uint64]bool{}, times: map[int64]bool{}}
	for _, original := range originals {
		if archive.IsLinesPack(filepath.Base(original)) {
			e.Archive().TurnsInPack(original, turns.add)
		} else {
			turns.addTranscript(original)
		}
	}
	return turns
}

// addTranscript adds as many turns of the transcript at path as can be read.
func (s *TurnSet) addTranscript(path string) {
	transcript, err := disk.Open(path)
	if err != nil {
		return
	}
	defer transcript.Close()
	_ = claude.MessageStamps(transcript, s.add)
}
