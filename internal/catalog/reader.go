package catalog

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"ccs/internal/parallel"
	"ccs/sessions/claude"
)

const (
	// Scans are stored, and shown, in batches: the first one soon, the later ones less often.
	firstBatchAfter = 5 * time.Millisecond
	pauseGrowth     = 3
	showEvery       = 250 * time.Millisecond
	// If nothing is shown, batches are short, since the other cores stand idle while the last one is stored.
	storeEvery    = 40 * time.Millisecond
	scansInFlight = 256
)

// readJob is a session whose files are not as the cache has them.
type readJob struct {
	key    entryKey
	origin origin
	// modTime is as in a listedSession.
	modTime int64
	// old is the session's stored entry, if it has one.
	old *entry
}

// batchReader reads sessions into the cache.
type batchReader struct {
	home    claude.Home
	db      database
	entries entryMap
	// afterBatch, if set, is told how many sessions are still to be read.
	afterBatch func(unread int)
}

// read does the jobs on all cores. If it is cancelled, it still stores what was read.
func (r batchReader) read(ctx context.Context, jobs []readJob) error {
	if r.afterBatch != nil {
		slices.SortFunc(jobs, func(a, b readJob) int { return cmp.Compare(b.modTime, a.modTime) })
	} else {
		slices.SortFunc(jobs, func(a, b readJob) int { return a.key.compare(b.key) })
	}
	for i, job := range jobs {
		if r.entries[job.key] == nil {
			continue
		}
		// Another process may have read further since the entries were loaded.
		stored, err := r.db.loadEntry(job.key)
		if err != nil {
			return err
		}
		jobs[i].old = stored
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	scans := make(chan scan, scansInFlight)
	go r.scanAll(ctx, jobs, scans)
	if err := r.storeAll(ctx, scans, len(jobs)); err != nil {
		return err
	}
	return ctx.Err()
}

// scanAll sends a scan for each job, and then closes the channel. It does not touch the cache.
func (r batchReader) scanAll(ctx context.Context, jobs []readJob, scans chan<- scan) {
	defer close(scans)
	dirsFromHistory := sync.OnceValue(r.home.DirsFromHistory)
	parallel.Each(jobs, func(job readJob) {
		if ctx.Err() != nil {
			return
		}
		s := scanSession(job.key, job.origin.open(job.key), job.old)
		if s.entry.dir() == "" && !s.entry.isStray() && job.key.origin.isClaudes() {
			s.entry.hintedDir = dirsFromHistory()[job.key.id]
		}
		select {
		case scans <- s:
		case <-ctx.Done():
		}
		if r.afterBatch != nil {
			runtime.Gosched() // Every core is busy here, so each step towards the screen would wait for the end of a time slice.
		}
	})
}

// storeAll stores scans in batches, until the channel is closed or ctx is cancelled.
func (r batchReader) storeAll(ctx context.Context, scans <-chan scan, unread int) error {
	var batch []scan
	pause := firstBatchAfter
	timer := time.NewTimer(pause)
	for {
		select {
		case s, open := <-scans:
			if !open {
				return r.storeBatch(batch)
			}
			batch = append(batch, s)
		case <-ctx.Done():
			return r.storeBatch(batch)
		case <-timer.C:
			if err := r.storeBatch(batch); err != nil {
				return err
			}
			unread -= len(batch)
			batch = nil
			if r.afterBatch != nil {
				r.afterBatch(unread)
				pause = min(pause*pauseGrowth, showEvery)
			} else {
				pause = storeEvery
			}
			timer.Reset(pause)
		}
	}
}

func (r batchReader) storeBatch(batch []scan) error {
	if len(batch) == 0 {
		return nil
	}
	return r.db.Write(func() error {
		for _, s := range batch {
			if err := r.store(s); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r batchReader) store(s scan) error {
	key := s.entry.key
	if s.entry.isStray() && len(s.entry.files.names) == 0 {
		delete(r.entries, key)
		return r.db.deleteSession(key)
	}
	err := r.db.putScan(s)
	if errors.Is(err, errOvertaken) {
		s = scanSession(key, s.opened, nil)
		err = r.db.putScan(s)
	}
	if err == nil {
		r.entries[key] = s.entry
	}
	return err
}
