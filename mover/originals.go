package mover

import (
	"io/fs"
	"slices"
	"time"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// original is a file of a session as one backup has it.
type original struct {
	content excerpts
	modTime time.Time
	mode    fs.FileMode
	change  *backup.Change
	// file is nil for a saved copy that a delete took along. Its content has no damaged parts.
	file *backup.File
	// location is where the session was before the change.
	location backup.Location
}

// originalFiles is a session's files in the backups, newest first, by the names that they are to have.
type originalFiles struct {
	byName map[string][]original
	// names has the keys of byName in the order they were found.
	names []string
}

func (o *originalFiles) add(name string, found original) {
	if o.byName[name] == nil {
		o.names = append(o.names, name)
	}
	o.byName[name] = append(o.byName[name], found)
}

// originalsOf finds a session's files in the backups, for a session that is to be at place and in dir.
func (p *Plan) originalsOf(log backup.Log, place claude.Place, dir string) originalFiles {
	found := originalFiles{byName: map[string][]original{}}
	for _, change := range log.Changes {
		i := slices.IndexFunc(change.Sessions, func(s backup.Session) bool { return s.ID == place.ID && s.Before != nil })
		if i < 0 {
			continue
		}
		session := change.Sessions[i]
		oldPlace := claude.Place{Folder: session.Before.Folder, ID: place.ID}
		for _, f := range change.Files {
			if !slices.Contains(f.Owners(), place.ID) || !oldPlace.Owns(f.Source) || f.Before.Link != "" {
				continue
			}
			name := oldPlace.Carry(f.Source, place)
			var splice *claude.Splice
			if claude.HoldsRecords(name) && session.Before.Dir != dir {
				splice = p.reviveSplice(session, f, place, dir)
			}
			content := wholeFile(p.engine.Backups().Original(change.ID, f.Source), f.Before.Size, splice)
			found.add(name, original{
				content: content, modTime: f.Before.ModTime, mode: f.Before.Mode, change: change, file: f, location: *session.Before,
			})
		}
		if session.After == nil {
			p.addSavedOriginals(&found, change, *session.Before, place, dir)
		}
	}
	return found
}

// addSavedOriginals adds the files of the saved copy that a change took away with its session.
func (p *Plan) addSavedOriginals(found *originalFiles, change *backup.Change, from backup.Location, place claude.Place, dir string) {
	// The originals are laid out as a data dir is.
	store := archive.Store{Home: claude.Home{Dir: p.home().Path(backup.OriginalsName(change.ID))}, FS: p.engine.FS}
	manifest, _ := store.Load(place.ID) // Without it, the other originals may still do.
	if manifest == nil {
		return
	}
	damaged := store.Verify(manifest)
	for _, f := range manifest.Files {
		whole, lost := store.AsSaved(manifest, f).Intact(damaged)
		if lost > 0 {
			p.addNote("the backup %s has a damaged saved copy of %s", change.ID, whole.Path)
		}
		if lost > 0 && (!f.HoldsRecords() || lost == f.Size()) {
			continue
		}
		found.add(manifest.Place().Carry(whole.Path, place), original{
			content: p.savedExcerpts(store, manifest, whole, place, dir),
			modTime: f.ModTime, mode: usableMode(f.Mode), change: change, location: from,
		})
	}
}

// savedExcerpts describes a saved file, with its lines fitted to a session that is to be at place and in dir.
func (p *Plan) savedExcerpts(store archive.Store, m *archive.Manifest, whole archive.Whole, place claude.Place, dir string) excerpts {
	x := excerpt{path: store.Home.Path(archive.Dir, whole.Path), to: whole.Size(), saved: &whole}
	savedIn := m.Dir
	if len(m.Moves) > 0 {
		savedIn = m.Moves[0].From
	}
	if whole.Saved.HoldsRecords() && savedIn != dir {
		x.splice = &claude.Splice{From: savedIn, To: dir, Owner: place.ID, Sidecar: p.home().Path(place.Sidecar())}
	}
	return excerpts{x}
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

// usableOriginals returns the originals to make a file from, best first, and says what was damaged.
// A file of records gets all that match their hashes, and then what is left of the others. Any other file gets one that matches.
func (p *Plan) usableOriginals(name string, originals []original) (usable []original, damage error) {
	var remains []original
	for _, candidate := range originals {
		var err error
		if candidate.file != nil {
			err = p.checkOriginal(candidate.change, candidate.file)
		}
		if err == nil && !claude.HoldsRecords(name) {
			return []original{candidate}, damage
		}
		if err == nil {
			usable = append(usable, candidate)
			continue
		}
		damage = err
		if rest, found := p.remainsOf(candidate); found && claude.HoldsRecords(name) {
			remains = append(remains, rest)
			p.addNote("%s, so messages may be missing", err)
		} else {
			p.addNote("%s, so that copy is not used", err)
		}
	}
	return append(usable, remains...), damage
}

// remainsOf describes a damaged original as it is now, if it still has a message.
func (p *Plan) remainsOf(damaged original) (rest original, found bool) {
	x := damaged.content[0]
	rest = damaged
	rest.content = wholeFile(x.path, disk.StampOf(x.path).Size, x.splice)
	_, comparison, err := p.engine.merge(rest.content, nil, claude.PreferNewer)
	return rest, err == nil && comparison.LostMessage
}
