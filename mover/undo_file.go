package mover

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// undoFile plans taking back one file of a change. How it does that depends on what has happened to the file since.
func (p *Plan) undoFile(change *backup.Change, f *backup.File) error {
	drift := backup.Gone
	if f.Destination != "" {
		var err error
		drift, err = f.After.Compare(p.ctx, p.engine.FS, p.engine.path(f.Destination))
		if err != nil {
			return err
		}
	}
	switch {
	case f.StaysInPlace && drift != backup.Gone:
		return nil
	case f.IsMetadata && drift != backup.Unchanged:
		return nil // revertMetadata or repointJobsBack edits the newer version.
	case drift == backup.Gone && len(change.Appends) > 0 && path.Base(f.Destination) == claude.TitleFile:
		return nil // The client's cleanup took it along with the transcript, whose lines have the title.
	case drift == backup.Gone && f.Source == "":
		p.noteSavedSince(change, f)
		return nil
	case drift == backup.Unchanged && f.Source == "":
		_, err := p.addStep(f.Destination, "")
		p.noteSavedSince(change, f)
		return err
	case drift == backup.Gone || drift == backup.Unchanged || gainedRecords(f, drift):
		return p.restoreOriginal(change, f, drift)
	default:
		return p.undoEditedFile(change, f)
	}
}

// noteSavedSince says so if f is the transcript of a fork that was saved after it was made, since the fork then stays in the lists.
func (p *Plan) noteSavedSince(change *backup.Change, f *backup.File) {
	isTranscript := path.Base(f.Destination) == f.Session+claude.TranscriptExt
	if change.Action == backup.Fork && isTranscript && p.exists(archive.ManifestFile(f.Session)) {
		p.addNote("the fork was saved meanwhile, and stays in the archive; `ccs delete %s` removes it from there", f.Session)
	}
}

// undoEditedFile is undoFile for a file that someone has edited since. It moves the edited file back, or refuses.
func (p *Plan) undoEditedFile(change *backup.Change, f *backup.File) error {
	path := p.engine.path(f.Destination)
	switch {
	case f.Source == "" && claude.HoldsRecords(f.Destination):
		return irreversible(
			"%s has been written to since, and the undo would lose that; to remove it all the same, use `ccs delete %s`", path, f.Session)
	case f.Source == "", f.InPlace() && f.Splice == nil:
		return irreversible("%s has changed since, and the undo would lose that", path)
	case hadRecords(f):
		return p.undoRewritten(change, f)
	default:
		return p.moveBack(f)
	}
}

// hadRecords reports whether a file's original is a file of records, and not a symlink.
func hadRecords(f *backup.File) bool { return claude.HoldsRecords(f.Source) && f.Before.Link == "" }

// moveBack plans moving a file, as it is now, from its destination to its source.
func (p *Plan) moveBack(f *backup.File) error {
	_, err := p.transferFile(f.Destination, f.Source, transferOptions{splice: p.reverseSplice(f.Splice, f.Source)})
	return err
}

// checkOriginal makes sure that the backup's copy of a file is whole.
func (p *Plan) checkOriginal(change *backup.Change, f *backup.File) error {
	if f.Before.Link != "" {
		return nil
	}
	original := p.engine.Backups().Original(change.ID, f.Source)
	drift, err := f.Before.Compare(p.ctx, p.engine.FS, original)
	if err != nil && !errors.Is(err, disk.ErrNotRegular) {
		return err
	}
	if drift == backup.Edited || drift == backup.Gone {
		return irreversible("%s is missing or does not match its hash", original)
	}
	return nil
}

// undoRewritten takes back the move of a file of records that no longer starts as the move left it.
// If it still has every record it goes back as it is, edits and all. Otherwise it is merged with the original.
func (p *Plan) undoRewritten(change *backup.Change, f *backup.File) error {
	if err := p.checkOriginal(change, f); err != nil {
		return err
	}
	original, err := p.engine.keysOf(p.engine.Backups().Original(change.ID, f.Source))
	if err != nil {
		return err
	}
	current, err := p.engine.keysOf(p.engine.path(f.Destination))
	if err != nil {
		return err
	}
	sourceIsBack := !f.InPlace() && p.exists(f.Source)
	if current.Covers(original) && !sourceIsBack {
		return p.moveBack(f)
	}
	return p.mergeBack(change, f, f.Destination)
}

func (e *Engine) keysOf(path string) (claude.Keys, error) {
	f, err := e.FS.Open(path)
	if err != nil {
		return claude.Keys{}, err
	}
	defer f.Close()
	return claude.KeysOf(f)
}

