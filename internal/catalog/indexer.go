package catalog

import (
	"context"
	"errors"
	"hash/maphash"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"

	"ccs/internal/text"
	"ccs/internal/words"
	"ccs/sessions"
	"ccs/sessions/claude"
)

const (
	// A larger chunk repeats fewer words, and takes longer to find a snippet in.
	chunkBytes = 384 << 10
	// Finished chunks wait for the next transaction. Other processes can write in between.
	batchBytes     = 3 << 20
	batchLongest   = 400 * time.Millisecond
	chunksInFlight = 64
)

// indexing is one session on its way into the index.
type indexing struct {
	home    claude.Home
	session *sessions.Session
	entry   *entry
	// result starts as what is already there.
	result *indexed
	edited []string
	chunks []chunk
}

// piece is the work on one chunk. The last of a session completes it.
type piece struct {
	of    *indexing
	chunk chunk
	last  bool

	done   chan struct{}
	tiers  [tierCount][]byte
	edited []string
}

func (ch chunk) bytes() (total int64) {
	for _, sp := range ch {
		total += sp.to - sp.from
	}
	return total
}

// storedFiles is how far each file of a session was indexed, and which files the session edited.
type storedFiles struct {
	revision uint64
	names    []string
	marks    []mark
}

func (s *storedFiles) describe(c *codec) {
	wide(c, &s.revision)
	c.stringList(&s.names)
	list(c, &s.marks, func(m *mark) { describeMark(c, m) })
}

// plan lists what is not yet in the index: the new lines, or everything if a file was rewritten.
func (x *index) plan(s *sessions.Session, e *entry, old *indexed) (*indexing, error) {
	work, files := &indexing{home: x.store.home, session: s, entry: e, result: &indexed{}}, e.searched(s)
	var stored storedFiles
	var edited []string
	var err error
	if old != nil {
		err = x.store.query(`SELECT marks, edited FROM files WHERE session = ?`, func(row *sqlite3.Stmt) error {
			return errors.Join(decode(row.ColumnRawBlob(0), stored.describe), decode(row.ColumnRawBlob(1), func(c *codec) { c.stringList(&edited) }))
		}, key(e.place))
	}
	from := map[string]int64{}
	for i, name := range stored.names {
		if before, now := stored.marks[i], files[name]; now.continues(before) {
			from[name] = before.Read
		}
	}
	if old != nil && stored.revision == old.revision && len(from) == len(stored.names) {
		work.result, work.edited = &indexed{chunks: slices.Clone(old.chunks)}, edited
	} else {
		clear(from)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		work.add(span{name, from[name], files[name].Read})
	}
	return work, err
}

// add puts a span in the last chunk if it fits, and otherwise cuts it into equal ones, at the ends of lines.
func (w *indexing) add(sp span) {
	size := sp.to - sp.from
	if last := len(w.chunks) - 1; size > 0 && last >= 0 && w.chunks[last].bytes()+size <= chunkBytes*3/2 {
		w.chunks[last] = append(w.chunks[last], sp)
		return
	}
	if parts := (size + chunkBytes - 1) / chunkBytes; parts > 1 {
		if f, err := w.session.OpenFile(sp.name); err == nil {
			defer f.Close()
			for next := sp.from + size/parts; next < sp.to-size/parts/2; next += size / parts {
				if end, _ := sessions.LineStart(f, next-size/parts, next); end > next-size/parts && end > sp.from {
					w.chunks, sp.from = append(w.chunks, chunk{{sp.name, sp.from, end}}), end
				}
			}
		}
	}
	if sp.to > sp.from {
		w.chunks = append(w.chunks, chunk{sp})
	}
}

