package backup

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ccs/internal/disk"
	"ccs/sessions"
)

// Change is a finished change, and whether it is still in effect.
type Change struct {
	*Manifest
	// UndoneBy is the undo that took it back and has not been taken back itself.
	UndoneBy *Change
	// PassedOver is set once an undo has found that the change cannot be taken back.
	PassedOver bool
}

// DamagedError is a backup whose manifest cannot be read.
type DamagedError struct {
	ID         string
	PassedOver bool
	Cause      error
}

func (e *DamagedError) Error() string { return e.Cause.Error() }

func (e *DamagedError) Unwrap() error { return e.Cause }

// CreatedAt is when the change was made, as its folder's name has it.
func (e *DamagedError) CreatedAt() time.Time { return timeOf(e.ID) }

// Log is the finished changes, newest first.
type Log struct {
	Changes []*Change
	// Problems has an error for each backup that cannot be read.
	Problems []error
	// Damaged is the same backups, newest first.
	Damaged []*DamagedError
}

// Log reads every manifest.
func (s Store) Log() (Log, error) {
	ids, err := s.IDs()
	return s.readLog(ids, never), err
}

// LogDownTo reads the newest part of the log, as far as Find needs it for a name. An undo needs no more than that.
func (s Store) LogDownTo(name string) (Log, error) {
	ids, err := s.IDs()
	if name == "" {
		return s.readLog(ids, (*Change).isNextToUndo), err
	}
	for i, id := range slices.Backward(ids) {
		if isNamedBy(id, name) {
			ids = ids[:i+1]
			break
		}
	}
	return s.readLog(ids, never), err
}

// LogOf reads the changes that a session was part of, and perhaps a few others.
// Searching a manifest for the session's id is many times quicker than decoding it.
func (s Store) LogOf(session string) (Log, error) {
	ids, err := s.IDs()
	ids = slices.DeleteFunc(ids, func(id string) bool { return !s.mayMention(id, session) })
	return s.readLog(ids, never), err
}

// mayMention is false only if a change's manifest can be read, and does not have a session's id.
func (s Store) mayMention(id, session string) bool {
	f, err := disk.Open(s.Home.Path(ManifestName(id)))
	if err != nil {
		return true
	}
	defer f.Close()
	encoded, _ := disk.EncodeJSON(session) // Any string can be encoded.
	quoted := strings.TrimSpace(string(encoded))
	found := false
	err = sessions.Lines(f, 0, f.Size(), func(line sessions.Line) error {
		if strings.Contains(line.Text, quoted) {
			found = true
			return sessions.ErrStop
		}
		return nil
	})
	return found || err != nil
}

// readLog reads the manifests with some ids, and stops after a change for which isLast is true.
func (s Store) readLog(ids []string, isLast func(*Change) bool) Log {
	var log Log
	// The ids come newest first, so an undo is seen before the change that it took back.
	undoOf := map[string]*Change{}
	for _, id := range ids {
		manifest, err := s.Load(id)
		if disk.IsMissing(err) {
			continue
		}
		if err != nil {
			log.Problems = append(log.Problems, err)
			log.Damaged = append(log.Damaged, &DamagedError{ID: id, PassedOver: s.passedOver(id), Cause: err})
			continue
		}
		if manifest.State != Done {
			continue
		}
		change := &Change{Manifest: manifest, UndoneBy: undoOf[id], PassedOver: s.passedOver(id)}
		if manifest.Undoes != "" && change.UndoneBy == nil {
			undoOf[manifest.Undoes] = change
		}
		log.Changes = append(log.Changes, change)
		if isLast(change) {
			break
		}
	}
	return log
}

func never(*Change) bool { return false }

// InEffect reports whether the change is still in effect, and is not itself an undo.
func (c *Change) InEffect() bool { return c.Action != Undo && c.UndoneBy == nil }

func (c *Change) isNextToUndo() bool { return c.InEffect() && !c.PassedOver }

// ErrNothingToUndo reports that no change is still in effect.
var ErrNothingToUndo = errors.New("there is nothing to undo")

// latest returns the newest change that is in effect and was not passed over.
// If a damaged backup is newer than that, it is returned as the error, so that an undo never skips a change in silence.
func (l Log) latest() (*Change, error) {
	i := slices.IndexFunc(l.Changes, (*Change).isNextToUndo)
	for _, damaged := range l.Damaged {
		isNewer := i < 0 || damaged.ID > l.Changes[i].ID
		if isNewer && !damaged.PassedOver {
			return nil, damaged
		}
	}
	if i < 0 {
		return nil, ErrNothingToUndo
	}
	return l.Changes[i], nil
}

// Find picks a change by its id, a prefix of its id, or the path of its folder or manifest.
// With no name it picks the latest change that is in effect and was not passed over.
func (l Log) Find(name string) (*Change, error) {
	if name == "" {
		return l.latest()
	}
	id := idIn(name)
	var found []*Change
	for _, change := range l.Changes {
		if isNamedBy(change.ID, name) {
			found = append(found, change)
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

// idIn takes the id, or the start of one, out of a name that may be the path of a backup's folder or manifest.
func idIn(name string) string {
	folder := strings.TrimRight(strings.TrimSuffix(name, manifestName), `/\`)
	return folder[strings.LastIndexAny(folder, `/\`)+1:]
}

func isNamedBy(id, name string) bool {
	start := idIn(name)
	return start != "" && strings.HasPrefix(strings.ToLower(id), strings.ToLower(start))
}

// BackedUpSession is a session that only a backup still has. By is its latest change.
type BackedUpSession struct {
	Session
	By *Change
}

// Expired reports whether something other than ccs took the session away, such as the client's cleanup.
func (d BackedUpSession) Expired() bool { return d.After != nil }

// Sessions lists every session that a backup has, newest first. Those that the data dir lacks are deleted or expired.
func (l Log) Sessions() (list []BackedUpSession) {
	seen := map[string]bool{}
	for _, c := range l.Changes {
		for _, s := range c.Sessions {
			if !seen[s.ID] {
				list = append(list, BackedUpSession{Session: s, By: c})
			}
			seen[s.ID] = true
		}
	}
	return list
}

// Deleted lists the sessions whose latest change took them away, newest first.
func (l Log) Deleted() []BackedUpSession {
	return slices.DeleteFunc(l.Sessions(), BackedUpSession.Expired)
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
