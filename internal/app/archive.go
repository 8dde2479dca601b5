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
	"ccs/sessions/claude"
)

// SaveResult is what a save did, or would do.
type SaveResult struct {
	// Sessions are those that were new or updated, or all that were named.
	Sessions                      []*sessions.Session
	New, Updated, Skipped, Failed int
	// SummariesDue lists the saved sessions that the settings want a model to summarise. The caller passes them to Summarize.
	SummariesDue []*sessions.Session
	// Dropped is what retention then took out of the archive.
	Dropped Dropped
	// Problems names the sessions, files and packs that could not be read. The save went on without them.
	Problems []error
}

// locked runs work as the only writer.
func (a *App) locked(ctx context.Context, options ChangeOptions, work func(*mover.Engine) error) error {
	if !disk.IsDir(a.Home.Dir) {
		return errors.New(a.WhyEmpty())
	}
	engine := a.engine(options)
	if options.DryRun {
		return work(engine)
	}
	return engine.Locked(ctx, func() error { return work(engine) })
}

// Save archives the sessions that REFs name.
func (a *App) Save(ctx context.Context, caller Caller, refs []string, tag string, options ChangeOptions) (saved SaveResult, err error) {
	err = a.locked(ctx, options, func(engine *mover.Engine) error {
		found, _, err := a.resolve(ctx, caller, refs)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(found, func(s *sessions.Session) bool { return !s.HasTranscript() }); i >= 0 {
			return fmt.Errorf("%q has no transcript to save", found[i].Title)
		}
		saved, err = a.save(ctx, engine, found, archive.Request{Tag: tag}, options)
		saved.Sessions = found
		if !options.DryRun {
			saved.SummariesDue = a.summariesDue(found)
		}
		return err
	})
	return saved, err
}

// Import archives the live sessions that pass a filter, newest first. A limit of 0 means all.
// It also mends what is damaged in the archive.
func (a *App) Import(ctx context.Context, filter catalog.Filter, limit int, options ChangeOptions) (saved SaveResult, err error) {
	err = a.locked(ctx, options, func(engine *mover.Engine) error {
		snapshot, err := a.CheckedSessions(ctx)
		if err != nil {
			return err
		}
		list := filter.Apply(WithAtLeast(sessions.Live, snapshot.Sessions))
		if limit > 0 {
			list = list[:min(limit, len(list))]
		}
		due, err := a.worthSaving(where(list, func(s *sessions.Session) bool { return !s.Saved }))
		if err != nil {
			return err
		}
		if !options.DryRun {
			saved.Problems, err = a.mendArchive(ctx, engine, a.archivesToMend(snapshot), false)
		}
		if err != nil {
			return err
		}
		mendProblems := saved.Problems
		saved, err = a.save(ctx, engine, due, archive.Request{Tag: sessions.TagImported}, options)
		saved.Skipped += len(list) - len(due)
		if err == nil || saved.Problems != nil {
			saved.Problems = append(saved.Problems, mendProblems...)
			return errors.Join(saved.Problems...)
		}
		return err
	})
	return saved, err
}

// CheckedSessions is Sessions with every saved file and pack checked, so that Saved can be trusted.
func (a *App) CheckedSessions(ctx context.Context) (catalog.Snapshot, error) {
	return a.catalog.Refresh(ctx, catalog.Options{CheckArchive: true})
}

// archivesToMend lists the sessions with nothing new to save whose packs or manifest are not as they were written.
func (a *App) archivesToMend(snapshot catalog.Snapshot) []*sessions.Session {
	due := where(snapshot.Sessions, func(s *sessions.Session) bool { return s.Saved && s.ArchiveSuspect })
	listing, _ := a.engine(ChangeOptions{}).Archive().List() // The snapshot's problems name a folder that cannot be read.
	for _, id := range slices.Concat(listing.WithoutManifest(), snapshot.DamagedManifests) {
		due = append(due, &sessions.Session{ID: id, Format: claude.Format, Origin: sessions.Archived})
	}
	return due
}

// mendArchive runs under the lock. With reclaim it also takes in the packs that a readable manifest does not name.
func (a *App) mendArchive(ctx context.Context, engine *mover.Engine, list []*sessions.Session, reclaim bool) (problems []error, err error) {
	list, _ = withoutUnsettled(engine, list)
	if len(list) == 0 {
		return nil, nil
	}
	err = engine.Archiving(func(store archive.Store) error {
		report, err := store.Save(ctx, list, archive.Request{Reclaim: reclaim})
		problems = report.Problems
		return err
	})
	return problems, err
}

// save runs under the lock, and then applies retention. If Saved has Problems, the error is only those.
func (a *App) save(ctx context.Context, engine *mover.Engine, list []*sessions.Session, request archive.Request, options ChangeOptions) (saved SaveResult, err error) {
	settings, err := a.Settings()
	if err != nil {
		return saved, err
	}
	// Of one id in two folders, the archive takes the larger.
	largest := map[string]*sessions.Session{}
	for _, s := range WithAtLeast(sessions.Archived, list) {
		if known := largest[s.ID]; known == nil || s.Bytes > known.Bytes {
			largest[s.ID] = s
		}
	}
	due := where(list, func(s *sessions.Session) bool { return largest[s.ID] == s })
	due, held := withoutUnsettled(engine, due)
	var report archive.Report
	request.Progress = options.Progress
	if options.DryRun {
		report.Outcomes = forecast(due)
	} else if len(due) > 0 {
		err = engine.Archiving(func(store archive.Store) (err error) {
			report, err = store.Save(ctx, due, request)
			return err
		})
	}
	saved.Skipped, saved.Failed = len(list)-len(due)-len(held), len(held)
	report.Problems = append(report.Problems, held...)
	for i, outcome := range report.Outcomes {
		saved.count(due[i], outcome)
	}
	if err == nil {
		saved.Dropped, err = a.overdue(ctx, settings)
	}
	if err == nil && !options.DryRun {
		err = a.drop(engine, saved.Dropped, settings)
	}
	if err == nil {
		saved.Problems = report.Problems
	}
	return saved, errors.Join(append(report.Problems, err)...)
}

// withoutUnsettled leaves out, with an error for each, the sessions whose files an interrupted change may yet put back.
func withoutUnsettled(engine *mover.Engine, list []*sessions.Session) (free []*sessions.Session, held []error) {
	unsettled := engine.Unsettled()
	for _, s := range list {
		if unsettled[s.ID] {
			held = append(held, fmt.Errorf("%q was not saved: an interrupted change to it is not settled; `ccs doctor` says more", s.Title))
		} else {
			free = append(free, s)
		}
	}
	return free, held
}

func (s *SaveResult) count(session *sessions.Session, outcome archive.Outcome) {
	switch outcome {
	case archive.Skipped:
		s.Skipped++
	case archive.Failed:
		s.Failed++
	case archive.New:
		s.New++
		s.Sessions = append(s.Sessions, session)
	case archive.Updated:
		s.Updated++
		s.Sessions = append(s.Sessions, session)
	}
}

func forecast(list []*sessions.Session) []archive.Outcome {
	outcomes := make([]archive.Outcome, len(list))
	for i, s := range list {
		switch {
		case s.Saved:
		case s.SavedBytes > 0:
			outcomes[i] = archive.Updated
		default:
			outcomes[i] = archive.New
		}
	}
	return outcomes
}
