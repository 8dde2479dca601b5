package mover

import (
	"fmt"
	"log/slog"
	"os"
	"path"
	"slices"
	"strings"

	"ccs/backup"
	"ccs/internal/text"
	"ccs/sessions/claude"
)

// postponedPrefix starts the name that pendingFile gets while what it names cannot be settled.
// That frees pendingFile for changes to other sessions, and takes no room on a full disk.
const postponedPrefix = "unsettled-"

// purgeName stands for a purge where a change would have the id of its backup.
const purgeName = "purge"

// reservationOf reads from a change's manifest what it reserves.
func (e *Engine) reservationOf(id string) reservation {
	reserved := reservation{name: id}
	m, err := e.Backups().Load(id)
	if err != nil {
		// All that is known is the first session, which the backup is named after.
		_, firstSession, _ := strings.Cut(id, "-")
		reserved.sessions = []string{firstSession}
		return reserved
	}
	for _, s := range m.Sessions {
		reserved.sessions = append(reserved.sessions, s.ID)
	}
	for i, f := range m.Files {
		// A shared file is free again once it has been rolled back, which removes its hidden files.
		if !f.Shared || e.pathsOf(m, i).hasHiddenFile() {
			reserved.files = append(reserved.files, f.Source, f.Destination)
		}
	}
	return reserved
}

// postponedMarkers lists the paths of the markers that were postponed.
func (e *Engine) postponedMarkers() (paths []string) {
	children, _ := os.ReadDir(e.Home.Path(claude.OwnDir))
	for _, child := range children {
		if strings.HasPrefix(child.Name(), postponedPrefix) {
			paths = append(paths, e.Home.Path(claude.OwnDir, child.Name()))
		}
	}
	return paths
}

// postpone renames pendingFile, if it is still there, to a name made from the marker that it holds.
func (e *Engine) postpone(marker string) error {
	if e.Pending() == "" {
		return nil
	}
	name := fmt.Sprintf("%s%x", postponedPrefix, text.Hash(marker))
	slog.Debug("postponing work that cannot be settled yet", "marker", name)
	return e.renameMarker(e.Home.Path(pendingFile), e.Home.Path(claude.OwnDir, name))
}

// renameMarker durably renames a file in ccs's own folder.
func (e *Engine) renameMarker(from, to string) error {
	if err := e.FS.Rename(from, to); err != nil {
		return err
	}
	return e.FS.SyncDir(e.Home.Path(claude.OwnDir))
}

// reservation is the sessions and files of one postponed change. No other change may touch them.
type reservation struct {
	// name is the id of the change's backup, or purgeName.
	name     string
	sessions []string
	files    []string
}

// refusal is the error for a change that touches something reserved.
func (r reservation) refusal(what string) error {
	return fmt.Errorf("%s is part of the interrupted change %s, which cannot be settled yet", what, r.name)
}

// reservations lists those of all postponed changes and purges. A write to the archive reserves nothing.
func (e *Engine) reservations() (list []reservation) {
	for _, path := range e.postponedMarkers() {
		marker := readMarker(path)
		if erasure, ok := parseErasure(marker); ok {
			list = append(list, reservation{name: purgeName, sessions: erasure.Sessions})
		} else if !strings.HasPrefix(marker, archiveMarker) && claude.IsName(marker) {
			list = append(list, e.reservationOf(marker))
		}
	}
	return list
}

// Unsettled has the ids of the sessions that an interrupted change or purge is still in the middle of.
// Nothing should write their files or their saved copies.
func (e *Engine) Unsettled() map[string]bool {
	ids := map[string]bool{}
	for _, reserved := range e.reservations() {
		for _, id := range reserved.sessions {
			ids[id] = true
		}
	}
	return ids
}

// NeededBackups has the ids of the backups of interrupted changes, and of earlier changes to their sessions.
func (e *Engine) NeededBackups(log backup.Log) map[string]bool {
	needed := map[string]bool{e.Pending(): true}
	reservedSessions := map[string]bool{}
	for _, reserved := range e.reservations() {
		if reserved.name == purgeName {
			continue
		}
		needed[reserved.name] = true
		for _, id := range reserved.sessions {
			reservedSessions[id] = true
		}
	}
	for _, change := range log.Changes {
		if slices.ContainsFunc(change.Sessions, func(s backup.Session) bool { return reservedSessions[s.ID] }) {
			needed[change.ID] = true
		}
	}
	return needed
}

// checkSettled refuses a plan that touches what a postponed change does.
func (p *Plan) checkSettled() error {
	ids := map[string]bool{}
	for _, s := range p.Sessions {
		ids[s.ID] = true
	}
	for _, reserved := range p.engine.reservations() {
		if reserved.name == purgeName && p.beforePurge {
			continue
		}
		for _, id := range reserved.sessions {
			if ids[id] {
				return reserved.refusal("the session " + id)
			}
		}
		for _, name := range reserved.files {
			if p.bySource[name] != nil || p.byDestination[name] != nil {
				return reserved.refusal(path.Base(name))
			}
		}
	}
	return nil
}
