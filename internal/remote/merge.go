package remote

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/internal/text"
	"ccs/mover"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// merge takes arrivals into the archive, under the lock.
type merge struct {
	*Sync
	// paths says where the arrivals' packs are.
	paths map[string]string
	store archive.Store
	here  map[string]*sessions.Session
	// unsettled has the sessions that an interrupted change still holds.
	unsettled map[string]bool

	manifests []*archive.Manifest
	// toPlace and obsolete name the packs that the archive gains, and those that it no longer needs.
	toPlace, obsolete []string
	// catchUps has the live sessions that are to follow their new manifests, by id.
	catchUps map[string]catchUp
	// afterwards records the heads, once the whole change is made.
	afterwards []func()
}

type catchUp struct {
	// revision is the live files' when they were found to be saved.
	revision uint64
	outdated map[string]bool
}

var errWaiting = errors.New("it is in use")

// byID picks, of one id in two folders, the one that the archive takes.
func byID(list []*sessions.Session) map[string]*sessions.Session {
	found := make(map[string]*sessions.Session, len(list))
	for _, s := range list {
		if known := found[s.ID]; s.HasTranscript() && (known == nil || s.Bytes > known.Bytes) {
			found[s.ID] = s
		}
	}
	return found
}

func (m *merge) takeAll(arrivals []arrival, list []*sessions.Session) error {
	m.here = byID(list)
	m.unsettled = m.engine.Unsettled()
	m.catchUps = map[string]catchUp{}
	return m.engine.Archiving(func(store archive.Store) error {
		m.store = store
		m.store.Elsewhere = m.paths
		if err := store.Prepare(); err != nil {
			return err
		}
		for _, a := range arrivals {
			err := m.take(a, a.Manifest)
			switch {
			case errors.Is(err, errWaiting):
				m.wait(a.name.id)
			case errors.As(err, new(*sessions.LineTooLongError)):
				m.Problems = append(m.Problems, fmt.Errorf("%q was not received: %w", a.Manifest.Title, err))
			case err != nil:
				return err
			}
		}
		if err := store.Journal.Note(m.toPlace); err != nil {
			return err
		}
		for _, name := range m.toPlace {
			if err := store.Place(m.store.PackPath(name), name); err != nil {
				return err
			}
		}
		return store.Publish(m.manifests, m.toPlace, m.obsolete)
	})
}

// planCatchUps leaves out a session that has been used since the merge. Its next save joins the two.
func (m *merge) planCatchUps(p *mover.Plan, list []*sessions.Session) error {
	here := byID(list)
	registry := m.engine.Home.ReadRegistry()
	for _, manifest := range m.manifests {
		due, isDue := m.catchUps[manifest.ID]
		s := here[manifest.ID]
		if !isDue || s == nil || s.LiveRevision != due.revision || m.engine.BlockingProcess(registry, s.ID) != nil {
			continue
		}
		if err := p.CatchUp(s, due.outdated); err != nil {
			return err
		}
	}
	return nil
}

// take merges theirs, which is the arrival's manifest or a fork of it, with the session of that id here.
func (m *merge) take(a arrival, theirs *archive.Manifest) error {
	id := theirs.ID
	ours, err := m.store.Load(id)
	if err != nil && !errors.Is(err, disk.ErrDamaged) {
		m.Problems = append(m.Problems, err)
		return nil
	}
	if m.deleted(id) {
		if id != a.name.id {
			m.done(a, id, false)
		}
		return nil
	}
	if m.mustWait(id, ours) {
		return errWaiting
	}

	relation := claude.Relation{Covers: true}
	if ours != nil {
		var diverged bool
		relation, diverged, err = m.store.Relate(ours, theirs)
		if err != nil {
			return err
		}
		if diverged {
			return m.take(a, m.forkOf(a, relation.ForkID(id)))
		}
	}
	return m.adopt(a, ours, theirs, relation)
}

