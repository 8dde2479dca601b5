package remote

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/mover"
	"ccs/sessions"
)

// merge takes arrivals into the archive, under the lock.
type merge struct {
	*Sync
	store archive.Store
	here  map[string]*sessions.Session

	manifests        []*archive.Manifest
	placed, obsolete []string
	// catchUps follow the archive's new manifests, and afterwards follows the whole change.
	catchUps   []func(*mover.Plan) error
	afterwards []func()
}

var errWaiting = errors.New("it is in use")

func (m *merge) all(p *mover.Plan, arrivals []arrival, list []*sessions.Session) error {
	m.here = make(map[string]*sessions.Session, len(list))
	for _, s := range list {
		if known := m.here[s.ID]; s.Standing <= sessions.Archived && (known == nil || s.Bytes > known.Bytes) {
			m.here[s.ID] = s
		}
	}
	err := m.engine.Archiving(func(store archive.Store) error {
		if err := store.Prepare(); err != nil {
			return err
		}
		for _, a := range arrivals {
			if err := m.take(a, a.Manifest); errors.Is(err, errWaiting) {
				m.Waiting = append(m.Waiting, a.name.id)
			} else if errors.As(err, new(*archive.DamageError)) || errors.As(err, new(*sessions.LineTooLongError)) {
				m.Problems = append(m.Problems, fmt.Errorf("%q was not received: %w", a.Manifest.Title, err))
			} else if err != nil {
				return err
			}
		}
		if err := store.Publish(m.manifests, m.placed); err != nil {
			return err
		}
		return store.Discard(m.obsolete)
	})
	for i := 0; i < len(m.catchUps) && err == nil; i++ {
		err = m.catchUps[i](p)
	}
	return err
}

// take merges theirs, which is the arrival's manifest or a fork of it, with the session of that id here.
func (m *merge) take(a arrival, theirs *archive.Manifest) error {
	id, here := theirs.ID, m.here[theirs.ID]
	ours, err := m.store.Load(id)
	live := here != nil && here.Standing == sessions.Live
	switch {
	case err != nil:
		m.Problems = append(m.Problems, err)
		return nil
	case m.deleted(id):
		m.done(a, id, false)
		return nil
	case live && (ours == nil || !here.Saved || m.engine.Blocks(m.engine.Home.ReadRegistry(), id) != nil),
		slices.ContainsFunc(m.manifests, func(taken *archive.Manifest) bool { return taken.ID == id }):
		return errWaiting
	}
	relation := sessions.Relation{Covers: true}
	if ours != nil {
		if relation, err = m.relate(ours, theirs); err != nil {
			return err
		}
	}
	if !relation.Covers && !relation.Covered {
		fork := a.Manifest.Forked(relation.ForkID(id))
		for i, pack := range fork.Packs {
			m.store.Elsewhere[pack.Name] = m.store.PackPath(a.Manifest.Packs[i].Name)
		}
		return m.take(a, fork)
	}
	r := m.record(id)
	// An arrival follows on from here if it has seen all that this machine did.
	followsOn := here == nil || r.Mark == markOf(here) && (r.Head == "" || slices.Contains(a.Covers, r.Head))
	sameNotes, err := m.mergeNotes(a, id, followsOn)
	if err != nil {
		return err
	}
	if relation.Covers && (!relation.Covered || followsOn || sessions.Hash(ours.Title) == r.Title && theirs.Title != ours.Title) {
		renamedHere := !followsOn && ours != nil && sessions.Hash(theirs.Title) == r.Title && ours.Title != theirs.Title
		if m.done(a, id, sameNotes && !renamedHere); ours == nil && id != a.name.id {
			m.Forked = append(m.Forked, id)
		} else {
			m.Received = append(m.Received, id)
		}
		return m.adopt(ours, theirs, here, renamedHere)
	}
	if m.done(a, id, sameNotes && relation.Covers && ours.Title == theirs.Title); live {
		m.catchUps = append(m.catchUps, func(p *mover.Plan) error { return p.CatchUp(here, ours, nil) })
	}
	return nil
}

// done notes that an arrival is in the session of an id. A settled one then has nothing to send.
func (m *merge) done(a arrival, id string, settled bool) {
	m.afterwards = append(m.afterwards, func() {
		r, hashes := m.keep(a.name.id), append(slices.Clone(a.Covers), a.name.hash)
		if id != a.name.id {
			r.Forked, r.Forks = union(r.Forked, hashes), union(r.Forks, []string{id})
		} else if r.Covers = union(r.Covers, hashes); settled {
			r.match(a.name, a.head)
		}
		if m.keep(id); settled {
			m.settled[id] = a.name.lastActive
		}
	})
}

func samePiece(a, b archive.Piece) bool {
	return a.Pack == b.Pack && a.Offset == b.Offset && a.Size == b.Size
}

// extends reports whether every file of records in shorter is the start of the same file in longer.
func extends(longer, shorter *archive.Manifest) bool {
	return !slices.ContainsFunc(shorter.Files, func(f *archive.File) bool {
		other := longer.File(shorter.PathOf(f))
		return sessions.HoldsRecords(f.Name) && (other == nil || !slices.EqualFunc(f.Pieces, other.Pieces[:min(len(other.Pieces), len(f.Pieces))], samePiece))
	})
}

