package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"ccs/backup"
	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/mover"
	"ccs/sessions"
)

// ChangeOptions says options to make a change.
type ChangeOptions struct {
	DryRun        bool
	AssumeStopped bool
	// SkipRunning leaves running sessions out of a bulk change, which they would otherwise stop.
	SkipRunning bool
	// Patience is options long to wait for another ccs process, if not the usual few seconds.
	Patience time.Duration
	// Progress, if set, is called from several goroutines.
	Progress func(done, total int64)
}

// Change is a change that was made or, in a dry run, planned.
type Change struct {
	*mover.Plan
	DryRun bool
	// PassedOver lists, for an undo, the later changes that could not be undone and so stay.
	PassedOver []*backup.Manifest
}

func (a *App) engine(options ChangeOptions) *mover.Engine {
	e := mover.New(a.Home)
	e.AssumeStopped, e.Progress = options.AssumeStopped, options.Progress
	e.Patience = max(e.Patience, options.Patience)
	return e
}

func (a *App) change(ctx context.Context, options ChangeOptions, planner mover.Planner) (*Change, error) {
	if !disk.IsDir(a.Home.Dir) {
		return nil, errors.New(a.WhyEmpty())
	}
	run := a.engine(options).Run
	if options.DryRun {
		run = a.engine(options).Preview
	}
	plan, err := run(ctx, planner)
	if err != nil {
		return nil, err
	}
	return &Change{Plan: plan, DryRun: options.DryRun}, nil
}

// Move moves sessions to a directory, as typed.
func (a *App) Move(ctx context.Context, caller Caller, refs []string, to string, options ChangeOptions) (*Change, error) {
	dir, err := caller.existingDir(to)
	if err != nil {
		return nil, err
	}
	return a.change(ctx, options, func(p *mover.Plan) error {
		found, _, err := a.resolve(ctx, caller, refs)
		if err != nil {
			return err
		}
		return p.Move(a.stopped(p, found, options), dir)
	})
}

// stopped leaves out the running sessions if options says to, and some others remain.
func (a *App) stopped(p *mover.Plan, list []*sessions.Session, options ChangeOptions) []*sessions.Session {
	registry, engine := a.Home.ReadRegistry(), a.engine(options)
	stopped := where(list, func(s *sessions.Session) bool { return engine.Blocks(registry, s.ID) == nil })
	if !options.SkipRunning || len(stopped) == 0 {
		return list
	}
	for _, s := range list {
		if engine.Blocks(registry, s.ID) != nil {
			p.Notes = append(p.Notes, fmt.Sprintf("%q is running, and is left out", s.Title))
		}
	}
	return stopped
}

// Fork copies a session under a new id: into a directory if one is typed, and up to a turn if that is not 0.
func (a *App) Fork(ctx context.Context, caller Caller, request ForkRequest, options ChangeOptions) (*Change, error) {
	ref, to, turn := request.Ref, request.To, request.Turn
	fork := mover.Fork{ID: uuid.NewString(), Turn: turn}
	return a.change(ctx, options, func(p *mover.Plan) error {
		s, err := a.Find(ctx, caller, ref)
		if err == nil && to != "" {
			fork.To, err = caller.existingDir(to)
		}
		if err != nil {
			return err
		}
		return p.Fork(s, fork)
	})
}

// Rename gives a session a title.
func (a *App) Rename(ctx context.Context, caller Caller, ref, title string, options ChangeOptions) (*Change, error) {
	return a.change(ctx, options, func(p *mover.Plan) error {
		s, err := a.Find(ctx, caller, ref)
		if err != nil {
			return err
		}
		return p.Rename(s, title)
	})
}

// Delete moves sessions to the backup folder.
func (a *App) Delete(ctx context.Context, caller Caller, refs []string, options ChangeOptions) (*Change, error) {
	return a.change(ctx, options, func(p *mover.Plan) error {
		found, all, err := a.resolve(ctx, caller, refs)
		if err != nil {
			return err
		}
		return p.Delete(a.stopped(p, found, options), all)
	})
}

// Backups lists the changes.
func (a *App) Backups() (backup.Log, error) { return a.engine(ChangeOptions{}).Backups().Log() }

// Again returns sessions as they are now.
func (a *App) Again(ctx context.Context, list []*sessions.Session) ([]*sessions.Session, error) {
	if len(list) == 0 {
		return nil, nil
	}
	found, _, err := a.resolve(ctx, Caller{}, a.Refs(list))
	return found, err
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

// ForkRequest says which session to copy.
type ForkRequest struct {
	Ref, To string
	Turn    int
}
