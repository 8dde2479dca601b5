package app

import (
	"context"
	"errors"
	"fmt"

	"ccs/backup"
	"ccs/mover"
)

// PassedOverError says that the latest change can never be undone, and has been marked so that the next undo skips it.
type PassedOverError struct {
	Cause error
	// Next is the change that the next undo takes back. If it is nil, NextErr says why.
	Next    *backup.Manifest
	NextErr error
}

func (e *PassedOverError) Error() string { return e.Cause.Error() + "\nit is now passed over" }

func (e *PassedOverError) Unwrap() error { return e.Cause }

// Undo takes back the named change or, with no name, the latest one that is still in effect.
// If that one can never be taken back, Undo marks it and returns a PassedOverError.
func (a *App) Undo(ctx context.Context, name string, options ChangeOptions) (*Change, error) {
	store := a.backupStore()
	var log backup.Log
	var target *backup.Change
	done, err := a.change(ctx, options, func(plan *mover.Plan) (err error) {
		log, err = store.Log()
		if err != nil {
			return err
		}
		target, err = log.Find(name)
		if err != nil {
			return err
		}
		return plan.Undo(log, target)
	})
	if err != nil && name == "" {
		return nil, a.passOverIfIrreversible(ctx, target, err, options)
	}
	if err != nil {
		return nil, err
	}
	if name == "" {
		done.addPassedOver(log, target)
	}
	if !options.DryRun {
		_ = store.ClearPassedOver(done.Undoes) // A mark that stays matters only after a redo, which then reports it.
	}
	return done, nil
}

// passOverIfIrreversible marks the latest change if trying its undo again could never help. It returns the error for the user.
func (a *App) passOverIfIrreversible(ctx context.Context, latest *backup.Change, cause error, options ChangeOptions) error {
	var id string
	var damaged *backup.DamagedError
	switch {
	case errors.As(cause, &damaged):
		id = damaged.ID
	case errors.As(cause, new(*mover.IrreversibleError)):
		id = latest.ID
	default:
		return cause
	}
	cause = fmt.Errorf("the latest change, %s, cannot be undone: %w", id, cause)
	if options.DryRun {
		return cause
	}
	store := a.backupStore()
	err := a.locked(ctx, options, func(*mover.Engine) error { return store.PassOver(id) })
	if err != nil {
		return fmt.Errorf("%w\nit could not be marked as passed over, so name an earlier one from `ccs backups`: %w", cause, err)
	}
	log, err := store.Log()
	if err != nil {
		return errors.Join(cause, err)
	}
	next, err := log.Find("")
	if err != nil {
		return &PassedOverError{Cause: cause, NextErr: err}
	}
	return &PassedOverError{Cause: cause, Next: next.Manifest}
}

// addPassedOver records the changes that are newer than the one that was undone, and stay in effect.
func (c *Change) addPassedOver(log backup.Log, undone *backup.Change) {
	for _, later := range log.Changes {
		if later.ID > undone.ID && later.PassedOver && later.InEffect() {
			c.PassedOver = append(c.PassedOver, later.Manifest)
		}
	}
	for _, damaged := range log.Damaged {
		if damaged.ID > undone.ID {
			c.Notes = append(c.Notes, fmt.Sprintf("the later backup %s cannot be read, and was passed over", damaged.ID))
		}
	}
}
