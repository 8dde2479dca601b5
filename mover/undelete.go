package mover

import (
	"slices"

	"ccs/backup"
	"ccs/internal/anypath"
)

// Undelete plans bringing one session back from a change that deleted several, or from the backups after it expired.
func (p *Plan) Undelete(log backup.Log, deleted backup.Deleted) error {
	if deleted.Expired() {
		return p.Revive(log, deleted)
	}
	if len(deleted.By.Sessions) == 1 {
		return p.Undo(log, deleted.By)
	}
	own := *deleted.By.Manifest
	own.Sessions, own.Trees, own.CreatedDirs = []backup.Session{deleted.Session}, nil, nil
	own.Files = slices.DeleteFunc(slices.Clone(own.Files), func(f *backup.File) bool {
		return !f.Shared && !slices.Contains(f.Owners(), deleted.ID)
	})
	own.EmptiedDirs = slices.DeleteFunc(slices.Clone(own.EmptiedDirs), func(dir string) bool {
		return !slices.Contains(anypath.Parts(dir), deleted.ID)
	})
	if err := p.reverse(&backup.Change{Manifest: &own}); err != nil {
		return err
	}
	p.Action = backup.Restore
	p.history.onlyID = deleted.ID
	return nil
}
