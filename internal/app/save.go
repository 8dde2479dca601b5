package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ccs/internal/archive"
	"ccs/internal/catalog"
	"ccs/mover"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// SaveResult is what a save did, or would do.
type SaveResult struct {
	// Sessions are those that were named or, after an import, those that were new or updated.
	Sessions                      []*sessions.Session
	New, Updated, Skipped, Failed int
	// SummariesDue lists the saved sessions that the settings want a model to summarise.
	// The front end passes them to Summarize, since it may have to ask about the cost first.
	SummariesDue []*sessions.Session
	// LeftOut says which sessions were not saved because they are read-only.
	LeftOut string
	// Dropped is what retention then took out of the archive.
	Dropped Dropped
	// Problems names the sessions, files and packs that could not be read. The save went on without them.
	// If it is set, the error that comes with the result is only these problems.
	Problems []error
}

// Save archives the sessions that REFs name, under a tag.
func (a *App) Save(ctx context.Context, caller Caller, refs []string, tag string, options ChangeOptions) (SaveResult, error) {
	var result SaveResult
	err := a.locked(ctx, options, func(engine *mover.Engine) error {
		named, _, err := a.resolve(ctx, caller, refs)
		if err != nil {
			return err
		}
		found, err := sessions.AllowSome(named, sessions.Saving)
		if err != nil {
			return err
		}
		for _, s := range found {
			if !s.HasTranscript() {
				return fmt.Errorf("%q has no transcript to save", s.Title)
			}
		}
		result, err = a.save(ctx, engine, found, tag, options)
		result.Sessions = found
		result.LeftOut = sessions.LeftOut(named)
		return err
	})
	if !options.DryRun {
		result.SummariesDue = a.summariesDue(result.Sessions)
	}
	return result, err
}

// Import archives the live sessions that pass a filter, newest first. A limit of 0 means all.
// It also mends what is damaged in the archive.
func (a *App) Import(ctx context.Context, filter catalog.Filter, limit int, options ChangeOptions) (SaveResult, error) {
	if err := checkBulkChange(a.agentsOverride, sessions.Saving); err != nil {
		return SaveResult{}, err
	}
	if limit < 0 {
		return SaveResult{}, badRequest("--limit cannot be negative")
	}
	var result SaveResult
	err := a.locked(ctx, options, func(engine *mover.Engine) error {
		snapshot, err := a.CheckedSessions(ctx)
		if err != nil {
			return err
		}
		passing := filter.Apply(WithAtLeast(sessions.Live, snapshot.Sessions))
		list := sessions.Alterable(passing)
		if limit > 0 {
			list = list[:min(limit, len(list))]
		}
		unsaved, err := a.worthSaving(where(list, func(s *sessions.Session) bool { return !s.Saved }))
		if err != nil {
			return err
		}
		var mendProblems []error
		if !options.DryRun {
			mendProblems, err = mendArchive(ctx, engine, a.archivesToMend(snapshot), archive.Request{})
			if err != nil {
				return err
			}
		}
		result, err = a.save(ctx, engine, unsaved, sessions.TagImported, options)
		result.Skipped += len(list) - len(unsaved)
		result.LeftOut = sessions.LeftOut(passing)
		if err != nil && result.Problems == nil {
			return err
		}
		result.Problems = append(result.Problems, mendProblems...)
		return errors.Join(result.Problems...)
	})
	if !options.DryRun {
		result.SummariesDue = a.summariesDue(result.Sessions)
	}
	return result, err
}

// archivesToMend lists the sessions that have nothing new to save, but whose packs or manifest are not as they were written.
func (a *App) archivesToMend(snapshot catalog.Snapshot) []*sessions.Session {
	damaged := where(snapshot.Sessions, func(s *sessions.Session) bool { return s.Saved && s.ArchiveSuspect })
	return append(damaged, a.withLostManifests(snapshot)...)
}

// withLostManifests has a stand-in for each saved session whose manifest is missing or damaged.
func (a *App) withLostManifests(snapshot catalog.Snapshot) (damaged []*sessions.Session) {
	listing, _ := a.archiveStore().List() // The snapshot's problems name a folder that cannot be read.
	for _, id := range slices.Concat(listing.WithoutManifest(), snapshot.DamagedManifests) {
		damaged = append(damaged, &sessions.Session{ID: id, Format: claude.Format, Origin: sessions.Archived})
	}
	return damaged
}

// mendArchive saves sessions again, which rebuilds what is damaged in their saved copies. The caller holds the lock.
func mendArchive(ctx context.Context, engine *mover.Engine, list []*sessions.Session, request archive.Request) ([]error, error) {
	settled, _ := withoutUnsettled(engine, list)
	report, err := writeToArchive(ctx, engine, settled, request)
	return report.Problems, err
}

