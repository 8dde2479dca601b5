package mover

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// Pending returns the id of a change that is under way or was interrupted.
func (e *Engine) Pending() string { return readMarker(e.Home.Path(pendingFile)) }

// maxMarkerSize is generous, because the marker of a purge lists all its sessions.
const maxMarkerSize = 64 << 20

// readMarker returns the content of pendingFile or of a postponed marker, or nothing if it cannot be read.
func readMarker(path string) string {
	content, _ := disk.ReadSmall(path, maxMarkerSize)
	return string(content)
}

// Interrupted names a change that is pending or postponed, and that no process is making.
// The name is the id of its backup, "purge" or "archive".
func (e *Engine) Interrupted(ctx context.Context) string {
	if e.Pending() == "" && e.postponedMarkers() == nil {
		return ""
	}
	unlock, err := disk.Lock(ctx, e.Home.Path(lockFile), 0)
	if err != nil {
		return ""
	}
	defer unlock()
	marker := e.Pending()
	if postponed := e.postponedMarkers(); marker == "" && postponed != nil {
		marker = readMarker(postponed[0])
	}
	if _, ok := parseErasure(marker); ok {
		return purgeName
	}
	if strings.HasPrefix(marker, archiveMarker) {
		return archiveMarker
	}
	return marker
}

// Settle finishes or rolls back the changes that were interrupted. It returns the id of the first, or nothing if there was none.
// It leaves alone a change that another process is still making.
func (e *Engine) Settle(ctx context.Context) (id string, err error) {
	id = e.Interrupted(ctx)
	if id == "" {
		return "", nil
	}
	impatient := *e
	impatient.LockTimeout = 0
	failures, err := impatient.lockAndSettle(ctx, func() error { return nil })
	var locked *disk.LockedError
	if errors.As(err, &locked) {
		return "", nil
	}
	return id, errors.Join(append(failures, err)...)
}

// settleAll tries to settle the pending change, and then each postponed one. causes says why some are
// still postponed. err is set only if a change could not even be postponed.
func (e *Engine) settleAll(ctx context.Context) (causes []error, err error) {
	settleOrPostpone := func() error {
		marker := e.Pending()
		cause := e.settlePending(ctx)
		if cause == nil {
			return nil
		}
		causes = append(causes, cause)
		if err := e.postpone(marker); err != nil {
			return errors.Join(cause, err)
		}
		return nil
	}
	postponed := e.postponedMarkers()
	if err := settleOrPostpone(); err != nil {
		return causes, err
	}
	for _, path := range postponed {
		if err := e.renameMarker(path, e.Home.Path(pendingFile)); err != nil {
			return causes, err
		}
		if err := settleOrPostpone(); err != nil {
			return causes, err
		}
	}
	return causes, nil
}

// settlePending finishes or rolls back the work that pendingFile names.
func (e *Engine) settlePending(ctx context.Context) error {
	marker := e.Pending()
	if strings.HasPrefix(marker, archiveMarker) {
		slog.Debug("sweeping up after an interrupted write to the archive")
		return e.sweepArchive()
	}
	if erasure, ok := parseErasure(marker); ok {
		slog.Debug("finishing an interrupted purge", "sessions", len(erasure.Sessions), "backups", len(erasure.Backups))
		return e.erase(ctx, erasure)
	}
	if !claude.IsName(marker) {
		return nil
	}
	if err := e.settleChange(ctx, marker); err != nil {
		return fmt.Errorf("the interrupted change %s cannot be settled yet: %w", marker, err)
	}
	return nil
}

// settleChange cleans up after an interrupted change that was done, and rolls back any other.
func (e *Engine) settleChange(ctx context.Context, id string) error {
	m, err := e.Backups().Load(id)
	if disk.IsMissing(err) {
		// The change stopped before it saved its manifest, so it has touched nothing.
		m = &backup.Manifest{ID: id, State: backup.Planned}
	} else if err != nil {
		return err
	}
	slog.Debug("settling an interrupted change", "change", id, "state", m.State)
	engine := e.withTempDirOf(m)
	switch m.State {
	case backup.Done:
		return engine.cleanUp(m)
	case backup.Staged:
		return engine.settleStaged(ctx, m)
	default:
		return engine.rollBack(ctx, m)
	}
}

// settleStaged rolls back a change that may have published files. If it cannot, it at least rolls back the shared files.
func (e *Engine) settleStaged(ctx context.Context, m *backup.Manifest) error {
	err := e.checkStopped(rewrittenSessions(m))
	if err == nil {
		err = e.lockAndRollBack(ctx, m)
	}
	if err == nil {
		return nil
	}
	sharedErr := e.rollBackShared(ctx, m)
	return errors.Join(err, sharedErr)
}

// clearPending durably removes the marker of the work under way. It is the last step of all such work.
func (e *Engine) clearPending() error {
	if err := disk.RemoveIfExists(e.FS, e.Home.Path(pendingFile)); err != nil {
		return err
	}
	return e.FS.SyncDir(e.Home.Path(claude.OwnDir))
}
