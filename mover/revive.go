package mover

import (
	"errors"
	"fmt"
	"slices"

	"ccs/backup"
	"ccs/sessions/claude"
)

// ErrNoTranscript reports a session of which the backups have only a title or prompts.
var ErrNoTranscript = errors.New("no backup has its transcript")

// Revive plans bringing back a session that the client's cleanup took, from the originals in the backups of earlier changes.
// It returns to where the latest change left it. What was said after that change is in no backup.
func (p *Plan) Revive(log backup.Log, expired backup.BackedUpSession) error {
	location := expired.Latest()
	place := claude.Place{Folder: location.Folder, ID: expired.ID}
	p.Action = backup.Restore
	p.currentSession = expired.ID
	p.Sessions = append(p.Sessions, backup.Session{ID: expired.ID, After: &location, Root: expired.Root})
	originals, names := p.originalsOf(log, place, location.Dir)
	if originals[place.Transcript()] == nil {
		return fmt.Errorf("%q cannot be restored: %w", location.Title, ErrNoTranscript)
	}
	for _, name := range names {
		isTranscript := name == place.Transcript()
		if !isTranscript && p.exists(name) {
			continue
		}
		step, merged, err := p.reviveFile(name, originals[name])
		if err != nil {
			return err
		}
		if !isTranscript {
			continue
		}
		newest := originals[name][0]
		movedSince := newest.location.Dir != location.Dir
		// A merged transcript can end with an older copy's lines, which may name an earlier directory.
		if movedSince || (merged && location.Dir != "") {
			step.appendLines(claude.Relocated(place.ID, location.Dir, movedSince))
		}
		if newest.location.Title != location.Title {
			step.appendLines(claude.Titled(place.ID, location.Title, location.Title))
		}
		p.addNote("it is as it was on %s, when the backup was made", newest.change.CreatedAt.Local().Format("2 Jan 2006 at 15:04"))
	}
	return nil
}

// original is a file of a session as one backup has it.
type original struct {
	content excerpts
	change  *backup.Change
	file    *backup.File
	// location is where the session was before the change.
	location backup.Location
}

// originalsOf finds a session's files in the backups, newest first, by the names that they will have at place.
// dir is the directory that the session will be in. names has the keys of originals in the order they were found.
func (p *Plan) originalsOf(log backup.Log, place claude.Place, dir string) (originals map[string][]original, names []string) {
	originals = map[string][]original{}
	for _, change := range log.Changes {
		i := slices.IndexFunc(change.Sessions, func(s backup.Session) bool { return s.ID == place.ID && s.Before != nil })
		if i < 0 {
			continue
		}
		session := change.Sessions[i]
		oldPlace := claude.Place{Folder: session.Before.Folder, ID: place.ID}
		for _, f := range change.Files {
			if f.Session != place.ID || !oldPlace.Owns(f.Source) || f.Before.Link != "" {
				continue
			}
			name := oldPlace.Carry(f.Source, place)
			var splice *claude.Splice
			if claude.HoldsRecords(name) && session.Before.Dir != dir {
				splice = p.reviveSplice(session, f, place, dir)
			}
			if originals[name] == nil {
				names = append(names, name)
			}
			content := wholeFile(p.engine.Backups().Original(change.ID, f.Source), f.Before.Size, splice)
			originals[name] = append(originals[name], original{content: content, change: change, file: f, location: *session.Before})
		}
	}
	return originals, names
}

// reviveSplice fits an original's lines to dir. If the change itself moved the session there, it repeats that change's splice.
func (p *Plan) reviveSplice(session backup.Session, f *backup.File, place claude.Place, dir string) *claude.Splice {
	splice := claude.Splice{From: session.Before.Dir, To: dir}
	if f.Splice != nil && session.Latest().Dir == dir {
		splice = *f.Splice
	}
	splice.Owner = place.ID
	splice.Sidecar = p.home().Path(place.Sidecar())
	return &splice
}

// reviveFile plans one file from its newest intact original. A file of records also gets the records that only older
// originals have, since the client may have started it anew between two changes. merged reports whether there were any.
func (p *Plan) reviveFile(name string, originals []original) (s *step, merged bool, err error) {
	intact, err := p.intactOriginals(name, originals)
	if err != nil {
		return nil, false, err
	}
	newest := intact[0]
	content := newest.content
	for _, older := range intact[1:] {
		// A line that a later backup has shorter was edited on purpose, as by a repair.
		both, comparison, err := p.engine.merge(older.content, content, claude.PreferNewer)
		if err != nil {
			return nil, false, err
		}
		if comparison.NewerHasAll() {
			continue
		}
		if comparison.Junk {
			p.noteJunk(name)
		}
		content = both
		merged = true
	}
	s, err = p.addStep("", name, p.engine.partsOf(content)...)
	if err != nil {
		return nil, false, err
	}
	s.After.ModTime = newest.file.Before.ModTime
	s.After.Mode = newest.file.Before.Mode
	p.protectFromCleanup(s)
	return s, merged, nil
}

// intactOriginals returns the originals that match their hashes, and fails if none does.
// For a file that holds no records it stops at the first, because only that one is used.
func (p *Plan) intactOriginals(name string, originals []original) (intact []original, err error) {
	var damage error
	for _, candidate := range originals {
		if err := p.checkOriginal(candidate.change, candidate.file); err != nil {
			damage = err
			p.addNote("%s, so it is left out", err)
			continue
		}
		intact = append(intact, candidate)
		if !claude.HoldsRecords(name) {
			break
		}
	}
	if intact == nil {
		return nil, damage
	}
	return intact, nil
}
