package app

import (
	"context"
	"slices"
	"time"

	"ccs/internal/catalog"
	"ccs/internal/notes"
	"ccs/mover"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Watcher returns a watcher of the sessions, for a front end that stays open.
func (a *App) Watcher() *catalog.Watcher { return a.catalog.Watcher() }

// Status is what the running clients are doing.
type Status struct {
	// Waiting has the longest wait first. One that is marked as dealt with counts as idle.
	Waiting    []claude.Client
	Busy, Idle int
	// Unknown counts the clients whose process could not be checked.
	Unknown int
}

// Status reads only the clients' registry, so its cost does not grow with the number of sessions.
func (a *App) Status() Status {
	var status Status
	for _, client := range a.Home.ReadClients() {
		switch state := client.Process.State(); {
		case state == sessions.StateWaiting && !a.isWaitDealtWith(client):
			status.Waiting = append(status.Waiting, client)
		case state == sessions.StateBusy:
			status.Busy++
		case state == sessions.StateUnknown:
			status.Unknown++
		default:
			status.Idle++
		}
	}
	slices.SortStableFunc(status.Waiting, func(a, b claude.Client) int { return a.Process.Wait.Since.Compare(b.Process.Wait.Since) })
	return status
}

func (a *App) isWaitDealtWith(client claude.Client) bool {
	if !claude.IsID(client.Session) {
		return false
	}
	stored, _ := notes.Load(a.Home, client.Session) // Notes that cannot be read hide nothing.
	return stored.DealtWith.CoversWait(client.Process.Wait)
}

// Waiting returns the waiting sessions that are not marked as dealt with, the longest wait first.
func Waiting(list []*sessions.Session) []*sessions.Session {
	waiting := where(list, func(s *sessions.Session) bool { return s.IsWaiting() && s.NeedsMe() })
	slices.SortStableFunc(waiting, func(a, b *sessions.Session) int { return a.Running.Wait.Since.Compare(b.Running.Wait.Since) })
	return waiting
}

// MarkDealtWith marks sessions as dealt with until they go on, or takes the mark off.
// It returns them as they then are or, in a dry run, as they are now.
func (a *App) MarkDealtWith(
	ctx context.Context, caller Caller, refs []string, dealtWith bool, options ChangeOptions,
) ([]*sessions.Session, error) {
	var marked []*sessions.Session
	err := a.locked(ctx, options, func(engine *mover.Engine) (err error) {
		// A wait that begins while the sessions are being read is not one that the user has seen.
		now := time.Now().UTC()
		marked, _, err = a.resolve(ctx, caller, refs)
		if err != nil || options.DryRun {
			return err
		}
		for _, s := range marked {
			var mark sessions.DealtWithMark
			if dealtWith {
				mark = sessions.DealtWithMark{At: now, Messages: s.Messages()}
			}
			if err := notes.Update(engine.FS, a.Home, s.ID, func(n *notes.Notes) { n.DealtWith = mark }); err != nil {
				return err
			}
		}
		marked, err = a.Reload(ctx, marked)
		return err
	})
	return marked, err
}
