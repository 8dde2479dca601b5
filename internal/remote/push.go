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
	if len(s.settled) > 0 {
		clear(s.settled)
		if err := s.saveState(); err != nil {
			return nil, err
		}
	}
	for some := range slices.Chunk(due, batch) {
		s.progress(len(s.Sent), len(due))
		left, err := s.push(ctx, some)
		if err != nil {
			return nil, err
		}
		damaged = append(damaged, left...)
	}
	return damaged, nil
}

func (s *Sync) dueToSend(list []*sessions.Session) (due []*sessions.Session) {
	here := byID(list)
	for _, session := range list {
		wouldBeSaved := s.dryRun && session.IsLive() && !session.Saved
		if here[session.ID] != session || session.Empty() || session.SavedBytes == 0 && !wouldBeSaved {
			continue
		}
		r := s.record(session.ID)
		mark := markOf(session)
		if lastActive, ok := s.settled[session.ID]; ok && session.LastActiveAt.UnixMilli() <= lastActive {
			r.Mark = mark
		}
		if r.HeldBack != mark && (r.Mark != mark || wouldBeSaved || s.isBroken(session.ID, r)) {
			due = append(due, session)
		}
	}
	return due
}

// isBroken reports whether the remote no longer has all of the head that matched a session.
func (s *Sync) isBroken(id string, r *record) bool {
	heads := s.remote.heads[id]
	if r.Head == "" {
		return false
	}
	at := slices.IndexFunc(heads, func(name headName) bool { return name.hash == r.Head })
	if at < 0 {
		// A head that is waiting here may well have taken its place.
		return !slices.Contains(s.Waiting, id) || !s.isRunning(id)
	}
	for suffix, size := range r.Packs {
		if !s.remote.isSound(packsDir+"/"+id+suffix, size) {
			return true
		}
	}
	return !s.remote.isSound(heads[at].path(), heads[at].size)
}

func (s *Sync) isRunning(id string) bool { return s.engine.Home.ReadRegistry().Blocking(id) != nil }

// outgoing is a session on its way to the remote.
type outgoing struct {
	head
	name headName
	mark uint64
}

func (s *Sync) push(ctx context.Context, list []*sessions.Session) (damaged []*sessions.Session, err error) {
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
		out.name, files[name.String()] = name, data
	}
	if err := s.send(ctx, headsDir, files); err != nil {
		return nil, err
	}
	for _, out := range all {
		id := out.name.id
		r := s.storedRecord(id)
		r.Covers, r.Mark, r.Epoch = union(r.Covers, []string{out.name.hash}), out.mark, out.Manifest.Epoch
		r.Overrides, r.HeldBack = out.Overrides, 0
		r.match(out.name, out.head)
		s.remote.heads[id] = append(s.remote.heads[id], out.name)
		s.Sent = append(s.Sent, id)
	}
	if err := s.saveState(); err != nil {
		return nil, err
	}
	return damaged, s.clearOutdated(ctx, all)
}

// prepare returns nil for a session that is not to be sent now.
func (s *Sync) prepare(ctx context.Context, session *sessions.Session) (*outgoing, error) {
	m, err := s.engine.Archive().Load(session.ID)
	if err != nil {
		s.Problems = append(s.Problems, err)
	}
	r := s.record(session.ID)
	if m == nil || len(r.Covers) > 0 && r.Epoch != m.Epoch {
		s.unfinished = true
		return nil, nil
	}
	overrides, held, err := s.weighPurges(ctx, session, m)
	if err != nil || held {
		return nil, err
	}
	n, err := notes.Load(s.engine.Home, session.ID)
	if err != nil {
		n = notes.Notes{}
		s.Problems = append(s.Problems, fmt.Errorf("%q was sent without its tags and summary: %w", session.Title, err))
	}
	m.ForgetLiveFiles()
	n.Remains = nil
	return &outgoing{head: head{Manifest: m, Notes: n.Portable(), Covers: r.Covers, Overrides: overrides}, mark: markOf(session)}, nil
}

// unsentPacks lists the packs that the remote lacks, and reports whether each is whole here.
func (s *Sync) unsentPacks(m *archive.Manifest) (unsent []string, whole bool) {
	for _, pack := range wholePacks(m) {
		if s.remote.isSound(packPath(pack), pack.Size()) && !s.afresh {
			continue
		}
		if !pack.IsAt(s.engine.Archive().PackPath(pack.Name)) {
			return nil, false
		}
		unsent = append(unsent, pack.Name)
	}
	return unsent, true
}
