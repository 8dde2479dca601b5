package remote

import (
	"cmp"
	"fmt"
	"time"

	"ccs/internal/notes"
)

// mergeNotes merges the arrival's notes into those of the session id, and reports whether the local ones added nothing.
func (m *merge) mergeNotes(incoming arrival, id string, fastForward bool) (equalsRemote bool) {
	remote := incoming.Notes
	lastSync := m.stateOf(id)
	senderSawLastSync := fastForward || incoming.descendsFrom(lastSync.Head)
	err := m.notes.Update(id, func(local *notes.Notes) {
		mergeLabels(local, remote, lastSync.LabelledAt, senderSawLastSync)
		if remote.Summary != nil && remote.Summarized > local.Summarized {
			local.Summary, local.Summarized = remote.Summary, remote.Summarized
		}
		if m.localSessions[id] == nil {
			local.Machine = cmp.Or(local.Machine, incoming.sourceOf(id))
		}
		local.Repo = cmp.Or(local.Repo, remote.Repo)
		local.Branch = cmp.Or(local.Branch, remote.Branch)
		equalsRemote = local.LabelledAt.Equal(remote.LabelledAt) && local.Summarized <= remote.Summarized
	})
	if err != nil {
		m.Problems = append(m.Problems, fmt.Errorf("the tags and the summary of %q were not received: %w", incoming.Manifest.Title, err))
	}
	return equalsRemote
}

// mergeLabels gives local the tags and the pin of the side that changed them since the last sync, or of both if both did.
// lastSyncMicros is what LabelledAt was at that sync.
func mergeLabels(local *notes.Notes, remote notes.Notes, lastSyncMicros int64, senderSawLastSync bool) {
	localMicros := local.LabelledAt.UnixMicro()
	remoteMicros := remote.LabelledAt.UnixMicro()
	remoteIsNew := remoteMicros != lastSyncMicros && !remote.LabelledAt.Equal(local.LabelledAt)
	onlyRemoteChanged := remoteIsNew && localMicros == lastSyncMicros && senderSawLastSync
	switch {
	case remote.LabelledAt.IsZero():
		// The remote side was never labelled.
	case local.LabelledAt.IsZero() || onlyRemoteChanged:
		local.Tags = remote.Tags
		local.Pinned = remote.Pinned
		local.LabelledAt = remote.LabelledAt
	case remoteIsNew:
		local.Tags = union(local.Tags, remote.Tags)
		local.Pinned = local.Pinned || remote.Pinned
		// Both machines work out the same time, and so end up with the same notes.
		local.LabelledAt = time.UnixMicro(max(localMicros, remoteMicros) + 1).UTC()
	}
}
