package app

import (
	"context"
	"errors"
	"io"

	"ccs/internal/bundle"
	"ccs/internal/notes"
	"ccs/mover"
	"ccs/sessions"
)

// writeBundle packs sessions exactly, with their notes and prompt history.
func (a *App) writeBundle(ctx context.Context, w io.Writer, list []*sessions.Session, withMemory bool, warn func(string)) error {
	var items []mover.Item
	engine, todos, ids, dirs := a.engine(ChangeOptions{}), a.Home.TodoFiles(), map[string]bool{}, map[string]bool{"": true}
	for _, s := range list {
		files, loss, err := engine.Contents(ctx, s, todos)
		if loss != "" {
			warn(loss)
		}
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
	history, err := a.historyItems(ctx, ids)
	if err != nil {
		return err
	}
	items = append(items, history...)
	return bundle.Write(w, items)
}
