package mover

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// deletion plans moving sessions to the backup folder.
type deletion struct {
	*Plan
	// gone has the ids that no remaining session has. If a copy in another folder remains, so do the files named after its id.
	gone map[string]bool
	// inUse has the plans, pastes and team tasks that a remaining session also uses.
	inUse map[string]bool
	// pastes has the names of the pastes of each session that is gone.
	pastes map[string]map[string]bool
	todos  map[string][]string
	// planned has the files and folders whose deletion is in the plan already.
	planned map[string]bool
}

// Delete plans moving sessions, and all that belongs to them, to the backup folder. all is every session.
func (p *Plan) Delete(list, all []*sessions.Session) error {
	list, err := p.admit(list, sessions.Deleting)
	if err != nil {
		return err
	}
	d, err := p.startDeletion(list, sessions.Alterable(all))
	if err != nil {
		return err
	}
	for _, s := range list {
		p.beginSession(s, nil)
		if d.gone[s.ID] && p.byDestination[notes.TombstoneFile(s.ID)] == nil {
			if err := p.deleteArchiveAndNotes(s.ID); err != nil {
				return err
			}
		}
		if err := d.deleteFiles(s, nil); err != nil {
			return err
		}
	}
	return nil
}

// DeleteRemains plans deleting what the data dir still has of sessions that only a backup has: prompts, checkpoints,
// jobs and the like. It comes before a purge. all is every session. The plan is empty if nothing remains.
func (p *Plan) DeleteRemains(log backup.Log, purged []backup.BackedUpSession, all []*sessions.Session) error {
	p.beforePurge = true
	var list []*sessions.Session
	ids := map[string]bool{}
	registry := p.home().ReadRegistry()
	for _, deleted := range purged {
		if err := p.checkPurgeable(deleted, registry); err != nil {
			return err
		}
		ids[deleted.ID] = true
		location := deleted.Latest()
		list = append(list, &sessions.Session{
			ID:     deleted.ID,
			Folder: location.Folder,
			Format: claude.Format,
			Dir:    location.Dir,
			Title:  location.Title,
			Facts:  &sessions.Facts{Root: deleted.Root},
		})
	}
	others := slices.DeleteFunc(slices.Clone(all), func(s *sessions.Session) bool { return ids[s.ID] })
	d, err := p.startDeletion(list, sessions.Alterable(others))
	if err != nil {
		return err
	}
	earlierFolders := d.readBackups(log)
	for i, s := range list {
		p.beginSession(s, nil)
		if purged[i].Expired() || p.exists(notes.File(s.ID)) {
			if err := p.deleteArchiveAndNotes(s.ID); err != nil {
				return err
			}
		}
		if err := d.deleteFiles(s, earlierFolders[s.ID]); err != nil {
			return err
		}
	}
	return nil
}

// checkPurgeable refuses a session that is live, archived or running, or whose backup gives it an impossible name.
func (p *Plan) checkPurgeable(deleted backup.BackedUpSession, registry claude.Registry) error {
	id := deleted.ID
	location := deleted.Latest()
	validFolder := location.Folder == "" || claude.IsName(location.Folder)
	if !claude.IsID(id) || !validFolder {
		return fmt.Errorf("backup %s names the session %q in %q, which cannot be", deleted.By.ID, id, location.Folder)
	}
	if p.exists(transcriptIn(location.Folder, id)) || p.exists(archive.ManifestFile(id)) {
		return fmt.Errorf("%q is not deleted; run `ccs delete %s` first", location.Title, id)
	}
	if process := registry.Running(id); process != nil && process.Unsure == "" {
		return &RunningError{Blockers: []Blocker{{ID: id, Title: location.Title, Process: process}}}
	}
	return nil
}

// startDeletion finds out which shared files the remaining sessions use, and plans dropping the others' prompt history.
func (p *Plan) startDeletion(list, all []*sessions.Session) (*deletion, error) {
	p.Action = backup.Delete
	d := &deletion{
		Plan:    p,
		gone:    map[string]bool{},
		inUse:   map[string]bool{},
		pastes:  map[string]map[string]bool{},
		todos:   p.home().TodoFiles(),
		planned: map[string]bool{},
	}
	deleted := map[claude.Place]bool{}
	for _, s := range list {
		deleted[claude.PlaceOf(s)] = true
		d.gone[s.ID] = true
		d.pastes[s.ID] = map[string]bool{}
	}
	for _, s := range all {
		if deleted[claude.PlaceOf(s)] {
			continue
		}
		delete(d.gone, s.ID)
		d.inUse[claude.PlaceOf(s).TeamTasks()] = true
		for _, slug := range s.Facts.Plans {
			d.inUse[claude.PlanFile(slug)] = true
		}
	}
	p.history.rules = append(p.history.rules, dropSessions(d.gone))
	if !disk.IsDir(p.home().Path(claude.PastesDir)) {
		return d, nil
	}
	err := p.home().History(d.collectPastes)
	return d, err
}

