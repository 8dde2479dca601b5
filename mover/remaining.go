package mover

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// Remainder is a place that holds, or may hold, something of a purged session, and that the purge cannot erase.
type Remainder struct {
	Path string `json:"path"`
	// Reason completes a sentence that starts with the path.
	Reason string `json:"reason"`
}

// Remaining lists what an erasure will leave of its sessions.
func (e *Engine) Remaining(log backup.Log, erasure Erasure) []Remainder {
	if len(erasure.Sessions) == 0 {
		return nil
	}
	list := slices.Concat(e.remainingInBackups(log, erasure), e.remainingShared(log, erasure), e.remainingMentions(log, erasure))
	for _, name := range e.Home.InsightsReports() {
		list = append(list, Remainder{Path: e.Home.Path(name), Reason: "is a report of /insights on many sessions, and may quote it"})
	}
	for _, h := range e.holds() {
		if slices.Contains(h.files, claude.HistoryFile) {
			reason := fmt.Sprintf("has a hidden copy of history.jsonl until the interrupted change %s is settled", h.name)
			list = append(list, Remainder{Path: e.Home.Dir, Reason: reason})
		}
	}
	return list
}

func (e *Engine) remainingInBackups(log backup.Log, erasure Erasure) (list []Remainder) {
	store, gone := e.Backups(), erasure.gone()
	for _, damaged := range log.Damaged {
		if !slices.Contains(erasure.Backups, damaged.ID) {
			list = append(list, Remainder{Path: store.Folder(damaged.ID), Reason: "is a backup that cannot be read, and may hold the text"})
		}
	}
	for _, change := range log.Changes {
		if slices.Contains(erasure.Backups, change.ID) || holdsOnly(change.Manifest, gone) {
			continue
		}
		if store.EachEdit(change.ID, func(backup.HistoryEdit) error { return nil }) != nil {
			reason := "is a backup whose lines of prompt history cannot be read, and may hold the prompts"
			list = append(list, Remainder{Path: store.Folder(change.ID), Reason: reason})
		}
	}
	return list
}

// remainingShared finds the plans and pastes that another session, live or deleted, has too.
func (e *Engine) remainingShared(log backup.Log, erasure Erasure) (list []Remainder) {
	const reason = "stays, because another session has it too"
	gone, theirs := erasure.gone(), map[string]bool{}
	isGone := func(id string) bool { return gone[id] }
	for _, change := range log.Changes {
		for _, f := range change.Files {
			if !claude.MayBeShared(f.Source) || theirs[f.Source] || !slices.ContainsFunc(f.Owners(), isGone) {
				continue
			}
			theirs[f.Source] = true
			if disk.Exists(e.Home.Path(f.Source)) {
				list = append(list, Remainder{Path: e.Home.Path(f.Source), Reason: reason})
			}
		}
	}
	for _, change := range log.Changes {
		for _, f := range change.Files {
			if theirs[f.Source] && len(slices.DeleteFunc(f.Owners(), isGone)) > 0 && !slices.Contains(erasure.Backups, change.ID) {
				list = append(list, Remainder{Path: e.Backups().Original(change.ID, f.Source), Reason: reason})
			}
		}
	}
	return list
}

// remainingMentions finds the client's own state, and the copies of that, where they have a session's id.
func (e *Engine) remainingMentions(log backup.Log, erasure Erasure) (list []Remainder) {
	paths := []string{e.Home.StateFile()}
	copies, _ := os.ReadDir(e.Home.Path("backups"))
	for _, child := range copies {
		if strings.HasPrefix(child.Name(), backup.StateFile) {
			paths = append(paths, e.Home.Path("backups", child.Name()))
		}
	}
	gone := erasure.gone()
	for _, change := range log.Changes {
		if len(change.Projects) > 0 && !slices.Contains(erasure.Backups, change.ID) && !holdsOnly(change.Manifest, gone) {
			paths = append(paths, e.Backups().Original(change.ID, backup.StateFile))
		}
	}
	for _, path := range paths {
		state, _ := disk.ReadSmall(path, largestState)
		if slices.ContainsFunc(erasure.Sessions, func(id string) bool { return bytes.Contains(state, []byte(id)) }) {
			list = append(list, Remainder{Path: path, Reason: "holds Claude Code's own state, which still has the session's id"})
		}
	}
	return list
}
