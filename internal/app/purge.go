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
	"ccs/internal/render"
	"ccs/internal/setup"
	"ccs/mover"
	"ccs/sessions"
)

// Purge is what a purge would erase.
type Purge struct {
	Sessions []backup.Deleted
	Backups  []*backup.Change
	// Forks still hold text of the sessions.
	Forks []Fork
}

// Fork is a session that began as a copy of another, or the reverse.
type Fork struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	Deleted bool   `json:"deleted"`
}

// Deleted lists the sessions that only a backup still has, with the log and the live sessions.
func (a *App) Deleted(ctx context.Context) (deleted []backup.Deleted, log backup.Log, live []*sessions.Session, err error) {
	if log, err = a.Backups(); err != nil {
		return nil, log, nil, err
	}
	snapshot, err := a.Sessions(ctx, nil)
	present := map[string]bool{}
	for _, s := range snapshot.Sessions {
		present[s.ID] = true
	}
	return slices.DeleteFunc(log.Deleted(), func(d backup.Deleted) bool { return present[d.ID] }), log, snapshot.Sessions, err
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
func (a *App) PlanPurge(ctx context.Context, refs []string) (*Purge, error) {
	deleted, log, live, err := a.Deleted(ctx)
	if err != nil {
		return nil, err
	}
	purge := &Purge{}
	for _, ref := range refs {
		d, err := findDeleted(deleted, ref)
		if found, liveErr := a.match(live, []string{ref}); errors.Is(err, errNotDeleted) && liveErr == nil {
			err = fmt.Errorf("%q is not deleted; run `ccs delete %s` first", found[0].Title, found[0].ID)
		}
		if err != nil {
			return nil, err
		}
		if !slices.Contains(purge.Sessions, d) {
			purge.Sessions = append(purge.Sessions, d)
		}
	}
	return purge.complete(log, deleted, live)
}

// PlanBackupPurge finds the backups made before a time, or the one with an id, and the deleted sessions in them.
func (a *App) PlanBackupPurge(ctx context.Context, before time.Time, id string) (*Purge, error) {
	deleted, log, live, err := a.Deleted(ctx)
	if err != nil {
		return nil, err
	}
	purge := &Purge{}
	for _, c := range log.Changes {
		if c.ID == id {
			id = c.Undoes // Without its undo, the change that it took back would seem to stand.
		} else if !c.CreatedAt.Before(before) {
			continue
		}
		purge.Backups = append(purge.Backups, c)
	}
	for _, d := range deleted {
		if slices.Contains(purge.Backups, d.By) {
			purge.Sessions = append(purge.Sessions, d)
		}
	}
	return purge.complete(log, deleted, live)
}

func (p *Purge) complete(log backup.Log, deleted []backup.Deleted, live []*sessions.Session) (*Purge, error) {
	if len(log.Problems) > 0 && len(p.Sessions) > 0 {
		return nil, fmt.Errorf("%w; it may hold the same text, so remove that folder first", log.Problems[0])
	}
	roots, going := map[uint64]bool{}, map[string]bool{}
	for _, d := range p.Sessions {
		roots[d.Root], going[d.ID] = d.Root != 0, true
	}
	for _, s := range live {
		if roots[s.Facts.Root] {
			p.Forks = append(p.Forks, Fork{s.ID, s.Title, false})
		}
	}
	for _, d := range deleted {
		if roots[d.Root] && !going[d.ID] {
			p.Forks = append(p.Forks, Fork{d.ID, d.Latest().Title, true})
		}
	}
	return p, nil
}

// Empty reports whether there is nothing to erase.
func (p *Purge) Empty() bool { return len(p.Sessions)+len(p.Backups) == 0 }

// Object names what is erased.
func (p *Purge) Object() string {
	var parts []string
	if len(p.Backups) > 0 {
		parts = append(parts, fmt.Sprintf("%s (%s)", render.Count(len(p.Backups), "backup"), render.Size(backup.Log{Changes: p.Backups}.Bytes())))
	}
	if len(p.Sessions) == 1 {
		parts = append(parts, "the deleted session “"+render.Line(p.Sessions[0].Latest().Title)+"”")
	} else if len(p.Sessions) > 1 {
		parts = append(parts, render.Count(len(p.Sessions), "deleted session"))
	}
	return strings.Join(parts, " and ")
}

// Warnings names the forks that keep the text.
func (p *Purge) Warnings() (lines []string) {
	for _, fork := range p.Forks {
		kind := map[bool]string{false: "fork", true: "deleted fork"}[fork.Deleted]
		lines = append(lines, fmt.Sprintf("The %s “%s” (%s) still holds some of the text.", kind, render.Line(fork.Title), fork.ID))
	}
	return lines
}

// Purge erases for good, from the backups and from the cache.
func (a *App) Purge(ctx context.Context, purge *Purge) error {
	engine := a.engine(How{})
	return engine.Locked(ctx, func() error {
		deleted, _, _, err := a.Deleted(ctx)
		if err != nil {
			return err
		}
		still := map[string]bool{}
		for _, d := range deleted {
			still[d.ID] = true
		}
		var erasure mover.Erasure
		for _, d := range purge.Sessions {
			if !still[d.ID] {
				return fmt.Errorf("%q is no longer deleted; nothing was erased", d.Latest().Title)
			}
			erasure.Sessions = append(erasure.Sessions, d.ID)
		}
		for _, c := range purge.Backups {
			erasure.Backups = append(erasure.Backups, c.ID)
		}
		// The cache goes first: it cannot learn of a deleted session again, and after a crash only the backups are settled.
		if len(erasure.Sessions) > 0 {
			err := a.catalog.Erase()
			for _, scratch := range []string{setup.LogFile, unpackedDir, remote.StagingDir} {
				err = errors.Join(err, disk.RemoveAll(engine.FS, a.Home.Path(scratch)))
			}
			if err != nil {
				return err
			}
		}
		// On a full disk, the cache makes room for the record of what is to be erased.
		if err = engine.Erase(ctx, erasure); errors.Is(err, syscall.ENOSPC) && a.catalog.Erase() == nil {
			err = engine.Erase(ctx, erasure)
		}
		return err
	})
}
