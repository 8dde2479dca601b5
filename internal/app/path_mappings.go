package app

import (
	"context"
	"fmt"
	"slices"

	"ccs/internal/anypath"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/remote"
	"ccs/mover"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// checkMappings returns the mappings with each target as the client would record it. Every target must exist.
func (c Caller) checkMappings(typed claude.PathMap) (claude.PathMap, error) {
	paths := slices.Clone(typed)
	for i := range paths {
		dir, err := c.existingDir(paths[i].To)
		if err != nil {
			return nil, err
		}
		paths[i].To = dir
	}
	return paths, nil
}

// unusedMappings has a note for each mapping that fits none of the sessions, which is most likely a typing mistake.
func unusedMappings(paths claude.PathMap, list []*sessions.Session) (notes []string) {
	for _, mapping := range paths {
		if !slices.ContainsFunc(list, func(s *sessions.Session) bool { return anypath.Contains(mapping.From, s.Dir) }) {
			notes = append(notes, fmt.Sprintf("--map changes nothing for %s, since no session is filed there", mapping.From))
		}
	}
	return notes
}

// applyMappings files the archived sessions of other machines under this machine's directories.
func (a *App) applyMappings(ctx context.Context, options ChangeOptions) error {
	paths, err := remote.Paths(a.Home)
	if paths == nil {
		return err
	}
	return a.locked(ctx, options, func(engine *mover.Engine) error {
		snapshot, err := a.Sessions(ctx, nil)
		if err != nil {
			return err
		}
		var moved []*archive.Manifest
		for _, s := range snapshot.Sessions {
			splice, dir := mappedDir(paths, s)
			if dir == "" {
				continue
			}
			manifest, _ := engine.Archive().Load(s.ID) // The doctor reports one that cannot be read.
			if manifest != nil {
				manifest.Move(splice, claude.FolderName(dir), dir)
				moved = append(moved, manifest)
			}
		}
		if moved == nil {
			return nil
		}
		return publishManifests(engine, moved...)
	})
}

// mappedDir returns the directory that the mappings give a session here.
// It is empty unless the session is archived, its own directory is missing, and the mapped one exists.
func mappedDir(paths claude.PathMap, s *sessions.Session) (splice claude.Splice, dir string) {
	splice, dir = paths.Splice(s.Dir)
	if s.Origin != sessions.Archived || dir == s.Dir || disk.IsDir(s.Dir) || !disk.IsDir(dir) {
		return splice, ""
	}
	return splice, disk.Resolve(dir)
}

// Rehome moves a session whose directory is missing, so that it can be resumed. The move can be undone like any other.
// For an archived session, as those from other machines are, it remembers the mapping for the next one.
func (a *App) Rehome(ctx context.Context, caller Caller, s *sessions.Session, to string, options ChangeOptions) (*sessions.Session, error) {
	change, err := a.Move(ctx, caller, []string{a.Ref(s)}, to, options)
	if err != nil {
		return nil, err
	}
	if s.Origin == sessions.Archived && s.Dir != "" && !options.DryRun {
		mapping := claude.Mapping{From: s.Dir, To: change.Sessions[0].After.Dir}
		if err := a.rememberMappings(ctx, claude.PathMap{mapping.Widened(), mapping}, options); err != nil {
			return nil, err
		}
	}
	return a.Find(ctx, caller, s.ID)
}

func (a *App) rememberMappings(ctx context.Context, paths claude.PathMap, options ChangeOptions) error {
	return a.locked(ctx, options, func(engine *mover.Engine) error { return remote.Remember(engine.FS, a.Home, paths...) })
}

// MissingDirs returns the directories, sorted, that some sessions ran in and that this machine lacks.
func (a *App) MissingDirs(ctx context.Context, ids []string) (missing []string, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	snapshot, err := a.Sessions(ctx, nil)
	ids = slices.Sorted(slices.Values(ids))
	var dirs []string
	for _, s := range snapshot.Sessions {
		if _, found := slices.BinarySearch(ids, s.ID); found && s.Dir != "" {
			dirs = append(dirs, s.Dir)
		}
	}
	slices.Sort(dirs)
	return slices.DeleteFunc(slices.Compact(dirs), disk.IsDir), err
}
