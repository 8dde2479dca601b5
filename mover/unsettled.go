package mover

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/internal/text"
	"ccs/sessions/claude"
)

// postponedPrefix starts the name that pendingFile gets while what it names cannot be settled.
// That frees pendingFile for changes to other sessions, and takes no room on a full disk.
const postponedPrefix = "unsettled-"

// postponed lists those files.
func (e *Engine) postponed() (paths []string) {
	children, _ := os.ReadDir(e.Home.Path(claude.OwnDir))
	for _, child := range children {
		if strings.HasPrefix(child.Name(), postponedPrefix) {
			paths = append(paths, e.Home.Path(claude.OwnDir, child.Name()))
		}
	}
	return paths
}

func readMark(path string) string {
	content, _ := disk.ReadSmall(path, 64<<20)
	return string(content)
}

// settleAll tries to settle the pending change and those that were postponed. It returns why some
// are still postponed, and an error if one could not even be put aside.
func (e *Engine) settleAll(ctx context.Context) (causes []error, err error) {
	settleOne := func() error {
		content := e.Pending()
		cause := e.settle(ctx)
		if cause == nil {
			return nil
		}
		causes = append(causes, cause)
		if e.Pending() == "" {
			return nil
		}
		name := e.Home.Path(claude.OwnDir, fmt.Sprintf("%s%x", postponedPrefix, text.Hash(content)))
		if err := e.renameDurably(e.Home.Path(pendingFile), name); err != nil {
			return errors.Join(cause, err)
		}
		return nil
	}
	earlier := e.postponed()
	if err := settleOne(); err != nil {
		return causes, err
	}
	for _, name := range earlier {
		if err := e.renameDurably(name, e.Home.Path(pendingFile)); err != nil {
			return causes, err
		}
		if err := settleOne(); err != nil {
			return causes, err
		}
	}
	return causes, nil
}

func (e *Engine) renameDurably(from, to string) error {
	if err := e.FS.Rename(from, to); err != nil {
		return err
	}
	return e.FS.SyncDir(e.Home.Path(claude.OwnDir))
}

// releaseShared rolls back only history.jsonl and .claude.json, which changes to other sessions need.
func (e *Engine) releaseShared(ctx context.Context, m *backup.Manifest) error {
	unlock, err := e.lockShared(ctx, m)
	defer unlock()
	if err != nil {
		return err
	}
	var changed dirSet
	if err := e.takeBackFiles(ctx, m, &changed, func(f *backup.File) bool { return f.Shared }); err != nil {
		return err
	}
	for i, f := range m.Files {
		// For a new file, the staged one is the only sign that it was never published.
		if f.Shared && f.InPlace() {
			if err := disk.Discard(e.FS, e.namesOf(m, i).staged); err != nil {
				return err
			}
		}
	}
	return nil
}

// hold is what one postponed change keeps others away from.
type hold struct {
	// name is the id of its backup, or "purge".
	name     string
	sessions []string
	files    []string
}

const purgeName = "purge"

func (e *Engine) holds() (holds []hold) {
	for _, mark := range e.postponed() {
		content := readMark(mark)
		if erasure, ok := parseErasure(content); ok {
			holds = append(holds, hold{name: purgeName, sessions: erasure.Sessions})
		} else if !strings.HasPrefix(content, archivePending) && claude.IsName(content) {
			holds = append(holds, e.holdOf(content))
		}
	}
	return holds
}

func (e *Engine) holdOf(id string) hold {
	h := hold{name: id}
	m, err := e.Backups().Load(id)
	if err != nil {
		// All that is known is the first session, which the backup is named after.
		_, subject, _ := strings.Cut(id, "-")
		h.sessions = []string{subject}
		return h
	}
	for _, s := range m.Sessions {
		h.sessions = append(h.sessions, s.ID)
	}
	for i, f := range m.Files {
		n := e.namesOf(m, i)
		if !f.Shared || slices.ContainsFunc([]string{n.retired, n.staged, n.intruder, n.withdrawn}, disk.Exists) {
			h.files = append(h.files, f.Source, f.Destination)
		}
	}
	return h
}

func (h hold) refusal(what string) error {
	return fmt.Errorf("%s is part of the interrupted change %s, which cannot be settled yet", what, h.name)
}

// Unsettled has the ids of the sessions that an interrupted change or purge is still in the middle of.
// Nothing should write their files or their saved copies.
func (e *Engine) Unsettled() map[string]bool {
	ids := map[string]bool{}
	for _, h := range e.holds() {
		for _, id := range h.sessions {
			ids[id] = true
		}
	}
	return ids
}

// NeededBackups has the ids of the backups of interrupted changes, and of earlier changes to their sessions.
func (e *Engine) NeededBackups(log backup.Log) map[string]bool {
	needed, held := map[string]bool{e.Pending(): true}, map[string]bool{}
	for _, h := range e.holds() {
		if h.name == purgeName {
			continue
		}
		needed[h.name] = true
		for _, id := range h.sessions {
			held[id] = true
		}
	}
	for _, change := range log.Changes {
		if slices.ContainsFunc(change.Sessions, func(s backup.Session) bool { return held[s.ID] }) {
			needed[change.ID] = true
		}
	}
	return needed
}

// checkSettled refuses a plan that touches what a postponed change does.
func (p *Plan) checkSettled() error {
	ids := map[string]bool{}
	for _, s := range p.Sessions {
		ids[s.ID] = true
	}
	for _, h := range p.engine.holds() {
		if h.name == purgeName && p.beforePurge {
			continue
		}
		for _, id := range h.sessions {
			if ids[id] {
				return h.refusal("the session " + id)
			}
		}
		for _, name := range h.files {
			if p.retired[name] != nil || p.published[name] != nil {
				return h.refusal(path.Base(name))
			}
		}
	}
	return nil
}
