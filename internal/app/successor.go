package app

import (
	"context"

	"ccs/sessions"
)

// Successor returns the session in which s went on under another id, or s itself if it did not.
func (a *App) Successor(ctx context.Context, s *sessions.Session) (*sessions.Session, error) {
	// A session that was found among the live ones knows its chain only as far as the first archived one.
	passed := map[string]bool{}
	for s.ContinuedIn != "" && !passed[s.ID] {
		passed[s.ID] = true
		next, err := a.FindByKey(ctx, sessions.Key{Folder: s.Folder, ID: s.ContinuedIn})
		if err != nil {
			return nil, err
		}
		if next == nil {
			break
		}
		s = next
	}
	return s, nil
}
