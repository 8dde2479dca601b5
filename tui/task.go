package tui

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/wording"
	"ccs/mover"
)

// task is slow work that changes something. One runs at a time, and ctrl+c cancels it.
type task struct {
	// label says what the task is doing, such as "Moving".
	label string
	run   func(ctx context.Context, options app.ChangeOptions) effect
}

// runTask returns the effect that starts a task.
func runTask(label string, run func(context.Context, app.ChangeOptions) effect) effect {
	return effect{task: &task{label: label, run: run}}
}

// changeFunc makes a change that can be undone.
type changeFunc func(context.Context, app.ChangeOptions) (*app.Change, error)

// runChange returns the effect that makes a change as a task, and then reports how it went.
func runChange(label string, makeChange changeFunc) effect {
	return runTask(label, func(ctx context.Context, options app.ChangeOptions) effect {
		change, err := makeChange(ctx, options)
		var running *mover.RunningError
		if errors.As(err, &running) && running.Others > 0 {
			verb := "Leave them out, and go on with the " + render.Count(running.Others, "other")
			return confirm("Some sessions are running", err.Error(), verb, func() effect {
				return runChange(label, skippingRunning(makeChange))
			})
		}
		if err != nil {
			return effect{err: err}
		}
		notice := withLeftOut(wording.Headline(change), change.LeftOut())
		if change.Undoes == "" {
			notice = "u undoes · " + notice
		}
		return effect{notice: notice, cmd: func() tea.Msg { return changedMsg{change: change} }}
	})
}

// skippingRunning returns the same change, made to leave out the sessions that are running.
func skippingRunning(makeChange changeFunc) changeFunc {
	return func(ctx context.Context, options app.ChangeOptions) (*app.Change, error) {
		options.SkipRunning = true
		return makeChange(ctx, options)
	}
}

type (
	// taskTickMsg has the status line redrawn.
	taskTickMsg     struct{}
	taskFinishedMsg struct{ result effect }
	// changedMsg tells every layer that a change was made.
	changedMsg struct{ change *app.Change }
)

// progress is how far some background work has got. The work sets it while the view reads it.
type progress struct{ done, total atomic.Int64 }

func (p *progress) set(done, total int64) {
	p.done.Store(done)
	p.total.Store(total)
}

func (p *progress) isKnown() bool { return p.total.Load() > 0 }

func (p *progress) bar(width int) string {
	return render.Progress(p.done.Load(), p.total.Load(), width)
}

type runningTask struct {
	label    string
	ctx      context.Context
	cancel   context.CancelFunc
	started  time.Time
	progress progress
	// queued holds what was asked for while the task ran. It is dropped if the task fails.
	queued []effect
}

func (m *model) startTask(t *task) tea.Cmd {
	ctx, cancel := context.WithCancel(m.ctx)
	running := &runningTask{label: t.label, ctx: ctx, cancel: cancel, started: time.Now()}
	m.task = running
	result := make(chan effect, 1)
	m.taskGoroutine.Go(func() {
		result <- t.run(ctx, app.ChangeOptions{Progress: running.progress.set})
	})
	awaitResult := func() tea.Msg { return taskFinishedMsg{result: <-result} }
	return tea.Batch(m.nextTaskTick(), awaitResult)
}

// finishTask applies the result of the running task, and then what was queued behind it.
func (m *model) finishTask(result effect) tea.Cmd {
	finished := m.task
	m.task = nil
	finished.cancel()
	// The error's text can name a session by its title, so it stays out of the log.
	slog.Debug("tui task ended", "task", finished.label, "took", time.Since(finished.started), "failed", result.err != nil)

	result.rescan = true
	if result.err != nil {
		finished.queued = nil
	}
	if errors.Is(result.err, context.Canceled) {
		result.notice = "Cancelled"
		result.err = nil
	}
	cmds := []tea.Cmd{m.apply(nil, result)}
	for _, e := range finished.queued {
		cmds = append(cmds, m.apply(nil, e))
	}
	return tea.Batch(cmds...)
}

// nextTaskTick schedules a redraw of the status line, for as long as a task runs.
func (m *model) nextTaskTick() tea.Cmd {
	if m.task == nil {
		return nil
	}
	return tea.Tick(progressInterval, func(time.Time) tea.Msg { return taskTickMsg{} })
}

// status is the task's text for the status line.
func (r *runningTask) status(f frame) string {
	if r.ctx.Err() != nil {
		return f.Warning.Render("Cancelling…")
	}
	status := f.Accent.Render(r.label + "…")
	if r.progress.isKnown() {
		status += " " + f.Accent.Render(r.progress.bar(min(24, f.width/4)))
	}
	return status + f.Muted.Render("  ctrl+c cancels")
}
