package mover

import (
	"fmt"
	"slices"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// BringBack plans bringing back what a listed session lacks, from the archive and from the backups in the log.
func (p *Plan) BringBack(log backup.Log, s *sessions.Session) error {
	if err := s.Allow(sessions.Restoring); err != nil {
		return err
	}
	backedUp := log.Sessions()
	i := slices.IndexFunc(backedUp, func(b backup.BackedUpSession) bool { return b.ID == s.ID })
	switch {
	case i < 0 && !s.HasTranscript():
		return fmt.Errorf("neither the archive nor a backup has %q (%s)", s.Title, s.Origin)
	case i < 0:
		return p.Unarchive(s)
	case !s.HasTranscript():
		return p.Undelete(log, backedUp[i])
	case backedUp[i].By.Action == backup.Delete: // A client has written to its path again.
		if possible, err := p.tryTakingBack(log, backedUp[i]); possible {
			return err
		}
	}
	return p.restoreWithBackups(log, s)
}

// Unarchive plans bringing back whatever of a session the client no longer has: all of it, files that were
// swept, and lines that were lost, torn or slimmed. Lines that only the live files have stay.
func (p *Plan) Unarchive(s *sessions.Session) error {
	if err := s.Allow(sessions.Restoring); err != nil {
		return err
	}
	saved, err := p.engine.savedFilesOf(s, savedOptions{deletedTasks: true})
	if err == nil && saved.manifest == nil {
		err = fmt.Errorf("%q was never saved", s.Title)
	}
	if err != nil {
		return err
	}
	p.Action = backup.Restore
	return p.restoreFiles(s, saved)
}

// RestoreMissing is Unarchive for a session that is about to be resumed. A line that was made shorter stays so,
// since that is how people get a session to fit in the model's context. The plan is empty if nothing is lacking.
func (p *Plan) RestoreMissing(s *sessions.Session) error {
	saved, err := p.engine.savedFilesOf(s, savedOptions{preference: claude.PreferNewer})
	p.Action = backup.Restore
	if err != nil || len(saved.files) == 0 {
		return err
	}
	return p.restoreFiles(s, saved)
}

// CatchUp plans bringing a live session up to its manifest, which has just come from another machine.
// The outdated files, by their names in the manifest, are replaced even if they lack no record.
func (p *Plan) CatchUp(s *sessions.Session, outdated map[string]bool) error {
	saved, err := p.engine.savedFilesOf(s, savedOptions{preference: claude.PreferNewer, outdated: outdated})
	if err != nil || len(saved.files) == 0 {
		return err
	}
	p.Action = backup.Sync
	return p.restoreFiles(s, saved)
}

// RestoreVersion is Unarchive with an earlier version in place of one file. The live files must have been saved.
func (p *Plan) RestoreVersion(s *sessions.Session, name string) error {
	if err := s.Allow(sessions.Restoring); err != nil {
		return err
	}
	saved, err := p.engine.savedFilesOf(s, savedOptions{})
	if err != nil {
		return err
	}
	if saved.manifest == nil {
		return fmt.Errorf("%q was never saved", s.Title)
	}
	version, err := p.engine.Archive().FindEarlier(saved.manifest, name)
	if err != nil {
		return err
	}
	version.Live = disk.StampOf(p.home().Path(version.Path))
	saved.files = slices.DeleteFunc(saved.files, func(f archive.Whole) bool { return f.Path == version.Path })
	saved.files = append(saved.files, version)
	p.Action = backup.Restore
	if err := p.restoreFiles(s, saved); err != nil {
		return err
	}
	return p.markEdited(s, version.Path)
}

// restoreFiles adds a session to the change, and plans writing each of the saved files.
func (p *Plan) restoreFiles(s *sessions.Session, saved savedFiles) error {
	after := locationOf(s)
	if saved.manifest != nil {
		after.Folder = saved.manifest.Folder
	}
	if p.Action == backup.Sync {
		after.Title = saved.manifest.Title
	}
	p.beginSession(s, after)
	if !s.IsLive() {
		p.Sessions[len(p.Sessions)-1].Before = nil
	}
	if note := saved.lossNote(); note != "" {
		p.addNote("%s", note)
	}
	for _, file := range saved.files {
		if p.writes(file.Path) {
			continue // A session and its forks share their plan files.
		}
		if err := p.restoreFile(file, saved.partsOf(file, s.Facts)); err != nil {
			return err
		}
	}
	return nil
}

// restoreFile plans writing content in place of a live file, or where one is missing.
func (p *Plan) restoreFile(file archive.Whole, content []part) error {
	step, err := p.replaceLive(file.Path, file.Live, content)
	if err != nil {
		return err
	}
	step.After.ModTime = file.Saved.ModTime
	if !file.Saved.HoldsRecords() {
		step.After.Mode = usableMode(file.Saved.Mode)
	} else if file.Live.ModTime > file.Saved.ModTime.UnixNano() {
		step.After.ModTime = file.Live.Modified()
	}
	p.protectFromCleanup(step)
	return nil
}

// replaceLive plans content at a name, where the content was worked out from a file with the stamp live, or from its absence.
func (p *Plan) replaceLive(name string, live disk.Stamp, content []part) (*step, error) {
	replaced := ""
	if live.Kind != disk.Missing {
		replaced = name
	}
	step, err := p.addStep(replaced, name, content...)
	if err != nil {
		return nil, err
	}
	if replaced != "" && step.Before.Link == "" && step.plannedStamp != live {
		return nil, fmt.Errorf("%s %w", replaced, ErrDisturbed)
	}
	return step, nil
}
