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
	"ccs/sessions/claude"
)

const (
	lockFile = claude.OwnDir + "/lock"
	// pendingFile names the change under way.
	pendingFile = claude.OwnDir + "/pending"
)

// Engine runs plans on one data dir.
type Engine struct {
	Home claude.Home
	FS   disk.FS
	// TempDir is the client's temporary folder. If it is empty, temporary files are left alone.
	TempDir string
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
func New(home claude.Home) *Engine {
	return &Engine{Home: home, FS: disk.OS{}, TempDir: claude.TempDir(), Workers: 8, Patience: 3 * time.Second}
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
	if err := plan.finish(); err != nil {
		return plan, err
	}
	return plan, plan.checkSettled()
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
		return (&transaction{Engine: plan.engine, plan: plan}).run(ctx)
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
	return e.locked(ctx, func([]error) error { return work() })
}

// locked gives work the cause for each change that is postponed.
func (e *Engine) locked(ctx context.Context, work func(unsettled []error) error) error {
	if err := e.Prepare(); err != nil {
		return err
	}
	unlock, err := disk.Lock(ctx, e.Home.Path(lockFile), e.Patience)
	if err != nil {
		return err
	}
	defer unlock()
	unsettled, err := e.settleAll(ctx)
	if err != nil {
		return err
	}
	return work(unsettled)
}

// Pending returns the id of a change that is under way or was interrupted.
func (e *Engine) Pending() string { return readMark(e.Home.Path(pendingFile)) }

// Interrupted names a change that is pending or postponed, and that no process is making.
func (e *Engine) Interrupted(ctx context.Context) string {
	if e.Pending() == "" && e.postponed() == nil {
		return ""
	}
	unlock, err := disk.Lock(ctx, e.Home.Path(lockFile), 0)
	if err != nil {
		return ""
	}
	defer unlock()
	content := e.Pending()
	if postponed := e.postponed(); content == "" && postponed != nil {
		content = readMark(postponed[0])
	}
	if _, ok := parseErasure(content); ok {
		return purgeName
	}
	if strings.HasPrefix(content, archivePending) {
		return archivePending
	}
	return content
}

// Settle finishes or rolls back the changes that were interrupted, and returns the id of one.
// It leaves alone a change that another process is still making.
func (e *Engine) Settle(ctx context.Context) (id string, err error) {
	if id = e.Interrupted(ctx); id == "" {
		return "", nil
	}
	impatient := *e
	impatient.Patience = 0
	var unsettled []error
	err = impatient.locked(ctx, func(causes []error) error {
		unsettled = causes
		return nil
	})
	if locked := new(disk.LockedError); errors.As(err, &locked) {
		return "", nil
	}
	return id, errors.Join(err, errors.Join(unsettled...))
}

// settle finishes or rolls back what pendingFile names.
func (e *Engine) settle(ctx context.Context) error {
	id := e.Pending()
	if strings.HasPrefix(id, archivePending) {
		return e.sweepArchive()
	}
	if erasure, ok := parseErasure(id); ok {
		return e.erase(ctx, erasure)
	}
	if !claude.IsName(id) {
		return nil
	}
	m, err := e.Backups().Load(id)
	if disk.IsMissing(err) {
		m, err = &backup.Manifest{ID: id, State: backup.Planned}, nil
	}
	if err == nil {
		err = e.forChange(m).settleChange(ctx, m)
	}
	if err != nil {
		return fmt.Errorf("the interrupted change %s cannot be settled yet: %w", id, err)
	}
	return nil
}

func (e *Engine) settleChange(ctx context.Context, m *backup.Manifest) error {
	if m.State == backup.Done {
		return e.cleanUp(m)
	}
	if m.State != backup.Staged {
		return e.rollBack(ctx, m, false)
	}
	err := e.checkStopped(rewritten(m))
	if err == nil {
		err = e.rollBack(ctx, m, false)
	}
	if err != nil {
		return errors.Join(err, e.releaseShared(ctx, m))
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
func (e *Engine) Blocks(registry claude.Registry, id string) *sessions.Process {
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
			if at != nil && touched[claude.Place{Folder: at.Folder, ID: s.ID}.Transcript()] {
				list = append(list, s)
				break
			}
		}
	}
	return list
}
