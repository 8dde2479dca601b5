package backup

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ccs/internal/disk"
)

// Change is a finished change, and whether it still stands.
type Change struct {
	*Manifest
	// UndoneBy is the undo that took it back and has not been taken back itself.
	UndoneBy *Change
}

// Log is the finished changes, newest first.
type Log struct {
	Changes []*Change
	// Problems has an error for each backup that cannot be read.
	Problems []error
}

// Log reads every manifest.
func (s Store) Log() (Log, error) {
	var log Log
	ids, err := s.IDs()
	undos := map[string]*Change{}
	for _, id := range ids {
		m, err := s.Load(id)
		if err != nil && !disk.IsMissing(err) {
			log.Problems = append(log.Problems, err)
		}
		if err != nil || m.State != Done {
			continue
		}
		change := &Change{m, undos[id]}
		if m.Undoes != "" && change.UndoneBy == nil {
			undos[m.Undoes] = change
		}
		log.Changes = append(log.Changes, change)
	}
	return log, err
}

// Stands reports whether the change is one that a person asked for, and is still in effect.
func (c *Change) Stands() bool { return c.Action != Undo && c.UndoneBy == nil }

// ErrNothingToUndo reports that no change stands.
var ErrNothingToUndo = errors.New("there is nothing to undo")

// Find picks a change by its id, the start of that, or its folder's path.
// With no name it picks the latest that stands.
func (l Log) Find(name string) (*Change, error) {
	if name == "" {
		if len(l.Problems) > 0 {
			return nil, fmt.Errorf("%w; it may be the latest change, so name the backup to undo", l.Problems[0])
		}
		if i := slices.IndexFunc(l.Changes, (*Change).Stands); i >= 0 {
			return l.Changes[i], nil
		}
		return nil, ErrNothingToUndo
	}
	id := strings.TrimRight(strings.TrimSuffix(name, manifestName), `/\`)
	id = id[strings.LastIndexAny(id, `/\`)+1:]
	var found []*Change
	for _, c := range l.Changes {
		if id != "" && strings.HasPrefix(strings.ToLower(c.ID), strings.ToLower(id)) {
			found = append(found, c)
		}
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("%d backups start with %q; `ccs backups` lists them", len(found), id)
	}
	if len(found) == 1 {
		return found[0], nil
	}
	for _, problem := range l.Problems {
		if strings.Contains(problem.Error(), id) {
			return nil, problem
		}
	}
	return nil, fmt.Errorf("there is no backup %q; `ccs backups` lists them", name)
}

// Deleted is a session that only a backup still has.
type Deleted struct {
	Session
	By *Change
}

// Deleted lists the sessions whose latest change took them away, newest first.
func (l Log) Deleted() (deleted []Deleted) {
	seen := map[string]bool{}
	for _, c := range l.Changes {
		for _, s := range c.Sessions {
			if s.After == nil && !seen[s.ID] {
				deleted = append(deleted, Deleted{s, c})
			}
			seen[s.ID] = true
		}
	}
	return deleted
}

// Bytes is the size of the originals that a change keeps.
func (m *Manifest) Bytes() (total int64) {
	total = m.EditsBytes
	for _, f := range m.Files {
		if f.Before != nil && !f.EditsOnly {
			total += f.Before.Size
		}
	}
	return total
}

// Bytes is the room that all the originals take.
func (l Log) Bytes() (total int64) {
	for _, c := range l.Changes {
		total += c.Bytes()
	}
	return total
}

// ShortID is the start of the id, which is enough to name the change.
func (m *Manifest) ShortID() string {
	short, _, _ := strings.Cut(m.ID, "-")
	return short
}
