package remote

import (
	"context"
	"fmt"
	"slices"

	"ccs/internal/archive"
	"ccs/internal/notes"
	"ccs/sessions"
)

// Push sends the saved sessions that changed, packs before heads. The list must be from after Pull.
// It returns the sessions that it left out because a pack is damaged here, which a save mends.
func (s *Sync) Push(ctx context.Context, list []*sessions.Session) (damaged []*sessions.Session, err error) {
	due := s.dueToSend(list)
	if s.dryRun {
		for _, session := range due {
			s.Sent = append(s.Sent, session.ID)
		}
		return nil, nil
	}
	if len(s.upToDate) > 0 {
		clear(s.upToDate)
		if err := s.saveState(); err != nil {
			return nil, err
		}
	}
	for batch := range slices.Chunk(due, batchSize) {
		s.progress(len(s.Sent), len(due))
		left, err := s.pushBatch(ctx, batch)
		if err != nil {
			return nil, err
		}
		damaged = append(damaged, left...)
	}
	return damaged, nil
}

// dueToSend lists the sessions that changed since their last sync, or of which the remote has lost a file.
// It also stores the fingerprints of those that Pull left up to date, so that they are not sent back.
func (s *Sync) dueToSend(list []*sessions.Session) (due []*sessions.Session) {
	preferred := byID(list)
	for _, session := range list {
		wouldBeSaved := s.dryRun && session.IsLive() && !session.Saved
		hasSavedLines := session.SavedBytes != 0 || wouldBeSaved
		if preferred[session.ID] != session || !hasSavedLines {
			continue
		}
		lastSync := s.stateOf(session.ID)
		fingerprint := fingerprintOf(session)
		if lastActive, ok := s.upToDate[session.ID]; ok && session.LastActiveAt.UnixMilli() <= lastActive {
			lastSync.Fingerprint = fingerprint
		}
		if lastSync.HeldBackFingerprint == fingerprint {
			continue
		}
		if lastSync.Fingerprint != fingerprint || wouldBeSaved || s.needsResending(session.ID, lastSync) {
			due = append(due, session)
		}
	}
	return due
}

// needsResending reports whether the remote no longer has all of the head that matched a session.
func (s *Sync) needsResending(id string, lastSync *sessionState) bool {
	heads := s.remote.heads[id]
	if lastSync.Head == "" {
		return false
	}
	at := slices.IndexFunc(heads, func(name headName) bool { return name.hash == lastSync.Head })
	if at < 0 {
		// A newer head may have replaced it, which cannot be merged while the session runs.
		mayBeReplaced := slices.Contains(s.Waiting, id) && s.isRunning(id)
		return !mayBeReplaced
	}
	for suffix, size := range lastSync.PackSizes {
		if !s.remote.isIntact(packsDir+"/"+id+suffix, size) {
			return true
		}
	}
	return !s.remote.isIntact(heads[at].path(), heads[at].size)
}

func (s *Sync) isRunning(id string) bool { return s.engine.Home.ReadRegistry().Blocking(id) != nil }

// outgoing is a session on its way to the remote.
type outgoing struct {
	head
	name        headName
	fingerprint uint64
}

// pushBatch sends the sessions' packs and then their heads, and erases what those replace. It returns the sessions with a damaged pack.
func (s *Sync) pushBatch(ctx context.Context, list []*sessions.Session) (damaged []*sessions.Session, err error) {
	var all []*outgoing
	var packs []string
	for _, session := range list {
		out, err := s.prepare(ctx, session)
		if err != nil {
			return nil, err
		}
		if out == nil {
			continue
		}
		if unsent, whole := s.unsentPacks(out.Manifest); whole {
			all = append(all, out)
			packs = append(packs, unsent...)
		} else {
			damaged = append(damaged, session)
		}
	}
	if err := s.upload(ctx, s.engine.Home.Path(archive.PacksDir), packsDir, packs); err != nil {
		return nil, err
	}

	files := map[string][]byte{}
	for _, out := range all {
		name, data := out.encode()
		out.name = name
		files[name.String()] = data
	}
	if err := s.send(ctx, headsDir, files); err != nil {
		return nil, err
	}
	for _, out := range all {
		id := out.name.id
		lastSync := s.stateToUpdate(id)
		lastSync.MergedHeads = union(lastSync.MergedHeads, []string{out.name.hash})
		lastSync.Fingerprint = out.fingerprint
		lastSync.Epoch = out.Manifest.Epoch
		lastSync.Overrides = out.Overrides
		lastSync.HeldBackFingerprint = 0
		lastSync.setHead(out.name, out.head)
		s.remote.heads[id] = append(s.remote.heads[id], out.name)
		s.Sent = append(s.Sent, id)
	}
	if err := s.saveState(); err != nil {
		return nil, err
	}
	return damaged, s.clearOutdated(ctx, all)
}

// prepare builds the head to send for a session. It returns nil for a session that is not to be sent now.
func (s *Sync) prepare(ctx context.Context, session *sessions.Session) (*outgoing, error) {
	manifest, err := s.engine.Archive().Load(session.ID)
	if err != nil {
		s.Problems = append(s.Problems, err)
	}
	lastSync := s.stateOf(session.ID)
	// After a change of epoch the session may lack lines of the heads that it would name as its ancestors.
	mayHaveLostLines := manifest != nil && len(lastSync.MergedHeads) > 0 && lastSync.Epoch != manifest.Epoch
	if manifest == nil || mayHaveLostLines {
		s.unfinished = true
		return nil, nil
	}
	overrides, held, err := s.checkPurges(ctx, session, manifest)
	if err != nil || held {
		return nil, err
	}
	sessionNotes, err := notes.Load(s.engine.Home, session.ID)
	if err != nil {
		sessionNotes = notes.Notes{}
		s.Problems = append(s.Problems, fmt.Errorf("%q was sent without its tags and summary: %w", session.Title, err))
	}
	manifest.ForgetLiveFiles()
	sessionNotes.Remains = nil
	if s.scrubs != nil {
		sessionNotes, _ = scrubNotes(sessionNotes, s.scrubs.matcher)
	}
	newHead := head{Manifest: manifest, Notes: sessionNotes.Portable(), Ancestors: lastSync.MergedHeads, Overrides: overrides}
	newHead.Machine = machineName()
	return &outgoing{head: newHead, fingerprint: fingerprintOf(session)}, nil
}

// unsentPacks lists the packs that the remote lacks, and reports whether each is whole here.
func (s *Sync) unsentPacks(manifest *archive.Manifest) (unsent []string, whole bool) {
	for _, pack := range wholePacks(manifest) {
		if s.remote.isIntact(packPath(pack), pack.Size()) && !s.afresh {
			continue
		}
		if !pack.IsAt(s.engine.Archive().PackPath(pack.Name)) {
			return nil, false
		}
		unsent = append(unsent, pack.Name)
	}
	return unsent, true
}
