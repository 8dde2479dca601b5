package mover

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/sessions"
)

// Erasure is what a purge erases for good.
type Erasure struct {
	// Sessions are erased from every backup, which stays undoable for its other sessions.
	Sessions []string `json:"sessions"`
	Backups  []string `json:"backups"`
}

func parseErasure(pending string) (erasure Erasure, ok bool) {
	return erasure, pending != "" && json.Unmarshal([]byte(pending), &erasure) == nil
}

// Erase cannot be rolled back, so it records its intent first: after a failure or a crash, nothing
// has been erased, or the next start erases the rest. Call it while Locked.
func (e *Engine) Erase(ctx context.Context, erasure Erasure) error {
	intent, err := json.Marshal(erasure)
	if err != nil {
		return err
	}
	if err := disk.WriteFile(e.FS, e.Home.Path(pendingFile), intent); err != nil {
		return err
	}
	return e.erase(ctx, erasure)
}

func (e *Engine) erase(ctx context.Context, erasure Erasure) error {
	ctx, store := context.WithoutCancel(ctx), e.Backups()
	gone := map[string]bool{}
	for _, id := range erasure.Sessions {
		gone[id] = true
	}
	ids, err := store.IDs()
	if err != nil {
		return err
	}
	for _, id := range slices.Backward(ids) {
		m, err := store.Load(id)
		switch {
		case slices.Contains(erasure.Backups, id), disk.IsMissing(err):
			err = store.Remove(id)
		case len(gone) == 0:
			err = nil
		case err == nil:
			err = e.eraseFrom(ctx, m, gone)
		}
		if err != nil {
			return err
		}
	}
	// A crash in the middle of writing a session's notes leaves a hidden copy of them.
	children, _ := os.ReadDir(e.Home.Path(notes.Dir))
	for _, child := range children {
		if strings.HasPrefix(child.Name(), ".") && strings.Contains(child.Name(), ".json") {
			if err := disk.Discard(e.FS, e.Home.Path(notes.Dir, child.Name())); err != nil {
				return err
			}
		}
	}
	for id := range gone {
		if t := notes.LoadTombstone(e.Home, id); t.Version > 0 && !t.Purged {
			t.Purged = true
			if err := disk.WriteFile(e.FS, e.Home.Path(notes.TombstoneFile(id)), []byte(t.Encode())); err != nil {
				return err
			}
		}
	}
	return e.conclude(&dirSet{}, nil, func() error { return nil })
}

// eraseFrom saves the manifest last, so a second try finds what is left to do.
func (e *Engine) eraseFrom(ctx context.Context, m *backup.Manifest, gone map[string]bool) error {
	store, before := e.Backups(), len(m.Sessions)
	m.Sessions = slices.DeleteFunc(m.Sessions, func(s backup.Session) bool { return gone[s.ID] })
	ownFile := func(f *backup.File) bool { return !f.Shared && !gone[f.Session] }
	if before > 0 && len(m.Sessions) == 0 && !slices.ContainsFunc(m.Files, ownFile) {
		return store.Remove(m.ID)
	}
	var changed dirSet
	altered := len(m.Sessions) < before
	for _, f := range m.Files {
		var err error
		switch original := store.Original(m.ID, f.Source); {
		case f.Source == sessions.HistoryFile:
			recorded := f.Before.SHA256
			err = e.eraseHistory(ctx, original, f.Before, gone)
			altered = altered || f.Before.SHA256 != recorded
			changed.add(original)
		case gone[f.Session] && f.Source != "":
			err = disk.Discard(e.FS, original)
			changed.add(original)
		}
		if err != nil {
			return err
		}
	}
	if err := errors.Join(changed.sync(e), e.eraseEdits(m.ID, gone)); err != nil || !altered {
		return err
	}
	m.Files = slices.DeleteFunc(m.Files, func(f *backup.File) bool { return gone[f.Session] })
	m.Trees = slices.DeleteFunc(m.Trees, func(t backup.Tree) bool { return gone[t.Session] })
	m.Appends = slices.DeleteFunc(m.Appends, func(a backup.Append) bool { return gone[a.Session] })
	m.EmptiedDirs = slices.DeleteFunc(m.EmptiedDirs, func(dir string) bool {
		return slices.ContainsFunc(sessions.Parts(dir), func(part string) bool { return gone[part] })
	})
	return store.Save(m)
}

func (e *Engine) eraseEdits(id string, gone map[string]bool) error {
	edits, err := e.Backups().LoadEdits(id)
	before := len(edits)
	edits = slices.DeleteFunc(edits, func(edit backup.HistoryEdit) bool {
		return gone[sessions.ParseHistoryLine(string(edit.Before)).SessionID] || gone[sessions.ParseHistoryLine(string(edit.After)).SessionID]
	})
	if err != nil || len(edits) == before {
		return err
	}
	return e.Backups().SaveEdits(id, edits)
}

// eraseHistory rewrites a backup's copy of history.jsonl, and updates its description.
func (e *Engine) eraseHistory(ctx context.Context, name string, content *backup.Content, gone map[string]bool) error {
	f, err := e.FS.Open(name)
	if disk.IsMissing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	rewrite := historyRewrite{rules: []historyRule{dropping(gone)}}
	write := func(o *output) error { return rewrite.write(o, f) }
	digest := backup.NewDigest()
	trial := &output{Writer: bufio.NewWriter(digest), ctx: ctx}
	err = errors.Join(write(trial), trial.Flush())
	content.SHA256, content.Size, content.Lines = digest.Sum(), digest.Size, digest.Lines
	if err != nil || rewrite.edits == nil {
		return errors.Join(err, f.Close())
	}
	staged := filepath.Join(filepath.Dir(name), ".history.new")
	if err = disk.Discard(e.FS, staged); err == nil {
		err = (&transaction{Engine: e}).writeVerified(ctx, staged, content, write)
	}
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	return e.FS.Rename(staged, name)
}
