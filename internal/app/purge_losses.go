package app

import (
	"context"

	"ccs/backup"
	"ccs/mover"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// losingParts finds the listed sessions that lack a message or a file which one of some backups still has.
func (a *App) losingParts(ctx context.Context, erased []*backup.Change, listed []*sessions.Session) (losing []*sessions.Session) {
	byID := map[string]*sessions.Session{}
	for _, s := range WithAtLeast(sessions.Archived, sessions.Alterable(listed)) {
		byID[s.ID] = s
	}
	suspects := map[*sessions.Session][]*backup.Change{}
	for _, change := range erased {
		for _, s := range mayHaveMoreOf(change, byID) {
			suspects[s] = append(suspects[s], change)
		}
	}
	engine := mover.New(a.Home)
	for _, s := range listed {
		if suspects[s] == nil {
			continue
		}
		// Erasing backups is how room is made, so a session that cannot be compared does not stop it.
		if hasMore, _ := engine.OnlyBackupsHaveSome(ctx, backup.Log{Changes: suspects[s]}, s); hasMore {
			losing = append(losing, s)
		}
	}
	return losing
}

// mayHaveMoreOf picks, without reading a transcript, the sessions of which a backup could have more than the data dir:
// those that came back by another way than an undo, that start with another message now, or that were saved when they were shorter.
func mayHaveMoreOf(change *backup.Change, listed map[string]*sessions.Session) (list []*sessions.Session) {
	sizes := map[string]int64{}
	for _, f := range change.Files {
		if f.Before != nil {
			sizes[f.Source] = f.Before.Size
		}
	}
	for _, then := range change.Sessions {
		now := listed[then.ID]
		if now == nil || then.Before == nil {
			continue
		}
		stillDeleted := change.Action == backup.Delete && change.InEffect()
		size := sizes[claude.Place{Folder: then.Before.Folder, ID: then.ID}.Transcript()]
		if stillDeleted || then.Root != now.Facts.Root || (!now.IsLive() && size > now.Bytes) {
			list = append(list, now)
		}
	}
	return list
}
