package catalog

import (
	"errors"

	"ccs/internal/cache"
	"ccs/sessions"
)

// The usage and the messages of a session are stored as one row for each read, so appending rewrites nothing.
var schema = cache.Schema{
	File:    "catalog.db",
	Version: 5,
	Tables: `
CREATE TABLE entries(session TEXT UNIQUE, data BLOB);
CREATE TABLE usage(session TEXT, data BLOB);
CREATE INDEX usage_session ON usage(session);
CREATE TABLE messages(id INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT, data BLOB);
CREATE INDEX messages_session ON messages(session);
CREATE TABLE captions(session TEXT, leaf INTEGER, title TEXT);
CREATE INDEX captions_session ON captions(session);
CREATE TABLE derived(session TEXT, file TEXT, data BLOB, UNIQUE(session, file));
CREATE TABLE metadata(name TEXT UNIQUE, data BLOB)`,
}

// database reads and writes the catalog's tables.
type database struct{ *cache.Store }

func (db database) loadEntries() (entryMap, error) {
	var all []*entry
	err := db.Query(`SELECT data FROM entries`, func(row cache.Row) error {
		e := &entry{revision: 1} // Writing to a fresh memory page before reading it saves a page fault.
		all = append(all, e)
		return row.Decode(0, e.encodeOrDecode)
	})
	if err != nil {
		return nil, err
	}
	entries := make(entryMap, len(all))
	for _, e := range all {
		entries[e.key] = e
	}
	return entries, nil
}

// loadEntry returns nil if the cache has none. Another process may have written it since loadEntries.
func (db database) loadEntry(key entryKey) (e *entry, err error) {
	err = db.Query(`SELECT data FROM entries WHERE session = ?`, func(row cache.Row) error {
		e = new(entry)
		return row.Decode(0, e.encodeOrDecode)
	}, key.String())
	return e, err
}

func (db database) putEntry(e *entry) error {
	row := cache.Encode(e.encodeOrDecode)
	return db.Exec(`INSERT INTO entries VALUES(?, ?) ON CONFLICT DO UPDATE SET data = excluded.data`, e.key.String(), row)
}

func (db database) deleteSession(key entryKey) error {
	session := key.String()
	for _, table := range []string{"entries", "usage", "messages", "captions", "derived"} {
		if err := db.Exec(`DELETE FROM `+table+` WHERE session = ?`, session); err != nil {
			return err
		}
	}
	return nil
}

// loadMetadata decodes a row of the metadata table, if it is there.
func (db database) loadMetadata(name string, encodeOrDecode func(*cache.Codec)) error {
	return db.Query(`SELECT data FROM metadata WHERE name = ?`, func(row cache.Row) error { return row.Decode(0, encodeOrDecode) }, name)
}

func (db database) putMetadata(name string, encodeOrDecode func(*cache.Codec)) error {
	return db.Exec(`INSERT OR REPLACE INTO metadata VALUES(?, ?)`, name, cache.Encode(encodeOrDecode))
}

var errOvertaken = errors.New("another process read the session first")

// putScan stores a scan, and adds its usage to its entry's tokens. It returns errOvertaken if the scan's base is no longer stored.
func (db database) putScan(s scan) error {
	if err := db.prepareFor(s); err != nil {
		return err
	}
	if err := db.putUsage(s); err != nil {
		return err
	}
	if err := db.putEntry(s.entry); err != nil {
		return err
	}
	session := s.entry.key.String()
	if messages := messageHashes(s.details.Messages); len(messages) > 0 {
		if err := db.Exec(`INSERT INTO messages(session, data) VALUES(?, ?)`, session, cache.Encode(messages.encodeOrDecode)); err != nil {
			return err
		}
	}
	for _, caption := range s.details.Captions {
		if err := db.Exec(`INSERT INTO captions VALUES(?, ?, ?)`, session, int64(caption.Leaf), caption.Title); err != nil {
			return err
		}
	}
	return nil
}

