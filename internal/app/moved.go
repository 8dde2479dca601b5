package app

import (
	"context"

	"ccs/backup"
	"ccs/internal/anypath"
	"ccs/internal/catalog"
	"ccs/sessions"
)

// MovedTo returns the directory of the project that now has the session which last left another project.
// It is empty if that one still has sessions, or if the backups know of none that left it.
func (a *App) MovedTo(ctx context.Context, old catalog.ProjectKey) (string, error) {
	snapshot, err := a.Sessions(ctx, nil)
	if err != nil {
		return "", err
	}
	dirByID := map[string]string{}
	for _, s := range WithAtLeast(sessions.SummaryOnly, snapshot.Sessions) {
		dir := s.Dir
		if old.IsRepository {
			dir = s.Repository().Dir
		}
		if dir == old.Dir {
			return "", nil
		}
		dirByID[s.ID] = dir
	}
	log, err := a.Backups()
	for _, change := range log.Changes {
		for _, record := range change.Sessions {
			if dir := dirByID[record.ID]; dir != "" && movedOutOf(old, record) {
				return dir, nil
			}
		}
	}
	return "", err
}

func movedOutOf(project catalog.ProjectKey, record backup.Session) bool {
	if record.Before == nil || record.After == nil || record.Before.Dir == record.After.Dir {
		return false
	}
	return record.Before.Dir == project.Dir || project.IsRepository && anypath.Contains(project.Dir, record.Before.Dir)
}
