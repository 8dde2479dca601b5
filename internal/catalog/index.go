package catalog

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

const indexVersion = 2

// The index holds each chunk's distinct words by tier, with no text and no positions: phrases and
// snippets come from the transcript. A row's id is its chunk's, with the tier in the low bits.
// Rows of chunks that no session lists are dead, and are dropped when they are the majority.
const indexSchema = `
CREATE VIRTUAL TABLE words USING fts5(text, content='', contentless_delete=1, detail=none, tokenize="ascii tokenchars '+#'");
INSERT INTO words(words, rank) VALUES('hashsize', 8388608), ('automerge', 8);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row);
CREATE TABLE chunks(id INTEGER PRIMARY KEY AUTOINCREMENT, bytes INTEGER, spans BLOB);
CREATE TABLE sessions(session TEXT PRIMARY KEY, data BLOB) WITHOUT ROWID;
CREATE TABLE files(session TEXT UNIQUE, marks BLOB, edited BLOB)`

// An index this small is never worth rebuilding for its dead rows.
const leastDeadBytes = 32 << 20

// index is the full-text index.
type index struct {
	mu    sync.Mutex
	store store
	// known and matched were read ahead for one search, while the files were being checked.
	known   map[string]*indexed
	matched map[string][]int64
}

// indexed is what the index holds on a session.
type indexed struct {
	revision uint64
	chunks   []int64
}

func (in *indexed) describe(c *codec) {
	wide(c, &in.revision)
	list(c, &in.chunks, func(id *int64) { count(c, id) })
}

// textRevision changes with any of the text that the index holds.
func textRevision(s *sessions.Session) uint64 { return s.Revision + s.SummaryKey }

func (x *index) init(home claude.Home) {
	x.store = store{home: home, name: "search.db", version: indexVersion, schema: indexSchema, extend: fts5.Register, forget: x.dropReadAhead}
}

// Index brings the search index up to date with a snapshot, and returns how many sessions it read.
// progress, if set, gets the bytes done and the bytes to do.
func (c *Catalog) Index(ctx context.Context, snapshot Snapshot, progress func(done, total int64)) (read int, err error) {
	err = c.index.use(func() (err error) {
		_, read, err = c.index.update(ctx, snapshot, progress)
		return err
	})
	return read, err
}

func (x *index) dropReadAhead() { x.known, x.matched = nil, nil }

// readAhead does the lookups that a query will need if the index turns out to be up to date.
func (x *index) readAhead(q query) {
	if !disk.Exists(x.store.path()) {
		return
	}
	_ = x.use(func() (err error) { // The search itself will meet any failure again.
		x.matched = map[string][]int64{}
		x.known, err = x.load()
		for _, t := range slices.Concat(q.wanted, q.unwanted) {
			if err == nil {
				x.matched[t.expression()], err = x.match(t.expression())
			}
		}
		return err
	})
}

// match returns the rows, live or dead, that match an expression, in order.
func (x *index) match(expression string) (rows []int64, err error) {
	if rows, ok := x.matched[expression]; ok {
		return rows, nil
	}
	err = x.store.query(`SELECT rowid FROM words WHERE words MATCH ?`, func(result *sqlite3.Stmt) error {
		rows = append(rows, result.ColumnInt64(0))
		return nil
	}, expression)
	return rows, err
}

func (x *index) use(work func() error) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.store.use(work)
}

func (x *index) load() (map[string]*indexed, error) {
	known := map[string]*indexed{}
	err := x.store.query(`SELECT session, data FROM sessions`, func(row *sqlite3.Stmt) error {
		in := new(indexed)
		known[row.ColumnText(0)] = in
		return decode(row.ColumnRawBlob(1), in.describe)
	})
	return known, err
}

// update returns what the index then holds, in step with the snapshot's sessions.
func (x *index) update(ctx context.Context, snapshot Snapshot, progress func(done, total int64)) (current []*indexed, read int, err error) {
	known := x.known
	if x.known = nil; known == nil {
		x.matched = nil
		if known, err = x.load(); err != nil {
			return nil, 0, err
		}
	}
	var stale []int
	var live int64
	current = make([]*indexed, len(snapshot.entries))
	for i, e := range snapshot.entries {
		session := key(e.place)
		if current[i] = known[session]; current[i] == nil || current[i].revision != textRevision(snapshot.Sessions[i]) {
			stale = append(stale, i)
		}
		live += snapshot.Sessions[i].DiskBytes
		delete(known, session)
	}
	if len(stale) == 0 && len(known) == 0 {
		return current, 0, nil
	}
	x.dropReadAhead()
	if err := x.forget(known, live); err != nil {
		return nil, 0, err
	}
	return current, len(stale), x.build(ctx, snapshot, stale, current, progress)
}

// forget drops the sessions that are gone. If most of the index is dead, it has the store start afresh.
func (x *index) forget(gone map[string]*indexed, live int64) error {
	var total int64
	err := x.store.query(`SELECT total(bytes) FROM chunks`, func(row *sqlite3.Stmt) error {
		total = row.ColumnInt64(0)
		return nil
	})
	if err == nil && total-live > max(live, leastDeadBytes) && !x.store.inMemory {
		return errDamaged
	}
	return errors.Join(err, x.dropSessions(gone))
}

func (x *index) dropSessions(gone map[string]*indexed) error {
	return x.store.write(func() (err error) {
		for session := range gone {
			err = errors.Join(err,
				x.store.exec(`DELETE FROM sessions WHERE session = ?`, session),
				x.store.exec(`DELETE FROM files WHERE session = ?`, session))
		}
		return err
	})
}
