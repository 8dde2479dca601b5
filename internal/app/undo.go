package app

import (
	"context"
	"errors"
	"fmt"

	"ccs/backup"
	"ccs/mover"
)

// Undo takes back the named change, or with no name the latest that stands. If that one can never be taken back,
// it refuses and marks it, so that the next undo with no name takes back the change before it.
func (a *App) Undo(ctx context.Context, name string, how How) (*Change, error) {
	store := a.engine(how).Backups()
	done, err := a.change(ctx, how, func(p *mover.Plan) error {
		log, err := store.Log()
		if err != nil {
			return err
		}
		change, err := log.Find(name)
		if err == nil {
			err = p.Undo(log, change)
		}
		if name != "" {
			return err
		}
		var damaged *backup.DamagedError
		switch {
		case errors.As(err, &damaged):
			return passOver(store, damaged.ID, err, how)
		case errors.As(err, new(*mover.IrreversibleError)):
			return passOver(store, change.ID, err, how)
		case err == nil:
			p.Notes = append(p.Notes, passedOverSince(log, change)...)
		}
		return err
	})
	if err == nil && !how.DryRun {
		_ = store.Unmark(done.Undoes) // A mark that stays matters only after a redo, and is then said.
	}
	return done, err
}

// passOver marks a change, and returns the refusal that says so.
func passOver(store backup.Store, id string, cause error, how How) error {
	cause = fmt.Errorf("the latest change, %s, cannot be undone: %w", id, cause)
	if how.DryRun {
		return cause
	}
	if err := store.PassOver(id); err != nil {
		return fmt.Errorf("%w\nit could not be marked as passed over, so name an earlier one from `ccs backups`: %w", cause, err)
	}
	log, err := store.Log()
	if err != nil {
		return errors.Join(cause, err)
	}
	next, err := log.Find("")
	switch {
	case errors.Is(err, backup.ErrNothingToUndo):
		return fmt.Errorf("%w\nit is now passed over, and no earlier change is left to undo", cause)
	case err != nil:
		return fmt.Errorf("%w\nit is now passed over; the next `ccs undo` comes to a backup that cannot be read", cause)
	}
	return fmt.Errorf("%w\nit is now passed over; the next `ccs undo` takes back: %s", cause, Describe(next.Manifest))
}

// passedOverSince names the changes that are newer than the one being undone, and stay.
func passedOverSince(log backup.Log, undone *backup.Change) (notes []string) {
	for _, c := range log.Changes {
		if c.ID > undone.ID && c.PassedOver && c.Stands() {
			notes = append(notes, fmt.Sprintf("the later change %s was passed over, and stays: %s", c.ShortID(), Describe(c.Manifest)))
		}
	}
	for _, damaged := range log.Damaged {
		if damaged.ID > undone.ID {
			notes = append(notes, fmt.Sprintf("the later backup %s cannot be read, and was passed over", damaged.ID))
		}
	}
	return notes
}
