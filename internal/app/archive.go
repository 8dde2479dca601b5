package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ccs/internal/archive"
	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/mover"
	"ccs/sessions"
)

// Saved is what a save did, or would do.
type Saved struct {
	// Sessions are those that were new or updated, or all that were named.
	Sessions                      []*sessions.Session
	New, Updated, Skipped, Failed int
	// Dropped is what retention then took out of the archive.
	Dropped Dropping
}

func (s Saved) String() string {
	text := fmt.Sprintf("%d new, %d updated, %d skipped", s.New, s.Updated, s.Skipped)
	if s.Failed > 0 {
		text += fmt.Sprintf(", %d failed", s.Failed)
	}
	return text
}

// locked runs work as the only writer.
func (a *App) locked(ctx context.Context, how How, work func(*mover.Engine) error) error {
	if !disk.IsDir(a.Home.Dir) {
		return errors.New(a.WhyEmpty())
	}
	engine := a.engine(how)
	if how.DryRun {
		return work(engine)
	}
	return engine.Locked(ctx, func() error { return work(engine) })
}

// Save archives the sessions that REFs name.
func (a *App) Save(ctx context.Context, refs []string, tag string, how How) (saved Saved, err error) {
	err = a.locked(ctx, how, func(engine *mover.Engine) error {
		found, _, err := a.resolve(ctx, refs)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(found, func(s *sessions.Session) bool { return s.Standing > sessions.Archived }); i >= 0 {
			return fmt.Errorf("%q has no transcript to save", found[i].Title)
		}
		saved, err = a.save(ctx, engine, found, archive.Request{Tag: tag}, how)
		saved.Sessions = found
		return err
	})
	return saved, err
}

// Import archives the live sessions that pass a filter, newest first. A limit of 0 means all.
func (a *App) Import(ctx context.Context, filter catalog.Filter, limit int, how How) (saved Saved, err error) {
	err = a.locked(ctx, how, func(engine *mover.Engine) error {
		snapshot, err := a.catalog.Refresh(ctx, catalog.Options{LiveOnly: true})
		if err != nil {
			return err
		}
		list := filter.Apply(snapshot.Sessions)
		if limit > 0 {
			list = list[:min(limit, len(list))]
		}
		fresh := where(list, func(s *sessions.Session) bool { return !s.Saved })
		due, err := a.worthSaving(fresh)
		if err != nil {
			return err
		}
		saved, err = a.save(ctx, engine, due, archive.Request{Tag: sessions.TagImported}, how)
		saved.Skipped += len(list) - len(due)
		return err
	})
	return saved, err
}

// save runs under the lock, and then applies retention.
func (a *App) save(ctx context.Context, engine *mover.Engine, list []*sessions.Session, request archive.Request, how How) (saved Saved, err error) {
	settings, err := a.Settings()
	if err != nil {
		return saved, err
	}
	// Of one id in two folders, the archive takes the larger.
	largest := map[string]*sessions.Session{}
	for _, s := range UpTo(sessions.Live, list) {
		if known := largest[s.ID]; known == nil || s.Bytes > known.Bytes {
			largest[s.ID] = s
		}
	}
	due := where(list, func(s *sessions.Session) bool { return largest[s.ID] == s })
	var outcomes []archive.Outcome
	if request.Progress = how.Progress; how.DryRun {
		outcomes = forecast(due)
	} else if len(due) > 0 {
		err = engine.Archiving(func(store archive.Store) (err error) {
			outcomes, err = store.Save(ctx, due, request)
			return err
		})
	}
	saved.Skipped = len(list) - len(due)
	for i, outcome := range outcomes {
		*map[archive.Outcome]*int{archive.Skipped: &saved.Skipped, archive.New: &saved.New, archive.Updated: &saved.Updated, archive.Failed: &saved.Failed}[outcome]++
		if outcome == archive.New || outcome == archive.Updated {
			saved.Sessions = append(saved.Sessions, due[i])
		}
	}
	if err != nil {
		return saved, err
	}
	if saved.Dropped, err = a.overdue(ctx, settings); err != nil || how.DryRun {
		return saved, err
	}
	return saved, a.drop(engine, saved.Dropped, settings)
}

func forecast(list []*sessions.Session) []archive.Outcome {
	outcomes := make([]archive.Outcome, len(list))
	for i, s := range list {
		if !s.Saved {
			outcomes[i] = map[bool]archive.Outcome{false: archive.New, true: archive.Updated}[s.SavedBytes > 0]
		}
	}
	return outcomes
}

// Restore brings a session back from the archive or, if it was deleted, from its backup.
func (a *App) Restore(ctx context.Context, ref string, how How) (*Change, error) {
	return a.change(ctx, how, func(p *mover.Plan) error {
		s, err := a.Find(ctx, ref)
		if errors.Is(err, errNoMatch) {
			return a.undelete(ctx, p, ref, err)
		}
		if err == nil && s.Standing > sessions.Archived {
			err = fmt.Errorf("the archive does not have %q (%s)", s.Title, s.Standing)
		}
		if err == nil && s.Standing == sessions.Live && s.SavedBytes > 0 && !s.Saved && !how.DryRun {
			// Its newer lines go into the archive first, so that they come back with the rest.
			err = a.engine(how).Archiving(func(store archive.Store) error {
				_, err := store.Save(ctx, []*sessions.Session{s}, archive.Request{})
				return err
			})
		}
		if err != nil {
			return err
		}
		return p.Unarchive(s)
	})
}
