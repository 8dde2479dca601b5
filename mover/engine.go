// Package mover changes Claude Code's files. Each action builds a Plan, and one transaction
// engine runs it, so that a complete copy of every file exists at every instant.
//
// A plan is a list of steps, each with a source, a destination, or both. A transaction backs up the sources,
// stages the new files (writes them under hidden names), publishes them (renames them to their destinations),
// and retires the sources (renames them to hidden names). A failure rolls all of that back. After a crash,
// the next start settles the change: it cleans up one that was done, and rolls back any other.
package mover

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/agents"
	"ccs/sessions/claude"
)

const (
	lockFile = claude.OwnDir + "/lock"
	// pendingFile holds the marker of the work under way: the id of a change, the Erasure of a purge as JSON,
	// or archiveMarker and a journal. If it is there when the lock is free, that work was interrupted.
	pendingFile = claude.OwnDir + "/pending"

	defaultWorkers     = 4
	defaultLockTimeout = 3 * time.Second
)

// Engine runs plans on one data dir.
type Engine struct {
	Home claude.Home
	FS   disk.FS
	// OtherAgents are those in whose data dirs nothing is written, whether or not their sessions are shown.
	OtherAgents []sessions.Agent
	// TempDir is the client's temporary folder. If it is empty, temporary files are left alone.
	TempDir string
	// Workers is how many files are written at once.
	Workers int
	// LockTimeout is how long to wait for another ccs process.
	LockTimeout time.Duration
	// AssumeStopped overrides registry entries that cannot be checked, and no others.
	AssumeStopped bool
	// Progress, if set, is called from several goroutines with the bytes handled so far.
	Progress func(done, total int64)
}

// New returns an engine for the real disk.
func New(home claude.Home) *Engine {
	return &Engine{
		Home: home, FS: disk.OS{}, OtherAgents: agents.Others(),
		TempDir: claude.TempDir(), Workers: defaultWorkers, LockTimeout: defaultLockTimeout,
	}
}

// path turns a name, as a manifest has it, into an absolute path.
func (e *Engine) path(name string) string {
	if name == backup.StateFile {
		return e.Home.StateFile()
	}
	if backup.IsTemp(name) && e.TempDir != "" {
		return filepath.Join(e.TempDir, filepath.FromSlash(strings.TrimPrefix(name, backup.TempDir)))
	}
	return e.Home.Path(name)
}

// withFile calls work with the open file that has a manifest's name. An empty name stands for an empty file.
func (e *Engine) withFile(name string, work func(sessions.File) error) error {
	if name == "" {
		return work(sessions.InMemory(""))
	}
	f, err := e.FS.Open(e.path(name))
	if err != nil {
		return err
	}
	defer f.Close()
	return work(f)
}

// Backups is the store that the engine writes to.
func (e *Engine) Backups() backup.Store { return backup.Store{Home: e.Home, FS: e.FS} }

// Planner builds a plan from the files as they are when it is called.
type Planner func(*Plan) error

// Preview plans a change and makes every check, without writing anything.
func (e *Engine) Preview(ctx context.Context, planner Planner) (*Plan, error) {
	plan := newPlan(ctx, e)
	if err := planner(plan); err != nil {
		return nil, err
	}
	if err := plan.checkHandsOff(); err != nil {
		return nil, err
	}
	if err := e.checkStopped(rewrittenSessions(&plan.Manifest)); err != nil {
		var running *RunningError
		if errors.As(err, &running) && plan.Action != backup.Undo {
			running.Others = len(plan.Sessions) - len(running.Blockers)
		}
		return nil, err
	}
	if err := plan.finish(); err != nil {
		return plan, err
	}
	return plan, plan.checkSettled()
}

// Run plans a change under the lock, and carries it out.
//
// After an error the files are as they were, with any lines that a client added meanwhile.
// If the rollback fails too, the error says so, and Settle finishes it.
func (e *Engine) Run(ctx context.Context, planner Planner) (*Plan, error) {
	var plan *Plan
	err := e.Locked(ctx, func() (err error) {
		plan, err = e.Preview(ctx, planner)
		if err != nil || plan.Empty() {
			return err
		}
		t := &transaction{Engine: plan.engine, plan: plan}
		return t.run(ctx)
	})
	return plan, err
}

// Prepare creates ccs's folder, and the data dir if Claude Code has not run yet.
func (e *Engine) Prepare() error {
	if disk.OwnedByOther(e.Home.Dir) {
		return fmt.Errorf("%s belongs to another user, who could not read what ccs would write; run ccs as that user", e.Home.Dir)
	}
	return disk.MkdirIgnored(e.FS, e.Home.Path(claude.OwnDir))
}

// Locked runs work as the only writer, after settling what a crash left.
// What cannot be settled is postponed, and blocks only the sessions that it touches.
func (e *Engine) Locked(ctx context.Context, work func() error) error {
	_, err := e.lockAndSettle(ctx, work)
	return err
}

// lockAndSettle is Locked, and also returns why each change that is still postponed could not be settled.
func (e *Engine) lockAndSettle(ctx context.Context, work func() error) (failures []error, err error) {
	if err := e.Prepare(); err != nil {
		return nil, err
	}
	unlock, err := disk.Lock(ctx, e.Home.Path(lockFile), e.LockTimeout)
	if err != nil {
		return nil, err
	}
	defer unlock()
	failures, err = e.settleAll(ctx)
	if err != nil {
		return nil, err
	}
	return failures, work()
}
