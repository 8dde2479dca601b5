package mover

import (
	"path"
	"strings"

	"ccs/backup"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// addLackingFiles plans the subagents, tool output and plans that an arriving session has beyond a live one with all its messages.
// Tasks are left out, since the client removes those that are done with.
func (im importer) addLackingFiles(local, arriving *sessions.Session) error {
	if !local.IsLive() || local.ID != arriving.ID || im.writes(local.Transcript()) {
		return nil
	}
	items, _, err := im.from.Contents(im.ctx, arriving, im.todos)
	if err != nil {
		return err
	}
	in := arrival{session: arriving, id: local.ID, title: local.Title, continues: local}
	location, splice := im.destinationOf(in)
	place := claude.PlaceOf(local)
	im.currentSession = local.ID
	stepsBefore := len(im.steps)
	for _, item := range items[1:] {
		name := claude.PlaceOf(arriving).Carry(item.Name, place)
		isLacking := strings.HasPrefix(name, place.Sidecar()+"/") && path.Base(name) != claude.TitleFile && !im.exists(name)
		if !isLacking && !strings.HasPrefix(name, claude.PlansDir+"/") {
			continue
		}
		if _, err := im.importFile(in, item, name, splice); err != nil {
			return err
		}
	}
	if len(im.steps) > stepsBefore {
		im.Sessions = append(im.Sessions, backup.Session{ID: local.ID, Before: locationOf(local), After: location, Root: local.Facts.Root})
	}
	return nil
}
