package mover

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// A restored file younger than this keeps its mtime, and with it its place in `claude -c`.
// The client's cleanup takes nothing younger than a day.
const freshEnough = time.Hour

// IrreversibleError says why a change cannot be taken back, where waiting would not help.
type IrreversibleError struct{ Cause error }

func (e *IrreversibleError) Error() string { return e.Cause.Error() }

func (e *IrreversibleError) Unwrap() error { return e.Cause }

func irreversible(format string, args ...any) error {
	return &IrreversibleError{Cause: fmt.Errorf(format, args...)}
}

// Undo plans taking a change back. Lines and files added since go back with their session.
// Where newer work cannot be kept, it refuses and names the cause.
func (p *Plan) Undo(log backup.Log, change *backup.Change) error {
	if err := p.checkUndoable(log, change); err != nil {
		return err
	}
	p.Action, p.Undoes = backup.Undo, change.ID
	return p.reverse(change)
}

func (p *Plan) reverse(change *backup.Change) error {
	p.engine = p.engine.forChange(change.Manifest)
	p.dirs, p.EmptiedDirs = slices.Clone(change.EmptiedDirs), slices.Clone(change.CreatedDirs)
	moves := map[string]*claude.Splice{}
	for _, s := range change.Sessions {
		p.Sessions = append(p.Sessions, backup.Session{ID: s.ID, Before: s.After, After: s.Before, Root: s.Root})
		if s.Before != nil && s.After != nil && s.Before.Dir != s.After.Dir && s.Before.Dir != "" {
			moves[s.ID] = &claude.Splice{From: s.After.Dir, To: s.Before.Dir, Retract: true}
		}
	}
	// An open session may be writing its files. That passes, so it is said before any refusal that lasts.
	if err := p.engine.checkStopped(rewritten(change.Manifest)); err != nil {
		return err
	}
	if err := p.checkSettled(); err != nil {
		return err
	}
	for _, f := range change.Files {
		p.owner = f.Session
		if f.Shared || p.engine.outOfReach(f.Source) || p.engine.outOfReach(f.Destination) {
			continue
		}
		if err := p.undoFile(change, f); err != nil {
			return err
		}
	}
	for _, tree := range change.Trees {
		p.owner = tree.Session
		if err := p.undoTree(tree); err != nil {
			return err
		}
	}
	for _, a := range change.Appends {
		p.owner = a.Session
		if err := p.undoAppend(a); err != nil {
			return err
		}
	}
	if err := errors.Join(p.followUndo(change), p.repointJobsBack(change), p.undoProjectEntries(change.Projects)); err != nil {
		return err
	}
	p.history.follow(moves)
	return p.undoHistory(change)
}

// undoAppend cancels the lines. For a session that is now only in the archive, followUndo does all that there is to do.
func (p *Plan) undoAppend(a backup.Append) error {
	err := p.planAppend(a.Path, a.Revert, a.Lines)
	if !disk.IsMissing(err) {
		return err
	}
	if disk.Exists(p.home().Path(archive.ManifestFile(a.Session))) {
		return nil
	}
	return irreversible("the session is no longer where the change left it, nor in the archive: %w", err)
}

