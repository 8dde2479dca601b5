package catalog

import (
	"ccs/internal/cache"
	"ccs/sessions"
)

// Deriver folds f[from:to] into the state that it made of the lines before, which is nil at the start.
type Deriver func(state []byte, f sessions.Transcript, from, to int64) ([]byte, error)

// derivation is a Deriver's state for one file, and how far into the file that is.
type derivation struct {
	// version is the Deriver's.
	version int
	mark    Mark
	state   string
}

func (d *derivation) encodeOrDecode(c *cache.Codec) {
	cache.Varint(c, &d.version)
	d.mark.EncodeOrDecode(c)
	c.Strings(&d.state)
}

// Derive caches a state for a session's transcript and for each of its subagents', and returns them in that order.
// Only new lines are folded in, unless version differs from the cached one. The session must be from this catalog.
func (c *Catalog) Derive(s *sessions.Session, version int, derive Deriver) ([][]byte, error) {
	key := keyOf(s)
	var marks map[string]Mark
	var cached map[string]*derivation
	err := c.use(func() (err error) {
		marks, cached, err = loadDerivations(c.db, key)
		return err
	})
	if err != nil {
		return nil, err
	}
	var states [][]byte
	changed := map[string]*derivation{}
	for _, name := range append([]string{""}, s.Subagents()...) {
		d := cached[name]
		if d == nil || d.version != version || d.mark.Version != marks[name].Version {
			next := &derivation{version: version, mark: marks[name]}
			if err := next.compute(s, name, d, derive); err != nil {
				return nil, err
			}
			d = next
			changed[name] = next
		}
		states = append(states, []byte(d.state))
	}
	if len(changed) == 0 || marks == nil {
		return states, nil
	}
	return states, c.use(func() error { return putDerivations(c.db, key, changed) })
}

// compute fills in the state of a file up to d's mark. It goes on from old, which may be nil, if the file only grew.
func (d *derivation) compute(s *sessions.Session, name string, old *derivation, derive Deriver) error {
	f, err := s.OpenFile(name)
	if err != nil {
		return err
	}
	defer f.Close()
	var state []byte
	var from int64
	if old != nil && old.version == d.version && d.mark.Continues(old.mark) {
		state = []byte(old.state)
		from = old.mark.Read
	}
	to := d.mark.Read
	if d.mark == (Mark{}) { // The cache was lost after the session was listed.
		to = f.Size()
	}
	state, err = derive(state, f, from, to)
	d.state = string(state)
	return err
}

// loadDerivations returns a session's marks and derivations, by file name. marks is nil if the cache lacks the session.
func loadDerivations(db database, key entryKey) (marks map[string]Mark, derivations map[string]*derivation, err error) {
	e, err := db.loadEntry(key)
	if err != nil {
		return nil, nil, err
	}
	if e != nil {
		marks = e.marks()
	}
	derivations = map[string]*derivation{}
	err = db.Query(`SELECT file, data FROM derived WHERE session = ?`, func(row cache.Row) error {
		d := new(derivation)
		derivations[row.Text(0)] = d
		return row.Decode(1, d.encodeOrDecode)
	}, key.String())
	return marks, derivations, err
}

func putDerivations(db database, key entryKey, derivations map[string]*derivation) error {
	return db.Write(func() error {
		for name, d := range derivations {
			row := cache.Encode(d.encodeOrDecode)
			if err := db.Exec(`INSERT OR REPLACE INTO derived VALUES(?, ?, ?)`, key.String(), name, row); err != nil {
				return err
			}
		}
		return nil
	})
}
