package app

import (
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
	return gitdir.At(s.Repository().Dir).Root
}
