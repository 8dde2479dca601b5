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

// deletion is sessions on their way to the backup folder.
type deletion struct {
	*Plan
	// gone has the ids of which no session stays. A twin in another folder keeps what goes by the id.
	gone map[string]bool
	// inUse has the plans, pastes and team tasks that a session which stays has too.
	inUse map[string]bool
	// pastes lists the pastes of each session that is gone.
	pastes map[string]map[string]bool
	todos  map[string][]string
	// taken has the files and folders that are planned already.
	taken map[string]bool
}

// Delete plans moving sessions, and all that belongs to them, to the backup folder. all is every session.
func (p *Plan) Delete(list, all []*sessions.Session) error {
	d, err := p.startDeletion(list, all)
	if err != nil {
		return err
	}
	for _, s := range list {
		p.begin(s, nil)
		if d.gone[s.ID] && p.published[notes.TombstoneFile(s.ID)] == nil {
			if err := p.deleteKept(s.ID); err != nil {
				return err
			}
		}
		if err := d.takeFiles(s, nil); err != nil {
			return err
		}
	}
	return nil
}

// DeleteRemains plans deleting what the data dir still has of sessions that only a backup has: prompts, checkpoints,
// jobs and the like. It comes before a purge. all is every session. The plan is empty if nothing remains.
func (p *Plan) DeleteRemains(log backup.Log, purged []backup.Deleted, all []*sessions.Session) error {
	p.beforePurge = true
	var list []*sessions.Session
	ids, registry := map[string]bool{}, p.home().ReadRegistry()
	for _, one := range purged {
		at := one.Latest()
		place := claude.Place{Folder: at.Folder, ID: one.ID}
		if !claude.IsID(one.ID) || !claude.IsName(at.Folder) && at.Folder != "" {
			return fmt.Errorf("backup %s names the session %q in %q, which cannot be", one.By.ID, one.ID, at.Folder)
		}
		if disk.Exists(p.home().Path(place.Transcript())) || disk.Exists(p.home().Path(archive.ManifestFile(one.ID))) {
			return fmt.Errorf("%q is not deleted; run `ccs delete %s` first", at.Title, one.ID)
		}
		if process := registry.Running(one.ID); process != nil && process.Unsure == "" {
			return &RunningError{Blockers: []Blocker{{ID: one.ID, Title: at.Title, Process: process}}}
		}
		ids[one.ID] = true
		list = append(list, &sessions.Session{ID: place.ID, Folder: place.Folder, Format: claude.Format, Dir: at.Dir, Title: at.Title, Facts: &sessions.Facts{Root: one.Root}})
	}
	others := slices.DeleteFunc(slices.Clone(all), func(s *sessions.Session) bool { return ids[s.ID] })
	d, err := p.startDeletion(list, others)
	if err != nil {
		return err
	}
	folders := d.recall(log)
	for i, s := range list {
		p.begin(s, nil)
		if purged[i].Expired() || disk.Exists(p.home().Path(notes.File(s.ID))) {
			if err := p.deleteKept(s.ID); err != nil {
				return err
			}
		}
		if err := d.takeFiles(s, folders[s.ID]); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) startDeletion(list, all []*sessions.Session) (*deletion, error) {
	p.Action = backup.Delete
	d := &deletion{
		Plan: p, todos: p.home().TodoFiles(),
		gone: map[string]bool{}, inUse: map[string]bool{}, taken: map[string]bool{}, pastes: map[string]map[string]bool{},
	}
	going := map[claude.Place]bool{}
	for _, s := range list {
		going[claude.PlaceOf(s)], d.gone[s.ID], d.pastes[s.ID] = true, true, map[string]bool{}
	}
	for _, s := range all {
		if going[claude.PlaceOf(s)] {
			continue
		}
		delete(d.gone, s.ID)
		d.inUse[claude.PlaceOf(s).TeamTasks()] = true
		for _, slug := range s.Facts.Plans {
			d.inUse[claude.PlanFile(slug)] = true
		}
	}
	p.history.rules = append(p.history.rules, dropping(d.gone))
	if !disk.IsDir(p.home().Path(claude.PastesDir)) {
		return d, nil
	}
	return d, p.home().History(d.notePastes)
}

func (d *deletion) notePastes(line claude.HistoryLine) {
	for _, name := range line.PasteFiles() {
		if d.gone[line.SessionID] {
			d.pastes[line.SessionID][name] = true
		} else {
			d.inUse[name] = true
		}
	}
}

// recall takes from the backups what the data dir no longer says of the sessions: it notes the pastes
// of their dropped prompts, and returns the project folders that each has been in.
func (d *deletion) recall(log backup.Log) (folders map[string][]string) {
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
		// Edits that cannot be read do not stop a purge, which names them.
		_ = d.engine.Backups().EachEdit(change.ID, func(edit backup.HistoryEdit) error {
			if line := claude.ParseHistoryLine(edit.Before); d.gone[line.SessionID] {
				d.notePastes(line)
			}
			return nil
		})
	}
	return folders
}

// takeFiles takes the client's files of one session. earlier names more project folders that it has been in.
func (d *deletion) takeFiles(s *sessions.Session, earlier []string) error {
	roots := []string{s.Transcript(), claude.PlaceOf(s).Sidecar()}
	for _, name := range looseFiles(s) {
		roots = append(roots, s.PathOf(name))
	}
	var shared []string
	if d.gone[s.ID] {
		roots = slices.Concat(roots, claude.PlaceOf(s).KeyedByID(), d.todos[s.ID], d.extras().Of(s.ID), d.tempRoots(s, earlier))
		shared = slices.Sorted(maps.Keys(d.pastes[s.ID]))
	}
	for _, root := range roots {
		if d.taken[root] || d.inUse[root] {
			continue
		}
		d.taken[root] = true
		if err := d.carryTree(root, "", transfer{}, nil); err != nil {
			return err
		}
	}
	for _, slug := range s.Facts.Plans {
		shared = append(shared, claude.PlanFile(slug))
	}
	for _, name := range shared {
		if err := d.takeShared(name); err != nil {
			return err
		}
	}
	d.EmptiedDirs = append(d.EmptiedDirs, path.Dir(s.Transcript()))
	return nil
}

// takeShared takes a plan or a paste. One that another session uses is backed up, and stays.
func (d *deletion) takeShared(name string) error {
	if step := d.retired[name]; step != nil {
		if step.Session != d.owner {
			step.AlsoOf = append(step.AlsoOf, d.owner)
		}
		return nil
	}
	stays := d.inUse[name]
	if !disk.Exists(d.home().Path(name)) || stays && disk.IsSymlink(d.home().Path(name)) {
		return nil
	}
	if !stays {
		_, err := d.carry(name, "", transfer{})
		return err
	}
	step, err := d.carry(name, name, transfer{})
	if err != nil {
		return err
	}
	step.Kept, step.After.Mode = true, step.Before.Mode
	return nil
}
