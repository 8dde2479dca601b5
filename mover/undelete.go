package mover

import (
	"slices"

	"ccs/backup"
	"ccs/internal/anypath"
)

// Undelete plans bringing back one session: from the change that deleted it, or from all its backups if it expired.
func (p *Plan) Undelete(log backup.Log, deleted backup.BackedUpSession) error {
	if deleted.Expired() {
		return p.Revive(log, deleted)
	}
	if len(deleted.By.Sessions) == 1 {
		return p.Undo(log, deleted.By)
	}
	if err := p.reverse(changeOfOne(deleted)); err != nil {
		return err
	}
	p.Action = backup.Restore
	p.history.onlySession = deleted.ID
	return nil
}

// changeOfOne narrows a change that deleted several sessions to the part that concerns one of them.
func changeOfOne(deleted backup.BackedUpSession) *backup.Change {
	m := *deleted.By.Manifest
	m.Sessions = []backup.Session{deleted.Session}
	m.Trees = nil
	m.CreatedDirs = nil
	m.Files = slices.DeleteFunc(slices.Clone(m.Files), func(f *backup.File) bool {
		return !f.Shared && !slices.Contains(f.Owners(), deleted.ID)
	})
	m.EmptiedDirs = slices.DeleteFunc(slices.Clone(m.EmptiedDirs), func(dir string) bool {
		return !slices.Contains(anypath.Parts(dir), deleted.ID)
	})
	return &backup.Change{Manifest: &m}
}
