package search

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"runtime"
	"slices"
	"time"

	"ccs/internal/cache"
	"ccs/internal/catalog"
	"ccs/internal/parallel"
	"ccs/sessions"
	"ccs/sessions/claude"
)

const (
	// A transaction stores this many bytes of words. Fewer would make more segments to merge, and more would keep other processes waiting.
	batchBytes = 3 << 20
	// The readers go on while a batch is written, so they may be ahead by about as many chunks as a batch has.
	chunksInFlight = 256
	// An index with less dead text than this is never worth building anew.
	leastDeadBytes = 32 << 20
)

// textRevision changes with any of a session's text that the index holds.
func textRevision(s *sessions.Session) uint64 { return s.Revision + s.SummaryKey }

// indexUpdate brings the index up to date with a snapshot.
type indexUpdate struct {
	home     claude.Home
	db       *indexDB
	snapshot catalog.Snapshot
	// progress, if set, gets the bytes done and the bytes to do.
	progress func(done, total int64)
}

// run returns what the index then holds, in step with the snapshot's sessions, and how many of them it read.
func (u indexUpdate) run(ctx context.Context) (indexed []*indexedSession, read int, err error) {
	unlisted, err := u.db.loadSessions()
	if err != nil {
		return nil, 0, err
	}
	var stale []int
	indexed = make([]*indexedSession, len(u.snapshot.Sessions))
	for i, s := range u.snapshot.Sessions {
		key := u.snapshot.CacheKey(i)
		indexed[i] = unlisted[key]
		delete(unlisted, key)
		if indexed[i] == nil || indexed[i].revision != textRevision(s) {
			stale = append(stale, i)
		}
	}
	var hiddenBytes int64
	for key, s := range unlisted {
		if u.snapshot.Hides(key) {
			hiddenBytes += s.bytes
			delete(unlisted, key)
		}
	}
	if len(stale) == 0 && len(unlisted) == 0 {
		return indexed, 0, nil
	}
	u.db.dropPrefetched()
	if err := u.refuseIfMostlyDead(hiddenBytes); err != nil {
		return nil, 0, err
	}
	if err := u.db.deleteSessions(unlisted); err != nil {
		return nil, 0, err
	}
	started := time.Now()
	plans := make([]*sessionPlan, len(stale))
	for i, position := range stale {
		plans[i], err = u.plan(position, indexed[position])
		if err != nil {
			return nil, 0, err
		}
		indexed[position] = plans[i].result
	}
	parallel.Each(plans, u.cutChunks)
	err = u.build(ctx, plans)
	slog.Debug("indexed changed sessions", "sessions", len(stale), "took", time.Since(started))
	return indexed, len(stale), err
}

// refuseIfMostlyDead has the store start a new index if most of this one is dead. Hidden agents' sessions are not.
func (u indexUpdate) refuseIfMostlyDead(hiddenBytes int64) error {
	total, err := u.db.indexedBytes()
	if err != nil {
		return err
	}
	live := hiddenBytes
	for _, s := range u.snapshot.Sessions {
		live += bytesToIndex(s)
	}
	if total-live > max(live, leastDeadBytes) && !u.db.store.InMemory() {
		return fmt.Errorf("%w: most of the index is of text that is gone", cache.ErrOutdated)
	}
	return nil
}

// bytesToIndex is about how much the index reads of a session. A transcript that is packed, or starts in another, is more than its file.
func bytesToIndex(s *sessions.Session) int64 { return s.DiskBytes + max(s.Facts.Read-s.Bytes, 0) }

// sessionPlan is one session on its way into the index.
type sessionPlan struct {
	// position is the session's in the snapshot.
	position int
	// alreadyIndexed says how much of each file the index keeps, and newChunks has the rest.
	alreadyIndexed map[string]catalog.Mark
	newChunks      []chunk
	// result, edited and turnStarts start as what the index has and can keep. They grow as the new chunks are stored.
	result     *indexedSession
	edited     editedPaths
	turnStarts []turnStart
}

// plan finds what the index can keep of a session: all that it has, or nothing if a file was rewritten. old may be nil.
func (u indexUpdate) plan(position int, old *indexedSession) (*sessionPlan, error) {
	plan := &sessionPlan{position: position, result: &indexedSession{bytes: bytesToIndex(u.snapshot.Sessions[position])}}
	if old == nil {
		return plan, nil
	}
	stored, edited, err := u.db.loadFiles(u.snapshot.CacheKey(position))
	if err != nil {
		return nil, err
	}
	if stored.revision == old.revision && allContinue(searchedFiles(u.snapshot, position), stored.marks) {
		plan.alreadyIndexed = stored.marks
		plan.result.chunkIDs = slices.Clone(old.chunkIDs)
		plan.result.proseWords = old.proseWords
		plan.edited = edited
		plan.turnStarts = stored.turnStarts
	}
	return plan, nil
}

// cutChunks lists what is not yet in the index.
func (u indexUpdate) cutChunks(plan *sessionPlan) {
	files := searchedFiles(u.snapshot, plan.position)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		newLines := span{name: name, from: plan.alreadyIndexed[name].Read, to: files[name].Read}
		plan.newChunks = appendSpan(plan.newChunks, u.snapshot.Sessions[plan.position], newLines)
	}
}

// allContinue reports whether every earlier file is still there, and has at most grown.
func allContinue(now, earlier map[string]catalog.Mark) bool {
	for name, mark := range earlier {
		if !now[name].Continues(mark) {
			return false
		}
	}
	return true
}

