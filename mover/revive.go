package mover

import (
	"context"
	"errors"
	"fmt"
	"path"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// ErrNoTranscript reports a session of which the backups have only a title or prompts.
var ErrNoTranscript = errors.New("no backup has its transcript")

// Revive plans bringing back a session that has no transcript, from the originals in the backups of earlier changes.
// It returns to where the latest change left it. What was said after that change is in no backup.
func (p *Plan) Revive(log backup.Log, gone backup.BackedUpSession) error {
	location := gone.Latest()
	place := claude.Place{Folder: location.Folder, ID: gone.ID}
	p.Action = backup.Restore
	p.currentSession = gone.ID
	p.Sessions = append(p.Sessions, backup.Session{ID: gone.ID, After: &location, Root: gone.Root})
	found := p.originalsOf(log, place, location.Dir)
	if found.byName[place.Transcript()] == nil {
		return fmt.Errorf("%q cannot be restored: %w", location.Title, ErrNoTranscript)
	}
	for _, name := range found.names {
		var err error
		switch {
		case name == place.Transcript():
			err = p.reviveTranscript(place, location, found.byName[name])
		case !p.exists(name):
			err = p.reviveSideFile(name, found.byName[name])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) reviveTranscript(place claude.Place, location backup.Location, originals []original) error {
	usable, damage := p.usableOriginals(place.Transcript(), originals)
	if len(usable) == 0 {
		return damage
	}
	step, merged, err := p.reviveFile(place.Transcript(), usable)
	if err != nil {
		return err
	}
	newest := usable[0]
	movedSince := newest.location.Dir != location.Dir
	// A merged transcript can end with an older copy's lines, which may name an earlier directory.
	if movedSince || (merged && location.Dir != "") {
		step.appendLines(claude.Relocated(place.ID, location.Dir, movedSince))
	}
	if newest.location.Title != location.Title {
		step.appendLines(claude.Titled(place.ID, location.Title, location.Title))
	}
	p.addNote("it is as it was on %s, when the backup was made", newest.change.CreatedAt.Local().Format("2 Jan 2006 at 15:04"))
	return nil
}

// reviveSideFile plans a missing file. If no copy of it can be used, the rest of the session comes back without it.
func (p *Plan) reviveSideFile(name string, originals []original) error {
	usable, _ := p.usableOriginals(name, originals) // The notes name the damage.
	if len(usable) == 0 {
		return nil
	}
	_, _, err := p.reviveFile(name, usable)
	return err
}

// reviveFile plans a missing file from the first of its originals. A file of records also gets the messages that only the others
// have, since the client may have started it anew between two changes. merged reports whether there were any.
func (p *Plan) reviveFile(name string, usable []original) (s *step, merged bool, err error) {
	newest := usable[0]
	content, merged, err := p.addOlderMessages(name, newest.content, usable[1:])
	if err != nil {
		return nil, false, err
	}
	s, err = p.addStep("", name, p.engine.partsOf(content)...)
	if err != nil {
		return nil, false, err
	}
	s.After.ModTime = newest.modTime
	s.After.Mode = newest.mode
	p.protectFromCleanup(s)
	return s, merged, nil
}

// addOlderMessages merges into a file of records each original that has a message which it lacks.
func (p *Plan) addOlderMessages(name string, content excerpts, originals []original) (all excerpts, merged bool, err error) {
	for _, older := range originals {
		// A line that a later copy has shorter was edited on purpose, as by a repair.
		both, comparison, err := p.engine.merge(older.content, content, claude.PreferNewer)
		if err != nil {
			return nil, false, err
		}
		if !comparison.LostMessage && !comparison.Slimmed {
			continue
		}
		if comparison.Junk {
			p.noteJunk(name)
		}
		content = both
		merged = true
	}
	return content, merged, nil
}

// restoreWithBackups is Unarchive for a session that backups have too. They can hold more than the archive and the live files,
// as when the session was deleted and an older copy was imported, or when the cleanup took it while it was open.
func (p *Plan) restoreWithBackups(log backup.Log, s *sessions.Session) error {
	saved, err := p.engine.savedFilesOf(s, savedOptions{deletedTasks: true})
	if err != nil {
		return err
	}
	p.Action = backup.Restore
	if err := p.addWhatOnlyBackupsHave(log, s, saved); err != nil {
		return err
	}
	return p.restoreFiles(s, saved)
}

// addWhatOnlyBackupsHave plans the files to which a backup adds something.
func (p *Plan) addWhatOnlyBackupsHave(log backup.Log, s *sessions.Session, saved savedFiles) error {
	p.currentSession = s.ID
	found := p.originalsOf(log, claude.PlaceOf(s), s.Dir)
	for _, name := range found.names {
		var err error
		switch {
		case path.Base(name) == claude.TitleFile: // It goes when a rename is undone, and must then stay away.
		case !p.exists(name) && !saved.has(name):
			err = p.reviveSideFile(name, found.byName[name])
		case claude.HoldsRecords(name):
			err = p.fillFromBackups(s, name, saved, found.byName[name])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fillFromBackups plans a file of records that is live or saved, if its originals have messages that it lacks.
func (p *Plan) fillFromBackups(s *sessions.Session, name string, saved savedFiles, originals []original) error {
	live := disk.StampOf(p.home().Path(name))
	current := wholeFile(p.home().Path(name), live.Size, nil)
	if whole, isSaved := saved.find(name); isSaved {
		live = whole.Live
		current = p.savedExcerpts(p.engine.Archive(), saved.manifest, whole, claude.PlaceOf(s), s.Dir)
	}
	usable, _ := p.usableOriginals(name, originals) // The notes name the damage.
	content, merged, err := p.addOlderMessages(name, current, usable)
	if err != nil || !merged {
		return err
	}
	step, err := p.replaceLive(name, live, p.engine.partsOf(content))
	if err != nil || name != s.Transcript() {
		return err
	}
	if s.Dir != "" {
		step.appendLines(claude.Relocated(s.ID, s.Dir, false))
	}
	if saved.manifest != nil && saved.manifest.Renamed {
		step.appendLines(claude.Titled(s.ID, s.Title, s.Title))
	}
	p.addNote("some of its messages were only in a backup")
	return nil
}

// OnlyBackupsHaveSome reports whether the backups in the log have a message or a file that a listed session lacks.
// It writes nothing.
func (e *Engine) OnlyBackupsHaveSome(ctx context.Context, log backup.Log, s *sessions.Session) (bool, error) {
	saved, err := e.savedFilesOf(s, savedOptions{deletedTasks: true})
	if err != nil {
		return false, err
	}
	trial := newPlan(ctx, e)
	err = trial.addWhatOnlyBackupsHave(log, s, saved)
	return !trial.Empty(), err
}