// relate reads the transcripts only where the manifests do not tell.
func (m *merge) relate(ours, theirs *archive.Manifest) (sessions.Relation, error) {
	if r := (sessions.Relation{Covers: extends(theirs, ours), Covered: extends(ours, theirs)}); r.Covers || r.Covered {
		return r, nil
	}
	return sessions.Relate(m.store.Session(ours), m.store.Session(theirs))
}

// adopt makes theirs the session's manifest. Where the session is stays this machine's business.
func (m *merge) adopt(ours, theirs *archive.Manifest, here *sessions.Session, keepTitle bool) error {
	outdated, live := map[string]bool{}, here != nil && here.Standing == sessions.Live
	if ours != nil {
		if keepTitle {
			theirs.Title, theirs.Renamed = ours.Title, true
		}
		if (live || disk.IsDir(ours.Dir)) && (ours.Dir != theirs.Dir || ours.Folder != theirs.Folder) {
			theirs.Move(sessions.Splice{From: theirs.Dir, To: ours.Dir}, ours.Folder, ours.Dir)
		}
		outdated, theirs.Tags = keepOurs(ours, theirs), union(ours.Tags, theirs.Tags)
		for _, pack := range ours.Packs {
			if !slices.ContainsFunc(theirs.Packs, func(p *archive.Pack) bool { return p.Name == pack.Name }) {
				m.obsolete = append(m.obsolete, m.engine.Home.Path(archive.PackFile(pack.Name)))
			}
		}
	}
	if len(theirs.Moves) == 0 { // Even in the same directory, it has to point at this data dir's tool results.
		theirs.Move(sessions.Splice{}, theirs.Folder, theirs.Dir)
	}
	for _, pack := range theirs.Packs {
		from, to := m.store.PackPath(pack.Name), m.engine.Home.Path(archive.PackFile(pack.Name))
		if from == to {
			continue
		}
		if err := disk.Discard(m.engine.FS, to); err != nil {
			return err
		}
		// rclone writes files with the user's umask, and some disks have no hard links.
		if m.placed = append(m.placed, to); os.Chmod(from, disk.FileMode) != nil || m.engine.FS.Link(from, to) != nil {
			if err := copyFile(from, to); err != nil {
				return err
			}
		}
	}
	if m.manifests = append(m.manifests, theirs); live {
		m.catchUps = append(m.catchUps, func(p *mover.Plan) error { return p.CatchUp(here, theirs, outdated) })
	}
	return nil
}

// keepOurs adds to theirs the files that only ours has, or has a later version of. It names those that theirs replaces.
func keepOurs(ours, theirs *archive.Manifest) (outdated map[string]bool) {
	outdated = map[string]bool{}
	for i, f := range ours.Files {
		other := theirs.File(ours.PathOf(f))
		switch {
		case other == nil:
			other = new(archive.File)
			theirs.Files = append(theirs.Files, other)
		case slices.EqualFunc(f.Pieces, other.Pieces, samePiece) && (i > 0 || ours.Title == theirs.Title):
			continue
		case sessions.HoldsRecords(f.Name) || !f.ModTime.After(other.ModTime):
			outdated[f.Name] = true
			continue
		}
		*other = archive.File{Name: f.Name, Mode: f.Mode, ModTime: f.ModTime, Pieces: slices.Clone(f.Pieces)}
		for j, piece := range other.Pieces {
			other.Pieces[j].Moves = len(theirs.Moves)
			named := func(p *archive.Pack) bool { return p.Name == piece.Pack }
			if !slices.ContainsFunc(theirs.Packs, named) {
				theirs.Packs = append(theirs.Packs, ours.Packs[slices.IndexFunc(ours.Packs, named)])
			}
		}
	}
	return outdated
}

// mergeNotes keeps both sides' labels where both changed them, and reports whether the result is the arrival's.
func (m *merge) mergeNotes(a arrival, id string, followsOn bool) (same bool, err error) {
	theirs := a.Notes
	err = notes.Update(m.engine.FS, m.engine.Home, id, func(n *notes.Notes) {
		switch synced := m.record(id).LabelledAt; {
		case theirs.LabelledAt.IsZero() || theirs.LabelledAt.Equal(n.LabelledAt) || theirs.LabelledAt.UnixMicro() == synced:
		case n.LabelledAt.IsZero() || (followsOn || slices.Contains(a.Covers, m.record(id).Head)) && n.LabelledAt.UnixMicro() == synced:
			n.Tags, n.Pinned, n.LabelledAt = theirs.Tags, theirs.Pinned, theirs.LabelledAt
		default:
			// Both machines come to the same time, and so to the same notes.
			n.Tags, n.Pinned = union(n.Tags, theirs.Tags), n.Pinned || theirs.Pinned
			n.LabelledAt = time.UnixMicro(max(n.LabelledAt.UnixMicro(), theirs.LabelledAt.UnixMicro()) + 1).UTC()
		}
		if theirs.Summary != nil && theirs.Summarized > n.Summarized {
			n.Summary, n.Summarized = theirs.Summary, theirs.Summarized
		}
		n.Repo, n.Branch = cmp.Or(n.Repo, theirs.Repo), cmp.Or(n.Branch, theirs.Branch)
		same = n.LabelledAt.Equal(theirs.LabelledAt) && n.Summarized <= theirs.Summarized
	})
	return same, err
}
