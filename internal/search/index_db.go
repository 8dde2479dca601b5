package search

import (
	"slices"

	"github.com/ncruces/go-sqlite3/ext/fts5"

	"ccs/internal/cache"
	"ccs/internal/catalog"
	"ccs/internal/text"
)

// The index holds the distinct words of each row, with no text and no positions: phrases and
// snippets come from the transcript. A chunk that no session lists is dead. Its rows stay until a purge,
// or until most of the index is dead and it is built anew.
var schema = cache.Schema{
	File:    "search.db",
	Version: 10,
	Extend:  fts5.Register,
	Tables: `
CREATE VIRTUAL TABLE words USING fts5(text, content='', contentless_delete=1, detail=none, tokenize="ascii tokenchars '+#'");
INSERT INTO words(words, rank) VALUES('hashsize', 8388608), ('automerge', 8);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row);
CREATE VIRTUAL TABLE occurrences USING fts5vocab(words, instance);
CREATE TABLE chunks(id INTEGER PRIMARY KEY AUTOINCREMENT, bytes INTEGER, spans BLOB);
CREATE TABLE pairs(id INTEGER PRIMARY KEY, piece BLOB);
CREATE TABLE row_parts(id INTEGER PRIMARY KEY, row INTEGER);
CREATE TABLE word_lists(of_work INTEGER, may_repeat INTEGER, words BLOB);
CREATE TABLE sessions(session TEXT PRIMARY KEY, data BLOB) WITHOUT ROWID;
CREATE TABLE files(session TEXT UNIQUE, marks BLOB, edited BLOB)`,
}

// indexedSession is what every search needs to know of a session in the index.
type indexedSession struct {
	// revision is the session's textRevision when it was indexed.
	revision uint64
	chunkIDs []int64
	// proseWords counts the words of its prompts and replies.
	proseWords int64
	// bytes is its bytesToIndex.
	bytes int64
}

func (s *indexedSession) encodeOrDecode(c *cache.Codec) {
	cache.Fixed(c, &s.revision)
	c.Varints(&s.proseWords, &s.bytes)
	cache.List(c, &s.chunkIDs, func(id *int64) { cache.Varint(c, id) })
}

// indexedFiles is how far each file of a session was indexed.
type indexedFiles struct {
	revision   uint64
	marks      map[string]catalog.Mark
	turnStarts []turnStart
}

func (f *indexedFiles) encodeOrDecode(c *cache.Codec) {
	cache.Fixed(c, &f.revision)
	cache.List(c, &f.turnStarts, func(t *turnStart) { t.encodeOrDecode(c) })
	cache.Map(c, &f.marks, func(m *catalog.Mark) { m.EncodeOrDecode(c) })
}

// editedPaths is the files that a session edited.
type editedPaths []string

func (p *editedPaths) encodeOrDecode(c *cache.Codec) { c.StringList((*[]string)(p)) }

// indexDB reads and writes the index's tables. Sessions are named by their Snapshot.CacheKey.
type indexDB struct {
	store *cache.Store
	// prefetched was read for the next search, while the catalog was checking the files.
	prefetched prefetched
	// lastFilter is the memory that loadPairs reuses.
	lastFilter pairFilter
}

type prefetched struct {
	sessions map[string]*indexedSession
	rows     map[rowQuery][]rowID
}

// rowQuery asks for the rows that match an FTS5 expression, and those with a word that starts with a prefix. Either may be empty.
// An expression can have a prefix too, but FTS5 then merges the lists of its words again and again, which takes twice as long.
type rowQuery struct {
	expression, prefix string
}

func newIndexDB(location cache.Location) *indexDB {
	db := new(indexDB)
	db.store = cache.New(location, schema, db.dropPrefetched)
	return db
}

// prefetch does the lookups that a search will need if the index turns out to be up to date.
func (db *indexDB) prefetch(queries []rowQuery) error {
	db.dropPrefetched()
	sessions, err := db.loadSessions()
	if err != nil {
		return err
	}
	rows := map[rowQuery][]rowID{}
	for _, query := range queries {
		rows[query], err = db.findRows(query)
		if err != nil {
			return err
		}
	}
	db.prefetched = prefetched{sessions: sessions, rows: rows}
	return nil
}

func (db *indexDB) dropPrefetched() { db.prefetched = prefetched{} }

// loadSessions returns the indexed sessions. The prefetched ones serve one call, and the prefetched rows last until the next.
func (db *indexDB) loadSessions() (map[string]*indexedSession, error) {
	if sessions := db.prefetched.sessions; sessions != nil {
		db.prefetched.sessions = nil
		return sessions, nil
	}
	db.dropPrefetched()
	sessions := map[string]*indexedSession{}
	err := db.store.Query(`SELECT session, data FROM sessions`, func(row cache.Row) error {
		s := new(indexedSession)
		sessions[row.Text(0)] = s
		return row.Decode(1, s.encodeOrDecode)
	})
	return sessions, err
}

// matchingRows returns the rows, live or dead, that match an FTS5 expression, in order.
func (db *indexDB) matchingRows(expression string) ([]rowID, error) {
	return db.findRows(rowQuery{expression: expression})
}

