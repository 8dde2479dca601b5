package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/mover"
	"ccs/sessions"
	"ccs/sessions/agents"
)

// ChangeOptions are the options that every action which changes something takes.
type ChangeOptions struct {
	DryRun bool
	// AssumeStopped takes a session for stopped if its process cannot be checked.
	AssumeStopped bool
	// SkipRunning leaves running sessions out of a bulk change, which they would otherwise stop.
	SkipRunning bool
	// LockTimeout is how long to wait for another ccs process, if not the usual few seconds.
	LockTimeout time.Duration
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
	engine := mover.New(a.Home)
	engine.AssumeStopped = options.AssumeStopped
	engine.Progress = options.Progress
	engine.LockTimeout = max(engine.LockTimeout, options.LockTimeout)
	return engine
}

func (a *App) archiveStore() archive.Store { return mover.New(a.Home).Archive() }

func (a *App) backupStore() backup.Store { return mover.New(a.Home).Backups() }

// change plans an undoable change and, unless this is a dry run, carries it out.
// The planner only reads: it must do the same in a dry run as in a real one.
func (a *App) change(ctx context.Context, options ChangeOptions, planner mover.Planner) (*Change, error) {
	if !disk.IsDir(a.Home.Dir) && !a.needsNoClaudeDir(a.Agents()) {
		return nil, errors.New(a.WhyEmpty())
	}
	return a.runPlanner(ctx, options, planner)
}

// From this many sessions on, a change needs the memory of the catalog, and takes far longer than loading that again.
const largeChange = 2000

// runPlanner is change without the demand that the data dir exists.
func (a *App) runPlanner(ctx context.Context, options ChangeOptions, planner mover.Planner) (*Change, error) {
	engine := a.engine(options)
	run := engine.Run
	if options.DryRun {
		run = engine.Preview
	}
	plan, err := run(ctx, func(plan *mover.Plan) error {
		err := planner(plan)
		if len(plan.Sessions) >= largeChange {
			a.catalog.Unload()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Change{Plan: plan, DryRun: options.DryRun}, nil
}

// locked runs work as the only writer. A dry run takes no lock, so work must then write nothing.
func (a *App) locked(ctx context.Context, options ChangeOptions, work func(*mover.Engine) error) error {
	return a.lockedFor(ctx, a.Agents(), options, work)
}

// lockedFor is locked for a user who shows some agents, or is about to.
func (a *App) lockedFor(ctx context.Context, shown agents.Set, options ChangeOptions, work func(*mover.Engine) error) error {
	switch {
	case disk.IsDir(a.Home.Dir):
	case !a.needsNoClaudeDir(shown):
		return errors.New(a.WhyEmpty())
	case !options.DryRun:
		if err := disk.MkdirAll(disk.OS{}, a.Home.Dir); err != nil {
			return err
		}
	}
	engine := a.engine(options)
	if options.DryRun {
		return work(engine)
	}
	return engine.Locked(ctx, func() error { return work(engine) })
}

// skipRunning leaves out the running sessions if the options say to, with a note in the plan for each.
// If all of them are running it leaves none out, so that the change is refused for that reason.
func (a *App) skipRunning(plan *mover.Plan, list []*sessions.Session, options ChangeOptions) []*sessions.Session {
	if !options.SkipRunning {
		return list
	}
	registry := a.Home.ReadRegistry()
	engine := a.engine(options)
	var stopped []*sessions.Session
	var skipped []string
	for _, s := range list {
		if engine.BlockingProcess(registry, s.ID) == nil {
			stopped = append(stopped, s)
		} else {
			skipped = append(skipped, fmt.Sprintf("%q is running, and is left out", s.Title))
		}
	}
	if len(sessions.Alterable(stopped)) == 0 {
		return list
	}
	plan.Notes = append(plan.Notes, skipped...)
	return stopped
}