// build reads on all cores, and writes in order.
func (x *index) build(ctx context.Context, snapshot Snapshot, stale []int, current []*indexed, progress func(done, total int64)) error {
	var all []*indexing
	var done, total int64
	for _, i := range stale {
		work, err := x.plan(snapshot.Sessions[i], snapshot.entries[i], current[i])
		if err != nil {
			return err
		}
		for _, ch := range work.chunks {
			total += ch.bytes()
		}
		all, current[i] = append(all, work), work.result
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var batch []*piece
	size, started := 0, time.Now()
	for p := range readPieces(ctx, all) {
		<-p.done
		batch, done = append(batch, p), done+p.chunk.bytes()
		for _, text := range p.tiers {
			size += len(text)
		}
		if size > batchBytes || time.Since(started) > batchLongest {
			if err := x.commit(batch); err != nil {
				return err
			}
			batch, size, started = nil, 0, time.Now()
		}
		if progress != nil {
			progress(done, total)
		}
	}
	return errors.Join(x.commit(batch), ctx.Err())
}

// readPieces gives the pieces in order, each of which may still be under way.
func readPieces(ctx context.Context, all []*indexing) <-chan *piece {
	ordered, unread := make(chan *piece, chunksInFlight), make(chan *piece, chunksInFlight+1)
	for range runtime.GOMAXPROCS(0) {
		go func() {
			for p := range unread {
				p.read()
			}
		}()
	}
	go func() {
		defer close(ordered)
		defer close(unread)
		for _, work := range all {
			for i := range max(len(work.chunks), 1) {
				p := &piece{of: work, last: i+1 >= len(work.chunks), done: make(chan struct{})}
				if i < len(work.chunks) {
					p.chunk = work.chunks[i]
				}
				select {
				case ordered <- p:
					unread <- p
				case <-ctx.Done():
					return
				}
			}
		}
	}()
	return ordered
}

type collector struct {
	words.Splitter
	seen  hashSet
	tiers [tierCount][]byte
}

var (
	collectors = sync.Pool{New: func() any { return new(collector) }}
	wordSeed   = maphash.MakeSeed()
)

// read collects the chunk's distinct words. What cannot be read is left out, and the listing says why.
func (p *piece) read() {
	defer close(p.done)
	c := collectors.Get().(*collector)
	defer collectors.Put(c)
	c.seen.reset()
	var tier int
	collect := func(w *words.Word) {
		if c.seen.add(maphash.Bytes(wordSeed, w.Folded) + uint64(tier)) {
			c.tiers[tier] = append(append(c.tiers[tier], w.Folded...), ' ')
		}
	}
	edits := map[string]string{}
	noteEdit := func(e sessions.Message) {
		if path := e.Call.EditedFile(); path != "" {
			edits[strings.Clone(e.CallID)] = strings.Clone(path)
		} else if e.Failed {
			delete(edits, e.CallID)
		}
	}
	for _, sp := range p.chunk {
		_ = reading{Session: p.of.session, home: p.of.home, fields: allFields, seen: noteEdit}.passages(sp, func(text passage) error {
			tier = text.field.tier()
			c.Split(text.text, collect)
			return nil
		})
	}
	for i, text := range c.tiers {
		p.tiers[i], c.tiers[i] = slices.Clone(text), text[:0]
	}
	p.edited = slices.Collect(maps.Values(edits))
}

func (x *index) commit(batch []*piece) error {
	if len(batch) == 0 {
		return nil
	}
	return x.store.write(func() error {
		// Chunks go first, since any other statement makes FTS5 write out the words that it holds.
		ids := make([]int64, len(batch))
		for i, p := range batch {
			if err := x.putChunk(p, &ids[i]); err != nil {
				return err
			}
		}
		for i, p := range batch {
			for tier, content := range p.tiers {
				if len(content) == 0 {
					continue
				}
				if err := x.store.exec(`INSERT INTO words(rowid, text) VALUES(?, ?)`, ids[i]<<tierBits|int64(tier), text.View(content)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// putChunk stores a chunk and, with its last, the session. The session's rows are replaced whole,
// so two processes that index it at once leave only some dead rows.
func (x *index) putChunk(p *piece, id *int64) error {
	work := p.of
	if p.chunk != nil {
		if err := x.store.exec(`INSERT INTO chunks(bytes, spans) VALUES(?, ?)`, p.chunk.bytes(), encode(p.chunk.describe)); err != nil {
			return err
		}
		*id = x.store.conn.LastInsertRowID()
		work.result.chunks, work.edited = append(work.result.chunks, *id), append(work.edited, p.edited...)
	}
	if !p.last {
		return nil
	}
	work.result.revision = textRevision(work.session)
	stored := storedFiles{revision: work.result.revision}
	for name, m := range work.entry.searched(work.session) {
		stored.names, stored.marks = append(stored.names, name), append(stored.marks, m)
	}
	slices.Sort(work.edited)
	edited, session := slices.Compact(work.edited), key(work.entry.place)
	work.edited = nil
	return errors.Join(
		x.store.exec(`INSERT OR REPLACE INTO sessions VALUES(?, ?)`, session, encode(work.result.describe)),
		x.store.exec(`INSERT OR REPLACE INTO files VALUES(?, ?, ?)`, session, encode(stored.describe), encode(func(c *codec) { c.stringList(&edited) })))
}
