package mover

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"syscall"

	"ccs/internal/disk"
	"ccs/internal/notes"
)

// Erasure is what a purge erases for good.
type Erasure struct {
	// Sessions are erased from every backup, which stays undoable for its other sessions.
	Sessions []string `json:"sessions"`
	// Backups are the ids of backups that go as a whole.
	Backups []string `json:"backups"`
}

// parseErasure reads a marker. ok is false if the marker is not that of a purge.
func parseErasure(marker string) (erasure Erasure, ok bool) {
	err := json.Unmarshal([]byte(marker), &erasure)
	return erasure, err == nil
}

// sessionSet has the ids of the sessions to erase.
func (x Erasure) sessionSet() map[string]bool {
	ids := map[string]bool{}
	for _, id := range x.Sessions {
		ids[id] = true
	}
	return ids
}

// Erase removes sessions and backups for good. That cannot be rolled back, so it records its intent first: after a failure
// or a crash, either no session has been erased, or each start tries to erase the rest. Call it while Locked.
// It leaves alone the backups that cannot be read, which Remaining names.
func (e *Engine) Erase(ctx context.Context, erasure Erasure) error {
	purged := erasure.sessionSet()
	for _, reserved := range e.reservations() {
		if reserved.name == purgeName {
			continue
		}
		if i := slices.IndexFunc(reserved.sessions, func(id string) bool { return purged[id] }); i >= 0 {
			return reserved.refusal("the session " + reserved.sessions[i])
		}
	}
	if err := e.recordIntent(erasure); err != nil {
		return err
	}
	return e.erase(ctx, erasure)
}

// recordIntent writes the purge's marker. On a full disk it makes room by erasing the oldest of the backups that are to go.
func (e *Engine) recordIntent(erasure Erasure) error {
	marker, err := json.Marshal(erasure)
	if err != nil {
		return err
	}
	err = disk.WriteFile(e.FS, e.Home.Path(pendingFile), marker)
	for _, id := range slices.Sorted(slices.Values(erasure.Backups)) {
		if !errors.Is(err, syscall.ENOSPC) {
			break
		}
		slog.Debug("the disk is full, so a backup is erased before the purge is recorded", "change", id)
		if err := e.Backups().Remove(id); err != nil {
			return err
		}
		err = disk.WriteFile(e.FS, e.Home.Path(pendingFile), marker)
	}
	return err
}

// erase carries out a purge whose marker is written. It can be run again after a failure.
func (e *Engine) erase(ctx context.Context, erasure Erasure) error {
	purged := erasure.sessionSet()
	err := e.recordPurgedTurns(purged)
	if err == nil {
		backupsErr := e.eraseBackups(context.WithoutCancel(ctx), erasure)
		notesErr := e.eraseNotes(purged)
		err = errors.Join(backupsErr, notesErr)
	}
	if err != nil {
		return fmt.Errorf("the purge is unfinished, and each ccs command will try to finish it: %w", err)
	}
	return e.clearPending()
}

// eraseBackups removes the backups that go as a whole, which makes room, and then takes the sessions out of the others.
// It goes on past a backup that fails.
func (e *Engine) eraseBackups(ctx context.Context, erasure Erasure) error {
	store := e.Backups()
	purged := erasure.sessionSet()
	ids, err := store.IDs()
	if err != nil {
		return err
	}
	var failures []error
	var toRewrite []string
	for _, id := range slices.Backward(ids) {
		m, err := store.Load(id)
		hasNothingToKeep := disk.IsMissing(err) || (err == nil && holdsOnly(m, purged))
		if hasNothingToKeep || slices.Contains(erasure.Backups, id) {
			removeErr := store.Remove(id)
			failures = append(failures, removeErr)
		} else if err == nil && len(purged) > 0 {
			toRewrite = append(toRewrite, id)
		}
	}
	for _, id := range toRewrite {
		m, err := store.Load(id)
		if err == nil {
			err = e.eraseFrom(ctx, m, purged)
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// eraseNotes removes stray copies of notes, and marks the sessions' tombstones as purged.
func (e *Engine) eraseNotes(purged map[string]bool) error {
	// A crash in the middle of writing a session's notes leaves a hidden copy of them.
	children, _ := os.ReadDir(e.Home.Path(notes.Dir))
	for _, child := range children {
		if strings.HasPrefix(child.Name(), ".") && strings.Contains(child.Name(), ".json") {
			if err := disk.RemoveIfExists(e.FS, e.Home.Path(notes.Dir, child.Name())); err != nil {
				return err
			}
		}
	}
	for id := range purged {
		tombstone := notes.LoadTombstone(e.Home, id)
		if tombstone.Version <= 0 || tombstone.Purged {
			continue
		}
		tombstone.Purged = true
		if err := disk.WriteFile(e.FS, e.Home.Path(notes.TombstoneFile(id)), []byte(tombstone.Encode())); err != nil {
			return err
		}
	}
	return nil
}
