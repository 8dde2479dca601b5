package mover

import (
	"path"
	"slices"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions"
)

// Delete plans moving sessions, and all that belongs to them, to the backup folder. all is every session.
func (p *Plan) Delete(list, all []*sessions.Session) error {
	p.Action = backup.Delete
	going, gone := map[sessions.Place]bool{}, map[string]bool{}
	for _, s := range list {
		going[s.Place], gone[s.ID] = true, true
	}
	plansInUse := map[string]bool{}
	for _, s := range all {
		if !going[s.Place] {
			delete(gone, s.ID) // Its twin in another folder keeps what goes by the id.
			for _, slug := range s.Facts.Plans {
				plansInUse[slug] = true
			}
		}
	}
	todos, done := p.home().TodoFiles(), map[string]bool{}
	for _, s := range list {
		p.begin(s, nil)
		roots := []string{s.Transcript(), s.Sidecar()}
		for _, name := range looseFiles(s) {
			roots = append(roots, s.InFolder(name))
		}
		if gone[s.ID] && !done[s.ID] {
			done[s.ID], roots = true, slices.Concat(roots, s.KeyedByID(), todos[s.ID])
			if err := p.deleteKept(s.ID); err != nil {
				return err
			}
		}
		for _, root := range roots {
			if err := p.carryTree(root, "", transfer{}, nil); err != nil {
				return err
			}
		}
		if err := p.deletePlans(s, plansInUse); err != nil {
			return err
		}
		p.EmptiedDirs = append(p.EmptiedDirs, path.Dir(s.Transcript()))
	}
	p.history.rules = append(p.history.rules, dropping(gone))
	return nil
}

// deletePlans takes a session's plans. One that another session uses is backed up, and stays.
func (p *Plan) deletePlans(s *sessions.Session, inUse map[string]bool) error {
	for _, slug := range s.Facts.Plans {
		name, destination := sessions.PlanFile(slug), ""
		if !disk.Exists(p.home().Path(name)) || p.retired[name] != nil || inUse[slug] && disk.IsSymlink(p.home().Path(name)) {
			continue
		}
		if inUse[slug] {
			destination = name
		}
		step, err := p.carry(name, destination, transfer{})
		if err != nil {
			return err
		}
		if step.Kept = inUse[slug]; step.Kept {
			step.After.Mode = step.Before.Mode
		}
	}
	return nil
}
