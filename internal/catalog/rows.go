package catalog

import (
	"encoding/binary"
	"errors"

	"github.com/ncruces/go-sqlite3"

	"ccs/sessions"
	"ccs/sessions/claude"
)

const catalogVersion = 4

// The usage and messages of a session are stored as one row per read, so appending rewrites nothing.
const catalogSchema = `
CREATE TABLE entries(session TEXT UNIQUE, data BLOB);
CREATE TABLE usage(session TEXT, data BLOB);
CREATE INDEX usage_session ON usage(session);
CREATE TABLE messages(id INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT, data BLOB);
CREATE INDEX messages_session ON messages(session);
CREATE TABLE captions(session TEXT, leaf INTEGER, title TEXT);
CREATE INDEX captions_session ON captions(session);
CREATE TABLE derived(session TEXT, file TEXT, data BLOB, UNIQUE(session, file));
CREATE TABLE shelves(name TEXT UNIQUE, data BLOB)`

// loadEntries returns the cached entries by folder and id.
func (c *Catalog) loadEntries() (map[string]map[string]*entry, error) {
	byFolder := map[string]map[string]*entry{}
	err := c.store.query(`SELECT data FROM entries`, func(row *sqlite3.Stmt) error {
		e := &entry{revision: 1} // A write is the cheaper first touch of a fresh page.
		if err := decode(row.ColumnRawBlob(0), e.describe); err != nil {
			return err
		}
		if byFolder[e.place.Folder] == nil {
			byFolder[e.place.Folder] = map[string]*entry{}
		}
		byFolder[e.place.Folder][e.place.ID] = e
		return nil
	})
	return byFolder, err
}

// storedEntry is nil if the cache has none. Another process may have written it since the load.
func (c *Catalog) storedEntry(place claude.Place) (e *entry, err error) {
	err = c.store.query(`SELECT data FROM entries WHERE session = ?`, func(row *sqlite3.Stmt) error {
		e = new(entry)
		return decode(row.ColumnRawBlob(0), e.describe)
	}, key(place))
	return e, err
}

func (c *Catalog) putEntry(e *entry) error {
	return c.store.exec(`INSERT INTO entries VALUES(?, ?) ON CONFLICT DO UPDATE SET data = excluded.data`, key(e.place), encode(e.describe))
}

func (c *Catalog) dropRows(place claude.Place) (err error) {
	for _, table := range []string{"entries", "usage", "messages", "captions", "derived"} {
		err = errors.Join(err, c.store.exec(`DELETE FROM `+table+` WHERE session = ?`, key(place)))
	}
	return err
}

var errOvertaken = errors.New("another process read the session first")

// putScan stores a scan, and completes its token count.
func (c *Catalog) putScan(s scan) error {
	session := key(s.place)
	if s.base == nil {
		if err := c.dropRows(s.place); err != nil {
			return err
		}
	} else if stored, err := c.storedEntry(s.place); err != nil {
		return err
	} else if stored == nil || stored.revision != s.base.revision || stored.facts.Read != s.base.facts.Read {
		return errOvertaken
	}
	err := errors.Join(c.putUsage(s), c.putEntry(s.entry))
	if len(s.Messages) > 0 {
		packed := make([]byte, 0, 8*len(s.Messages)+8)
		for _, message := range s.Messages {
			packed = binary.LittleEndian.AppendUint64(packed, message)
		}
		err = errors.Join(err, c.store.exec(`INSERT INTO messages(session, data) VALUES(?, ?)`, session, seal(packed)))
	}
	for _, caption := range s.Captions {
		err = errors.Join(err, c.store.exec(`INSERT INTO captions VALUES(?, ?, ?)`, session, int64(caption.Leaf), caption.Title))
	}
	return err
}

func (c *Catalog) putUsage(s scan) error {
	if len(s.Usage) == 0 {
		return nil
	}
	largest := make(map[uint64]*sessions.Spend, len(s.Usage))
	for i, u := range s.Usage {
		if known := largest[u.Message]; known == nil || u.Tokens.Total() >= known.Tokens.Total() {
			largest[u.Message] = &s.Usage[i].Spend
		}
	}
	counted := map[uint64]sessions.Spend{}
	if s.base != nil {
		err := c.store.query(`SELECT data FROM usage WHERE session = ?`, func(row *sqlite3.Stmt) error {
			return unpackUsage(row.ColumnRawBlob(0), func(u *sessions.Usage) {
				if largest[u.Message] != nil && u.Tokens.Total() >= counted[u.Message].Tokens.Total() {
					counted[u.Message] = u.Spend
				}
			})
		}, key(s.place))
		if err != nil {
			return err
		}
	}
	for message, spend := range largest {
		if before, again := counted[message]; spend.Tokens.Total() > before.Tokens.Total() {
			if s.add(*spend, 1); again {
				s.add(before, -1)
			}
		}
	}
	return c.store.exec(`INSERT INTO usage VALUES(?, ?)`, key(s.place), packUsage(s.Usage))
}

// A usage row names a model only where it differs from the one before.
func describeUsage(c *codec, u *sessions.Usage, newModel bool) {
	describeSpend(c, &u.Spend, newModel)
	wide(c, &u.Message)
	wide(c, &u.At)
	count(c, &u.Active)
}

func packUsage(usage []sessions.Usage) []byte {
	return encode(func(c *codec) {
		for i := range usage {
			describeUsage(c, &usage[i], i == 0 || usage[i].Model != usage[i-1].Model)
		}
	})
}

func unpackUsage(packed []byte, visit func(*sessions.Usage)) error {
	return decode(packed, func(c *codec) {
		for u := new(sessions.Usage); c.at < len(c.data) && !c.failed; visit(u) {
			describeUsage(c, u, false)
		}
	})
}
