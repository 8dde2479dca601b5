package tui

import (
	"context"
	"errors"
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
	label string
	run   func(ctx context.Context, options app.ChangeOptions) effect
}

// changeTask makes an undoable change, and says how it went.
func changeTask(label string, do func(context.Context, app.ChangeOptions) (*app.Change, error)) *task {
	return &task{label, func(ctx context.Context, options app.ChangeOptions) effect {
		change, err := do(ctx, options)
		if running := (*mover.RunningError)(nil); errors.As(err, &running) && running.Others > 0 {
			return confirm("Some sessions are running", err.Error(), "Leave them out, and go on with the "+render.Count(running.Others, "other"), func() effect {
				return effect{task: changeTask(label, func(ctx context.Context, options app.ChangeOptions) (*app.Change, error) {
					options.SkipRunning = true
					return do(ctx, options)
				})}
			})
		}
		if err != nil {
			return effect{err: err}
		}
		e := effect{notice: wording.Headline(change), cmd: func() tea.Msg { return changedMsg{change} }}
		if change.Undoes == "" {
			e.notice = "u undoes · " + e.notice
		}
		return e
	}}
}

type (
	taskTickMsg     struct{}
	taskFinishedMsg struct{ result effect }
	// changedMsg says that a change was made.
	changedMsg struct{ *app.Change }
)

type runningTask struct {
	*task
	ctx         context.Context
	cancel      context.CancelFunc
	started     time.Time
	done, total atomic.Int64
	// waiting was asked for while the task ran.
	waiting []effect
}

func (m *model) startTask(t *task) tea.Cmd {
	running := &runningTask{task: t, started: time.Now()}
	running.ctx, running.cancel = context.WithCancel(m.ctx)
	m.task = running
	result := make(chan effect, 1)
	m.tasks.Go(func() {
		result <- t.run(running.ctx, app.ChangeOptions{Progress: func(done, total int64) {
			running.done.Store(done)
			running.total.Store(total)
		}})
	})
	return tea.Batch(running.tick(), func() tea.Msg { return taskFinishedMsg{<-result} })
}

func (m *model) finishTask(msg taskFinishedMsg) tea.Cmd {
	finished, result := m.task, msg.result
	finished.cancel()
	m.task, result.rescan = nil, true
	if result.err != nil {
		finished.waiting = nil
	}
	if errors.Is(result.err, context.Canceled) {
		result.notice, result.err = "Cancelled", nil
	}
	cmds := []tea.Cmd{m.apply(nil, result)}
	for _, e := range finished.waiting {
		cmds = append(cmds, m.apply(nil, e))
	}
	return tea.Batch(cmds...)
}

// tick redraws the status line while the task runs.
func (r *runningTask) tick() tea.Cmd {
	if r == nil {
		return nil
	}
	return tea.Tick(progressEvery, func(time.Time) tea.Msg { return taskTickMsg{} })
}

func (r *runningTask) status(f frame) string {
	if r.ctx.Err() != nil {
		return f.Warning.Render("Cancelling…")
	}
	status := f.Accent.Render(r.label + "…")
	if total := r.total.Load(); total > 0 {
		status += " " + f.Accent.Render(render.Progress(r.done.Load(), total, min(24, f.width/4)))
	}
	return status + f.Muted.Render("  ctrl+c cancels")
}