// mustWait reports whether the session is running, has live lines that are not saved, or has been merged in this round.
func (m *merge) mustWait(id string, ours *archive.Manifest) bool {
	if m.unsettled[id] || slices.ContainsFunc(m.manifests, func(taken *archive.Manifest) bool { return taken.ID == id }) {
		return true
	}
	here := m.here[id]
	if here == nil || !here.IsLive() {
		return false
	}
	if ours == nil || m.engine.BlockingProcess(m.engine.Home.ReadRegistry(), id) != nil {
		return true
	}
	savedAsFarAsItCanBe := len(ours.Unreadable) > 0 && ours.Revision == here.LiveRevision
	return !here.Saved && !savedAsFarAsItCanBe
}

func (m *merge) forkOf(a arrival, id string) *archive.Manifest {
	fork := a.Manifest.Forked(id)
	for i, pack := range fork.Packs {
		if path, isHere := m.paths[a.Manifest.Packs[i].Name]; isHere {
			m.paths[pack.Name] = path
		}
	}
	return fork
}

// adopt gives the session a manifest with all that ours and theirs hold. Ours can be nil.
func (m *merge) adopt(a arrival, ours, theirs *archive.Manifest, relation claude.Relation) error {
	id, here := theirs.ID, m.here[theirs.ID]
	r := m.record(id)
	// An arrival follows on from here if it has seen all that this machine did.
	followsOn := here == nil || r.Mark == markOf(here) && (r.Head == "" || slices.Contains(a.Covers, r.Head))
	nothingToSend := m.mergeNotes(a, id, followsOn)

	merged := theirs.Clone()
	if ours == nil {
		merged.RenewEpoch()
		m.afterwards = append(m.afterwards, func() { m.storedRecord(id).startOver(merged.Epoch) })
	} else {
		combined, err := m.combine(ours, theirs, relation)
		if err != nil {
			return err
		}
		merged = combined.Manifest
		chooseTitle(merged, ours, theirs, relation, r.Title, followsOn)
		nothingToSend = nothingToSend && relation.Covers && !combined.Gained && merged.Title == theirs.Title
	}
	if len(merged.Moves) == 0 && relation.Covers { // Even in the same directory, it has to point at this data dir's tool results.
		merged.Move(claude.Splice{}, merged.Folder, merged.Dir)
	}

	m.done(a, id, nothingToSend)
	isNews, err := m.stage(ours, merged)
	switch {
	case ours == nil && id != a.name.id:
		m.Forked = append(m.Forked, id)
	case isNews || followsOn:
		m.Received = union(m.Received, []string{id})
	}
	return err
}

// combine builds on the side that has gone further. Where the session is stays this machine's business.
func (m *merge) combine(ours, theirs *archive.Manifest, relation claude.Relation) (combined archive.Combined, err error) {
	if relation.Covers {
		combined, err = m.store.Combine(theirs, ours)
	} else {
		combined, err = m.store.Combine(ours, theirs)
	}
	if err != nil {
		return combined, err
	}
	for _, path := range combined.Conflicts {
		m.Conflicts = append(m.Conflicts, Conflict{ID: ours.ID, Path: path})
	}
	merged, here := combined.Manifest, m.here[ours.ID]
	merged.Epoch, merged.Tags, merged.Revision = ours.Epoch, union(ours.Tags, theirs.Tags), 0
	isAtHome := here != nil && here.IsLive() || disk.IsDir(ours.Dir)
	if isAtHome && (ours.Dir != merged.Dir || ours.Folder != merged.Folder) {
		merged.Move(claude.Splice{From: merged.Dir, To: ours.Dir}, ours.Folder, ours.Dir)
	}
	return combined, nil
}

// chooseTitle keeps a rename by either side. synced is a hash of the title at the last sync.
func chooseTitle(merged, ours, theirs *archive.Manifest, relation claude.Relation, synced uint64, followsOn bool) {
	if ours.Title == theirs.Title {
		return
	}
	oursChanged, theirsChanged := text.Hash(ours.Title) != synced, text.Hash(theirs.Title) != synced
	switch {
	case !relation.Covers && theirs.Renamed && theirsChanged && !oursChanged:
		merged.Title, merged.Renamed = theirs.Title, true
	case relation.Covers && !followsOn && oursChanged && (!theirsChanged || relation.Covered):
		merged.Title, merged.Renamed = ours.Title, true
	}
}