// findRows returns a query's rows, live or dead, in order.
func (db *indexDB) findRows(query rowQuery) (rows []rowID, err error) {
	if rows, ok := db.prefetched.rows[query]; ok {
		return rows, nil
	}
	collect := func(row cache.Row) error {
		id := row.Int(0)
		if id > 0 {
			rows = append(rows, rowStoredAs(id))
			return nil
		}
		return db.store.Query(`SELECT row FROM row_parts WHERE id = ?`, func(whole cache.Row) error {
			rows = append(rows, rowID(whole.Int(0)))
			return nil
		}, -id)
	}
	if query.expression != "" {
		err = db.store.Query(`SELECT rowid FROM words WHERE words MATCH ?`, collect, query.expression)
	}
	if query.prefix != "" && err == nil {
		err = db.store.Query(`SELECT doc FROM occurrences WHERE term >= ? AND term <= ?`, collect, query.prefix, query.prefix+afterAllText)
	}
	slices.Sort(rows)
	return slices.Compact(rows), err
}

// afterAllText is higher than any byte of UTF-8, even in a word that was cut inside a character.
const afterAllText = "\xff"

// eachWord visits the indexed words from first to last, with the number of rows that have each. A word is only valid during its visit.
func (db *indexDB) eachWord(first, last string, visit func(word string, rows int64)) error {
	return db.store.Query(`SELECT term, doc FROM vocabulary WHERE term >= ? AND term <= ?`, func(row cache.Row) error {
		visit(text.View(row.Bytes(0)), row.Int(1))
		return nil
	}, first, last)
}

func (db *indexDB) loadChunk(id int64) (ch chunk, err error) {
	err = db.store.Query(`SELECT spans FROM chunks WHERE id = ?`, func(row cache.Row) error { return row.Decode(0, ch.encodeOrDecode) }, id)
	if err == nil && ch == nil {
		return nil, cache.ErrDamaged
	}
	return ch, err
}

func (db *indexDB) loadFiles(session string) (files indexedFiles, edited editedPaths, err error) {
	err = db.store.Query(`SELECT marks, edited FROM files WHERE session = ?`, func(row cache.Row) error {
		if err := row.Decode(0, files.encodeOrDecode); err != nil {
			return err
		}
		return row.Decode(1, edited.encodeOrDecode)
	}, session)
	return files, edited, err
}

// eachEdited visits the edited files of the sessions that positions has, with each one's position.
func (db *indexDB) eachEdited(positions map[string]int, visit func(position int, edited editedPaths)) error {
	return db.store.Query(`SELECT session, edited FROM files`, func(row cache.Row) error {
		position, wanted := positions[string(row.Bytes(0))]
		if !wanted {
			return nil
		}
		var edited editedPaths
		if err := row.Decode(1, edited.encodeOrDecode); err != nil {
			return err
		}
		visit(position, edited)
		return nil
	})
}

// indexedBytes is the size of all the text that the index covers, live or dead.
func (db *indexDB) indexedBytes() (int64, error) {
	return db.store.QueryInt(`SELECT total(bytes) FROM chunks`)
}

func (db *indexDB) putChunk(ch chunk, pairs pairFilter) (id int64, err error) {
	id, err = db.store.Insert(`INSERT INTO chunks(bytes, spans) VALUES(?, ?)`, ch.bytes(), cache.Encode(ch.encodeOrDecode))
	if err != nil {
		return 0, err
	}
	return id, db.putPairs(id, pairs)
}

// putWords stores a row's words, which are separated by spaces.
func (db *indexDB) putWords(row rowID, words []byte) error {
	return db.store.Exec(`INSERT INTO words(rowid, text) VALUES(?, ?)`, row.stored(), text.View(words))
}

// putPart stores more words of a row that has too many for one step. FTS5 has them under the negative of the part's id.
func (db *indexDB) putPart(row rowID, words []byte) error {
	id, err := db.store.Insert(`INSERT INTO row_parts(row) VALUES(?)`, int64(row))
	if err != nil {
		return err
	}
	return db.store.Exec(`INSERT INTO words(rowid, text) VALUES(?, ?)`, -id, text.View(words))
}

// putSession replaces a session's rows whole, so two processes that index it at once leave only some dead chunks.
func (db *indexDB) putSession(session string, s *indexedSession, files indexedFiles, edited editedPaths) error {
	if err := db.store.Exec(`INSERT OR REPLACE INTO sessions VALUES(?, ?)`, session, cache.Encode(s.encodeOrDecode)); err != nil {
		return err
	}
	encodedFiles := cache.Encode(files.encodeOrDecode)
	encodedEdits := cache.Encode(edited.encodeOrDecode)
	return db.store.Exec(`INSERT OR REPLACE INTO files VALUES(?, ?, ?)`, session, encodedFiles, encodedEdits)
}

// deleteSessions leaves the sessions' chunks dead.
func (db *indexDB) deleteSessions(gone map[string]*indexedSession) error {
	return db.store.Write(func() error {
		for session := range gone {
			if err := db.store.Exec(`DELETE FROM sessions WHERE session = ?`, session); err != nil {
				return err
			}
			if err := db.store.Exec(`DELETE FROM files WHERE session = ?`, session); err != nil {
				return err
			}
		}
		return nil
	})
}
