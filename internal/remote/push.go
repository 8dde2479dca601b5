package remote

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/sessions"
)

// Push sends the saved sessions that changed, packs before heads. The list must be from after Pull.
func (s *Sync) Push(ctx context.Context, list []*sessions.Session) error {
	var due []*sessions.Session
	taken := make(map[string]bool, len(list))
	for _, session := range list {
		if taken[session.ID] || session.Empty() || session.SavedBytes == 0 && (!s.dryRun || session.Standing != sessions.Live) {
			continue
		}
		r := s.record(session.ID)
		if lastActive, ok := s.settled[session.ID]; ok && session.LastActiveAt.UnixMilli() <= lastActive {
			r.Mark = markOf(session)
		}
		if taken[session.ID] = true; r.Mark != markOf(session) || s.dryRun && !session.Saved || s.lost(session.ID, r) {
			due = append(due, session)
		}
	}
	if s.dryRun {
		for _, session := range due {
			s.Sent = append(s.Sent, session.ID)
		}
		return nil
	}
	if len(s.settled) > 0 {
		if err := s.saveState(); err != nil {
			return err
		}
	}
	for some := range slices.Chunk(due, batch) {
		s.progress(len(s.Sent), len(due))
		if err := s.push(ctx, some); err != nil {
			return err
		}
	}
	return s.mend(ctx)
}

// lost reports whether the remote no longer has a session's head, and no purge explains that.
func (s *Sync) lost(id string, r *record) bool {
	if r.Head == "" || slices.ContainsFunc(s.heads[id], func(n headName) bool { return n.hash == r.Head }) {
		return false
	}
	_, purged := s.files[purgedMarker(id)]
	return !purged
}

func (s *Sync) push(ctx context.Context, list []*sessions.Session) error {
	home, heads := s.engine.Home, map[string]head{}
	var packs []string
	for _, session := range list {
		m, err := s.engine.Archive().Load(session.ID)
		n, notesErr := notes.Load(home, session.ID)
		if err = errors.Join(err, notesErr); err != nil {
			s.Problems = append(s.Problems, err)
		}
		if m == nil || err != nil {
			continue
		}
		m.Unsee()
		n.Remains = nil
		heads[m.ID] = head{Manifest: m, Notes: n.Portable(), Covers: s.record(m.ID).Covers}
		for _, pack := range m.Packs {
			if s.files[packsDir+"/"+pack.Name] != pack.Size() {
				packs = append(packs, pack.Name)
			}
		}
	}
	if err := s.sendPacks(ctx, packs); err != nil {
		return err
	}
	files, names := map[string][]byte{}, map[string]headName{}
	for id, h := range heads {
		// A save may have replaced a pack meanwhile. The next sync then sends the session.
		if !slices.ContainsFunc(h.Manifest.Packs, func(p *archive.Pack) bool { return s.files[packsDir+"/"+p.Name] != p.Size() }) {
			name, data := h.encode()
			files[name.String()], names[id] = data, name
		}
	}
	s.unfinished = s.unfinished || len(names) < len(list)
	if err := s.send(ctx, headsDir, files); err != nil {
		return err
	}
	for _, session := range list {
		if name, sent := names[session.ID]; sent {
			r := s.keep(session.ID)
			r.Covers, r.Mark, s.Sent = union(r.Covers, []string{name.hash}), markOf(session), append(s.Sent, session.ID)
			r.match(name, heads[session.ID])
		}
	}
	return s.saveState()
}

func (r *record) match(name headName, h head) {
	r.Head, r.Title, r.LabelledAt = name.hash, sessions.Hash(h.Manifest.Title), h.Notes.LabelledAt.UnixMicro()
	r.LastActive = max(r.LastActive, name.lastActive)
}

func (s *Sync) sendPacks(ctx context.Context, names []string) error {
	dir := s.engine.Home.Path(archive.PacksDir)
	names = slices.DeleteFunc(names, func(name string) bool { return !disk.Exists(filepath.Join(dir, name)) })
	if err := s.transport.copy(ctx, dir, s.transport.at(packsDir), names); err != nil {
		return err
	}
	for _, name := range names {
		size := disk.StampOf(filepath.Join(dir, name)).Size
		s.files[packsDir+"/"+name], s.BytesSent = size, s.BytesSent+size
	}
	return nil
}

