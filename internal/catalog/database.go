package catalog

import (
	"errors"
	"slices"

	"ccs/internal/cache"
	"ccs/sessions"
)

// The usage and the messages of a session are stored as one row for each read, so appending rewrites nothing.
// A usage row has its records' message ids apart from the rest, so that finding the repeated ones decodes nothing else.
// Other agents' entries have a table of their own, so that they are not even passed over while they are hidden.
var schema = cache.Schema{
	File:    "catalog.db",
	Version: 16,
	Tables: `
CREATE TABLE entries(session TEXT UNIQUE, data BLOB);
CREATE TABLE agent_entries(session TEXT UNIQUE, data BLOB);
CREATE TABLE usage(session TEXT, messages BLOB, data BLOB);
CREATE INDEX usage_session ON usage(session);
CREATE TABLE messages(id INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT, data BLOB);
CREATE INDEX messages_session ON messages(session);
CREATE TABLE captions(id INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT, leaf INTEGER, title TEXT);
CREATE INDEX captions_session ON captions(session);
CREATE TABLE captioned(session TEXT PRIMARY KEY, title TEXT) WITHOUT ROWID;
CREATE TABLE derived(session TEXT, file TEXT, data BLOB, UNIQUE(session, file));
CREATE TABLE metadata(name TEXT UNIQUE, data BLOB)`,
}

// database reads and writes the catalog's tables.
type database struct{ *cache.Store }

// table is the one that has the key's entry.
func (k entryKey) table() string {
	if k.origin.isClaudes() {
		return "entries"
	}
	return "agent_entries"
}

func (db database) countEntries(withOtherAgents bool) (int, error) {
	query := `SELECT count(*) FROM entries`
	if withOtherAgents {
		query = `SELECT (SELECT count(*) FROM entries) + (SELECT count(*) FROM agent_entries)`
	}
	count, err := db.QueryInt(query)
	return int(count), err
}

// loadEntries loads the entries of Claude Code's sessions.
func (db database) loadEntries() (entryMap, error) {
	return db.queryEntries(`SELECT data FROM entries`)
}

func (db database) loadAgentEntries(id originID) (entryMap, error) {
	return db.queryEntries(`SELECT data FROM agent_entries WHERE session GLOB ?`, originTraits[id].name+"/*")
}

func (db database) queryEntries(query string, args ...any) (entryMap, error) {
	var all []*entry
	err := db.Query(query, func(row cache.Row) error {
		e := &entry{revision: 1} // Writing to a fresh memory page before reading it saves a page fault.
		all = append(all, e)
		return row.Decode(0, e.encodeOrDecode)
	}, args...)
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
	err = db.Query(`SELECT data FROM `+key.table()+` WHERE session = ?`, func(row cache.Row) error {
		e = new(entry)
		return row.Decode(0, e.encodeOrDecode)
	}, key.String())
	return e, err
}

func (db database) putEntry(e *entry) error {
	row := cache.Encode(e.encodeOrDecode)
	return db.Exec(`INSERT INTO `+e.key.table()+` VALUES(?, ?) ON CONFLICT DO UPDATE SET data = excluded.data`, e.key.String(), row)
}

func (db database) deleteSession(key entryKey) error {
	session := key.String()
	for _, table := range []string{key.table(), "usage", "messages", "captions", "captioned", "derived"} {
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
		err := db.Exec(`INSERT INTO captions(session, leaf, title) VALUES(?, ?, ?)`, session, int64(caption.Leaf), caption.Title)
		if err != nil {
			return err
		}
	}
	return nil
}

// prepareFor makes sure that the session's rows are the ones that a scan adds to: those of its base, or none.
func (db database) prepareFor(s scan) error {
	stored, err := db.loadEntry(s.entry.key)
	switch {
	case err != nil:
		return err
	case s.base == nil && stored == nil:
		return nil
	case s.base == nil:
		return db.deleteSession(s.entry.key)
	case stored == nil || stored.revision != s.base.revision || stored.facts.Read != s.base.facts.Read:
		return errOvertaken
	}
	return nil
}

// messageHashes is a row of the messages table, or a column of the usage table.
type messageHashes []uint64

func (m *messageHashes) encodeOrDecode(c *cache.Codec) {
	cache.List(c, (*[]uint64)(m), func(hash *uint64) { cache.Fixed(c, hash) })
}

