package app

import (
	"context"

	"ccs/backup"
	"ccs/internal/catalog"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Backups returns the log of changes.
func (a *App) Backups() (backup.Log, error) { return a.backupStore().Log() }

// ChangedSessions holds the sessions that some changes touched, as they are now, by their ids.
type ChangedSessions map[string][]*sessions.Session

// SessionsOf looks up the sessions that some changes touched.
func (a *App) SessionsOf(ctx context.Context, changes ...*backup.Manifest) (ChangedSessions, error) {
	touched := map[string]bool{}
	for _, change := range changes {
		for _, record := range change.Sessions {
			touched[record.ID] = true
		}
	}
	onlyTouched := func(all []*sessions.Session) []*sessions.Session {
		return where(all, func(s *sessions.Session) bool { return touched[s.ID] })
	}
	snapshot, err := a.catalog.Refresh(ctx, catalog.Options{Focus: onlyTouched})
	changed := ChangedSessions{}
	for _, s := range onlyTouched(snapshot.Sessions) {
		changed[s.ID] = append(changed[s.ID], s)
	}
	return changed, err
}

// Find returns the session that a change's record stands for. If that no longer exists,
// it returns a stand-in with what the record knows.
func (c ChangedSessions) Find(change *backup.Manifest, record backup.Session) (s *sessions.Session, exists bool) {
	latest := record.Latest()
	candidates := c[record.ID]
	for _, candidate := range candidates {
		if candidate.Folder == latest.Folder {
			return candidate, true
		}
	}
	if len(candidates) > 0 {
		return candidates[0], true
	}
	return &sessions.Session{
		ID: record.ID, Folder: latest.Folder, Format: claude.Format, Title: latest.Title, Dir: latest.Dir,
		Facts: &sessions.Facts{}, LastActiveAt: change.CreatedAt,
	}, false
}
