package app

import (
	"context"
	"errors"
	"fmt"
	"os"

	"ccs/internal/bundle"
	"ccs/internal/cache"
	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/mover"
	"ccs/sessions/claude"
)

const (
	// unpackedDir holds a bundle's files while it is imported. The next import or purge removes what a crash leaves there.
	unpackedDir = cache.Dir + "/unpacked"
	// unpackedLock is held for as long as unpackedDir is in use. It is always taken before the data dir's lock.
	unpackedLock = unpackedDir + ".lock"
)

// ImportRequest says what to take in from elsewhere.
type ImportRequest struct {
	// Source is the path of a bundle or of another data dir, as typed.
	Source string
	// Paths maps the other machine's directories to this one's.
	Paths  claude.PathMap
	Filter catalog.Filter
}

// ImportFrom takes in the sessions of a bundle or of another data dir.
func (a *App) ImportFrom(ctx context.Context, caller Caller, request ImportRequest, options ChangeOptions) (*Change, error) {
	source, err := caller.absolute(request.Source)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(source); err != nil {
		return nil, err
	}
	paths, err := caller.checkMappings(request.Paths)
	if err != nil {
		return nil, err
	}
	if disk.Same(source, a.Home.Dir) {
		return nil, errors.New("that is this data dir; `ccs import` with no path saves its sessions")
	}
	if !options.DryRun {
		if err := a.engine(options).Prepare(); err != nil {
			return nil, err
		}
	}
	from, wasScrubbed, release, err := a.openForImport(ctx, source, options)
	defer release()
	if err != nil {
		return nil, err
	}
	// An import creates the data dir, so a dry run has to do without one.
	return a.runPlanner(ctx, options, func(plan *mover.Plan) error {
		theirs, err := listUncached(ctx, from)
		if err != nil || len(theirs.Problems) > 0 {
			return errors.Join(append(theirs.Problems, err)...)
		}
		if len(theirs.Sessions) == 0 {
			return fmt.Errorf("%s has no sessions; a data dir is a folder such as ~/.claude, with projects/ in it", source)
		}
		own, err := a.listWithoutStartingCache(ctx)
		if err != nil {
			return err
		}
		if wasScrubbed {
			const note = "a text that was scrubbed here arrives as a marker, except in checkpoints; %s still holds it"
			plan.Notes = append(plan.Notes, fmt.Sprintf(note, source))
		}
		plan.Notes = append(plan.Notes, unusedMappings(paths, theirs.Sessions)...)
		return plan.Import(from, request.Filter.Apply(theirs.Sessions), own.Sessions, paths)
	})
}

// openForImport returns the data dir to import from, without the texts that were scrubbed here. That is a scratch folder for a bundle,
// and for a data dir that holds such a text. Call release even after an error.
func (a *App) openForImport(
	ctx context.Context, source string, options ChangeOptions,
) (from claude.Home, wasScrubbed bool, release func(), err error) {
	release = func() {}
	// useScratch fills a scratch folder, and has the import read from there.
	useScratch := func(fill func(dir string) error) error {
		dir, remove, err := a.scratchDir(ctx, options)
		if err != nil {
			return err
		}
		from.Dir, release = dir, remove
		return fill(dir)
	}
	from.Dir = source
	if !disk.IsDir(source) {
		if err := useScratch(func(dir string) error { return bundle.Unpack(ctx, source, dir) }); err != nil {
			return from, false, release, err
		}
	}
	texts, err := a.engine(options).ScrubbedTextsIn(ctx, from)
	if err != nil || len(texts) == 0 {
		return from, false, release, err
	}
	if from.Dir == source {
		err = useScratch(func(dir string) error {
			return mover.CopyImportable(ctx, claude.Home{Dir: source}, claude.Home{Dir: dir})
		})
	}
	if err == nil {
		err = scrubScratch(ctx, from, texts)
	}
	return from, true, release, err
}

// scrubScratch scrubs a copy of a data dir. It names no sessions, since no client or temporary folder belongs to such a copy.
func scrubScratch(ctx context.Context, scratch claude.Home, texts []string) error {
	_, err := mover.New(scratch).Run(ctx, func(plan *mover.Plan) error {
		_, err := plan.Scrub(texts, nil)
		return err
	})
	if err != nil {
		return fmt.Errorf("it holds a text that was scrubbed here, and that cannot be taken out: %w", err)
	}
	return nil
}

// scratchDir returns a private folder for a bundle's files, and the function that removes it.
// A dry run gets one outside the data dir.
func (a *App) scratchDir(ctx context.Context, options ChangeOptions) (dir string, release func(), err error) {
	if options.DryRun {
		dir, err = os.MkdirTemp("", "ccs-import-")
		return dir, func() { _ = os.RemoveAll(dir) }, err
	}
	if err := os.MkdirAll(a.Home.Path(cache.Dir), disk.DirMode); err != nil {
		return "", nil, err
	}
	unlock, err := disk.Lock(ctx, a.Home.Path(unpackedLock), a.engine(options).LockTimeout)
	if err != nil {
		return "", nil, err
	}
	dir = a.Home.Path(unpackedDir)
	if err := os.RemoveAll(dir); err != nil {
		unlock()
		return "", nil, err
	}
	return dir, func() {
		_ = os.RemoveAll(dir) // The next import tries again.
		unlock()
	}, nil
}

// removeUnpacked erases what an interrupted import left. It waits for an import that is under way.
func (a *App) removeUnpacked(ctx context.Context, engine *mover.Engine) error {
	dir := a.Home.Path(unpackedDir)
	if !disk.Exists(dir) {
		return nil
	}
	unlock, err := disk.Lock(ctx, a.Home.Path(unpackedLock), engine.LockTimeout)
	if err != nil {
		return err
	}
	defer unlock()
	return disk.RemoveAll(engine.FS, dir)
}

// listWithoutStartingCache lists this data dir's sessions, and leaves no cache in a data dir that ccs has not used yet.
func (a *App) listWithoutStartingCache(ctx context.Context) (catalog.Snapshot, error) {
	if disk.Exists(a.Home.Path(claude.OwnDir)) {
		return a.Sessions(ctx, nil)
	}
	return listUncached(ctx, a.Home)
}

func listUncached(ctx context.Context, home claude.Home) (catalog.Snapshot, error) {
	uncached := catalog.InMemory(home)
	defer uncached.Close()
	return uncached.Refresh(ctx, catalog.Options{})
}
