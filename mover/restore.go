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
	after := &backup.Location{Folder: saved.manifest.Folder, Dir: s.Dir, Title: s.Title}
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
	replaced := ""
	if file.Live.Kind != disk.Missing {
		replaced = file.Path
	}
	step, err := p.addStep(replaced, file.Path, content...)
	if err != nil {
		return err
	}
	if replaced != "" && step.Before.Link == "" && step.plannedStamp != file.Live {
		return fmt.Errorf("%s %w", replaced, ErrDisturbed)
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
