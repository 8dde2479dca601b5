package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"syscall"
	"time"

	"ccs/backup"
	"ccs/internal/blame"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/internal/remote"
	"ccs/internal/secrets"
	"ccs/internal/setup"
	"ccs/mover"
	"ccs/sessions"
	"ccs/sessions/agents"
)

// PurgePlan is what a purge would erase.
type PurgePlan struct {
	Sessions []backup.BackedUpSession
	Backups  []*backup.Change
	// Damaged has the ids of backups that cannot be read, and are erased as a whole.
	Damaged []string
	// Forks still hold text of the sessions.
	Forks []Fork
	// Remaining is what else the purge cannot erase.
	Remaining []mover.Remainder
	// Expired sessions are nowhere but in the backups, and lose some or all of those.
	Expired []backup.BackedUpSession
	// Incomplete sessions are listed, but lack a part that the backups have, and that a restore would bring back.
	Incomplete []*sessions.Session
	// Remotes counts the sync remotes that have any of the sessions. Each keeps them until the next sync with it.
	Remotes int

	// copies is the part of Remaining that lies with other agents. Only the sessions' notes know of it, and those are erased.
	copies []mover.Remainder
}

// Empty reports whether there is nothing to erase.
func (p *PurgePlan) Empty() bool { return len(p.Sessions)+len(p.Backups)+len(p.Damaged) == 0 }

func (p *PurgePlan) erasure() mover.Erasure {
	erasure := mover.Erasure{Backups: slices.Clone(p.Damaged)}
	for _, deleted := range p.Sessions {
		erasure.Sessions = append(erasure.Sessions, deleted.ID)
	}
	for _, change := range p.Backups {
		erasure.Backups = append(erasure.Backups, change.ID)
	}
	return erasure
}

// PlanPurge finds the deleted sessions that REFs name, for Purge to erase.
func (a *App) PlanPurge(ctx context.Context, caller Caller, refs []string) (*PurgePlan, error) {
	state, err := a.readDeletions(ctx)
	if err != nil {
		return nil, err
	}
	purge := &PurgePlan{}
	for _, ref := range refs {
		deleted, err := state.find(ref)
		if errors.Is(err, errNotDeleted) {
			if listed, matchErr := a.match(caller, state.listed, []string{ref}); matchErr == nil {
				if err := listed[0].Allow(sessions.Purging); err != nil {
					return nil, err
				}
				return nil, fmt.Errorf("%q is not deleted; run `ccs delete %s` first", listed[0].Title, listed[0].ID)
			}
		}
		if err != nil {
			return nil, err
		}
		if !slices.Contains(purge.Sessions, deleted) {
			purge.Sessions = append(purge.Sessions, deleted)
		}
	}
	a.addWhatStays(purge, state)
	return purge, nil
}

// PlanOldBackupPurge is PlanBackupPurge for the backups older than a typed age such as 30d. With no age, it takes them all.
func (a *App) PlanOldBackupPurge(ctx context.Context, age string) (*PurgePlan, error) {
	if age == "" {
		farFuture := time.Now().AddDate(100, 0, 0)
		return a.PlanBackupPurge(ctx, farFuture, "")
	}
	before, err := parseAge(age)
	if err != nil {
		return nil, err
	}
	return a.PlanBackupPurge(ctx, before, "")
}

// PlanBackupPurge finds the backups made before a time, or the one with an id, and the deleted sessions in them.
func (a *App) PlanBackupPurge(ctx context.Context, before time.Time, id string) (*PurgePlan, error) {
	state, err := a.readDeletions(ctx)
	if err != nil {
		return nil, err
	}
	purge := &PurgePlan{}
	// A backup that an interrupted change still needs stays.
	needed := mover.New(a.Home).NeededBackups(state.log)
	for _, damaged := range state.log.Damaged {
		if damaged.CreatedAt().Before(before) && !needed[damaged.ID] {
			purge.Damaged = append(purge.Damaged, damaged.ID)
		}
	}
	for _, change := range state.log.Changes {
		isNamed := change.ID == id
		if needed[change.ID] || !isNamed && !change.CreatedAt.Before(before) {
			continue
		}
		if isNamed {
			id = change.Undoes // An undo takes its change along, which would otherwise seem to be in effect again.
		}
		purge.Backups = append(purge.Backups, change)
	}
	purge.addSessionsOfBackups(state)
	purge.Incomplete = a.losingParts(ctx, purge.Backups, state.listed)
	a.addWhatStays(purge, state)
	return purge, nil
}