// writeToArchive saves sessions and applies no retention. The caller holds the lock.
func writeToArchive(ctx context.Context, engine *mover.Engine, list []*sessions.Session, request archive.Request) (archive.Report, error) {
	var report archive.Report
	if len(list) == 0 {
		return report, nil
	}
	err := engine.Archiving(func(store archive.Store) (err error) {
		report, err = store.Save(ctx, list, request)
		return err
	})
	return report, err
}

// save archives sessions, and then applies retention. The caller holds the lock.
func (a *App) save(
	ctx context.Context, engine *mover.Engine, list []*sessions.Session, tag string, options ChangeOptions,
) (SaveResult, error) {
	settings, err := a.Settings()
	if err != nil {
		return SaveResult{}, err
	}
	toSave, refusals := withoutUnsettled(engine, largestOfEachID(list))
	var report archive.Report
	if options.DryRun {
		report.Outcomes = predictOutcomes(toSave)
	} else {
		report, err = writeWithTwins(ctx, engine, toSave, list, archive.Request{Tag: tag, Progress: options.Progress})
	}
	result := SaveResult{Skipped: len(list) - len(toSave) - len(refusals), Failed: len(refusals)}
	for i, outcome := range report.Outcomes {
		result.count(toSave[i], outcome)
	}
	if err == nil {
		result.Dropped, err = a.pastRetention(ctx, settings)
	}
	if err == nil && !options.DryRun {
		err = a.drop(engine, result.Dropped, settings)
	}
	problems := slices.Concat(report.Problems, refusals)
	if err != nil {
		return result, errors.Join(append(problems, err)...)
	}
	result.Problems = problems
	return result, errors.Join(problems...)
}

// writeWithTwins is writeToArchive for toSave, which is part of list. Where the list has one of its ids in a second folder,
// that transcript is saved first, so that the one saved copy gets the messages of both.
func writeWithTwins(
	ctx context.Context, engine *mover.Engine, toSave, list []*sessions.Session, request archive.Request,
) (archive.Report, error) {
	chosen := map[string]*sessions.Session{}
	for _, s := range toSave {
		chosen[s.ID] = s
	}
	twins := where(list, func(s *sessions.Session) bool { return s.IsLive() && chosen[s.ID] != nil && chosen[s.ID] != s })
	first, err := writeToArchive(ctx, engine, largestOfEachID(twins), archive.Request{Tag: request.Tag})
	if err != nil {
		return archive.Report{}, err
	}
	report, err := writeToArchive(ctx, engine, toSave, request)
	report.Problems = append(report.Problems, first.Problems...)
	return report, err
}

// largestOfEachID picks the sessions that the archive takes: those with a transcript and, of one id in two folders, the larger.
func largestOfEachID(list []*sessions.Session) []*sessions.Session {
	largest := map[string]*sessions.Session{}
	for _, s := range WithAtLeast(sessions.Archived, list) {
		if known := largest[s.ID]; known == nil || s.Bytes > known.Bytes {
			largest[s.ID] = s
		}
	}
	return where(list, func(s *sessions.Session) bool { return largest[s.ID] == s })
}

// withoutUnsettled leaves out, with an error for each, the sessions whose files an interrupted change may yet put back.
func withoutUnsettled(engine *mover.Engine, list []*sessions.Session) (settled []*sessions.Session, refusals []error) {
	unsettled := engine.Unsettled()
	for _, s := range list {
		if unsettled[s.ID] {
			refusal := fmt.Errorf("%q was not saved: an interrupted change to it is not settled; `ccs doctor` says more", s.Title)
			refusals = append(refusals, refusal)
		} else {
			settled = append(settled, s)
		}
	}
	return settled, refusals
}

func (r *SaveResult) count(s *sessions.Session, outcome archive.Outcome) {
	switch outcome {
	case archive.Skipped:
		r.Skipped++
	case archive.Failed:
		r.Failed++
	case archive.New:
		r.New++
		r.Sessions = append(r.Sessions, s)
	case archive.Updated:
		r.Updated++
		r.Sessions = append(r.Sessions, s)
	}
}

// predictOutcomes says, for a dry run, what a save would do with each session.
func predictOutcomes(list []*sessions.Session) []archive.Outcome {
	outcomes := make([]archive.Outcome, len(list))
	for i, s := range list {
		switch {
		case s.Saved:
			outcomes[i] = archive.Skipped
		case s.SavedBytes > 0:
			outcomes[i] = archive.Updated
		default:
			outcomes[i] = archive.New
		}
	}
	return outcomes
}
