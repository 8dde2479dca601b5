package app

import (
	"context"

	"github.com/google/uuid"

	"ccs/mover"
)

// Move moves sessions to a directory, given as it was typed.
func (a *App) Move(ctx context.Context, caller Caller, refs []string, to string, options ChangeOptions) (*Change, error) {
	dir, err := caller.existingDir(to)
	if err != nil {
		return nil, err
	}
	return a.change(ctx, options, func(plan *mover.Plan) error {
		found, _, err := a.resolve(ctx, caller, refs)
		if err != nil {
			return err
		}
		return plan.Move(a.skipRunning(plan, found, options), dir)
	})
}

// ForkRequest says which session to copy.
type ForkRequest struct {
	Ref string
	// To is the copy's directory as it was typed, or empty for the session's own.
	To string
	// Turn is the last turn to copy, counted from 1, or 0 for all of them.
	Turn int
	// Slim leaves out old images and long tool output.
	Slim bool
}

// Fork copies a session under a new id.
func (a *App) Fork(ctx context.Context, caller Caller, request ForkRequest, options ChangeOptions) (*Change, error) {
	if request.Turn < 0 {
		return nil, badRequest("--at counts turns from 1")
	}
	return a.change(ctx, options, func(plan *mover.Plan) error {
		s, err := a.Find(ctx, caller, request.Ref)
		if err != nil {
			return err
		}
		fork := mover.Fork{ID: uuid.NewString(), Turn: request.Turn, Slim: request.Slim}
		if request.To != "" {
			fork.To, err = caller.existingDir(request.To)
			if err != nil {
				return err
			}
		}
		return plan.Fork(s, fork)
	})
}

// Rename gives a session a title.
func (a *App) Rename(ctx context.Context, caller Caller, ref, title string, options ChangeOptions) (*Change, error) {
	return a.change(ctx, options, func(plan *mover.Plan) error {
		s, err := a.Find(ctx, caller, ref)
		if err != nil {
			return err
		}
		return plan.Rename(s, title)
	})
}

// Delete moves sessions to the backup folder.
func (a *App) Delete(ctx context.Context, caller Caller, refs []string, options ChangeOptions) (*Change, error) {
	return a.change(ctx, options, func(plan *mover.Plan) error {
		found, all, err := a.resolve(ctx, caller, refs)
		if err != nil {
			return err
		}
		return plan.Delete(a.skipRunning(plan, found, options), all)
	})
}
