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
	"ccs/sessions"
)

// unpackedDir holds a bundle while it is imported. What a crash leaves there goes with the next import or purge.
const unpackedDir = catalog.CacheDir + "/unpacked"

// ImportFrom takes in a bundle or another data dir, as typed.
func (a *App) ImportFrom(ctx context.Context, typed string, paths sessions.PathMap, filter catalog.Filter, how How) (*Change, error) {
	source, err := sessions.ExpandPath(typed)
	if err == nil {
		_, err = os.Stat(source)
	}
	for i := 0; i < len(paths) && err == nil; i++ {
		paths[i].To, err = mover.Target(paths[i].To)
	}
	if err == nil && disk.Same(source, a.Home.Dir) {
		err = errors.New("that is this data dir; `ccs import` with no path archives it")
	}
	if err == nil {
		err = a.engine(how).Prepare()
	}
	if err != nil {
		return nil, err
	}
	from := sessions.Home{Dir: source}
	if !disk.IsDir(source) {
		from.Dir = a.Home.Path(unpackedDir, fmt.Sprint(os.Getpid()))
		defer os.RemoveAll(from.Dir) //nolint:errcheck // The next import removes it.
	}
	return a.change(ctx, how, func(p *mover.Plan) error {
		if from.Dir != source {
			if !how.DryRun {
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
		own, err := a.Sessions(ctx, nil)
		if err != nil {
			return err
		}
		return p.Import(from, filter.Apply(theirs.Sessions), own.Sessions, paths)
	})
}
