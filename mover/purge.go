package mover

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"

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

// Erase cannot be rolled back, so it records its intent first: after a failure or a crash, nothing
// has been erased, or the next start erases the rest. Call it while Locked.
func (e *Engine) Erase(ctx context.Context, erasure Erasure) error {
	intent, err := json.Marshal(erasure)
	if err != nil {
		return err
	}
	if err := disk.WriteFile(e.FS, e.Home.Path(pendingFile), intent); err != nil {
		return err
	}
	return e.erase(ctx, erasure)
}

func (e *Engine) erase(ctx context.Context, erasure Erasure) error {
	ctx, store := context.WithoutCancel(ctx), e.Backups()
	gone := map[string]bool{}
	for _, id := range erasure.Sessions {
		gone[id] = true
	}
	ids, err := store.IDs()
	if err != nil {
		return err
	}
	for _, id := range slices.Backward(ids) {
		m, err := store.Load(id)
		switch {
		case slices.Contains(erasure.Backups, id), disk.IsMissing(err):
			err = store.Remove(id)
		case len(gone) == 0:
			err = nil
		case err == nil:
			err = e.eraseFrom(ctx, m, gone)
		}
		if err != nil {
			return err
		}
	}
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
	return e.conclude(&dirSet{}, nil, func() error { return nil })
}
