package mover

import (
	"bufio"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"syscall"

	"ccs/backup"
	"ccs/internal/anypath"
	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// holdsOnly reports whether a backup has nothing but the purged sessions and shared files.
func holdsOnly(m *backup.Manifest, purged map[string]bool) bool {
	hasOtherSession := slices.ContainsFunc(m.Sessions, func(s backup.Session) bool { return !purged[s.ID] })
	hasOtherFile := slices.ContainsFunc(m.Files, func(f *backup.File) bool { return !f.Shared && !purged[f.Session] })
	return len(m.Sessions) > 0 && !hasOtherSession && !hasOtherFile
}

// eraseFrom takes sessions out of one backup. It saves the manifest last, so a second try finds what is left to do.
func (e *Engine) eraseFrom(ctx context.Context, m *backup.Manifest, purged map[string]bool) error {
	store := e.Backups()
	manifestChanged := slices.ContainsFunc(m.Sessions, func(s backup.Session) bool { return purged[s.ID] })
	var changed dirSet
	for _, f := range m.Files {
		// A plan or a paste passes to the other sessions that have it too.
		owners := slices.DeleteFunc(f.Owners(), func(id string) bool { return purged[id] })
		if len(owners) > 0 {
			f.Session = owners[0]
			f.AlsoOf = owners[1:]
		}
		original := store.Original(m.ID, f.Source)
		isHistoryCopy := f.Source == claude.HistoryFile && !f.EditsOnly && f.Before != nil
		switch {
		case isHistoryCopy:
			oldHash := f.Before.SHA256
			if err := e.eraseFromHistoryCopy(ctx, original, f, purged); err != nil {
				return err
			}
			manifestChanged = manifestChanged || f.Before.SHA256 != oldHash || f.EditsOnly
			changed.add(original)
		case purged[f.Session] && f.Source != "":
			if err := disk.RemoveIfExists(e.FS, original); err != nil {
				return err
			}
			changed.add(original)
		}
	}
	syncErr := changed.sync(e)
	editsErr := e.eraseEdits(m.ID, purged)
	if err := errors.Join(syncErr, editsErr); err != nil {
		return err
	}
	editsBytes := disk.StampOf(store.EditsFile(m.ID)).Size
	if !manifestChanged && editsBytes == m.EditsBytes {
		return nil
	}
	m.Version = backup.Version
	m.EditsBytes = editsBytes
	removeFromManifest(m, purged)
	return store.Save(m)
}

// removeFromManifest takes out every entry that belongs to one of the purged sessions.
func removeFromManifest(m *backup.Manifest, purged map[string]bool) {
	isPurgedDir := func(dir string) bool {
		return slices.ContainsFunc(anypath.Parts(dir), func(part string) bool { return purged[part] })
	}
	m.Sessions = slices.DeleteFunc(m.Sessions, func(s backup.Session) bool { return purged[s.ID] })
	m.Files = slices.DeleteFunc(m.Files, func(f *backup.File) bool { return purged[f.Session] })
	m.Trees = slices.DeleteFunc(m.Trees, func(t backup.Tree) bool { return purged[t.Session] })
	m.Appends = slices.DeleteFunc(m.Appends, func(a backup.Append) bool { return purged[a.Session] })
	m.EmptiedDirs = slices.DeleteFunc(m.EmptiedDirs, isPurgedDir)
	m.CreatedDirs = slices.DeleteFunc(m.CreatedDirs, isPurgedDir)
}

// eraseEdits takes the sessions' lines out of a backup's history edits. Edits that are damaged stay, and Remaining names them.
func (e *Engine) eraseEdits(id string, purged map[string]bool) error {
	store := e.Backups()
	found := false
	err := store.EachEdit(id, func(edit backup.HistoryEdit) error {
		found = found || purged[edit.SessionID()]
		return nil
	})
	if errors.Is(err, backup.ErrDamagedEdits) {
		return nil
	}
	if err == nil && found {
		err = store.WriteEdits(id, func(record func(backup.HistoryEdit) error) error {
			return store.EachEdit(id, func(edit backup.HistoryEdit) error {
				if purged[edit.SessionID()] {
					return nil
				}
				return record(edit)
			})
		})
	}
	if err != nil {
		return err
	}
	return store.DiscardEditsV1(id)
}

// eraseFromHistoryCopy rewrites the copy of history.jsonl that a backup of format 1 has, and updates its description.
// Where there is no room for that, the copy goes as a whole: an undo needs only the edits.
func (e *Engine) eraseFromHistoryCopy(ctx context.Context, path string, file *backup.File, purged map[string]bool) error {
	staged := filepath.Join(filepath.Dir(path), ".history.new")
	if err := disk.RemoveIfExists(e.FS, staged); err != nil {
		return err
	}
	differs, err := e.stageHistoryCopy(ctx, path, staged, file.Before, purged)
	if disk.IsMissing(err) || errors.Is(err, syscall.ENOSPC) {
		slog.Debug("dropping a backup's copy of the prompt history", "error", err)
		file.EditsOnly = true
		stagedErr := disk.RemoveIfExists(e.FS, staged)
		copyErr := disk.RemoveIfExists(e.FS, path)
		return errors.Join(stagedErr, copyErr)
	}
	if err != nil || !differs {
		return err
	}
	return e.FS.Rename(staged, path)
}

// stageHistoryCopy describes in content the file at path without the purged sessions' lines.
// If that differs from the file, it writes it to staged and returns true.
func (e *Engine) stageHistoryCopy(ctx context.Context, path, staged string, content *backup.Content, purged map[string]bool) (bool, error) {
	f, err := e.FS.Open(path)
	if err != nil {
		return false, err
	}
	defer f.Close()
	rewrite := historyRewrite{rules: []historyRule{dropSessions(purged)}}
	write := func(w *lineWriter) error {
		return rewrite.write(w, f, func(backup.HistoryEdit) error { return nil })
	}
	digest := backup.NewDigest()
	trial := &lineWriter{Writer: bufio.NewWriter(digest), ctx: ctx}
	if err := write(trial); err != nil {
		return false, err
	}
	if err := trial.Flush(); err != nil {
		return false, err
	}
	content.SHA256 = digest.Sum()
	content.Size = digest.Size
	content.Lines = digest.Lines
	if digest.Size == f.Size() {
		return false, nil
	}
	t := &transaction{Engine: e}
	if err := t.writeNew(ctx, staged, content, write); err != nil {
		return false, err
	}
	return true, t.verifyWritten(ctx)
}
