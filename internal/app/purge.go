package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/internal/remote"
	"ccs/internal/setup"
	"ccs/mover"
	"ccs/sessions"
)

// Purge is what a purge would erase.
type PurgePlan struct {
	Sessions []backup.Deleted
	Backups  []*backup.Change
	// Damaged has the ids of backups that cannot be read, and go as a whole.
	Damaged []string
	// Forks still hold text of the sessions.
	Forks []Fork
	// Remaining is what else the purge cannot erase.
	Remaining []mover.Remainder
	// Expired sessions are in no other place than the backups, and lose some or all of those.
	Expired []backup.Deleted
}

// Deleted lists the sessions that only a backup still has the transcript or title of: those that were deleted,
// and those that the client's cleanup took after a change. It also returns the log, and every session that is listed.
func (a *App) Deleted(ctx context.Context) (deleted []backup.Deleted, log backup.Log, live []*sessions.Session, err error) {
	if log, err = a.Backups(); err != nil {
		return nil, log, nil, err
	}
	snapshot, err := a.Sessions(ctx, nil)
	present := map[string]bool{}
	for _, s := range snapshot.Sessions {
		present[s.ID] = present[s.ID] || s.HasTranscript()
	}
	return slices.DeleteFunc(log.Sessions(), func(d backup.Deleted) bool { return present[d.ID] }), log, snapshot.Sessions, err
}

// findDeleted takes an id, a prefix or a title. Deleted sessions have no row numbers.
func findDeleted(deleted []backup.Deleted, ref string) (backup.Deleted, error) {
	ref = strings.TrimSpace(ref)
	found := slices.DeleteFunc(slices.Clone(deleted), func(d backup.Deleted) bool {
		return d.ID != ref && !strings.EqualFold(d.Latest().Title, ref) && !hasIDPrefix(d.ID, ref)
	})
	switch len(found) {
	case 0:
		return backup.Deleted{}, fmt.Errorf("%w matches %q; `ccs purge` lists them", errNotDeleted, ref)
	case 1:
		return found[0], nil
	}
	lines := []string{fmt.Sprintf("%q matches %d deleted sessions; name one of them:", ref, len(found))}
	for _, d := range found {
		lines = append(lines, "  "+d.ID+"  "+d.Latest().Title)
	}
	return backup.Deleted{}, errors.New(strings.Join(lines, "\n"))
}

var errNotDeleted = errors.New("no deleted session")

// PlanPurge finds deleted sessions to erase.
func (a *App) PlanPurge(ctx context.Context, caller Caller, refs []string) (*PurgePlan, error) {
	deleted, log, live, err := a.Deleted(ctx)
	if err != nil {
		return nil, err
	}
	purge := &PurgePlan{}
	for _, ref := range refs {
		d, err := findDeleted(deleted, ref)
		if found, liveErr := a.match(caller, live, []string{ref}); errors.Is(err, errNotDeleted) && liveErr == nil {
			err = fmt.Errorf("%q is not deleted; run `ccs delete %s` first", found[0].Title, found[0].ID)
		}
		if err != nil {
			return nil, err
		}
		if !slices.Contains(purge.Sessions, d) {
			purge.Sessions = append(purge.Sessions, d)
		}
	}
	return a.withWhatStays(purge, log, deleted, live), nil
}

// PlanBackupPurge finds the backups made before a time, or the one with an id, and the deleted sessions in them.
func (a *App) PlanBackupPurge(ctx context.Context, before time.Time, id string) (*PurgePlan, error) {
	deleted, log, live, err := a.Deleted(ctx)
	if err != nil {
		return nil, err
	}
	purge := &PurgePlan{}
	// A backup that an interrupted change still needs stays.
	needed := a.engine(ChangeOptions{}).NeededBackups(log)
	for _, damaged := range log.Damaged {
		if damaged.CreatedAt().Before(before) && !needed[damaged.ID] {
			purge.Damaged = append(purge.Damaged, damaged.ID)
		}
	}
	for _, c := range log.Changes {
		if needed[c.ID] {
			continue
		}
		if c.ID == id {
			id = c.Undoes // Without its undo, the change that it took back would seem to stand.
		} else if !c.CreatedAt.Before(before) {
			continue
		}
		purge.Backups = append(purge.Backups, c)
	}
	listed := map[string]bool{}
	for _, s := range live {
		listed[s.ID] = true
	}
	for _, d := range deleted {
		switch {
		case !slices.Contains(purge.Backups, d.By):
		case d.Expired() || listed[d.ID]: // Its prompts, its summary and its copy on a remote were not deleted, so they stay.
			purge.Expired = append(purge.Expired, d)
		default:
			purge.Sessions = append(purge.Sessions, d)
		}
	}
	return a.withWhatStays(purge, log, deleted, live), nil
}

