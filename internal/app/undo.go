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
	var targetID string
	var passedOver []*backup.Manifest
	done, err := a.change(ctx, options, func(plan *mover.Plan) error {
		log, err := store.LogDownTo(name)
		if err != nil {
			return err
		}
		target, err := log.Find(name)
		if err != nil {
			return err
		}
		targetID = target.ID
		if err := plan.Undo(log, target); err != nil {
			return suggestRestore(target, err)
		}
		if name == "" {
			passedOver = passedOverSince(plan, log, target)
		}
		return nil
	})
	if err != nil && name == "" {
		return nil, a.passOverIfIrreversible(ctx, targetID, err, options)
	}
	if err != nil {
		return nil, err
	}
	done.PassedOver = passedOver
	if !options.DryRun {
		_ = store.ClearPassedOver(done.Undoes) // A mark that stays matters only after a redo, which then reports it.
	}
	return done, nil
}

// suggestRestore adds the way out to the error of a delete that can never be undone.
func suggestRestore(change *backup.Change, err error) error {
	if change.Action != backup.Delete || !errors.As(err, new(*mover.IrreversibleError)) {
		return err
	}
	ref := "REF"
	if len(change.Sessions) == 1 {
		ref = change.Sessions[0].ID
	}
	return fmt.Errorf("%w\n`ccs restore %s` still brings back what the backup has of a session", err, ref)
}

// passOverIfIrreversible marks the latest change if trying its undo again could never help. It returns the error for the user.
func (a *App) passOverIfIrreversible(ctx context.Context, latestID string, cause error, options ChangeOptions) error {
	var id string
	var damaged *backup.DamagedError
	switch {
	case errors.As(cause, &damaged):
		id = damaged.ID
	case errors.As(cause, new(*mover.IrreversibleError)):
		id = latestID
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
	log, err := store.LogDownTo("")
	if err != nil {
		return errors.Join(cause, err)
	}
	next, err := log.Find("")
	if err != nil {
		return &PassedOverError{Cause: cause, NextErr: err}
	}
	return &PassedOverError{Cause: cause, Next: next.Manifest}
}

// passedOverSince lists the changes that are newer than the one that is undone, and stay in effect.
// Each that cannot be read gets a note in the plan instead.
func passedOverSince(plan *mover.Plan, log backup.Log, undone *backup.Change) (passedOver []*backup.Manifest) {
	for _, later := range log.Changes {
		if later.ID > undone.ID && later.PassedOver && later.InEffect() {
			passedOver = append(passedOver, later.Manifest)
		}
	}
	for _, damaged := range log.Damaged {
		if damaged.ID > undone.ID {
			plan.Notes = append(plan.Notes, fmt.Sprintf("the later backup %s cannot be read, and was passed over", damaged.ID))
		}
	}
	return passedOver
}
