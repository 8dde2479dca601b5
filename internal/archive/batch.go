package archive

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"ccs/internal/scrub"
	"ccs/sessions"
)

// Sessions are made durable this many at a time, since one sync of many files costs little more than of one.
const (
	batchSessions = 512
	batchBytes    = 512 << 20
)

// Outcome is what a save did with one session.
type Outcome int

// The outcomes.
const (
	// Skipped sessions had nothing new.
	Skipped Outcome = iota
	New
	Updated
	Failed
)

// Request says how to save.
type Request struct {
	// Tag says why, and can be empty.
	Tag string
	// Reclaim also takes in the packs that a readable manifest does not name.
	Reclaim  bool
	Progress func(done, total int64)
}

// Report is what a save did.
type Report struct {
	// Outcomes is in step with the sessions, as far as the save got.
	Outcomes []Outcome
	// Problems names each session or file that could not be read, and each pack that is lost. None stops the rest.
	Problems []error
}

// Save archives live sessions, which may be running, and mends their packs and those of archived ones.
// Call it under the lock, with a Journal. After an error each session is saved, or stays as it was.
func (s Store) Save(ctx context.Context, list []*sessions.Session, request Request) (report Report, err error) {
	for _, session := range list {
		if err := session.Allow(sessions.Saving); err != nil {
			return report, err
		}
	}
	if err := s.Prepare(); err != nil {
		return report, err
	}
	records, err := s.ScrubRecords()
	if err != nil {
		return report, err
	}
	shared := &saveRun{store: s, ctx: ctx, request: request, todos: s.Home.TodoFiles(), listing: sync.OnceValues(s.List)}
	shared.scrubbed = scrub.Recognising(records)
	for _, session := range list {
		shared.total += session.DiskBytes
	}
	for len(list) > 0 {
		var batch []*saving
		var size int64
		for len(list) > 0 && len(batch) < batchSessions && size < batchBytes {
			batch = append(batch, &saving{saveRun: shared, session: list[0]})
			size += list[0].DiskBytes
			list = list[1:]
		}
		if err := errors.Join(shared.writePacks(batch), s.commit(batch)); err != nil {
			return report, err
		}
		for _, save := range batch {
			report.Outcomes = append(report.Outcomes, save.outcome)
			report.Problems = append(report.Problems, save.problems...)
		}
	}
	return report, nil
}

// saveRun is what the sessions of one Save share.
type saveRun struct {
	store   Store
	ctx     context.Context
	request Request
	todos   map[string][]string
	listing func() (Listing, error)
	done    atomic.Int64
	total   int64
	// scrubbed finds the texts that must not enter the archive. It is nil if nothing was ever scrubbed.
	scrubbed *scrub.Matcher
}

// writePacks writes the packs of several sessions side by side, and starts no more after a failure to write.
func (r *saveRun) writePacks(batch []*saving) error {
	group, ctx := errgroup.WithContext(r.ctx)
	group.SetLimit(workers())
	for _, save := range batch {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			err := save.run()
			if r.request.Progress != nil {
				r.request.Progress(r.done.Add(save.session.DiskBytes), r.total)
			}
			return err
		})
	}
	return group.Wait()
}

// commit publishes the batch's changed manifests, and removes the packs that are obsolete or belong to a failed save.
func (s Store) commit(batch []*saving) error {
	var manifests []*Manifest
	var written, obsolete []string
	for _, save := range batch {
		if save.changed {
			manifests = append(manifests, save.manifest)
			written = append(written, save.written...)
		}
		if save.changed || save.outcome == Failed {
			obsolete = append(obsolete, save.obsolete...)
		}
	}
	return s.Publish(manifests, written, obsolete)
}
