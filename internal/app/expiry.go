package app

import (
	"time"

	"ccs/sessions"
)

// Expiring lists the unsaved sessions that the client's cleanup will delete within a week.
func (a *App) Expiring(list []*sessions.Session) []*sessions.Session {
	period := a.Home.CleanupPeriod()
	if period == 0 {
		return nil
	}
	doomed := time.Now().AddDate(0, 0, 7).Add(-period)
	due, _ := a.worthSaving(where(list, func(s *sessions.Session) bool { // With broken settings, the save will say so.
		return s.Standing == sessions.Live && !s.Saved && !s.Empty() && s.ModTime.Before(doomed)
	}))
	return due
}
