package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ccs/internal/changes"
	"ccs/sessions"
)

// DiffRequest asks what a session changed. Without Paths it is about all files, and without Turns about the whole session.
type DiffRequest struct {
	Session *sessions.Session
	// Paths are files or folders, as they were typed.
	Paths []string
	Turns sessions.TurnRange
}

// Diff gives the changes to each file.
func (a *App) Diff(ctx context.Context, caller Caller, request DiffRequest) (changes.Set, error) {
	edited, names, err := openChanges(ctx, caller, request)
	if err != nil {
		return changes.Set{}, err
	}
	defer edited.Close()
	return edited.Diff(ctx, names, request.Turns)
}

// FileContent gives one file as the session left it, or as the last of the request's turns did.
func (a *App) FileContent(ctx context.Context, caller Caller, request DiffRequest) (changes.Content, error) {
	if len(request.Paths) != 1 {
		return changes.Content{}, errors.New("name the one file to print, with --file")
	}
	edited, names, err := openChanges(ctx, caller, request)
	if err != nil {
		return changes.Content{}, err
	}
	defer edited.Close()
	if len(names) > 1 {
		return changes.Content{}, fmt.Errorf("%q means %d files; name one of %s", request.Paths[0], len(names), someOf(names))
	}
	return edited.Content(names[0], request.Turns.Last)
}

// openChanges checks a request, and finds the files that it is about.
func openChanges(ctx context.Context, caller Caller, request DiffRequest) (*changes.Session, []string, error) {
	s := request.Session
	if !s.HasTranscript() && s.Origin != sessions.SideFilesOnly {
		return nil, nil, fmt.Errorf("the edits of %s are gone with its transcript (%s)", s.ShortID(), s.Origin)
	}
	edited, err := changes.Open(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	names, err := selectChanged(edited, caller, request.Paths)
	if err == nil {
		err = request.Turns.Check(edited.Turns())
	}
	if err != nil {
		edited.Close()
		return nil, nil, err
	}
	return edited, names, nil
}

func selectChanged(edited *changes.Session, caller Caller, paths []string) (names []string, err error) {
	if len(paths) == 0 {
		return edited.ProjectFiles(), nil
	}
	for _, typed := range paths {
		found := edited.Select(typed, caller.recordedPath(typed))
		if len(found) == 0 {
			return nil, fmt.Errorf("the session did not edit %q; it edited %s", typed, someOf(edited.ProjectFiles()))
		}
		names = append(names, found...)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// someOf lists the first few files.
func someOf(names []string) string {
	const most = 5
	switch {
	case len(names) == 0:
		return "no files"
	case len(names) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