// withWhatStays adds what the purge leaves.
func (a *App) withWhatStays(p *PurgePlan, log backup.Log, deleted []backup.Deleted, live []*sessions.Session) *PurgePlan {
	p.Remaining = a.engine(ChangeOptions{}).Remaining(log, p.erasure())
	p.Forks = a.forksOf(p.Sessions, log, deleted, live)
	return p
}

func (p *PurgePlan) erasure() mover.Erasure {
	erasure := mover.Erasure{Backups: slices.Clone(p.Damaged)}
	for _, d := range p.Sessions {
		erasure.Sessions = append(erasure.Sessions, d.ID)
	}
	for _, c := range p.Backups {
		erasure.Backups = append(erasure.Backups, c.ID)
	}
	return erasure
}

// Empty reports whether there is nothing to erase.
func (p *PurgePlan) Empty() bool { return len(p.Sessions)+len(p.Backups)+len(p.Damaged) == 0 }

// Purge erases for good, from the data dir, the backups and the cache.
func (a *App) Purge(ctx context.Context, purge *PurgePlan) error {
	engine := a.engine(ChangeOptions{})
	// What the client's folders still have goes to a backup first, and is erased with the others.
	var remainsErr error
	if len(purge.Sessions) > 0 {
		_, remainsErr = engine.Run(ctx, func(p *mover.Plan) error {
			log, all, err := a.stillDeleted(ctx, purge)
			if err != nil {
				return err
			}
			return p.DeleteRemains(log, purge.Sessions, all)
		})
	}
	// Erasing backups is options room is made, so a full disk does not stop that.
	if remainsErr != nil && (len(purge.Backups) == 0 || !errors.Is(remainsErr, syscall.ENOSPC)) {
		return fmt.Errorf("%w; nothing was erased", remainsErr)
	}
	err := a.erase(ctx, engine, purge)
	if err == nil && remainsErr != nil {
		return fmt.Errorf("the backups are erased, but the data dir may still have prompts or files of their sessions: %w", remainsErr)
	}
	return err
}

// stillDeleted makes sure that none of the sessions has come back since the purge was planned.
func (a *App) stillDeleted(ctx context.Context, purge *PurgePlan) (backup.Log, []*sessions.Session, error) {
	deleted, log, all, err := a.Deleted(ctx)
	if err != nil {
		return log, nil, err
	}
	still := map[string]bool{}
	for _, d := range deleted {
		still[d.ID] = true
	}
	for _, d := range purge.Sessions {
		if !still[d.ID] {
			return log, nil, fmt.Errorf("%q is no longer deleted", d.Latest().Title)
		}
	}
	return log, all, nil
}

func (a *App) erase(ctx context.Context, engine *mover.Engine, purge *PurgePlan) error {
	return engine.Locked(ctx, func() error {
		log, _, err := a.stillDeleted(ctx, purge)
		if err != nil {
			return fmt.Errorf("%w; nothing was erased", err)
		}
		erasure := purge.erasure()
		purge.Remaining = engine.Remaining(log, erasure)
		// The cache goes first: it cannot learn of a deleted session again, and after a crash only the backups are settled.
		if len(erasure.Sessions) > 0 {
			err := a.index.ForgetGone(ctx)
			for _, scratch := range []string{setup.LogFile, unpackedDir, remote.StagingDir} {
				err = errors.Join(err, disk.RemoveAll(engine.FS, a.Home.Path(scratch)))
			}
			if err != nil {
				return err
			}
		}
		// On a full disk, the cache makes room for the record of what is to be erased.
		if err = engine.Erase(ctx, erasure); errors.Is(err, syscall.ENOSPC) && a.index.Erase() == nil {
			err = engine.Erase(ctx, erasure)
		}
		return err
	})
}
