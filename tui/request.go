package tui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"
)

// latestRequest numbers a series of background requests, such as searches, of which only the newest matters.
// A reply carries its request's number, and is dropped if that is no longer the current one.
type latestRequest struct {
	number int
	cancel context.CancelFunc
}

// start cancels the request before, and returns the context and the number of a new one.
func (r *latestRequest) start(parent context.Context) (ctx context.Context, number int) {
	r.abandon()
	ctx, r.cancel = context.WithCancel(parent)
	return ctx, r.number
}

// abandon cancels the current request, and makes its reply out of date.
func (r *latestRequest) abandon() {
	if r.cancel != nil {
		r.cancel()
	}
	r.number++
}

// afterDelay returns a command that runs work after a delay, unless ctx is cancelled by then.
func afterDelay(ctx context.Context, delay time.Duration, work func() tea.Msg) tea.Cmd {
	return tea.Tick(delay, func(time.Time) tea.Msg {
		if ctx.Err() != nil {
			return nil
		}
		return work()
	})
}
