package app

import (
	"context"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/remote"
	"ccs/mover"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// applyPaths files the archived sessions of other machines under this one's directories.
func (a *App) applyPaths(ctx context.Context, options ChangeOptions) error {
	paths, err := remote.Paths(a.Home)
	if paths == nil {
		return err
	}
	return a.locked(ctx, options, func(engine *mover.Engine) error {
		list, err := a.all(ctx)
		var moved []*archive.Manifest
		for _, s := range list {
			if splice, to := mapped(paths, s); to != "" {
				if m, _ := engine.Archive().Load(s.ID); m != nil {
					m.Move(splice, claude.FolderName(to), to)
					moved = append(moved, m)
				}
			}
		}
		if err != nil || moved == nil {
			return err
		}
		return engine.Archiving(func(store archive.Store) error { return store.Publish(moved, nil, nil) })
	})
}

// mapped is empty unless a session is archived, its directory is not here, and the mapped one is.
func mapped(paths claude.PathMap, s *sessions.Session) (claude.Splice, string) {
	splice, to := paths.Splice(s.Dir)
	if s.Origin != sessions.Archived || to == s.Dir || disk.IsDir(s.Dir) || !disk.IsDir(to) {
		return splice, ""
	}
	return splice, disk.Resolve(to)
}

func (a *App) mappedDir(s *sessions.Session) string {
	paths, _ := remote.Paths(a.Home) // Without them, resume asks.
	_, to := mapped(paths, s)
	return to
}

// Rehome moves a session whose directory is not here, in order to resume it. For an archived one, as those
// from other machines are, it remembers the answer. The change is in the log like any move.
func (a *App) Rehome(ctx context.Context, caller Caller, s *sessions.Session, to string, options ChangeOptions) (*sessions.Session, error) {
	change, err := a.Move(ctx, caller, []string{a.Ref(s)}, to, options)
	if err != nil {
		return nil, err
	}
	if m := (claude.Mapping{From: s.Dir, To: change.Sessions[0].After.Dir}); s.Origin == sessions.Archived && s.Dir != "" {
		err = a.locked(ctx, options, func(engine *mover.Engine) error { return remote.Remember(engine.FS, a.Home, m.Widened(), m) })
	}
	if err != nil {
		return nil, err
	}
	return a.Find(ctx, caller, s.ID)
}
