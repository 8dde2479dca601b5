package app

import (
	"context"
	"errors"
	"fmt"

	"ccs/backup"
	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/internal/render"
	"ccs/mover"
	"ccs/sessions"
)

// How says how to make a change.
type How struct {
	DryRun        bool
	AssumeStopped bool
	// Progress, if set, is called from several goroutines.
	Progress func(done, total int64)
}

// Change is a change that was made or, in a dry run, planned.
type Change struct {
	*mover.Plan
	DryRun bool
}

func (a *App) engine(how How) *mover.Engine {
	e := mover.New(a.Home)
	e.AssumeStopped, e.Progress = how.AssumeStopped, how.Progress
	return e
}

func (a *App) change(ctx context.Context, how How, planner mover.Planner) (*Change, error) {
	if !disk.IsDir(a.Home.Dir) {
		return nil, errors.New(a.WhyEmpty())
	}
	run := a.engine(how).Run
	if how.DryRun {
		run = a.engine(how).Preview
	}
	plan, err := run(ctx, planner)
	if err != nil {
		return nil, err
	}
	return &Change{plan, how.DryRun}, nil
}

// Move moves sessions to a directory, as typed.
func (a *App) Move(ctx context.Context, refs []string, to string, how How) (*Change, error) {
	dir, err := mover.Target(to)
	if err != nil {
		return nil, err
	}
	return a.change(ctx, how, func(p *mover.Plan) error {
		found, _, err := a.resolve(ctx, refs)
		if err != nil {
			return err
		}
		return p.Move(found, dir)
	})
}

// Backups lists the changes.
func (a *App) Backups() (backup.Log, error) { return a.engine(How{}).Backups().Log() }

// Undo takes back the named change, or with no name the latest that stands.
func (a *App) Undo(ctx context.Context, name string, how How) (*Change, error) {
	return a.change(ctx, how, func(p *mover.Plan) error {
		log, err := a.Backups()
		if err != nil {
			return err
		}
		change, err := log.Find(name)
		if err != nil {
			return err
		}
		return p.Undo(log, change)
	})
}

// Present returns a function that gives the sessions of changes as they are now.
// It is nil for one that no longer exists.
func (a *App) Present(ctx context.Context, changes ...*backup.Manifest) (func(backup.Session) *sessions.Session, error) {
	byID := map[string][]*sessions.Session{}
	for _, m := range changes {
		for _, s := range m.Sessions {
			byID[s.ID] = nil
		}
	}
	involved := func(s *sessions.Session) bool { _, ok := byID[s.ID]; return ok }
	snapshot, err := a.catalog.Refresh(ctx, catalog.Options{Focus: func(all []*sessions.Session) []*sessions.Session { return where(all, involved) }})
	for _, s := range where(snapshot.Sessions, involved) {
		byID[s.ID] = append(byID[s.ID], s)
	}
	return func(record backup.Session) (found *sessions.Session) {
		for _, s := range byID[record.ID] {
			if found == nil || s.Folder == record.Latest().Folder {
				found = s
			}
		}
		return found
	}, err
}

// Headline says in one line what the change did, or would do.
func (c *Change) Headline() string {
	done, planned := verbs(c.Manifest)
	if c.DryRun {
		done = "Would " + planned
	}
	return done + " " + Object(&c.Manifest)
}

func verbs(m backup.Manifest) (done, planned string) {
	switch m.Action {
	case backup.Undo:
		return "Undid the change to", "undo the change to"
	case backup.Fork:
		return "Forked", "fork"
	case backup.Rename:
		return "Renamed", "rename"
	case backup.Delete:
		return "Deleted", "delete"
	case backup.Move:
		return "Moved", "move"
	}
	return "Changed", "change"
}

// Object names what a change was made to, and where that took it.
func Object(m *backup.Manifest) string {
	if len(m.Sessions) == 0 {
		return render.Count(len(m.Files), "file")
	}
	first := m.Sessions[0]
	what, where := render.Count(len(m.Sessions), "session"), first.Latest().Dir
	if len(m.Sessions) == 1 {
		what = fmt.Sprintf("“%s”", render.Cut(render.Line(first.Latest().Title), 80))
	}
	for _, s := range m.Sessions {
		if _, inside := sessions.Within(s.Latest().Dir, where); inside {
			where = s.Latest().Dir
		}
	}
	switch {
	case m.Action == backup.Rename && first.Before != nil:
		return fmt.Sprintf("“%s” to %s", render.Cut(render.Line(first.Before.Title), 80), what)
	case m.Action == backup.Fork:
		return fmt.Sprintf("as %s (%s) in %s", what, first.ID, render.Path(where))
	case m.Action == backup.Move:
		return what + " to " + render.Path(where)
	case m.Action == backup.Undo && first.After != nil && (first.Before == nil || first.Before.Dir != first.After.Dir) && len(m.Sessions) == 1:
		return what + ", which is back in " + render.Path(where)
	}
	return what
}

// Details says what the change touches, a line at a time.
func (c *Change) Details() []string {
	var files, bytes int64
	for _, f := range c.Files {
		if !f.Shared {
			files++
			if f.Before != nil {
				bytes += f.Before.Size
			}
		}
	}
	var details []string
	if c.DryRun && bytes > 0 {
		line := fmt.Sprintf("%s (%s)", render.Count(files, "file"), render.Size(bytes))
		if c.HistoryLines > 0 {
			line += " and " + render.Count(c.HistoryLines, "line") + " of prompt history"
		}
		details = append(details, line+" change; the originals are backed up first")
	}
	for _, note := range c.Notes {
		details = append(details, render.Line(note))
	}
	return details
}