// putUsage stores a scan's usage and adds it to the entry. A reply can be recorded many times, and counts once.
func (db database) putUsage(s scan) error {
	usage := s.details.Usage
	if len(usage) == 0 {
		return nil
	}
	earlier, err := db.earlierRecords(s)
	if err != nil {
		return err
	}
	s.entry.addEachReplyOnce(earlier, -1)
	s.entry.addEachReplyOnce(append(usage, earlier...), 1)
	// In a fixed order, the sum of the costs does not depend on how the session was read.
	s.entry.spend = slices.DeleteFunc(s.entry.spend, func(spend sessions.Spend) bool { return spend.IsEmpty() })
	slices.SortFunc(s.entry.spend, func(a, b sessions.Spend) int { return a.Compare(b.Tariff) })
	messages, data := encodeUsage(usage)
	return db.Exec(`INSERT INTO usage VALUES(?, ?, ?)`, s.entry.key.String(), messages, data)
}

// addEachReplyOnce adds the most complete record of each reply to the entry's spend or, with a sign of -1, takes it out.
func (e *entry) addEachReplyOnce(records []sessions.Usage, sign int64) {
	largest := make(map[sessions.ReplyKey]*sessions.Spend, len(records))
	for i, key := range sessions.ReplyKeys(records) {
		if known := largest[key]; known == nil || records[i].Supersedes(known) {
			largest[key] = &records[i].Spend
		}
	}
	for _, spend := range largest {
		e.spendOn(spend.Tariff).Add(*spend, sign)
	}
}

// earlierRecords returns the records that the scan's base has of the message ids in the scan.
func (db database) earlierRecords(s scan) ([]sessions.Usage, error) {
	if s.base == nil {
		return nil, nil
	}
	messages := map[uint64]bool{}
	for _, u := range s.details.Usage {
		messages[u.Message] = true
	}
	var records []sessions.Usage
	err := db.Query(`SELECT messages, data FROM usage WHERE session = ?`, func(row cache.Row) error {
		return decodeUsage(row.Bytes(0), row.Bytes(1), func(u *sessions.Usage) {
			if messages[u.Message] {
				records = append(records, *u)
			}
		})
	}, s.entry.key.String())
	return records, err
}

// encodeOrDecodeUsage handles one item of a usage row, but for its message id. An item has a tariff only if newTariff is set,
// and else has that of the one before. Its time is stored as the step from previousAt. When decoding, newTariff is read from the row.
func encodeOrDecodeUsage(c *cache.Codec, u *sessions.Usage, newTariff *bool, previousAt int64) {
	c.Flags(newTariff, &u.ReusesID, &u.Relayed)
	if *newTariff {
		encodeOrDecodeTariff(c, &u.Tariff)
	}
	encodeOrDecodeCounts(c, &u.Spend)
	cache.Fixed(c, &u.FirstLine)
	step := u.At - previousAt
	c.Varints(&step, &u.Active)
	u.At = previousAt + step
}

// encodeUsage returns the two columns of a usage row.
func encodeUsage(usage []sessions.Usage) (messages, data []byte) {
	ids := make(messageHashes, len(usage))
	data = cache.Encode(func(c *cache.Codec) {
		var previousAt int64
		for i := range usage {
			ids[i] = usage[i].Message
			newTariff := i == 0 || usage[i].Tariff != usage[i-1].Tariff
			encodeOrDecodeUsage(c, &usage[i], &newTariff, previousAt)
			previousAt = usage[i].At
		}
	})
	return cache.Encode(ids.encodeOrDecode), data
}

// decodeUsage visits the items of a usage row. It reuses one value for all of them.
func decodeUsage(messages, data []byte, visit func(*sessions.Usage)) error {
	var ids messageHashes
	if err := cache.Decode(messages, ids.encodeOrDecode); err != nil {
		return err
	}
	return cache.Decode(data, func(c *cache.Codec) {
		var u sessions.Usage
		var newTariff bool
		for _, id := range ids {
			u.Message = id
			encodeOrDecodeUsage(c, &u, &newTariff, u.At)
			visit(&u)
		}
	})
}

func encodeOrDecodeTariff(c *cache.Codec, t *sessions.Tariff) {
	c.Strings(&t.Model)
	c.Flags(&t.Fast, &t.USOnly, &t.LongPrompt)
}

// encodeOrDecodeCounts handles all of a Spend but its tariff.
func encodeOrDecodeCounts(c *cache.Codec, s *sessions.Spend) {
	c.Varints(&s.Tokens.Input, &s.Tokens.Output, &s.Tokens.CacheWrite, &s.Tokens.CacheRead, &s.LongCacheWrite, &s.WebSearches)
}

func encodeOrDecodeLastReply(c *cache.Codec, r *sessions.LastReply) {
	cache.Fixed(c, &r.Message)
	cache.Fixed(c, &r.FirstLine)
	cache.Varint(c, &r.Request)
	cache.Varint(c, &r.PromptTokens)
	c.Flags(&r.ReusesID, &r.ResultFollowed, &r.PromptFollowed)
}
