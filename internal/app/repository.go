package app

import (
	"slices"

	"ccs/internal/disk"
	"ccs/internal/gitdir"
	"ccs/sessions"
)

// MainCheckout returns where a session can go on whose worktree or subdirectory was removed: its repository's main checkout.
// It is empty if the session's directory exists, or if there is no such checkout.
func (a *App) MainCheckout(s *sessions.Session) string {
	if disk.IsDir(s.Dir) {
		return ""
	}
	return gitdir.MainCheckout(s.Repository().Dir)
}

// withSyncedAndAtLeast is WithAtLeast, but keeps the sessions that a sync has brought from another machine.
func withSyncedAndAtLeast(origin sessions.Origin, list []*sessions.Session) []*sessions.Session {
	if !slices.ContainsFunc(list, (*sessions.Session).IsSyncedOnly) {
		return WithAtLeast(origin, list)
	}
	return where(list, func(s *sessions.Session) bool { return s.HasAtLeast(origin) || s.IsSyncedOnly() })
}