// repointJobsBack is for the jobs that have run since a move, whose descriptions cannot just be put back.
func (p *Plan) repointJobsBack(change *backup.Change) error {
	for _, s := range change.Sessions {
		if s.Before == nil || s.After == nil || s.Before.Dir == s.After.Dir || s.Before.Dir == "" {
			continue
		}
		p.owner = s.ID
		if err := p.repointJobs(claude.Place{Folder: s.Before.Folder, ID: s.ID}, s.After.Dir, s.Before.Dir); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) undoHistory(change *backup.Change) error {
	if !slices.ContainsFunc(change.Files, func(f *backup.File) bool { return f.Destination == claude.HistoryFile }) {
		return nil
	}
	store := p.engine.Backups()
	edits, err := store.OpenEdits(change.ID)
	if err == nil {
		err = errors.Join(edits.Each(func(int64, backup.HistoryEdit) error { return p.ctx.Err() }), edits.Close())
	}
	if disk.IsMissing(err) || errors.Is(err, backup.ErrDamagedEdits) {
		// The transcripts matter more than the up-arrow list, so they still come back.
		p.note("the backup's lines of prompt history are missing or damaged, so they are not put back")
		return nil
	}
	p.history.takeBack = func() (backup.Edits, error) { return store.OpenEdits(change.ID) }
	return err
}

func (p *Plan) checkUndoable(log backup.Log, change *backup.Change) error {
	if change.UndoneBy != nil {
		return fmt.Errorf("%s is already undone; to redo it, undo %s", change.ID, change.UndoneBy.ID)
	}
	ids := map[string]bool{}
	for _, s := range change.Sessions {
		ids[s.ID] = true
	}
	for _, later := range log.Changes {
		if later == change {
			break
		}
		if later.PassedOver && later.Action == backup.Rename {
			continue // A title is in the way of nothing.
		}
		for _, s := range later.Sessions {
			if ids[s.ID] && later.Stands() {
				return irreversible("a later %s of %q still stands; undo %s first", later.Action, s.Latest().Title, later.ID)
			}
		}
	}
	return p.checkNotElsewhere(change)
}

// checkNotElsewhere refuses to bring back a session that is live in another folder, as after a native /cd.
func (p *Plan) checkNotElsewhere(change *backup.Change) error {
	folders, _ := os.ReadDir(p.home().Path(claude.ProjectsDir))
	for _, s := range change.Sessions {
		if s.Before == nil || s.After == nil || *s.Before == *s.After || disk.Exists(p.home().Path(claude.Place{Folder: s.After.Folder, ID: s.ID}.Transcript())) {
			continue
		}
		for _, folder := range folders {
			if name := p.home().Path(claude.Place{Folder: folder.Name(), ID: s.ID}.Transcript()); disk.Exists(name) {
				return irreversible("%q has since been moved to %s; move it from there", s.Latest().Title, name)
			}
		}
	}
	return nil
}

func (p *Plan) undoFile(change *backup.Change, f *backup.File) (err error) {
	drift := backup.Gone
	if f.Destination != "" {
		if drift, err = f.After.Compare(p.ctx, p.engine.FS, p.engine.path(f.Destination)); err != nil {
			return err
		}
	}
	current := f.Destination
	if drift == backup.Gone {
		current = ""
	}
	appended := drift == backup.Grown && f.Source != "" && claude.HoldsRecords(f.Source)
	switch {
	case f.Kept && drift != backup.Gone, f.Follows && drift != backup.Unchanged:
		return nil
	case drift == backup.Gone && len(change.Appends) > 0 && path.Base(f.Destination) == claude.TitleFile:
		return nil // The cleanup took it with the transcript, whose lines say the title.
	case drift == backup.Unchanged || drift == backup.Gone || appended:
	case f.Source == "" && claude.HoldsRecords(f.Destination):
		return irreversible("%s has been written to since, and the undo would lose that; to remove it all the same, use `ccs delete %s`",
			p.engine.path(f.Destination), f.Session)
	case f.Source == "" || f.InPlace() && f.Splice == nil:
		return irreversible("%s has changed since, and the undo would lose that", p.engine.path(f.Destination))
	case claude.HoldsRecords(f.Source) && f.Before.Link == "":
		return p.undoRewritten(change, f)
	default:
		_, err := p.carry(current, f.Source, transfer{splice: p.back(f.Splice, f.Source)})
		return err
	}
	if f.Source == "" {
		if current != "" {
			_, err = p.add(current, "")
		}
		return err
	}
	return p.bringBack(change, f, current, appended)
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
// If it still has every record it goes back as it is, edits and all. Otherwise the original goes first.
func (p *Plan) undoRewritten(change *backup.Change, f *backup.File) error {
	e := p.engine
	if err := p.checkOriginal(change, f); err != nil {
		return err
	}
	had, err := e.keysOf(e.Backups().Original(change.ID, f.Source))
	if err != nil {
		return err
	}
	has, err := e.keysOf(e.path(f.Destination))
	if err != nil {
		return err
	}
	if !has.Covers(had) || !f.InPlace() && disk.Exists(e.path(f.Source)) {
		return p.mergeBack(change, f, f.Destination)
	}
	_, err = p.carry(f.Destination, f.Source, transfer{splice: p.back(f.Splice, f.Source)})
	return err
}

// mergeBack plans a file of records from its original, and after that the lines that it lacks: those of
// current, if there is one, and those that a client has written at the original's own path.
func (p *Plan) mergeBack(change *backup.Change, f *backup.File, current string) error {
	e, original := p.engine, p.engine.Backups().Original(change.ID, f.Source)
	versions := []version{{path: original, size: disk.StampOf(original).Size}}
	back, replaced := p.back(f.Splice, f.Source), current
	if current != f.Source && disk.Exists(e.path(f.Source)) {
		replaced = f.Source
	}
	if current != "" && current != replaced {
		retired, err := p.add(current, "")
		if err != nil {
			return err
		}
		versions = append(versions, version{path: e.path(current), size: retired.Before.Size, splice: back})
	}
	s, err := p.add(replaced, f.Source)
	if err != nil {
		return err
	}
	if replaced == current {
		s.Splice = back
	}
	versions = append(versions, version{path: e.path(replaced), size: s.Before.Size, splice: s.Splice})
	s.After.ModTime, s.After.Mode = s.Before.ModTime, f.Before.Mode
	p.freshen(s)
	s.content, err = e.mergedParts(versions)
	return err
}

// yieldToNewer is for a file that is not made of records, and whose path has been written since.
func (p *Plan) yieldToNewer(change *backup.Change, f *backup.File, current string) error {
	e := p.engine
	drift, _ := f.Before.Compare(p.ctx, e.FS, e.path(f.Source))
	if drift == backup.Unchanged && current != "" {
		_, err := p.add(current, "")
		return err
	}
	if drift == backup.Unchanged {
		return nil
	}
	// A newer saved copy must not hide the only one that has the transcript.
	hasTranscript := slices.ContainsFunc(change.Files, func(other *backup.File) bool {
		return other.Session == f.Session && path.Base(other.Source) == f.Session+claude.TranscriptExt
	})
	if f.Destination != "" || change.Action != backup.Delete || f.Source == archive.ManifestFile(f.Session) && !hasTranscript {
		return irreversible("%s has been written since, and the undo would overwrite it", e.path(f.Source))
	}
	p.note("%s has been written since, and stays; the older one is %s", e.path(f.Source), e.Backups().Original(change.ID, f.Source))
	return nil
}

// bringBack plans the original's return from the backup, with the lines that current gained.
func (p *Plan) bringBack(change *backup.Change, f *backup.File, current string, appended bool) error {
	e, original := p.engine, p.engine.Backups().Original(change.ID, f.Source)
	if err := p.checkOriginal(change, f); err != nil {
		return err
	}
	if f.Source != current && disk.Exists(e.path(f.Source)) {
		if claude.HoldsRecords(f.Source) && f.Before.Link == "" {
			return p.mergeBack(change, f, current)
		}
		return p.yieldToNewer(change, f, current)
	}
	s, err := p.add(current, f.Source, e.filePart(original, 0, disk.StampOf(original).Size, nil))
	if err != nil {
		return err
	}
	s.After.ModTime, s.After.Mode, s.After.Link = f.Before.ModTime, f.Before.Mode, f.Before.Link
	s.Splice, s.Follows = p.back(f.Splice, f.Source), f.Follows
	if appended {
		s.content = append(s.content, linesPart(""), e.filePart(e.path(current), f.After.Size, s.Before.Size, s.Splice))
	}
	if current != "" && f.Before.Link == "" && s.Before.ModTime.After(f.After.ModTime) {
		s.After.ModTime = s.Before.ModTime
	}
	if current == "" {
		p.freshen(s)
	}
	return nil
}

// freshen keeps a restored file from the client's next cleanup.
func (p *Plan) freshen(s *step) {
	if claude.SweptByOwnAge(s.Destination) && p.CreatedAt.Sub(s.After.ModTime) > freshEnough {
		s.After.ModTime = p.CreatedAt
	}
}

// back reverses a splice for lines that return to the file or sidecar at name.
func (p *Plan) back(splice *claude.Splice, name string) *claude.Splice {
	if splice == nil {
		return nil
	}
	back := splice.Back()
	if parts := strings.Split(name, "/"); len(parts) >= 3 {
		back.Sidecar = p.home().Path(claude.Place{Folder: parts[1], ID: splice.Owner}.Sidecar())
	}
	return &back
}

// undoTree carries back the files that were added to a folder after it went.
func (p *Plan) undoTree(tree backup.Tree) error {
	how := transfer{splice: p.back(tree.Splice, tree.Source)}
	if tree.Source != "" {
		p.Trees = append(p.Trees, backup.Tree{Session: tree.Session, Source: tree.Destination, Destination: tree.Source, Splice: how.splice})
	}
	return p.engine.walk(tree.Destination, func(name string, info fs.FileInfo) (err error) {
		switch {
		case info.IsDir():
			p.EmptiedDirs = append(p.EmptiedDirs, name)
		case p.retired[name] != nil:
		case tree.Source == "":
			err = irreversible("%s has been added since, and the undo would orphan it", p.engine.path(name))
		default:
			_, err = p.carry(name, tree.Source+strings.TrimPrefix(name, tree.Destination), how)
		}
		return err
	})
}