// addSessionsOfBackups adds the deleted and expired sessions that the backups to be erased hold.
func (p *PurgePlan) addSessionsOfBackups(state deletions) {
	listed := map[string]bool{}
	for _, s := range state.listed {
		listed[s.ID] = true
	}
	for _, deleted := range state.deleted {
		if !slices.Contains(p.Backups, deleted.By) {
			continue
		}
		// The user never deleted an expired session, so its prompts, its summary and its copy on a remote stay.
		if deleted.Expired() || listed[deleted.ID] {
			p.Expired = append(p.Expired, deleted)
		} else {
			p.Sessions = append(p.Sessions, deleted)
		}
	}
}

func (a *App) addWhatStays(purge *PurgePlan, state deletions) {
	for _, s := range purge.Sessions {
		notesPath := mover.New(a.Home).Backups().Original(s.By.ID, notes.File(s.ID))
		purge.copies = append(purge.copies, carriedCopies(s.ID, notesPath, agents.Others())...)
	}
	purge.Remaining = append(mover.New(a.Home).Remaining(state.log, purge.erasure()), purge.copies...)
	purge.Remotes = remote.CountHolding(a.Home, purge.erasure().Sessions)
	purge.Forks = a.forksOf(purge.Sessions, state)
}

// Purge erases for good, from the data dir, the backups and the cache. It brings the plan's Remaining up to date.
func (a *App) Purge(ctx context.Context, purge *PurgePlan) error {
	engine := mover.New(a.Home)
	leftoversErr := a.deleteLeftovers(ctx, engine, purge)
	// Erasing backups is how room is made, so a full disk does not stop that.
	makesRoom := len(purge.Backups) > 0 && errors.Is(leftoversErr, syscall.ENOSPC)
	if leftoversErr != nil && !makesRoom {
		return fmt.Errorf("%w; nothing was erased", leftoversErr)
	}
	if err := engine.Locked(ctx, func() error { return a.erase(ctx, engine, purge) }); err != nil {
		return err
	}
	if leftoversErr != nil {
		return fmt.Errorf("the backups are erased, but the data dir may still have prompts or files of their sessions: %w", leftoversErr)
	}
	return nil
}

// deleteLeftovers moves what the client's folders still have of the sessions to a backup, which is then erased with the others.
func (a *App) deleteLeftovers(ctx context.Context, engine *mover.Engine, purge *PurgePlan) error {
	if len(purge.Sessions) == 0 {
		return nil
	}
	if err := a.removeUnpacked(ctx, engine); err != nil {
		return err
	}
	_, err := engine.Run(ctx, func(plan *mover.Plan) error {
		state, err := a.checkStillDeleted(ctx, purge)
		if err != nil {
			return err
		}
		return plan.DeleteRemains(state.log, purge.Sessions, state.listed)
	})
	return err
}

// checkStillDeleted makes sure that none of the sessions has come back since the purge was planned.
func (a *App) checkStillDeleted(ctx context.Context, purge *PurgePlan) (deletions, error) {
	state, err := a.readDeletions(ctx)
	if err != nil {
		return state, err
	}
	isDeleted := map[string]bool{}
	for _, deleted := range state.deleted {
		isDeleted[deleted.ID] = true
	}
	for _, planned := range purge.Sessions {
		if !isDeleted[planned.ID] {
			return state, fmt.Errorf("%q is no longer deleted", planned.Latest().Title)
		}
	}
	return state, nil
}

// erase is the step that cannot be undone. The caller holds the lock.
func (a *App) erase(ctx context.Context, engine *mover.Engine, purge *PurgePlan) error {
	state, err := a.checkStillDeleted(ctx, purge)
	if err != nil {
		return fmt.Errorf("%w; nothing was erased", err)
	}
	erasure := purge.erasure()
	purge.Remaining = append(engine.Remaining(state.log, erasure), purge.copies...)
	// The cache goes first, because recovery after a crash finishes erasing only the backups.
	if len(erasure.Sessions) > 0 {
		indexErr := a.index.ForgetGone(ctx)
		logErr := disk.RemoveAll(engine.FS, a.Home.Path(setup.LogFile))
		stagingErr := disk.RemoveAll(engine.FS, a.Home.Path(remote.StagingDir))
		secretsErr := disk.RemoveIfExists(engine.FS, a.Home.Path(secrets.CacheFile))
		blameErr := disk.RemoveAll(engine.FS, a.Home.Path(blame.CacheDir))
		if err := errors.Join(indexErr, logErr, stagingErr, secretsErr, blameErr); err != nil {
			return err
		}
	}
	err = engine.Erase(ctx, erasure)
	if !errors.Is(err, syscall.ENOSPC) {
		return err
	}
	// Erasing starts by writing a record of what is to go. On a full disk, the cache makes room for that.
	slog.Debug("the disk is full; erasing the cache and trying the purge again")
	if cacheErr := a.index.Erase(); cacheErr != nil {
		return err
	}
	return engine.Erase(ctx, erasure)
}
