package mover

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/sessions/claude"
)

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
	p.Action = backup.Undo
	p.Undoes = change.ID
	return p.reverse(change)
}

// reverse plans the opposite of each part of a change.
func (p *Plan) reverse(change *backup.Change) error {
	p.engine = p.engine.withTempDirOf(change.Manifest)
	p.requiredDirs = slices.Clone(change.EmptiedDirs)
	p.EmptiedDirs = slices.Clone(change.CreatedDirs)
	moves := map[string]*claude.Splice{}
	for _, s := range change.Sessions {
		p.Sessions = append(p.Sessions, backup.Session{ID: s.ID, Before: s.After, After: s.Before, Root: s.Root})
		if changedDir(s) {
			moves[s.ID] = spliceBack(s)
		}
	}
	// An open session may be in the middle of writing its files. These checks come first, so that
	// such a passing state is not reported as a reason why the change can never be undone.
	if err := p.engine.checkStopped(rewrittenSessions(change.Manifest)); err != nil {
		return err
	}
	if err := p.checkSettled(); err != nil {
		return err
	}
	if err := p.undoFiles(change); err != nil {
		return err
	}
	if err := p.revertMetadata(change); err != nil {
		return err
	}
	if err := p.repointJobsBack(change); err != nil {
		return err
	}
	if err := p.undoProjectEntries(change.Projects); err != nil {
		return err
	}
	p.history.repoint(moves)
	return p.undoHistory(change)
}

// wasMovedOrRenamed reports whether a session existed on both sides of a change, with another location or title.
func wasMovedOrRenamed(s backup.Session) bool {
	return s.Before != nil && s.After != nil && *s.Before != *s.After
}

// changedDir reports whether a change took a session from one known directory to another.
func changedDir(s backup.Session) bool {
	return wasMovedOrRenamed(s) && s.Before.Dir != "" && s.Before.Dir != s.After.Dir
}

// spliceBack is the splice that returns a moved session's lines to the directory it came from.
func spliceBack(s backup.Session) *claude.Splice {
	return &claude.Splice{From: s.After.Dir, To: s.Before.Dir, Retract: true}
}

// undoFiles plans taking back a change's files, folders and appended lines. The shared files are edited separately.
func (p *Plan) undoFiles(change *backup.Change) error {
	for _, f := range change.Files {
		p.currentSession = f.Session
		if f.Shared || p.engine.isUnreachable(f.Source) || p.engine.isUnreachable(f.Destination) {
			continue
		}
		if err := p.undoFile(change, f); err != nil {
			return err
		}
	}
	for _, tree := range change.Trees {
		p.currentSession = tree.Session
		if err := p.undoTree(tree); err != nil {
			return err
		}
	}
	for _, appended := range change.Appends {
		p.currentSession = appended.Session
		if err := p.undoAppend(appended); err != nil {
			return err
		}
	}
	return nil
}

// undoAppend plans the lines that cancel an append. A session that is now only in the archive is left to revertMetadata.
func (p *Plan) undoAppend(appended backup.Append) error {
	err := p.planAppend(appended.Path, appended.Revert, appended.Lines)
	if !disk.IsMissing(err) {
		return err
	}
	if p.exists(archive.ManifestFile(appended.Session)) {
		return nil
	}
	return irreversible("the session is no longer where the change left it, nor in the archive: %w", err)
}

// undoHistory plans reversing the change's edits of history.jsonl, if the backup has them intact.
func (p *Plan) undoHistory(change *backup.Change) error {
	if !slices.ContainsFunc(change.Files, func(f *backup.File) bool { return f.Destination == claude.HistoryFile }) {
		return nil
	}
	store := p.engine.Backups()
	edits, err := store.OpenEdits(change.ID)
	if err == nil {
		readErr := edits.Each(func(int64, backup.HistoryEdit) error { return p.ctx.Err() })
		closeErr := edits.Close()
		err = errors.Join(readErr, closeErr)
	}
	if disk.IsMissing(err) || errors.Is(err, backup.ErrDamagedEdits) {
		// The transcripts matter more than the prompt history, so they still come back.
		p.addNote("the backup's lines of prompt history are missing or damaged, so they are not put back")
		return nil
	}
	if err != nil {
		return err
	}
	id := change.ID // The rest of the change need not stay in memory.
	p.history.openEditsToUndo = func() (backup.Edits, error) { return store.OpenEdits(id) }
	return nil
}

// checkUndoable refuses a change that is undone already, or whose sessions have been changed or moved again since.
func (p *Plan) checkUndoable(log backup.Log, change *backup.Change) error {
	if change.Action == backup.Scrub {
		return irreversible("a scrub keeps no copy of the text")
	}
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
			continue // A rename that cannot be undone must not block earlier changes for good.
		}
		for _, s := range later.Sessions {
			if ids[s.ID] && later.InEffect() {
				return irreversible("a later %s of %q still stands; undo %s first", later.Action, s.Latest().Title, later.ID)
			}
		}
	}
	return p.checkNotElsewhere(change)
}

// checkNotElsewhere refuses to bring back a session that is live in another folder, as after the client's own /cd.
func (p *Plan) checkNotElsewhere(change *backup.Change) error {
	folders, _ := os.ReadDir(p.home().Path(claude.ProjectsDir))
	for _, s := range change.Sessions {
		if !wasMovedOrRenamed(s) || p.exists(transcriptIn(s.After.Folder, s.ID)) {
			continue
		}
		for _, folder := range folders {
			if name := transcriptIn(folder.Name(), s.ID); p.exists(name) {
				return irreversible("%q has since been moved to %s; move it from there", s.Latest().Title, p.home().Path(name))
			}
		}
	}
	return nil
}
