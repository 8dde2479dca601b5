package app

import (
	"context"
	"errors"
	"fmt"
	"os"

	"ccs/internal/bundle"
	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/mover"
	"ccs/sessions/claude"
)

// unpackedDir holds a bundle while it is imported. What a crash leaves there goes with the next import or purge.
const unpackedDir = catalog.CacheDir + "/unpacked"

// ImportFrom takes in a bundle or another data dir, as typed.
func (a *App) ImportFrom(ctx context.Context, caller Caller, typed string, paths claude.PathMap, filter catalog.Filter, options ChangeOptions) (*Change, error) {
	source, err := caller.absolute(typed)
	if err == nil {
		_, err = os.Stat(source)
	}
	for i := 0; i < len(paths) && err == nil; i++ {
		paths[i].To, err = caller.existingDir(paths[i].To)
	}
	if err == nil && disk.Same(source, a.Home.Dir) {
		err = errors.New("that is this data dir; `ccs import` with no path archives it")
	}
	if err == nil && !options.DryRun {
		err = a.engine(options).Prepare()
	}
	if err != nil {
		return nil, err
	}
	from := claude.Home{Dir: source}
	if !disk.IsDir(source) {
		from.Dir, err = a.unpackingPlace(options)
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(from.Dir) //nolint:errcheck // The next import removes it, or the system does.
	}
	planner := func(p *mover.Plan) error {
		if from.Dir != source {
			if !options.DryRun {
				_ = os.RemoveAll(a.Home.Path(unpackedDir))
			}
			if err := bundle.Unpack(ctx, source, from.Dir); err != nil {
				return err
			}
		}
		other := catalog.InMemory(from)
		defer other.Close()
		theirs, err := other.Refresh(ctx, catalog.Options{})
		if err = errors.Join(append(theirs.Problems, err)...); err != nil {
			return err
		}
		if len(theirs.Sessions) == 0 {
			return fmt.Errorf("%s has no sessions; a data dir is a folder such as ~/.claude, with projects/ in it", source)
		}
		own, err := a.sessionsForImport(ctx, options)
		if err != nil {
			return err
		}
		return p.Import(from, filter.Apply(theirs.Sessions), own.Sessions, paths)
	}
	if !options.DryRun {
		return a.change(ctx, options, planner)
	}
	// An import creates the data dir, so its preview has to do without one.
	plan, err := a.engine(options).Preview(ctx, planner)
	if err != nil {
		return nil, err
	}
	return &Change{Plan: plan, DryRun: true}, nil
}

// unpackingPlace is a private folder for a bundle's files. A dry run keeps them out of the data dir.
func (a *App) unpackingPlace(options ChangeOptions) (string, error) {
	if options.DryRun {
		return os.MkdirTemp("", "ccs-import-")
	}
	return a.Home.Path(unpackedDir, fmt.Sprint(os.Getpid())), nil
}

// sessionsForImport lists this data dir's sessions. A dry run starts no cache in a data dir that ccs has not used yet.
func (a *App) sessionsForImport(ctx context.Context, options ChangeOptions) (catalog.Snapshot, error) {
	if !options.DryRun || disk.Exists(a.Home.Path(claude.OwnDir)) {
		return a.Sessions(ctx, nil)
	}
	uncached := catalog.InMemory(a.Home)
	defer uncached.Close()
	return uncached.Refresh(ctx, catalog.Options{})
}
