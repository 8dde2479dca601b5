package catalog

import (
	"errors"

	"github.com/ncruces/go-sqlite3"

	"ccs/sessions"
	"ccs/sessions/claude"
)

// Deriver folds f[from:to] into the state that it made of the lines before, which is nil at the start.
type Deriver func(state []byte, f sessions.Transcript, from, to int64) ([]byte, error)

// derivation is a cached state, and how far into its file it is.
type derivation struct {
	version int
	mark    mark
	state   string
}

func (d *derivation) describe(c *codec) {
	count(c, &d.version)
	describeMark(c, &d.mark)
	c.strings(&d.state)
}

// Derive caches a state for a session's transcript and for each of its subagents', and returns them in that
// order. Only new lines are folded in. The session must be from this catalog.
func (c *Catalog) Derive(s *sessions.Session, version int, derive Deriver) (states [][]byte, err error) {
	names := append([]string{""}, s.Subagents()...)
	session, known, now := key(entryPlace(s)), map[string]*derivation{}, map[string]mark{}
	err = c.locked(func() error {
		e, err := c.storedEntry(entryPlace(s))
		if e != nil {
			now = e.searched(s)
		}
		return errors.Join(err, c.store.query(`SELECT file, data FROM derived WHERE session = ?`, func(row *sqlite3.Stmt) error {
			d := new(derivation)
			known[row.ColumnText(0)] = d
			return decode(row.ColumnRawBlob(1), d.describe)
		}, session))
	})
	var changed []string
	for i := 0; i < len(names) && err == nil; i++ {
		name := names[i]
		if d := known[name]; d == nil || d.version != version || d.mark.Stamp != now[name].Stamp {
			known[name], err = d.advance(s, name, now[name], version, derive)
			changed = append(changed, name)
		}
		states = append(states, []byte(known[name].state))
	}
	if err != nil || changed == nil || len(now) == 0 {
		return states, err
	}
	return states, c.locked(func() error {
		return c.store.write(func() (err error) {
			for _, name := range changed {
				err = errors.Join(err, c.store.exec(`INSERT OR REPLACE INTO derived VALUES(?, ?, ?)`, session, name, encode(known[name].describe)))
			}
			return err
		})
	})
}

func (d *derivation) advance(s *sessions.Session, name string, now mark, version int, derive Deriver) (*derivation, error) {
	next := &derivation{version: version, mark: now}
	f, err := s.OpenFile(name)
	if err != nil {
		return next, err
	}
	defer f.Close()
	var state []byte
	var from int64
	if d != nil && d.version == version && now.continues(d.mark) {
		state, from = []byte(d.state), d.mark.Read
	}
	if now == (mark{}) { // The cache was lost meanwhile.
		now.Read = f.Size()
	}
	state, err = derive(state, f, from, now.Read)
	next.state = string(state)
	return next, err
}

func (c *Catalog) locked(work func() error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.store.use(work)
}

// entryPlace is where the cache files a session.
func entryPlace(s *sessions.Session) claude.Place {
	for folder, standing := range keptFolders {
		if standing == s.Origin {
			return claude.Place{Folder: folder, ID: s.ID}
		}
	}
	return claude.PlaceOf(s)
}
