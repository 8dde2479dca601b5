package app

import (
	"context"
	"io"

	"ccs/internal/bundle"
	"ccs/internal/notes"
	"ccs/mover"
	"ccs/sessions"
)

// writeBundle packs sessions exactly, with their notes and prompt history, and with their projects' memory if withMemory is set.
// It returns what the bundle lacks because the archive is damaged.
func (a *App) writeBundle(ctx context.Context, w io.Writer, list []*sessions.Session, withMemory bool) (losses []string, err error) {
	engine := mover.New(a.Home)
	todos := a.Home.TodoFiles()
	packedIDs := map[string]bool{}
	packedDirs := map[string]bool{}
	var items []mover.Item
	for _, s := range list {
		files, loss, err := engine.Contents(ctx, s, todos)
		if err != nil {
			return nil, err
		}
		if loss != "" {
			losses = append(losses, loss)
		}
		items = append(items, files...)
		if withMemory && s.Dir != "" && !packedDirs[s.Dir] {
			memory, err := engine.Memory(ctx, s.Dir)
			if err != nil {
				return nil, err
			}
			items = append(items, memory...)
		}
		stored, err := notes.Load(a.Home, s.ID)
		if err != nil {
			return nil, err
		}
		if stored.Version > 0 {
			items = append(items, bundle.Text(notes.File(s.ID), stored.Portable().Encode()))
		}
		packedIDs[s.ID] = true
		packedDirs[s.Dir] = true
	}
	history, err := bundle.History(ctx, a.Home, packedIDs)
	if err != nil {
		return nil, err
	}
	return losses, bundle.Write(w, append(items, history...))
}
