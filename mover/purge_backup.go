package mover

import (
	"bufio"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"syscall"

	"ccs/backup"
	"ccs/internal/anypath"
	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// holdsOnly reports whether a backup has nothing to keep once some sessions are gone.
func holdsOnly(m *backup.Manifest, gone map[string]bool) bool {
	return len(m.Sessions) > 0 &&
		!slices.ContainsFunc(m.Sessions, func(s backup.Session) bool { return !gone[s.ID] }) &&
		!slices.ContainsFunc(m.Files, func(f *backup.File) bool { return !f.Shared && !gone[f.Session] })
}

// eraseFrom takes sessions out of one backup. It saves the manifest last, so a second try finds what is left to do.
func (e *Engine) eraseFrom(ctx context.Context, m *backup.Manifest, gone map[string]bool) error {
	store, before := e.Backups(), len(m.Sessions)
	m.Sessions = slices.DeleteFunc(m.Sessions, func(s backup.Session) bool { return gone[s.ID] })
	var changed dirSet
	altered := len(m.Sessions) < before
	for _, f := range m.Files {
		// A plan or a paste passes to a session that has it too.
		if heirs := slices.DeleteFunc(f.Owners(), func(id string) bool { return gone[id] }); len(heirs) > 0 {
			f.Session, f.AlsoOf = heirs[0], heirs[1:]
		}
		var err error
		original := store.Original(m.ID, f.Source)
		switch {
		case f.Source == claude.HistoryFile && !f.EditsOnly && f.Before != nil:
			recorded := f.Before.SHA256
			err = e.eraseFromHistoryCopy(ctx, original, f, gone)
			altered = altered || f.Before.SHA256 != recorded || f.EditsOnly
			changed.add(original)
		case gone[f.Session] && f.Source != "":
			err = disk.Discard(e.FS, original)
			changed.add(original)
		}
		if err != nil {
			return err
		}
	}
	if err := errors.Join(changed.sync(e), e.eraseEdits(m.ID, gone)); err != nil {
		return err
	}
	editsBytes := disk.StampOf(store.EditsFile(m.ID)).Size
	if !altered && editsBytes == m.EditsBytes {
		return nil
	}
	m.Version, m.EditsBytes = backup.Version, editsBytes
	m.Files = slices.DeleteFunc(m.Files, func(f *backup.File) bool { return gone[f.Session] })
	m.Trees = slices.DeleteFunc(m.Trees, func(t backup.Tree) bool { return gone[t.Session] })
	m.Appends = slices.DeleteFunc(m.Appends, func(a backup.Append) bool { return gone[a.Session] })
	for _, dirs := range []*[]string{&m.EmptiedDirs, &m.CreatedDirs} {
		*dirs = slices.DeleteFunc(*dirs, func(dir string) bool {
			return slices.ContainsFunc(anypath.Parts(dir), func(part string) bool { return gone[part] })
		})
	}
	return store.Save(m)
}

// eraseEdits takes the sessions' lines out of a backup's history edits. Edits that are damaged stay, and Remaining names them.
func (e *Engine) eraseEdits(id string, gone map[string]bool) error {
	store, found := e.Backups(), false
	err := store.EachEdit(id, func(edit backup.HistoryEdit) error {
		found = found || gone[edit.SessionID()]
		return nil
	})
	if errors.Is(err, backup.ErrDamagedEdits) {
		return nil
	}
	if err == nil && found {
		err = store.WriteEdits(id, func(record func(backup.HistoryEdit) error) error {
			return store.EachEdit(id, func(edit backup.HistoryEdit) error {
				if gone[edit.SessionID()] {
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
func (e *Engine) eraseFromHistoryCopy(ctx context.Context, name string, file *backup.File, gone map[string]bool) error {
	staged := filepath.Join(filepath.Dir(name), ".history.new")
	if err := disk.Discard(e.FS, staged); err != nil {
		return err
	}
	differs, err := e.stageHistoryCopy(ctx, name, staged, file.Before, gone)
	switch {
	case disk.IsMissing(err), errors.Is(err, syscall.ENOSPC):
		file.EditsOnly = true
		return errors.Join(disk.Discard(e.FS, staged), disk.Discard(e.FS, name))
	case err != nil || !differs:
		return err
	}
	return e.FS.Rename(staged, name)
}

func (e *Engine) stageHistoryCopy(ctx context.Context, name, staged string, content *backup.Content, gone map[string]bool) (bool, error) {
	f, err := e.FS.Open(name)
	if err != nil {
		return false, err
	}
	defer f.Close()
	rewrite := historyRewrite{rules: []historyRule{dropping(gone)}}
	write := func(o *output) error { return rewrite.write(o, f, func(backup.HistoryEdit) error { return nil }) }
	digest := backup.NewDigest()
	trial := &output{Writer: bufio.NewWriter(digest), ctx: ctx}
	if err := errors.Join(write(trial), trial.Flush()); err != nil {
		return false, err
	}
	content.SHA256, content.Size, content.Lines = digest.Sum(), digest.Size, digest.Lines
	if digest.Size == f.Size() {
		return false, nil
	}
	return true, (&transaction{Engine: e}).writeVerified(ctx, staged, content, write)
}
