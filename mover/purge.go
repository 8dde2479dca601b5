package mover

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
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
	Backups  []string `json:"backups"`
}

func parseErasure(pending string) (erasure Erasure, ok bool) {
	return erasure, pending != "" && json.Unmarshal([]byte(pending), &erasure) == nil
}

func (x Erasure) gone() map[string]bool {
	gone := map[string]bool{}
	for _, id := range x.Sessions {
		gone[id] = true
	}
	return gone
}

// Erase cannot be rolled back, so it records its intent first: after a failure or a crash, no session
// has been erased, or each start tries to erase the rest. Call it while Locked.
// It leaves alone the backups that cannot be read, which Remaining names.
func (e *Engine) Erase(ctx context.Context, erasure Erasure) error {
	gone := erasure.gone()
	for _, h := range e.holds() {
		if h.name == purgeName {
			continue
		}
		if i := slices.IndexFunc(h.sessions, func(id string) bool { return gone[id] }); i >= 0 {
			return h.refusal("the session " + h.sessions[i])
		}
	}
	if err := e.recordIntent(erasure); err != nil {
		return err
	}
	return e.erase(ctx, erasure)
}

// recordIntent makes room, on a full disk, by erasing the oldest of the backups that are to go.
func (e *Engine) recordIntent(erasure Erasure) error {
	intent, err := json.Marshal(erasure)
	if err != nil {
		return err
	}
	err = disk.WriteFile(e.FS, e.Home.Path(pendingFile), intent)
	for _, id := range slices.Sorted(slices.Values(erasure.Backups)) {
		if !errors.Is(err, syscall.ENOSPC) {
			break
		}
		if err := e.Backups().Remove(id); err != nil {
			return err
		}
		err = disk.WriteFile(e.FS, e.Home.Path(pendingFile), intent)
	}
	return err
}

func (e *Engine) erase(ctx context.Context, erasure Erasure) error {
	gone := erasure.gone()
	err := e.recordTurns(gone)
	if err == nil {
		err = errors.Join(e.eraseBackups(context.WithoutCancel(ctx), erasure), e.eraseNotes(gone))
	}
	if err != nil {
		return fmt.Errorf("the purge is unfinished, and each ccs command will try to finish it: %w", err)
	}
	return e.conclude(&dirSet{}, nil, func() error { return nil })
}

// eraseBackups goes on past a backup that fails. Whole backups go first, which makes room for rewriting the others.
func (e *Engine) eraseBackups(ctx context.Context, erasure Erasure) error {
	store, gone := e.Backups(), erasure.gone()
	ids, err := store.IDs()
	if err != nil {
		return err
	}
	var failures []error
	var partly []string
	for _, id := range slices.Backward(ids) {
		m, err := store.Load(id)
		switch {
		case slices.Contains(erasure.Backups, id), disk.IsMissing(err), err == nil && holdsOnly(m, gone):
			failures = append(failures, store.Remove(id))
		case err == nil && len(gone) > 0:
			partly = append(partly, id)
		}
	}
	for _, id := range partly {
		m, err := store.Load(id)
		if err == nil {
			err = e.eraseFrom(ctx, m, gone)
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// eraseNotes leaves of the sessions only their tombstones, marked as purged.
func (e *Engine) eraseNotes(gone map[string]bool) error {
	// A crash in the middle of writing a session's notes leaves a hidden copy of them.
	children, _ := os.ReadDir(e.Home.Path(notes.Dir))
	for _, child := range children {
		if strings.HasPrefix(child.Name(), ".") && strings.Contains(child.Name(), ".json") {
			if err := disk.Discard(e.FS, e.Home.Path(notes.Dir, child.Name())); err != nil {
				return err
			}
		}
	}
	for id := range gone {
		if t := notes.LoadTombstone(e.Home, id); t.Version > 0 && !t.Purged {
			t.Purged = true
			if err := disk.WriteFile(e.FS, e.Home.Path(notes.TombstoneFile(id)), []byte(t.Encode())); err != nil {
				return err
			}
		}
	}
	return nil
}
