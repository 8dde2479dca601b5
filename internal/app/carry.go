package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"ccs/internal/bundle"
	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/mover"
	"ccs/sessions"
)

// unpackedDir holds a bundle while it is imported. What a crash leaves there goes with the next import or purge.
const unpackedDir = catalog.CacheDir + "/unpacked"

// writeBundle packs sessions exactly, with their notes and prompt history.
func (a *App) writeBundle(ctx context.Context, w io.Writer, list []*sessions.Session, withMemory bool) error {
	var items []mover.Item
	engine, todos, ids, dirs := a.engine(How{}), a.Home.TodoFiles(), map[string]bool{}, map[string]bool{"": true}
	for _, s := range list {
		files, err := engine.Contents(ctx, s, todos)
		var memory []mover.Item
		if err == nil && withMemory && !dirs[s.Dir] {
			memory, err = engine.Memory(ctx, s.Dir)
		}
		n, notesErr := notes.Load(a.Home, s.ID)
		if err = errors.Join(err, notesErr); err != nil {
			return err
		}
		if items = append(append(items, files...), memory...); n.Version > 0 {
			items = append(items, bundle.Text(notes.File(s.ID), n.Portable().Encode()))
		}
		ids[s.ID], dirs[s.Dir] = true, true
	}
	var history strings.Builder
	if err := a.Home.History(func(line sessions.HistoryLine) {
		if ids[line.SessionID] {
			history.WriteString(line.Text + "\n")
		}
	}); err != nil {
		return err
	}
	if history.Len() > 0 {
		items = append(items, bundle.Text(sessions.HistoryFile, history.String()))
	}
	return bundle.Write(w, items)
}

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
