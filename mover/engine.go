// Package mover changes Claude Code's files. Each action builds a Plan, and one transaction
// engine runs it, so that a complete copy of every file exists at every instant.
package mover

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions"
)

const (
	lockFile = sessions.OwnDir + "/lock"
	// pendingFile names the change under way, so that a start needs one stat to know that there is none.
	pendingFile = sessions.OwnDir + "/pending"
)

// Engine runs plans on one data dir.
type Engine struct {
	Home sessions.Home
	FS   disk.FS
	// Workers is how many files are written at once. Several syncs share one trip to the disk.
	Workers int
	// Patience is how long to wait for another ccs process.
	Patience time.Duration
	// AssumeStopped overrides registry entries that cannot be checked, and no others.
	AssumeStopped bool
	// Progress, if set, is called from several goroutines with the bytes handled so far.
	Progress func(done, total int64)
}

// New returns an engine for the real disk.
func New(home sessions.Home) *Engine {
	return &Engine{Home: home, FS: disk.OS{}, Workers: 8, Patience: 3 * time.Second}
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
	err := e.checkStopped(rewritten(&plan.Manifest))
	if running := (*RunningError)(nil); errors.As(err, &running) && plan.Action != backup.Undo {
		running.Others = len(plan.Sessions) - len(running.Blockers)
	}
	if err != nil {
		return nil, err
	}
	return plan, plan.finish()
}

// Run plans a change under the lock, and carries it out.
//
// After an error the files are as they were, with any lines that a client added meanwhile.
// If the rollback fails too, the error says so, and Settle finishes it.
func (e *Engine) Run(ctx context.Context, planner Planner) (plan *Plan, err error) {
	err = e.Locked(ctx, func() error {
		if plan, err = e.Preview(ctx, planner); err != nil || plan.Empty() {
			return err
		}
		return (&transaction{Engine: e, plan: plan}).run(ctx)
	})
	return plan, err
}

// Prepare creates ccs's folder, and the data dir if Claude Code has not run yet.
func (e *Engine) Prepare() error {
	if disk.OwnedByOther(e.Home.Dir) {
		return fmt.Errorf("%s belongs to another user, who could not read what ccs would write; run ccs as that user", e.Home.Dir)
	}
	return disk.MkdirIgnored(e.FS, e.Home.Path(sessions.OwnDir))
}

// Locked runs work as the only writer, after settling what a crash left.
func (e *Engine) Locked(ctx context.Context, work func() error) error {
	if err := e.Prepare(); err != nil {
		return err
	}
	unlock, err := disk.Lock(ctx, e.Home.Path(lockFile), e.Patience)
	if err != nil {
		return err
	}
	defer unlock()
	if err := e.settle(ctx); err != nil {
		return err
	}
	return work()
}

// Pending returns the id of a change that is under way or was interrupted.
func (e *Engine) Pending() string {
	id, _ := disk.ReadSmall(e.Home.Path(pendingFile), 64<<20)
	return string(id)
}

// Interrupted names a change that is pending, and that no process is making.
func (e *Engine) Interrupted(ctx context.Context) string {
	if e.Pending() == "" {
		return ""
	}
	unlock, err := disk.Lock(ctx, e.Home.Path(lockFile), 0)
	if err != nil {
		return ""
	}
	defer unlock()
	if _, ok := parseErasure(e.Pending()); ok {
		return "purge"
	}
	return e.Pending()
}

// Settle finishes or rolls back a change that a crash interrupted, and returns its id.
// It leaves alone a change that another process is still making.
func (e *Engine) Settle(ctx context.Context) (id string, err error) {
	if id = e.Interrupted(ctx); id == "" {
		return "", nil
	}
	impatient := *e
	impatient.Patience = 0
	err = impatient.Locked(ctx, func() error { return nil })
	if locked := new(disk.LockedError); errors.As(err, &locked) {
		return "", nil
	}
	return id, err
}

func (e *Engine) settle(ctx context.Context) error {
	id := e.Pending()
	if strings.HasPrefix(id, archivePending) {
		return e.sweepArchive()
	}
	if erasure, ok := parseErasure(id); ok {
		return e.erase(ctx, erasure)
	}
	if !sessions.IsName(id) {
		return nil
	}
	m, err := e.Backups().Load(id)
	if disk.IsMissing(err) {
		m, err = &backup.Manifest{ID: id, State: backup.Planned}, nil
	}
	if err == nil && m.State == backup.Staged {
		err = e.checkStopped(rewritten(m))
	}
	if err == nil && m.State == backup.Done {
		err = e.cleanUp(m)
	} else if err == nil {
		err = e.rollBack(ctx, m, false)
	}
	if err != nil {
		return fmt.Errorf("the interrupted change %s cannot be settled yet: %w", id, err)
	}
	return nil
}

// Blocker is a session that a client has open.
type Blocker struct {
	ID, Title string
	*sessions.Process
}

// RunningError reports the sessions that keep a change from being made.
type RunningError struct {
	Blockers []Blocker
	// Others counts the sessions that could be changed without them.
	Others int
}

func (e *RunningError) Error() string {
	lines := make([]string, len(e.Blockers))
	for i, b := range e.Blockers {
		lines[i] = fmt.Sprintf("%q (%s) is running in process %d; quit it first", b.Title, b.ID, b.PID)
		if b.Unsure != "" {
			lines[i] = fmt.Sprintf("%q (%s) may be running: %s; if it is not, use --assume-stopped", b.Title, b.ID, b.Unsure)
		}
	}
	return strings.Join(lines, "\n")
}

// Blocks reports whether a session cannot be moved, deleted or rewritten now.
func (e *Engine) Blocks(registry sessions.Registry, id string) *sessions.Process {
	if process := registry.Blocking(id); process != nil && (process.Unsure == "" || !e.AssumeStopped) {
		return process
	}
	return nil
}

func (e *Engine) checkStopped(list []backup.Session) error {
	var blockers []Blocker
	registry := e.Home.ReadRegistry()
	for _, s := range list {
		if process := e.Blocks(registry, s.ID); process != nil {
			blockers = append(blockers, Blocker{s.ID, s.Latest().Title, process})
		}
	}
	if blockers != nil {
		return &RunningError{Blockers: blockers}
	}
	return nil
}

// rewritten lists the sessions whose transcripts a change retires or publishes.
// A change that only appends may be made to a running session.
func rewritten(m *backup.Manifest) (list []backup.Session) {
	touched := map[string]bool{}
	for _, f := range m.Files {
		touched[f.Source], touched[f.Destination] = true, true
	}
	for _, s := range m.Sessions {
		for _, at := range []*backup.Location{s.Before, s.After} {
			if at != nil && touched[sessions.Place{Folder: at.Folder, ID: s.ID}.Transcript()] {
				list = append(list, s)
				break
			}
		}
	}
	return list
}
