package app

import (
	"context"
	"errors"

	"ccs/mover"
)

func (a *App) undelete(ctx context.Context, p *mover.Plan, ref string, noMatch error) error {
	deleted, log, _, err := a.Deleted(ctx)
	if err != nil {
		return err
	}
	d, err := findDeleted(deleted, ref)
	if errors.Is(err, errNotDeleted) {
		return noMatch
	}
	if err != nil {
		return err
	}
	return p.Undelete(log, d)
}
