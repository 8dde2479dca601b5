package mover

import (
	"cmp"
	"errors"
	"fmt"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// putMetadata plans a new version of a file that describes a session: its archive manifest, its notes or a job's state.
// If the plan writes that file already, the earlier step stands.
func (p *Plan) putMetadata(name, content string) error {
	return p.putMetadataPart(name, linesPart(content))
}

func (p *Plan) putMetadataPart(name string, content part) error {
	if p.writes(name) {
		return nil
	}
	step, err := p.putFilePart(name, content)
	if err != nil {
		return err
	}
	step.IsMetadata = true
	return nil
}

// ignoreDamaged drops the error for a damaged manifest or damaged notes, so that the change goes on and leaves that file as it is.
func ignoreDamaged(err error) error {
	if errors.Is(err, disk.ErrDamaged) {
		return nil
	}
	return err
}

// markEdited tells the archive that a live file is being rewritten on purpose, so that it takes the result even if that is shorter.
func (p *Plan) markEdited(s *sessions.Session, name string) error {
	m, err := p.engine.Archive().Load(s.ID)
	if m == nil || m.File(name) == nil {
		return ignoreDamaged(err)
	}
	m.File(name).Edited = true
	return p.putMetadata(archive.ManifestFile(s.ID), m.Encode())
}

// editManifest plans an edit of a session's archive manifest, if it has one that is intact. The manifest is read again
// when it is written, so that a plan for thousands of sessions does not hold all of theirs.
func (p *Plan) editManifest(id string, edit func(*archive.Manifest)) error {
	name := archive.ManifestFile(id)
	if p.writes(name) {
		return nil
	}
	engine := p.engine
	if m, err := engine.Archive().Load(id); m == nil {
		return ignoreDamaged(err)
	}
	return p.putMetadataPart(name, part{write: func(w *lineWriter) error {
		m, err := engine.Archive().Load(id)
		if m == nil {
			return cmp.Or(err, fmt.Errorf("%s has gone during the change", engine.path(name)))
		}
		edit(m)
		return w.writeText(m.Encode())
	}})
}

// updateMetadata records a session's new location in its archive manifest, and in the notes of a session
// whose transcript has expired. splice describes a move, and is nil for a rename.
func (p *Plan) updateMetadata(id string, to backup.Location, splice *claude.Splice) error {
	err := p.editManifest(id, func(manifest *archive.Manifest) {
		if splice != nil {
			manifest.Move(*splice, to.Folder, to.Dir)
		} else {
			manifest.Title = to.Title
			manifest.Renamed = true
		}
	})
	if err != nil {
		return err
	}

	sessionNotes, err := notes.Load(p.home(), id)
	if ignoreDamaged(err) != nil {
		return err
	}
	if sessionNotes.Remains == nil {
		return nil
	}
	sessionNotes.Remains.Dir = to.Dir
	sessionNotes.Remains.Title = to.Title
	return p.putMetadata(notes.File(id), sessionNotes.Encode())
}

// revertMetadata takes a move or a rename back in the archive manifests and notes that were written since the change.
// Putting their originals back would lose what was written.
func (p *Plan) revertMetadata(change *backup.Change) error {
	for _, s := range change.Sessions {
		p.currentSession = s.ID
		if !wasMovedOrRenamed(s) {
			continue
		}
		var splice *claude.Splice
		if s.Before.Title == s.After.Title {
			splice = spliceBack(s)
		}
		if err := p.updateMetadata(s.ID, *s.Before, splice); err != nil {
			return err
		}
	}
	return nil
}

// repointJobs plans making a session's background jobs and team go on in its new directory. place is where the session will be.
func (p *Plan) repointJobs(place claude.Place, from, to string) error {
	transcript := p.home().Path(place.Transcript())
	for _, file := range p.extras().Repointed(place.ID, claude.Splice{From: from, To: to}, transcript) {
		if err := p.putMetadata(file.Name, file.Content); err != nil {
			return err
		}
	}
	return nil
}

// repointJobsBack takes a move back in the jobs that have run since. Putting their originals back would lose their newer state.
func (p *Plan) repointJobsBack(change *backup.Change) error {
	for _, s := range change.Sessions {
		if !changedDir(s) {
			continue
		}
		p.currentSession = s.ID
		if err := p.repointJobs(claude.Place{Folder: s.Before.Folder, ID: s.ID}, s.After.Dir, s.Before.Dir); err != nil {
			return err
		}
	}
	return nil
}
