package mover

import (
	"errors"
	"slices"

	"ccs/backup"
	"ccs/internal/anypath"
	"ccs/internal/notes"
)

// Undelete plans bringing back a session that has no transcript, by taking back the change that deleted it.
// If it expired, or that change cannot be taken back, it is put together from what its backups have.
func (p *Plan) Undelete(log backup.Log, deleted backup.BackedUpSession) error {
	if deleted.Expired() {
		return p.Revive(log, deleted)
	}
	if possible, err := p.tryTakingBack(log, deleted); possible {
		return err
	}
	if err := p.Revive(log, deleted); err != nil {
		return err
	}
	return p.reviveNotesAndPrompts(deleted)
}

// tryTakingBack plans the reverse of a session's delete. If that can never be done, it leaves the plan empty.
func (p *Plan) tryTakingBack(log backup.Log, deleted backup.BackedUpSession) (possible bool, err error) {
	engine := p.engine
	err = p.takeBack(log, deleted)
	if errors.As(err, new(*IrreversibleError)) {
		*p = *newPlan(p.ctx, engine)
		return false, nil
	}
	for _, earlier := range log.Changes {
		if earlier.ID < deleted.By.ID && stillDeletes(earlier, deleted.ID) {
			p.addNote("it was deleted once before; `ccs restore %s` again adds what it had then", deleted.ID)
			break
		}
	}
	return true, err
}

// stillDeletes reports whether a change deleted a session, and was not undone.
func stillDeletes(change *backup.Change, id string) bool {
	isOfSession := func(s backup.Session) bool { return s.ID == id }
	return change.Action == backup.Delete && change.InEffect() && slices.ContainsFunc(change.Sessions, isOfSession)
}

// reviveNotesAndPrompts plans the return of the tags and the prompt history that a delete took, as far as they are intact.
func (p *Plan) reviveNotesAndPrompts(deleted backup.BackedUpSession) error {
	for _, f := range deleted.By.Files {
		if f.Source == notes.File(deleted.ID) && !p.exists(f.Source) && p.checkOriginal(deleted.By, f) == nil {
			if err := p.restoreOriginal(deleted.By, f, backup.Gone); err != nil {
				return err
			}
		}
	}
	p.history.onlySession = deleted.ID
	return p.undoHistory(deleted.By)
}

func (p *Plan) takeBack(log backup.Log, deleted backup.BackedUpSession) error {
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
