package blame

import (
	"context"
	"fmt"

	"ccs/internal/cache"
	"ccs/internal/catalog"
	"ccs/internal/parallel"
	"ccs/sessions"
	"ccs/sessions/claude"
)

const (
	// CacheDir is relative to the data dir. The index in it has paths and hashes, and no text.
	CacheDir  = cache.Dir + "/blame"
	cacheFile = CacheDir + "/edits"
	// schema must rise with any change to the encoding, to fingerprints, or to what counts as an edit.
	schema = "3"
)

// edit is what one call did to one file.
type edit struct {
	// path is a place in its session's paths.
	path       int
	turn       int
	transcript string
	offset     int64
	// time is in Unix milliseconds.
	time                int64
	bySubagent, byShell bool
	// inherited is set if the transcript says that the call was copied from another session.
	inherited bool
	// isDraft is set for code in a plan or the like, which went to no file.
	isDraft bool
	// mayCarry is set for a whole file whose earlier content is unknown, so that some of its lines may be older.
	mayCarry bool
	// written has the lines that are new, in order, and removed the telling lines that went.
	written, removed fingerprints
}

func (e *edit) encodeOrDecode(c *cache.Codec) {
	cache.Varint(c, &e.path)
	cache.Varint(c, &e.turn)
	c.Varints(&e.offset, &e.time)
	c.Flags(&e.bySubagent, &e.byShell, &e.inherited, &e.mayCarry, &e.isDraft)
	c.Strings(&e.transcript, (*string)(&e.written), (*string)(&e.removed))
}

// sessionEdits is what one session wrote, as of a revision of its files.
type sessionEdits struct {
	revision uint64
	// paths have forward slashes.
	paths []string
	edits []edit
}

func (s *sessionEdits) encodeOrDecode(c *cache.Codec) {
	cache.Fixed(c, &s.revision)
	c.StringList(&s.paths)
	cache.List(c, &s.edits, func(e *edit) { e.encodeOrDecode(c) })
}

// indexedSession is a session with those of its edits that bear on a question.
type indexedSession struct {
	session *sessions.Session
	sessionEdits
	cacheKey string
	problem  error
}

// Inquiry is a question, with what the index of edits has on it. The whole index would not fit the memory of a long history.
type Inquiry struct {
	question Question
	table    cache.Table
	sieve    *sieve
	// stored is by the catalog's key.
	stored map[string]sessionEdits
}

// Ask goes through the index as it was last stored. It needs no list of sessions, so it can run while that is made.
func Ask(home claude.Home, question Question) *Inquiry {
	inquiry := &Inquiry{
		question: question,
		table:    cache.Table{Home: home, File: cacheFile, Version: schema},
		sieve:    newSieve(question),
		stored:   map[string]sessionEdits{},
	}
	inquiry.table.Each(func(key string, row []byte) {
		var edits sessionEdits
		if err := cache.Decode(row, edits.encodeOrDecode); err == nil { // A session with a damaged row is read again.
			inquiry.stored[key] = inquiry.sieve.apply(edits)
		}
	})
	return inquiry
}

// update reads only the sessions that have changed, and stores what it read even if it is cancelled.
func (q *Inquiry) update(ctx context.Context, snapshot catalog.Snapshot) (all []*indexedSession) {
	var stale []*indexedSession
	keptRows := catalog.HiddenIn(snapshot, q.stored)
	for i, session := range snapshot.Sessions {
		if !session.HasTranscript() {
			continue
		}
		indexed := &indexedSession{session: session, cacheKey: snapshot.CacheKey(i)}
		all = append(all, indexed)
		if edits, isStored := q.stored[indexed.cacheKey]; isStored && edits.revision == session.Revision {
			indexed.sessionEdits = edits
			keptRows[indexed.cacheKey] = edits
		} else {
			stale = append(stale, indexed)
		}
	}
	if len(stale) == 0 && len(keptRows) == len(q.stored) {
		return all
	}
	q.table.Replace(func(put func(key string, row []byte)) {
		q.table.Each(func(key string, row []byte) {
			if _, isKept := keptRows[key]; isKept {
				put(key, row)
			}
		})
		parallel.Each(stale, func(s *indexedSession) { q.readAnew(ctx, s, put) })
	})
	return all
}

func (q *Inquiry) readAnew(ctx context.Context, s *indexedSession, put func(key string, row []byte)) {
	if ctx.Err() != nil {
		return
	}
	edits, err := readEdits(ctx, s.session)
	if err == nil {
		put(s.cacheKey, cache.Encode(edits.encodeOrDecode))
	} else {
		s.problem = fmt.Errorf("session %s was not read whole: %w", s.session.ShortID(), err)
	}
	s.sessionEdits = q.sieve.apply(edits)
}
