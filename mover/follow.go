package mover

import (
	"errors"
	"slices"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/sessions"
)

// archivePending marks a write to the archive, after which a crash leaves files to sweep.
const archivePending = "archive"

// Archive is the store that the engine's changes carry over to.
func (e *Engine) Archive() archive.Store { return archive.Store{Home: e.Home, FS: e.FS} }

// Archiving runs a write to the archive, and sees that what a failure or a crash leaves is removed. Call it while Locked.
func (e *Engine) Archiving(work func(archive.Store) error) error {
	err := disk.WriteFile(e.FS, e.Home.Path(pendingFile), []byte(archivePending))
	if err == nil {
		err = work(e.Archive())
	}
	if err != nil {
		return errors.Join(err, e.sweepArchive())
	}
	_ = disk.Discard(e.FS, e.Home.Path(pendingFile)) // If it stays, it only costs a sweep.
	return nil
}

func (e *Engine) sweepArchive() error {
	if err := e.Archive().Sweep(); err != nil {
		return err
	}
	return e.conclude(&dirSet{}, nil, func() error { return nil })
}

// follow carries a move, or with no splice a rename, over to the archive and to what retention left.
func (p *Plan) follow(id string, to backup.Location, splice *sessions.Splice) error {
	put := func(name, content string) error {
		if p.published[name] != nil {
			return nil
		}
		s, err := p.put(name, content)
		if err == nil {
			s.Follows = true
		}
		return err
	}
	m, err := p.engine.Archive().Load(id)
	if m != nil {
		if splice != nil {
			m.Move(*splice, to.Folder, to.Dir)
		} else {
			m.Title, m.Renamed = to.Title, true
		}
		err = put(archive.ManifestFile(id), m.Encode())
	}
	n, notesErr := notes.Load(p.home(), id)
	if err = errors.Join(err, notesErr); err != nil || n.Remains == nil {
		return err
	}
	n.Remains.Dir, n.Remains.Title = to.Dir, to.Title
	return put(notes.File(id), n.Encode())
}

// followUndo is for the archive and notes that were written since the change, and so cannot just be put back.
func (p *Plan) followUndo(change *backup.Change) error {
	for _, s := range change.Sessions {
		var splice *sessions.Splice
		switch p.owner = s.ID; {
		case s.Before == nil || s.After == nil || *s.Before == *s.After:
			continue
		case s.Before.Title == s.After.Title:
			splice = &sessions.Splice{From: s.After.Dir, To: s.Before.Dir, Retract: true}
		}
		if err := p.follow(s.ID, *s.Before, splice); err != nil {
			return err
		}
	}
	return nil
}

// deleteKept takes a session's archive and notes, and leaves word that it was deleted.
func (p *Plan) deleteKept(id string) error {
	m, err := p.engine.Archive().Load(id)
	if err != nil {
		return err
	}
	names := []string{notes.File(id), archive.ManifestFile(id)}
	for i := 0; m != nil && i < len(m.Packs); i++ {
		names = append(names, archive.PackFile(m.Packs[i].Name))
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return !disk.Exists(p.home().Path(name)) }) {
		if _, err := p.add(name, ""); err != nil {
			return err
		}
	}
	_, err = p.put(notes.TombstoneFile(id), notes.Tombstone{DeletedAt: p.CreatedAt}.Encode())
	return err
}
