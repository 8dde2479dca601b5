package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ccs/backup"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Deleted lists the sessions whose transcript or title only a backup still has:
// those that were deleted, and those that the client's cleanup took after a change.
func (a *App) Deleted(ctx context.Context) ([]backup.BackedUpSession, error) {
	state, err := a.readDeletions(ctx)
	return state.deleted, err
}

// deletions is the deleted sessions, and what they were worked out from.
type deletions struct {
	deleted []backup.BackedUpSession
	log     backup.Log
	listed  []*sessions.Session
}

func (a *App) readDeletions(ctx context.Context) (deletions, error) {
	log, err := a.Backups()
	if err != nil {
		return deletions{}, err
	}
	snapshot, err := a.Sessions(ctx, nil)
	if err != nil {
		return deletions{}, err
	}
	return deletionsIn(log, snapshot.Sessions), nil
}

// readDeletionsFor reads no more than it takes to find a REF. shown has the sessions of the shown agents, as they are now.
func (a *App) readDeletionsFor(ctx context.Context, ref string, shown []*sessions.Session) (deletions, error) {
	if !a.Agents().Has(claude.Format) {
		return a.readDeletions(ctx)
	}
	id := strings.TrimSpace(ref)
	log, err := a.backupStore().LogOf(id)
	isID := slices.ContainsFunc(log.Sessions(), func(s backup.BackedUpSession) bool { return s.ID == id })
	if !isID {
		log, err = a.Backups()
	}
	return deletionsIn(log, shown), err
}

func deletionsIn(log backup.Log, listed []*sessions.Session) deletions {
	hasTranscript := map[string]bool{}
	for _, s := range listed {
		if s.HasTranscript() {
			hasTranscript[s.ID] = true
		}
	}
	deleted := slices.DeleteFunc(log.Sessions(), func(d backup.BackedUpSession) bool { return hasTranscript[d.ID] })
	return deletions{deleted: deleted, log: log, listed: listed}
}

var errNotDeleted = errors.New("no deleted session")

// find looks a deleted session up by its id, a prefix of that, or its title. Deleted sessions have no row numbers.
func (d deletions) find(ref string) (backup.BackedUpSession, error) {
	ref = strings.TrimSpace(ref)
	var found []backup.BackedUpSession
	for _, candidate := range d.deleted {
		if candidate.ID == ref || hasIDPrefix(candidate.ID, ref) || strings.EqualFold(candidate.Latest().Title, ref) {
			found = append(found, candidate)
		}
	}
	switch len(found) {
	case 0:
		return backup.BackedUpSession{}, fmt.Errorf("%w matches %q; `ccs purge` lists them", errNotDeleted, ref)
	case 1:
		return found[0], nil
	}
	lines := []string{fmt.Sprintf("%q matches %d deleted sessions; name one of them:", ref, len(found))}
	for _, candidate := range found {
		lines = append(lines, "  "+candidate.ID+"  "+candidate.Latest().Title)
	}
	return backup.BackedUpSession{}, errors.New(strings.Join(lines, "\n"))
}