// collectPastes records a prompt's pastes as those of a deleted session, or as still in use.
func (d *deletion) collectPastes(line claude.HistoryLine) {
	for _, name := range line.PasteFiles() {
		if d.gone[line.SessionID] {
			d.pastes[line.SessionID][name] = true
		} else {
			d.inUse[name] = true
		}
	}
}

// readBackups finds what only the backups still know of the sessions. It collects the pastes
// of their dropped prompts, and returns the project folders that each session has been in.
func (d *deletion) readBackups(log backup.Log) (folders map[string][]string) {
	folders = map[string][]string{}
	for _, change := range log.Changes {
		involved := false
		for _, s := range change.Sessions {
			if d.gone[s.ID] && s.Before != nil {
				involved = true
				folders[s.ID] = append(folders[s.ID], s.Before.Folder)
			}
		}
		if !involved || !disk.IsDir(d.home().Path(claude.PastesDir)) {
			continue
		}
		// Edits that cannot be read do not stop a purge. Remaining reports them.
		_ = d.engine.Backups().EachEdit(change.ID, func(edit backup.HistoryEdit) error {
			if line := claude.ParseHistoryLine(edit.Before); d.gone[line.SessionID] {
				d.collectPastes(line)
			}
			return nil
		})
	}
	return folders
}

// deleteFiles plans deleting the client's files of one session. earlierFolders names other project folders that it has been in.
func (d *deletion) deleteFiles(s *sessions.Session, earlierFolders []string) error {
	place := claude.PlaceOf(s)
	roots := []string{s.Transcript(), place.Sidecar()}
	for _, name := range legacyAgentFiles(s) {
		roots = append(roots, s.PathOf(name))
	}
	var shared []string
	if d.gone[s.ID] {
		roots = slices.Concat(roots, place.KeyedByID(), d.todos[s.ID], d.extras().Of(s.ID), d.tempRoots(s, earlierFolders))
		shared = slices.Sorted(maps.Keys(d.pastes[s.ID]))
	}
	for _, root := range roots {
		if d.planned[root] || d.inUse[root] {
			continue
		}
		d.planned[root] = true
		if err := d.transferTree(root, "", transferOptions{}, nil); err != nil {
			return err
		}
	}
	for _, slug := range s.Facts.Plans {
		shared = append(shared, claude.PlanFile(slug))
	}
	for _, name := range shared {
		if err := d.deleteShared(name); err != nil {
			return err
		}
	}
	d.EmptiedDirs = append(d.EmptiedDirs, path.Dir(s.Transcript()))
	return nil
}

// deleteShared plans deleting a plan file or a paste. If a remaining session uses it, it is backed up but stays.
func (d *deletion) deleteShared(name string) error {
	if step := d.bySource[name]; step != nil {
		if step.Session != d.currentSession {
			step.AlsoOf = append(step.AlsoOf, d.currentSession)
		}
		return nil
	}
	if !d.exists(name) {
		return nil
	}
	if !d.inUse[name] {
		_, err := d.transferFile(name, "", transferOptions{})
		return err
	}
	if disk.IsSymlink(d.home().Path(name)) {
		return nil
	}
	step, err := d.transferFile(name, name, transferOptions{})
	if err != nil {
		return err
	}
	step.StaysInPlace = true
	step.After.Mode = step.Before.Mode
	return nil
}

// deleteArchiveAndNotes plans deleting ccs's own files of a session, and writing the tombstone that tells a sync of it.
func (p *Plan) deleteArchiveAndNotes(id string) error {
	if p.archiveListing == nil {
		listing, err := p.engine.Archive().List()
		if err != nil {
			return err
		}
		p.archiveListing = &listing
	}
	names := p.archiveListing.FilesOf(id)
	if p.exists(notes.File(id)) {
		names = append(names, notes.File(id))
	}
	for _, name := range names {
		if _, err := p.addStep(name, ""); err != nil {
			return err
		}
	}
	_, err := p.putFile(notes.TombstoneFile(id), notes.Tombstone{DeletedAt: p.CreatedAt}.Encode())
	return err
}