// mergeBack plans a file of records at its source, merged from up to three copies: the original in the backup,
// current (the file that the change published, unless that is gone), and a file that a client has started at the source since.
func (p *Plan) mergeBack(change *backup.Change, f *backup.File, current string) error {
	back := p.reverseSplice(f.Splice, f.Source)
	replaced := current
	if p.exists(f.Source) {
		replaced = f.Source
	}
	var newerCopies []excerpts
	if current != "" && current != replaced {
		retired, err := p.addStep(current, "")
		if err != nil {
			return err
		}
		newerCopies = append(newerCopies, wholeFile(p.engine.path(current), retired.Before.Size, back))
	}
	s, err := p.addStep(replaced, f.Source)
	if err != nil {
		return err
	}
	if replaced == current {
		s.Splice = back
	}
	newerCopies = append(newerCopies, wholeFile(p.engine.path(replaced), s.Before.Size, s.Splice))

	original := p.engine.Backups().Original(change.ID, f.Source)
	content := wholeFile(original, disk.StampOf(original).Size, nil)
	leftOutJunk := false
	for _, newer := range newerCopies {
		var comparison claude.Merged
		content, comparison, err = p.engine.merge(content, newer, claude.PreferFuller)
		if err != nil {
			return err
		}
		leftOutJunk = leftOutJunk || comparison.Junk
	}
	if leftOutJunk {
		p.noteJunk(f.Source)
	}
	s.content = p.engine.partsOf(content)
	s.After.ModTime = s.Before.ModTime
	s.After.Mode = f.Before.Mode
	p.protectFromCleanup(s)
	return nil
}

// leaveNewerFile handles a file that holds no records, and whose source path has been written since. The file there is
// never overwritten: it is the same as the original, or it stays with a note, or the undo is refused.
func (p *Plan) leaveNewerFile(change *backup.Change, f *backup.File, current string) error {
	source := p.engine.path(f.Source)
	drift, _ := f.Before.Compare(p.ctx, p.engine.FS, source)
	if drift == backup.Unchanged {
		if current == "" {
			return nil
		}
		_, err := p.addStep(current, "")
		return err
	}
	wasDeleted := change.Action == backup.Delete && f.Destination == ""
	backupHasTranscript := slices.ContainsFunc(change.Files, func(other *backup.File) bool {
		return other.Session == f.Session && path.Base(other.Source) == f.Session+claude.TranscriptExt
	})
	// A newer archive manifest must not hide the only one that leads to the transcript.
	wouldHideTranscript := f.Source == archive.ManifestFile(f.Session) && !backupHasTranscript
	if !wasDeleted || wouldHideTranscript {
		return irreversible("%s has been written since, and the undo would overwrite it", source)
	}
	p.addNote("%s has been written since, and stays; the older one is %s", source, p.engine.Backups().Original(change.ID, f.Source))
	return nil
}

// restoreOriginal plans the original's return from the backup. drift says whether the file that the change published
// is unchanged, gone, or has grown. The lines that it gained go after the original's.
func (p *Plan) restoreOriginal(change *backup.Change, f *backup.File, drift backup.Drift) error {
	if err := p.checkOriginal(change, f); err != nil {
		return err
	}
	current := f.Destination
	if drift == backup.Gone {
		current = ""
	}
	if f.Source != current && p.exists(f.Source) {
		if hadRecords(f) {
			return p.mergeBack(change, f, current)
		}
		return p.leaveNewerFile(change, f, current)
	}

	original := p.engine.Backups().Original(change.ID, f.Source)
	s, err := p.addStep(current, f.Source, p.engine.filePart(original, 0, disk.StampOf(original).Size, nil))
	if err != nil {
		return err
	}
	s.After.ModTime = f.Before.ModTime
	s.After.Mode = f.Before.Mode
	s.After.Link = f.Before.Link
	s.Splice = p.reverseSplice(f.Splice, f.Source)
	s.IsMetadata = f.IsMetadata
	if drift == backup.Grown {
		gained := p.engine.filePart(p.engine.path(current), f.After.Size, s.Before.Size, s.Splice)
		s.content = append(s.content, startLinePart(), gained)
	}
	if drift == backup.Gone {
		p.protectFromCleanup(s)
	} else if f.Before.Link == "" && s.Before.ModTime.After(f.After.ModTime) {
		s.After.ModTime = s.Before.ModTime // The session has been used since.
	}
	return nil
}

// reverseSplice returns the opposite of a splice, for lines that return to the file or sidecar at name.
func (p *Plan) reverseSplice(splice *claude.Splice, name string) *claude.Splice {
	if splice == nil {
		return nil
	}
	back := splice.Back()
	// The name has the form projects/FOLDER/...
	if parts := strings.Split(name, "/"); len(parts) >= 3 {
		back.Sidecar = p.home().Path(claude.Place{Folder: parts[1], ID: splice.Owner}.Sidecar())
	}
	return &back
}

// undoTree plans moving back the files that were added to a folder after the change moved it.
// If the folder was a copy, such files have nowhere to go, and the undo is refused.
func (p *Plan) undoTree(tree backup.Tree) error {
	back := p.reverseSplice(tree.Splice, tree.Source)
	wasCopy := tree.Source == ""
	if !wasCopy {
		p.Trees = append(p.Trees, backup.Tree{Session: tree.Session, Source: tree.Destination, Destination: tree.Source, Splice: back})
	}
	return p.engine.walk(tree.Destination, func(name string, info fs.FileInfo) error {
		if info.IsDir() {
			p.EmptiedDirs = append(p.EmptiedDirs, name)
			return nil
		}
		if p.bySource[name] != nil {
			return nil
		}
		if wasCopy {
			return irreversible("%s has been added since, and the undo would orphan it", p.engine.path(name))
		}
		target := tree.Source + strings.TrimPrefix(name, tree.Destination)
		_, err := p.transferFile(name, target, transferOptions{splice: back})
		return err
	})
}
