package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"ccs/internal/archive"
	"ccs/internal/config"
	"ccs/internal/notes"
	"ccs/mover"
	"ccs/sessions"
)

// Dropped is what retention takes out of the archive. It never touches the client's own files.
type Dropped struct{ Transcripts, Summaries []*sessions.Session }

// Empty reports whether nothing is dropped.
func (d Dropped) Empty() bool { return len(d.Transcripts)+len(d.Summaries) == 0 }

// worthSaving leaves out the sessions that retention would drop at once.
func (a *App) worthSaving(list []*sessions.Session) ([]*sessions.Session, error) {
	settings, err := a.Settings()
	now := time.Now()
	return where(list, func(s *sessions.Session) bool {
		if s.Pinned || settings.TranscriptRetention == 0 && settings.StorageCap == 0 {
			return true
		}
		n, _ := notes.Load(a.Home, s.ID) // Saving is the safe answer.
		droppedAsItIs := n.Remains != nil && n.Remains.LastActiveAt.Equal(s.LastActiveAt) && n.Remains.Cap == int64(settings.StorageCap) && settings.StorageCap > 0
		return !settings.TranscriptRetention.Expired(s.LastActiveAt, now) && !droppedAsItIs
	}), err
}

// overdue lists what settings would have retention drop. Pinned sessions are exempt.
func (a *App) overdue(ctx context.Context, settings config.Config) (d Dropped, err error) {
	if settings.TranscriptRetention == 0 && settings.SummaryRetention == 0 && settings.StorageCap == 0 {
		return d, nil
	}
	snapshot, err := a.Sessions(ctx, nil)
	if err == nil && len(snapshot.Problems) > 0 {
		err = fmt.Errorf("retention drops nothing while a pin may be unreadable: %w", snapshot.Problems[0])
	}
	if err != nil {
		return d, err
	}
	seen := map[string]bool{}
	list := where(snapshot.Sessions, func(s *sessions.Session) bool {
		first := !seen[s.ID]
		seen[s.ID] = true
		return first
	})
	var total int64
	for _, s := range list {
		total += s.SavedBytes
	}
	for _, s := range slices.Backward(list) {
		expired := func(r config.Retention) bool { return r.Expired(s.LastActiveAt, time.Now()) }
		if s.Pinned {
			continue
		}
		if s.SavedBytes > 0 && (expired(settings.TranscriptRetention) || settings.StorageCap > 0 && total > int64(settings.StorageCap)) {
			d.Transcripts, total = append(d.Transcripts, s), total-s.SavedBytes
		}
		if s.Origin == sessions.SummaryOnly && expired(settings.SummaryRetention) {
			d.Summaries = append(d.Summaries, s)
		}
	}
	return d, nil
}

// drop runs under the lock. A session's summary is written before its transcript goes.
func (a *App) drop(engine *mover.Engine, d Dropped, settings config.Config) error {
	var ids []string
	for _, s := range slices.Concat(d.Transcripts, d.Summaries) {
		summary, err := a.Summary(s)
		if err != nil {
			return err
		}
		err = notes.Update(engine.FS, a.Home, s.ID, func(n *notes.Notes) {
			if n.Summarized == 0 || !s.IsLive() {
				n.Summary = &summary
			}
			n.Remains = &notes.Remains{
				Title: s.Title, Dir: s.Dir, Branch: s.Facts.Branch, StartedAt: s.StartedAt().UTC(), LastActiveAt: s.LastActiveAt.UTC(), Cap: int64(settings.StorageCap),
			}
			if settings.SummaryRetention.Expired(s.LastActiveAt, time.Now()) && !s.IsLive() {
				n.Summary, n.Remains, n.Summarized = nil, nil, 0
			}
		})
		if err == nil {
			err = notes.SaveTombstone(engine.FS, a.Home, s.ID, notes.Tombstone{DeletedAt: time.Now(), Expired: true})
		}
		if err != nil {
			return err
		}
		ids = append(ids, s.ID)
	}
	if len(ids) == 0 {
		return nil
	}
	return engine.Archiving(func(store archive.Store) error { return store.Drop(ids) })
}

// Storage is the state of the archive.
type Storage struct {
	Sessions int   `json:"sessions"`
	Bytes    int64 `json:"bytes"`
	// ArchivedOnly counts the sessions that the client no longer has.
	ArchivedOnly int        `json:"archivedOnly"`
	Oldest       *time.Time `json:"oldest"`
}

// Storage measures the archive.
func (a *App) Storage(ctx context.Context) (storage Storage, err error) {
	snapshot, err := a.Sessions(ctx, nil)
	for _, s := range snapshot.Sessions {
		if s.SavedBytes > 0 || s.Saved {
			storage.Sessions, storage.Bytes, storage.Oldest = storage.Sessions+1, storage.Bytes+s.SavedBytes, new(s.LastActiveAt.UTC())
		}
		if s.Origin == sessions.Archived {
			storage.ArchivedOnly++
		}
	}
	return storage, err
}