// prepareFor makes sure that the session's rows are the ones that a scan adds to: those of its base, or none.
func (db database) prepareFor(s scan) error {
	if s.base == nil {
		return db.deleteSession(s.entry.key)
	}
	stored, err := db.loadEntry(s.entry.key)
	if err != nil {
		return err
	}
	if stored == nil || stored.revision != s.base.revision || stored.facts.Read != s.base.facts.Read {
		return errOvertaken
	}
	return nil
}

// messageHashes is a row of the messages table.
type messageHashes []uint64

func (m *messageHashes) encodeOrDecode(c *cache.Codec) {
	cache.List(c, (*[]uint64)(m), func(hash *uint64) { cache.Fixed(c, hash) })
}

// putUsage stores a scan's usage and adds it to the entry. A message can be recorded many times, and only its largest record counts.
func (db database) putUsage(s scan) error {
	usage := s.details.Usage
	if len(usage) == 0 {
		return nil
	}
	largest := make(map[uint64]*sessions.Spend, len(usage))
	for i, u := range usage {
		if known := largest[u.Message]; known == nil || u.Tokens.Total() >= known.Tokens.Total() {
			largest[u.Message] = &usage[i].Spend
		}
	}
	counted, err := db.alreadyCounted(s, largest)
	if err != nil {
		return err
	}
	for message, spend := range largest {
		before, wasCounted := counted[message]
		if spend.Tokens.Total() <= before.Tokens.Total() {
			continue
		}
		s.entry.spendOn(spend.Model).Add(*spend, 1)
		if wasCounted {
			s.entry.spendOn(before.Model).Add(before, -1)
		}
	}
	return db.Exec(`INSERT INTO usage VALUES(?, ?)`, s.entry.key.String(), encodeUsage(usage))
}

// alreadyCounted returns what the scan's base has counted for each of the given messages.
func (db database) alreadyCounted(s scan, messages map[uint64]*sessions.Spend) (map[uint64]sessions.Spend, error) {
	if s.base == nil {
		return nil, nil
	}
	counted := map[uint64]sessions.Spend{}
	err := db.Query(`SELECT data FROM usage WHERE session = ?`, func(row cache.Row) error {
		return decodeUsage(row.Bytes(0), func(u *sessions.Usage) {
			if messages[u.Message] != nil && u.Tokens.Total() >= counted[u.Message].Tokens.Total() {
				counted[u.Message] = u.Spend
			}
		})
	}, s.entry.key.String())
	return counted, err
}

// encodeOrDecodeUsage handles one item of a usage row. An item names its model only if newModel is set,
// and else has that of the one before.
// When decoding, newModel is read from the row.
func encodeOrDecodeUsage(c *cache.Codec, u *sessions.Usage, newModel *bool) {
	c.Flags(newModel)
	if *newModel {
		c.Strings(&u.Model)
	}
	encodeOrDecodeTokens(c, &u.Spend)
	cache.Fixed(c, &u.Message)
	cache.Fixed(c, &u.At)
	cache.Varint(c, &u.Active)
}

func encodeUsage(usage []sessions.Usage) []byte {
	return cache.Encode(func(c *cache.Codec) {
		for i := range usage {
			newModel := i == 0 || usage[i].Model != usage[i-1].Model
			encodeOrDecodeUsage(c, &usage[i], &newModel)
		}
	})
}

// decodeUsage visits the items of a usage row. It reuses one value for all of them.
func decodeUsage(encoded []byte, visit func(*sessions.Usage)) error {
	return cache.Decode(encoded, func(c *cache.Codec) {
		var u sessions.Usage
		var newModel bool
		for c.HasMore() {
			encodeOrDecodeUsage(c, &u, &newModel)
			visit(&u)
		}
	})
}

// encodeOrDecodeTokens handles all of a Spend but its model.
func encodeOrDecodeTokens(c *cache.Codec, s *sessions.Spend) {
	c.Varints(&s.Tokens.Input, &s.Tokens.Output, &s.Tokens.CacheWrite, &s.Tokens.CacheRead, &s.LongCacheWrite)
}
