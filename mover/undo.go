package mover

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions"
)

// A restored file younger than this keeps its mtime, and with it its place in `claude -c`.
// The client's cleanup takes nothing younger than a day.
const freshEnough = time.Hour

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
	p.dirs, p.EmptiedDirs = change.EmptiedDirs, change.CreatedDirs
	moves := map[string]*sessions.Splice{}
	for _, s := range change.Sessions {
		p.Sessions = append(p.Sessions, backup.Session{ID: s.ID, Before: s.After, After: s.Before, Root: s.Root})
		if s.Before != nil && s.After != nil && s.Before.Dir != s.After.Dir && s.Before.Dir != "" {
			moves[s.ID] = &sessions.Splice{From: s.After.Dir, To: s.Before.Dir, Retract: true}
		}
	}
	for _, f := range change.Files {
		if p.owner = f.Session; !f.Shared {
			if err := p.undoFile(change, f); err != nil {
				return err
			}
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
		if err := p.planAppend(a.Path, a.Revert, a.Lines); err != nil {
			return fmt.Errorf("the session is no longer where the change left it: %w", err)
		}
	}
	if err := errors.Join(p.followUndo(change), p.undoProjectEntries(change.Projects)); err != nil {
		return err
	}
	if slices.ContainsFunc(change.Files, func(f *backup.File) bool { return f.Destination == sessions.HistoryFile }) {
		p.history.takeBack = func() (backup.Edits, error) { return p.engine.Backups().OpenEdits(change.ID) }
	}
	p.history.follow(moves)
	return nil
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
		for _, s := range later.Sessions {
			if ids[s.ID] && later.Stands() {
				return fmt.Errorf("a later %s of %q still stands; undo %s first", later.Action, s.Latest().Title, later.ID)
			}
		}
	}
	return p.checkNotElsewhere(change)
}

// checkNotElsewhere refuses to bring back a session that is live in another folder, as after a native /cd.
func (p *Plan) checkNotElsewhere(change *backup.Change) error {
	folders, _ := os.ReadDir(p.home().Path(sessions.ProjectsDir))
	for _, s := range change.Sessions {
		if s.Before == nil || s.After == nil || *s.Before == *s.After || disk.Exists(p.home().Path(sessions.Place{Folder: s.After.Folder, ID: s.ID}.Transcript())) {
			continue
		}
		for _, folder := range folders {
			if name := p.home().Path(sessions.Place{Folder: folder.Name(), ID: s.ID}.Transcript()); disk.Exists(name) {
				return fmt.Errorf("%q has since been moved to %s; move it from there", s.Latest().Title, name)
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
	appended := drift == backup.Grown && f.Source != "" && sessions.HoldsRecords(f.Source)
	switch {
	case f.Kept && drift != backup.Gone, f.Follows && drift != backup.Unchanged:
		return nil
	case drift == backup.Unchanged || drift == backup.Gone || appended:
	case f.Source == "" && sessions.HoldsRecords(f.Destination):
		return fmt.Errorf("%s has been written to since, and the undo would lose that; to remove it all the same, use `ccs delete %s`", p.engine.path(f.Destination), f.Session)
	case f.Source == "" || f.InPlace() && f.Splice == nil:
		return fmt.Errorf("%s has changed since, and the undo would lose that", p.engine.path(f.Destination))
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

// bringBack plans the original's return from the backup, with the lines that current gained.
func (p *Plan) bringBack(change *backup.Change, f *backup.File, current string, appended bool) error {
	e, original := p.engine, p.engine.Backups().Original(change.ID, f.Source)
	if f.Before.Link == "" {
		if drift, err := f.Before.Compare(p.ctx, e.FS, original); err != nil || drift == backup.Edited || drift == backup.Gone {
			return errors.Join(fmt.Errorf("%s is missing or does not match its hash", original), err)
		}
	}
	if f.Source != current && disk.Exists(e.path(f.Source)) {
		if drift, _ := f.Before.Compare(p.ctx, e.FS, e.path(f.Source)); drift != backup.Unchanged || sessions.HoldsRecords(f.Source) {
			return fmt.Errorf("%s has been written since, and the undo would overwrite it", e.path(f.Source))
		}
		if current == "" {
			return nil
		}
		_, err := p.add(current, "")
		return err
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
	if sessions.SweptByOwnAge(s.Destination) && p.CreatedAt.Sub(s.After.ModTime) > freshEnough {
		s.After.ModTime = p.CreatedAt
	}
}

// back reverses a splice for lines that return to the file or sidecar at name.
func (p *Plan) back(splice *sessions.Splice, name string) *sessions.Splice {
	if splice == nil {
		return nil
	}
	back := splice.Back()
	if parts := strings.Split(name, "/"); len(parts) >= 3 {
		back.Sidecar = p.home().Path(sessions.Place{Folder: parts[1], ID: splice.Owner}.Sidecar())
	}
	return &back
}

// undoTree carries back the files that were added to a folder after it went.
func (p *Plan) undoTree(tree backup.Tree) error {
	how := transfer{splice: p.back(tree.Splice, tree.Source)}
	if tree.Source != "" {
		p.Trees = append(p.Trees, backup.Tree{Session: tree.Session, Source: tree.Destination, Destination: tree.Source, Splice: how.splice})
	}
	return p.home().Walk(tree.Destination, func(name string, info fs.FileInfo) (err error) {
		switch {
		case info.IsDir():
			p.EmptiedDirs = append(p.EmptiedDirs, name)
		case p.retired[name] != nil:
		case tree.Source == "":
			err = fmt.Errorf("%s has been added since, and the undo would orphan it", p.home().Path(name))
		default:
			_, err = p.carry(name, tree.Source+strings.TrimPrefix(name, tree.Destination), how)
		}
		return err
	})
}
