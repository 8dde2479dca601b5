package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"ccs/internal/archive"
	"ccs/internal/catalog"
	"ccs/internal/config"
	"ccs/internal/notes"
	"ccs/mover"
	"ccs/sessions"
)

// Dropped is what retention takes out of the archive. Retention never touches the client's own files.
type Dropped struct{ Transcripts, Summaries []*sessions.Session }

// Empty reports whether nothing is dropped.
func (d Dropped) Empty() bool { return len(d.Transcripts)+len(d.Summaries) == 0 }

// Sessions lists the sessions that lose their transcript, and then those that lose their summary.
func (d Dropped) Sessions() []*sessions.Session { return slices.Concat(d.Transcripts, d.Summaries) }

// worthSaving leaves out the sessions that retention would drop at once.
func (a *App) worthSaving(list []*sessions.Session) ([]*sessions.Session, error) {
	settings, err := a.Settings()
	hasLimits := settings.TranscriptRetention != 0 || settings.StorageCap != 0
	now := time.Now()
	return where(list, func(s *sessions.Session) bool {
		if s.Pinned || !hasLimits {
			return true
		}
		return !settings.TranscriptRetention.Expired(s.LastActiveAt, now) && !a.wasDroppedAtCap(s, int64(settings.StorageCap))
	}), err
}

// wasDroppedAtCap reports whether a session was dropped under the same storage cap, and has not gone on since.
func (a *App) wasDroppedAtCap(s *sessions.Session, storageCap int64) bool {
	stored, _ := notes.Load(a.Home, s.ID) // If the notes cannot be read, saving again is the safe answer.
	remains := stored.Remains
	return storageCap > 0 && remains != nil && remains.Cap == storageCap && remains.LastActiveAt.Equal(s.LastActiveAt)
}

// pastRetention lists what retention would drop under some settings, oldest first. Pinned sessions are exempt.
func (a *App) pastRetention(ctx context.Context, settings config.Config) (Dropped, error) {
	if settings.TranscriptRetention == 0 && settings.SummaryRetention == 0 && settings.StorageCap == 0 {
		return Dropped{}, nil
	}
	snapshot, err := a.Sessions(ctx, nil)
	if err != nil {
		return Dropped{}, err
	}
	for _, problem := range snapshot.Problems {
		if !errors.As(problem, new(*catalog.AgentProblem)) {
			return Dropped{}, fmt.Errorf("retention drops nothing while a pin may be unreadable: %w", problem)
		}
	}
	// An id that is in two folders has one saved copy, so it counts once.
	var list []*sessions.Session
	var totalBytes int64
	seen := map[string]bool{}
	for _, s := range sessions.Alterable(snapshot.Sessions) {
		if !seen[s.ID] {
			seen[s.ID] = true
			list = append(list, s)
			totalBytes += s.SavedBytes
		}
	}
	var dropped Dropped
	now := time.Now()
	for _, s := range slices.Backward(list) {
		if s.Pinned {
			continue
		}
		overCap := settings.StorageCap > 0 && totalBytes > int64(settings.StorageCap)
		if s.SavedBytes > 0 && (overCap || settings.TranscriptRetention.Expired(s.LastActiveAt, now)) {
			dropped.Transcripts = append(dropped.Transcripts, s)
			totalBytes -= s.SavedBytes
		}
		if s.Origin == sessions.SummaryOnly && settings.SummaryRetention.Expired(s.LastActiveAt, now) {
			dropped.Summaries = append(dropped.Summaries, s)
		}
	}
	return dropped, nil
}

// drop takes sessions out of the archive, after writing their summaries to their notes. The caller holds the lock.
func (a *App) drop(engine *mover.Engine, dropped Dropped, settings config.Config) error {
	if dropped.Empty() {
		return nil
	}
	var ids []string
	for _, s := range dropped.Sessions() {
		if err := a.noteRemains(engine, s, settings); err != nil {
			return err
		}
		if err := notes.SaveTombstone(engine.FS, a.Home, s.ID, notes.Tombstone{DeletedAt: time.Now(), Expired: true}); err != nil {
			return err
		}
		ids = append(ids, s.ID)
	}
	slog.Debug("retention drops sessions", "transcripts", len(dropped.Transcripts), "summaries", len(dropped.Summaries))
	return engine.Archiving(func(store archive.Store) error { return store.Drop(ids) })
}

// noteRemains stores what is to be listed of a session once its transcript is gone. If its summary has expired too, that is nothing.
func (a *App) noteRemains(engine *mover.Engine, s *sessions.Session, settings config.Config) error {
	about, err := a.Summary(s)
	if err != nil {
		return err
	}
	return notes.Update(engine.FS, a.Home, s.ID, func(n *notes.Notes) {
		if !s.IsLive() && settings.SummaryRetention.Expired(s.LastActiveAt, time.Now()) {
			n.Summary = nil
			n.Summarized = 0
			n.Remains = nil
			return
		}
		if n.Summarized == 0 || !s.IsLive() {
			n.Summary = &about
		}
		n.Remains = &notes.ExpiredSession{
			Title: s.Title, Dir: s.Dir, Branch: s.Facts.Branch,
			StartedAt: s.StartedAt().UTC(), LastActiveAt: s.LastActiveAt.UTC(), Cap: int64(settings.StorageCap),
		}
	})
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
func (a *App) Storage(ctx context.Context) (Storage, error) {
	snapshot, err := a.Sessions(ctx, nil)
	var storage Storage
	for _, s := range snapshot.Sessions {
		if s.SavedBytes > 0 || s.Saved {
			storage.Sessions++
			storage.Bytes += s.SavedBytes
			storage.Oldest = new(s.LastActiveAt.UTC()) // The list has the newest first.
		}
		if s.Origin == sessions.Archived {
			storage.ArchivedOnly++
		}
	}
	return storage, err
}