// stage lists what it takes to put the merged manifest in the place of ours, and reports whether it holds anything new.
func (m *merge) stage(ours, merged *archive.Manifest) (isNews bool, err error) {
	m.manifests = append(m.manifests, merged)
	for _, pack := range wholePacks(merged) {
		own := m.engine.Home.Path(archive.PackFile(pack.Name))
		if m.store.PackPath(pack.Name) != own && !pack.IsAt(own) {
			m.toPlace = append(m.toPlace, pack.Name)
		}
	}
	if ours == nil {
		return true, nil
	}
	for _, pack := range ours.Packs {
		if merged.Pack(pack.Name) == nil {
			m.obsolete = append(m.obsolete, pack.Name)
		}
	}
	outdated, err := m.store.Outdated(ours, merged)
	if ours.Title != merged.Title {
		outdated[merged.Files[0].Name] = true
	}
	if here := m.here[ours.ID]; here != nil && here.IsLive() {
		m.catchUps[ours.ID] = catchUp{revision: here.LiveRevision, outdated: outdated}
	}
	return len(outdated) > 0 || len(merged.Files) > len(ours.Files), err
}

// done notes that an arrival is in the session of an id. A settled one then has nothing to send.
func (m *merge) done(a arrival, id string, settled bool) {
	m.afterwards = append(m.afterwards, func() {
		r := m.storedRecord(a.name.id)
		hashes := append(slices.Clone(a.Covers), a.name.hash)
		if id == a.name.id {
			r.Covers = union(r.Covers, hashes)
			r.Overrides = union(r.Overrides, a.Overrides)
		} else {
			r.Forked = union(r.Forked, hashes)
			r.Forks = union(r.Forks, []string{id})
		}
		if !settled {
			delete(m.settled, id)
			return
		}
		if id == a.name.id {
			r.match(a.name, a.head)
		}
		m.storedRecord(id)
		m.settled[id] = a.name.lastActive
	})
}

// mergeNotes keeps both sides' labels where both changed them, and reports whether the result is the arrival's.
func (m *merge) mergeNotes(a arrival, id string, followsOn bool) (same bool) {
	theirs, r := a.Notes, m.record(id)
	err := notes.Update(m.engine.FS, m.engine.Home, id, func(n *notes.Notes) {
		theirsUnchanged := theirs.LabelledAt.IsZero() || theirs.LabelledAt.Equal(n.LabelledAt) ||
			theirs.LabelledAt.UnixMicro() == r.LabelledAt
		oursUnchanged := n.LabelledAt.UnixMicro() == r.LabelledAt && (followsOn || slices.Contains(a.Covers, r.Head))
		switch {
		case theirsUnchanged && (theirs.LabelledAt.IsZero() || !n.LabelledAt.IsZero()):
			// Ours stay.
		case n.LabelledAt.IsZero() || oursUnchanged:
			n.Tags, n.Pinned, n.LabelledAt = theirs.Tags, theirs.Pinned, theirs.LabelledAt
		default:
			// Both machines come to the same time, and so to the same notes.
			n.Tags, n.Pinned = union(n.Tags, theirs.Tags), n.Pinned || theirs.Pinned
			n.LabelledAt = time.UnixMicro(max(n.LabelledAt.UnixMicro(), theirs.LabelledAt.UnixMicro()) + 1).UTC()
		}
		if theirs.Summary != nil && theirs.Summarized > n.Summarized {
			n.Summary, n.Summarized = theirs.Summary, theirs.Summarized
		}
		n.Repo = cmp.Or(n.Repo, theirs.Repo)
		n.Branch = cmp.Or(n.Branch, theirs.Branch)
		same = n.LabelledAt.Equal(theirs.LabelledAt) && n.Summarized <= theirs.Summarized
	})
	if err != nil {
		m.Problems = append(m.Problems, fmt.Errorf("the tags and the summary of %q were not received: %w", a.Manifest.Title, err))
	}
	return same
}