// ownerOf gives the id in a pack's name, which ends in ".NUMBER.KIND.zst".
func ownerOf(pack string) string {
	for range 3 {
		pack = pack[:max(strings.LastIndexByte(pack, '.'), 0)]
	}
	return pack
}

// mend sends the packs that the remote lacks of sessions that it has, as after a purge that raced with a push.
func (s *Sync) mend(ctx context.Context) error {
	dir, err := os.Open(s.engine.Home.Path(archive.PacksDir))
	if err != nil {
		return nil // There is no archive yet.
	}
	defer dir.Close()
	packs, err := dir.Readdirnames(0)
	return errors.Join(err, s.sendPacks(ctx, slices.DeleteFunc(packs, func(pack string) bool {
		return s.files[packsDir+"/"+pack] > 0 || s.heads[ownerOf(pack)] == nil
	})))
}

// deleted reports whether a session was deleted here, and has not been brought back.
func (s *Sync) deleted(id string) bool {
	return disk.Exists(s.engine.Home.Path(notes.TombstoneFile(id))) && !disk.Exists(s.engine.Home.Path(archive.ManifestFile(id)))
}

// Purge erases from the remote what was purged here. A head with later lines than the purged session had stays, with its packs.
func (s *Sync) Purge(ctx context.Context) error {
	children, _ := os.ReadDir(s.engine.Home.Path(notes.TombstonesDir))
	if len(children) == 0 {
		return nil
	}
	tombstones, owned := map[string]bool{}, map[string][]string{}
	for _, child := range children {
		tombstones[notes.TombstonesDir+"/"+child.Name()] = true
	}
	for name := range s.files {
		folder, file, _ := strings.Cut(name, "/")
		if strings.HasPrefix(file, partPrefix) {
			file = strings.Join(strings.SplitN(file, ".", 4)[min(3, strings.Count(file, ".")):], "")
		}
		id := ownerOf(file)
		if folder == headsDir {
			n, _ := parseHeadName(file)
			id = n.id
		}
		owned[id] = append(owned[id], name)
	}
	var doomed []string
	markers := map[string][]byte{}
	for _, id := range slices.Sorted(maps.Keys(owned)) {
		if !tombstones[notes.TombstoneFile(id)] || !s.deleted(id) {
			continue
		}
		names, err := s.erasable(ctx, id, owned[id])
		if err != nil {
			return err
		}
		if len(names) > 0 {
			doomed, markers[purgedMarker(id)] = append(doomed, names...), []byte("\n")
		}
	}
	if s.Erased = len(markers); s.dryRun || s.Erased == 0 {
		return nil
	}
	if err := s.send(ctx, "", markers); err != nil {
		return err
	}
	return s.transport.erase(ctx, doomed)
}

func (s *Sync) erasable(ctx context.Context, id string, names []string) ([]string, error) {
	tombstone, r := notes.LoadTombstone(s.engine.Home, id), s.record(id)
	if !tombstone.Purged {
		return nil, nil
	}
	until := r.LastActive
	if until == 0 {
		until = tombstone.DeletedAt.UnixMilli()
	}
	var later []headName
	for _, n := range s.heads[id] {
		if !slices.Contains(r.Covers, n.hash) && (n.lastActive > until || slices.Contains(r.Forked, n.hash)) {
			later = append(later, n)
		}
	}
	if len(later) == len(s.heads[id]) && later != nil {
		return nil, nil
	}
	if s.dryRun {
		return names, nil
	}
	kept, err := s.fetchHeads(ctx, later)
	if len(kept) < len(later) { // Its packs are unknown.
		return nil, err
	}
	needed := map[string]bool{}
	for _, a := range kept {
		needed[headsDir+"/"+a.name.String()] = true
		for _, pack := range a.Manifest.Packs {
			needed[packsDir+"/"+pack.Name] = true
		}
	}
	slices.Sort(names) // Heads go before packs.
	return slices.DeleteFunc(names, func(name string) bool { return needed[name] }), err
}
