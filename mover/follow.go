package mover

import (
	"errors"
	"strings"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// archivePending starts the mark of a write to the archive. The write's journal follows it.
const archivePending = "archive"

// Archive is the store that the engine's changes carry over to.
func (e *Engine) Archive() archive.Store { return archive.Store{Home: e.Home, FS: e.FS} }

// Archiving runs a write to the archive, and sees that what a failure or a crash leaves is removed. Call it while Locked.
func (e *Engine) Archiving(work func(archive.Store) error) (err error) {
	store := e.Archive()
	store.Journal, err = archive.StartJournal(func(journal string) error {
		return disk.WriteFile(e.FS, e.Home.Path(pendingFile), []byte(archivePending+" "+journal))
	})
	if err == nil {
		err = work(store)
	}
	if err != nil {
		return errors.Join(err, e.sweepArchive())
	}
	_ = disk.Discard(e.FS, e.Home.Path(pendingFile)) // If it stays, it only costs a sweep.
	return nil
}

func (e *Engine) sweepArchive() error {
	journal, _ := strings.CutPrefix(strings.TrimPrefix(e.Pending(), archivePending), " ")
	if err := e.Archive().Sweep(journal); err != nil {
		return err
	}
	return e.conclude(&dirSet{}, nil, func() error { return nil })
}

// putFollowing plans a new version of a manifest or of notes.
func (p *Plan) putFollowing(name, content string) error {
	if p.published[name] != nil {
		return nil
	}
	s, err := p.put(name, content)
	if err == nil {
		s.Follows = true
	}
	return err
}

// unlessDamaged lets a change go on without a stored file that is damaged, which stays as it is.
func unlessDamaged(err error) error {
	if errors.Is(err, disk.ErrDamaged) {
		return nil
	}
	return err
}

// markEdited tells the archive that a live file is being rewritten on purpose, so that it takes the result even if that is shorter.
func (p *Plan) markEdited(s *sessions.Session, name string) error {
	m, err := p.engine.Archive().Load(s.ID)
	if m == nil || m.File(name) == nil {
		return unlessDamaged(err)
	}
	m.File(name).Edited = true
	return p.putFollowing(archive.ManifestFile(s.ID), m.Encode())
}

// follow carries a move, or with no splice a rename, over to the archive and to what retention left.
func (p *Plan) follow(id string, to backup.Location, splice *claude.Splice) error {
	m, err := p.engine.Archive().Load(id)
	if m != nil {
		if splice != nil {
			m.Move(*splice, to.Folder, to.Dir)
		} else {
			m.Title, m.Renamed = to.Title, true
		}
		err = p.putFollowing(archive.ManifestFile(id), m.Encode())
	}
	n, notesErr := notes.Load(p.home(), id)
	if err = errors.Join(unlessDamaged(err), unlessDamaged(notesErr)); err != nil || n.Remains == nil {
		return err
	}
	n.Remains.Dir, n.Remains.Title = to.Dir, to.Title
	return p.putFollowing(notes.File(id), n.Encode())
}

// followUndo is for the archive and notes that were written since the change, and so cannot just be put back.
func (p *Plan) followUndo(change *backup.Change) error {
	for _, s := range change.Sessions {
		var splice *claude.Splice
		switch p.owner = s.ID; {
		case s.Before == nil || s.After == nil || *s.Before == *s.After:
			continue
		case s.Before.Title == s.After.Title:
			splice = &claude.Splice{From: s.After.Dir, To: s.Before.Dir, Retract: true}
		}
		if err := p.follow(s.ID, *s.Before, splice); err != nil {
			return err
		}
	}
	return nil
}

// deleteKept takes a session's archive and notes, and leaves word that it was deleted.
func (p *Plan) deleteKept(id string) error {
	if p.archived == nil {
		listing, err := p.engine.Archive().List()
		if err != nil {
			return err
		}
		p.archived = &listing
	}
	names := p.archived.FilesOf(id)
	if disk.Exists(p.home().Path(notes.File(id))) {
		names = append(names, notes.File(id))
	}
	for _, name := range names {
		if _, err := p.add(name, ""); err != nil {
			return err
		}
	}
	_, err := p.put(notes.TombstoneFile(id), notes.Tombstone{DeletedAt: p.CreatedAt}.Encode())
	return err
}
