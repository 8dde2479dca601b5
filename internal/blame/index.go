package blame

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"ccs/internal/cache"
	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/internal/parallel"
	"ccs/sessions"
	"ccs/sessions/claude"
)

const (
	// CacheDir is relative to the data dir. The index in it has paths and hashes, and no text.
	CacheDir  = cache.Dir + "/blame"
	cacheFile = CacheDir + "/edits"
	// schema must rise with any change to the encoding, to fingerprints, or to what counts as an edit.
	schema       = 2
	largestCache = 1 << 30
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

// storedIndex is the content of cacheFile. It is small enough that going through all of it is quicker than a database would be.
type storedIndex struct {
	schema int64
	// sessions is by the catalog's key.
	sessions map[string]sessionEdits
}

func (s *storedIndex) encodeOrDecode(c *cache.Codec) {
	c.Varints(&s.schema)
	cache.Map(c, &s.sessions, func(edits *sessionEdits) { edits.encodeOrDecode(c) })
}

// indexedSession is a session with its edits.
type indexedSession struct {
	session *sessions.Session
	sessionEdits
	cacheKey string
	problem  error
}

// Index has the edits of every session.
type Index struct{ sessions []*indexedSession }

// UpdateIndex reads only the sessions that have changed, and stores what it read even if it is cancelled.
// The snapshot should list every session, since the index drops the others.
func UpdateIndex(ctx context.Context, home claude.Home, snapshot catalog.Snapshot) Index {
	stored := loadIndex(home)
	var all, stale []*indexedSession
	for i, session := range snapshot.Sessions {
		if !session.HasTranscript() {
			continue
		}
		key := snapshot.CacheKey(i)
		edits, isStored := stored[key]
		indexed := &indexedSession{session: session, sessionEdits: edits, cacheKey: key}
		all = append(all, indexed)
		if !isStored || edits.revision != session.Revision {
			stale = append(stale, indexed)
		}
	}
	parallel.Each(stale, func(s *indexedSession) {
		if ctx.Err() != nil {
			return
		}
		edits, err := readEdits(ctx, s.session)
		s.sessionEdits = edits
		if err != nil {
			s.problem = fmt.Errorf("session %s was not read whole: %w", s.session.ShortID(), err)
		}
	})
	hidden := catalog.HiddenIn(snapshot, stored)
	if len(stale) > 0 || len(all)+len(hidden) != len(stored) {
		storeIndex(home, all, hidden)
	}
	return Index{sessions: all}
}

// loadIndex returns nothing for a file that is missing, damaged or of another version.
func loadIndex(home claude.Home) map[string]sessionEdits {
	var stored storedIndex
	data, err := disk.ReadSmall(home.Path(cacheFile), largestCache)
	if err == nil {
		err = cache.Decode(data, stored.encodeOrDecode)
	}
	if err != nil || stored.schema != schema {
		return nil
	}
	return stored.sessions
}

// storeIndex writes the index if the catalog has made a folder for caches. A failure costs only time.
func storeIndex(home claude.Home, all []*indexedSession, hidden map[string]sessionEdits) {
	if disk.OwnedByOther(home.Dir) {
		return
	}
	stored := storedIndex{schema: schema, sessions: hidden}
	for _, s := range all {
		if s.problem == nil {
			stored.sessions[s.cacheKey] = s.sessionEdits
		}
	}
	_ = os.Mkdir(home.Path(CacheDir), disk.DirMode) // It is there already, or the next line fails too.
	if err := cache.ReplaceFile(home.Path(cacheFile), cache.Encode(stored.encodeOrDecode)); err != nil {
		slog.Debug("the index of edits was not cached", "error", err)
	}
}
