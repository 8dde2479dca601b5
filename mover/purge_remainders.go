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

// Remainder is a place that holds, or may hold, something that a purge or a scrub was to erase, and that stays.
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
	list = append(list, remainingLinkTargets(log, erasure)...)
	for _, name := range e.Home.InsightsReports() {
		list = append(list, Remainder{Path: e.Home.Path(name), Reason: "is a report of /insights on many sessions, and may quote it"})
	}
	for _, reserved := range e.reservations() {
		if slices.Contains(reserved.files, claude.HistoryFile) {
			reason := fmt.Sprintf("has a hidden copy of history.jsonl until the interrupted change %s is settled", reserved.name)
			list = append(list, Remainder{Path: e.Home.Dir, Reason: reason})
		}
	}
	return list
}

// remainingInBackups finds the backups that a purge cannot read, and so cannot erase from.
func (e *Engine) remainingInBackups(log backup.Log, erasure Erasure) (list []Remainder) {
	store := e.Backups()
	purged := erasure.sessionSet()
	for _, damaged := range log.Damaged {
		if !slices.Contains(erasure.Backups, damaged.ID) {
			reason := "is a backup that cannot be read, and may hold the text"
			list = append(list, Remainder{Path: store.Folder(damaged.ID), Reason: reason})
		}
	}
	for _, change := range log.Changes {
		if slices.Contains(erasure.Backups, change.ID) || holdsOnly(change.Manifest, purged) {
			continue
		}
		if err := store.EachEdit(change.ID, func(backup.HistoryEdit) error { return nil }); err != nil {
			reason := "is a backup whose lines of prompt history cannot be read, and may hold the prompts"
			list = append(list, Remainder{Path: store.Folder(change.ID), Reason: reason})
		}
	}
	return list
}

// remainingShared finds the plans and pastes that another session has too: first the live files, then those in backups.
func (e *Engine) remainingShared(log backup.Log, erasure Erasure) (list []Remainder) {
	const reason = "stays, because another session has it too"
	purged := erasure.sessionSet()
	isPurged := func(id string) bool { return purged[id] }
	usedByPurged := map[string]bool{}
	for _, change := range log.Changes {
		for _, f := range change.Files {
			if !claude.MayBeShared(f.Source) || usedByPurged[f.Source] || !slices.ContainsFunc(f.Owners(), isPurged) {
				continue
			}
			usedByPurged[f.Source] = true
			if disk.Exists(e.Home.Path(f.Source)) {
				list = append(list, Remainder{Path: e.Home.Path(f.Source), Reason: reason})
			}
		}
	}
	for _, change := range log.Changes {
		for _, f := range change.Files {
			if !usedByPurged[f.Source] || slices.Contains(erasure.Backups, change.ID) {
				continue
			}
			if otherOwners := slices.DeleteFunc(f.Owners(), isPurged); len(otherOwners) > 0 {
				list = append(list, Remainder{Path: e.Backups().Original(change.ID, f.Source), Reason: reason})
			}
		}
	}
	return list
}

// remainingLinkTargets finds the files that the sessions' transcripts were symlinks to. They are the user's own, so they stay.
func remainingLinkTargets(log backup.Log, erasure Erasure) (list []Remainder) {
	purged := erasure.sessionSet()
	for _, change := range log.Changes {
		for _, f := range change.Files {
			if !purged[f.Session] || f.Before == nil || f.Before.ReadFrom == "" {
				continue
			}
			target := Remainder{Path: f.Before.ReadFrom, Reason: "stays, because the session's file was only a symlink to it"}
			if disk.Exists(target.Path) && !slices.Contains(list, target) {
				list = append(list, target)
			}
		}
	}
	return list
}

// remainingMentions finds .claude.json and the copies of it that mention one of the sessions' ids.
func (e *Engine) remainingMentions(log backup.Log, erasure Erasure) (list []Remainder) {
	paths := []string{e.Home.StateFile()}
	copies, _ := os.ReadDir(e.Home.Path("backups"))
	for _, child := range copies {
		if strings.HasPrefix(child.Name(), backup.StateFile) {
			paths = append(paths, e.Home.Path("backups", child.Name()))
		}
	}
	purged := erasure.sessionSet()
	for _, change := range log.Changes {
		if len(change.Projects) > 0 && !slices.Contains(erasure.Backups, change.ID) && !holdsOnly(change.Manifest, purged) {
			paths = append(paths, e.Backups().Original(change.ID, backup.StateFile))
		}
	}
	for _, path := range paths {
		state, _ := disk.ReadSmall(path, maxStateSize)
		if slices.ContainsFunc(erasure.Sessions, func(id string) bool { return bytes.Contains(state, []byte(id)) }) {
			list = append(list, Remainder{Path: path, Reason: "holds Claude Code's own state, which still has the session's id"})
		}
	}
	return list
}