// chunkTask is the work on one chunk. A session with no new chunk has one task with none, to store its revision.
type chunkTask struct {
	plan          *sessionPlan
	chunk         chunk
	lastOfSession bool
	// content is ready when done is closed.
	content chunkContent
	done    chan struct{}
}

// build reads the planned chunks on all cores, and writes them in order. If it is cancelled, it still stores what was read.
func (u indexUpdate) build(ctx context.Context, plans []*sessionPlan) error {
	var doneBytes, storedBytes, totalBytes int64
	for _, plan := range plans {
		for _, ch := range plan.newChunks {
			totalBytes += ch.bytes()
		}
	}
	lister, err := newWordLister(u.db)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var batch []*chunkTask
	var wordBytes int
	for task := range u.startTasks(ctx, plans) {
		<-task.done
		batch = append(batch, task)
		doneBytes += task.chunk.bytes()
		for _, row := range task.content.rows {
			wordBytes += len(row.words)
			lister.add(row.words, row.id.tier() == workTier)
		}
		// The last batch is written while no core has anything to read, so it had better be small.
		isNearEnd := wordBytes > batchBytes/4 && doneBytes-storedBytes > 2*(totalBytes-doneBytes)
		if wordBytes > batchBytes || isNearEnd {
			if err := u.storeBatch(batch, lister); err != nil {
				return err
			}
			batch, wordBytes = nil, 0
			storedBytes = doneBytes
		}
		if u.progress != nil {
			u.progress(doneBytes, totalBytes)
		}
	}
	if err := u.storeBatch(batch, lister); err != nil {
		return err
	}
	return ctx.Err()
}

// startTasks gives the plans' tasks in order. Each may still be under way when it is received.
func (u indexUpdate) startTasks(ctx context.Context, plans []*sessionPlan) <-chan *chunkTask {
	inOrder := make(chan *chunkTask, chunksInFlight)
	toRead := make(chan *chunkTask, chunksInFlight+1)
	for range runtime.GOMAXPROCS(0) {
		go func() {
			for task := range toRead {
				task.content = readChunk(u.home, u.snapshot.Sessions[task.plan.position], task.chunk)
				close(task.done)
			}
		}()
	}
	go func() {
		defer close(inOrder)
		defer close(toRead)
		for _, plan := range plans {
			for _, task := range plan.tasks() {
				select {
				case inOrder <- task:
					toRead <- task
				case <-ctx.Done():
					return
				}
			}
		}
	}()
	return inOrder
}

func (p *sessionPlan) tasks() []*chunkTask {
	chunks := p.newChunks
	if len(chunks) == 0 {
		chunks = []chunk{nil}
	}
	tasks := make([]*chunkTask, len(chunks))
	for i, ch := range chunks {
		tasks[i] = &chunkTask{plan: p, chunk: ch, lastOfSession: i == len(chunks)-1, done: make(chan struct{})}
	}
	return tasks
}

func (u indexUpdate) storeBatch(batch []*chunkTask, lister *wordLister) error {
	if len(batch) == 0 {
		return nil
	}
	return u.db.store.Write(func() (err error) {
		// All other rows go before the words, since any other statement makes FTS5 write out the words that it holds.
		if err := lister.store(); err != nil {
			return err
		}
		chunkIDs := make([]int64, len(batch))
		for i, task := range batch {
			chunkIDs[i], err = u.storeChunk(task)
			if err != nil {
				return err
			}
		}
		return u.storeWords(batch, chunkIDs)
	})
}

// storeChunk stores a task's chunk and, with its last one, the session.
func (u indexUpdate) storeChunk(task *chunkTask) (chunkID int64, err error) {
	plan := task.plan
	if task.chunk != nil {
		chunkID, err = u.db.putChunk(task.chunk, task.content.pairs)
		if err != nil {
			return 0, err
		}
		plan.result.chunkIDs = append(plan.result.chunkIDs, chunkID)
		plan.edited = append(plan.edited, task.content.edited...)
		plan.turnStarts = append(plan.turnStarts, task.content.turnStarts...)
		plan.result.proseWords += task.content.proseWords
	}
	if !task.lastOfSession {
		return chunkID, nil
	}
	plan.result.revision = textRevision(u.snapshot.Sessions[plan.position])
	files := indexedFiles{revision: plan.result.revision, marks: searchedFiles(u.snapshot, plan.position), turnStarts: plan.turnStarts}
	slices.Sort(plan.edited)
	edited := slices.Compact(plan.edited)
	*plan = sessionPlan{position: plan.position, result: plan.result} // The plans of all sessions would otherwise fill the memory.
	return chunkID, u.db.putSession(u.snapshot.CacheKey(plan.position), plan.result, files, edited)
}

// storeWords stores a batch's rows in the order of their ids, since FTS5 writes out what it holds whenever an id goes down.
func (u indexUpdate) storeWords(batch []*chunkTask, chunkIDs []int64) error {
	var rows []*rowContent
	for i, task := range batch {
		for j := range task.content.rows {
			if row := &task.content.rows[j]; len(row.words) > 0 {
				row.id += firstRowOf(chunkIDs[i])
				rows = append(rows, row)
			}
		}
		// The task can outlive its batch while its session's others are under way.
		task.content = chunkContent{}
	}
	slices.SortFunc(rows, func(a, b *rowContent) int { return cmp.Compare(a.id.stored(), b.id.stored()) })
	for _, row := range rows {
		if err := u.db.putWords(row.id, row.words); err != nil {
			return err
		}
		for _, part := range row.earlierParts {
			if err := u.db.putPart(row.id, part); err != nil {
				return err
			}
		}
	}
	return nil
}
