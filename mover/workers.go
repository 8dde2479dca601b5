package mover

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// workers runs a few tasks at a time, and skips the rest once one has failed or the context has ended.
type workers struct {
	group *errgroup.Group
	ctx   context.Context
}

func (e *Engine) newWorkers(ctx context.Context) workers {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(e.Workers)
	return workers{group: group, ctx: ctx}
}

// start waits for a free worker, and gives it the task.
func (w workers) start(task func(context.Context) error) {
	w.group.Go(func() error {
		if err := w.ctx.Err(); err != nil {
			return err
		}
		return task(w.ctx)
	})
}

// wait returns the first error, once no task is running.
func (w workers) wait() error { return w.group.Wait() }
