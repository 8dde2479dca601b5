package mover

import (
	"errors"
	"fmt"
	"slices"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// ErrNoTranscript reports a session of which the backups have only a title or prompts.
var ErrNoTranscript = errors.New("no backup has its transcript")

// Revive plans bringing back a session that the client's cleanup took, from the originals that earlier changes kept.
// It returns to where the latest change left it. What was said after that change is in no backup.
func (p *Plan) Revive(log backup.Log, expired backup.Deleted) error {
	at := expired.Latest()
	place := claude.Place{Folder: at.Folder, ID: expired.ID}
	p.Action, p.owner = backup.Restore, expired.ID
	p.Sessions = append(p.Sessions, backup.Session{ID: expired.ID, After: &at, Root: expired.Root})
	originals, names := p.originalsOf(log, place, at.Dir)
	if originals[place.Transcript()] == nil {
		return fmt.Errorf("%q cannot be restored: %w", at.Title, ErrNoTranscript)
	}
	for _, name := range names {
		if name != place.Transcript() && disk.Exists(p.home().Path(name)) {
			continue
		}
		s, err := p.reviveFile(name, originals[name])
		if err != nil {
			return err
		}
		if name != place.Transcript() {
			continue
		}
		newest := originals[name][0]
		if newest.from.Dir != at.Dir {
			s.content = append(s.content, linesPart(claude.Relocated(place.ID, at.Dir, true)))
		}
		if newest.from.Title != at.Title {
			s.content = append(s.content, linesPart(claude.Titled(place.ID, at.Title, at.Title)))
		}
		p.note("it is as it was on %s, when the backup was made", newest.change.CreatedAt.Local().Format("2 Jan 2006 at 15:04"))
	}
	return nil
}

// original is a file of a session as one backup has it.
type original struct {
	version
	change *backup.Change
	file   *backup.File
	// from is where the session was then.
	from backup.Location
}

// originalsOf finds a session's files in the backups, newest first, by the names that they have at a place.
func (p *Plan) originalsOf(log backup.Log, place claude.Place, dir string) (originals map[string][]original, names []string) {
	originals = map[string][]original{}
	for _, change := range log.Changes {
		i := slices.IndexFunc(change.Sessions, func(s backup.Session) bool { return s.ID == place.ID && s.Before != nil })
		if i < 0 {
			continue
		}
		from := *change.Sessions[i].Before
		then := claude.Place{Folder: from.Folder, ID: place.ID}
		for _, f := range change.Files {
			if f.Session != place.ID || !then.Owns(f.Source) || f.Before.Link != "" {
				continue
			}
			name := then.Carry(f.Source, place)
			one := original{change: change, file: f, from: from}
			one.path, one.size = p.engine.Backups().Original(change.ID, f.Source), f.Before.Size
			if claude.HoldsRecords(name) && from.Dir != dir {
				splice := claude.Splice{From: from.Dir, To: dir}
				if f.Splice != nil && change.Sessions[i].Latest().Dir == dir {
					splice = *f.Splice
				}
				splice.Owner, splice.Sidecar = place.ID, p.home().Path(place.Sidecar())
				one.splice = &splice
			}
			if originals[name] == nil {
				names = append(names, name)
			}
			originals[name] = append(originals[name], one)
		}
	}
	return originals, names
}

// reviveFile plans one file from its newest intact original. Records that only older ones have go first,
// since the client may have written the path again short between two changes.
func (p *Plan) reviveFile(name string, originals []original) (*step, error) {
	var content []part
	var newer []claude.Keys
	var newest *backup.Content
	var damage error
	for _, one := range originals {
		if err := p.checkOriginal(one.change, one.file); err != nil {
			damage = err
			p.note("%s, so it is left out", err)
			continue
		}
		if newest == nil {
			newest = one.file.Before
			content = []part{p.engine.filePart(one.path, 0, one.size, one.splice)}
		}
		if !claude.HoldsRecords(name) {
			break
		}
		keys, err := p.engine.keysOf(one.path)
		if err != nil {
			return nil, err
		}
		covered := slices.ContainsFunc(newer, func(k claude.Keys) bool { return k.Covers(keys) })
		if len(newer) > 0 && !covered {
			content = append([]part{p.engine.lackingPart(one.version, newer), linesPart("")}, content...)
		}
		if !covered {
			newer = append(newer, keys)
		}
	}
	if newest == nil {
		return nil, damage
	}
	s, err := p.add("", name, content...)
	if err != nil {
		return nil, err
	}
	s.After.ModTime, s.After.Mode = newest.ModTime, newest.Mode
	p.freshen(s)
	return s, nil
}
