package remote

import (
	"errors"
	"fmt"
	"slices"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/internal/text"
	"ccs/mover"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// merge adds a batch of arrivals to the local archive, under the lock.
type merge struct {
	*Sync
	// packPaths says, by a pack's name, where on this machine each pack of the arrivals is.
	packPaths     map[string]string
	store         archive.Store
	localSessions map[string]*sessions.Session
	// unsettled has the sessions that an interrupted change still holds.
	unsettled map[string]bool

	// manifests are the merged ones, which are published together at the end.
	manifests []*archive.Manifest
	// isQueued has their ids.
	isQueued map[string]bool
	// notes are the merged ones, which are written together too.
	notes notes.Batch
	// newPacks and obsoletePacks name the packs that the archive gains, and those that it no longer needs.
	newPacks, obsoletePacks []string
	// catchUps has, by id, the sessions whose live files must be brought up to date with their merged manifests.
	catchUps map[string]catchUp
	// stateUpdates are run only once the whole change is made, so that a crash has the arrivals merged again.
	stateUpdates []func()
}

// catchUp is what a live session needs in order to match its merged manifest.
type catchUp struct {
	// revision is the session's LiveRevision at the merge. Another value later means that it has been used since.
	revision uint64
	// outdated names the live files that must be rewritten.
	outdated map[string]bool
}

var errWaiting = errors.New("it is in use")

// byID indexes the sessions that have a transcript. Of one id in two folders it picks the larger, as the archive does.
func byID(list []*sessions.Session) map[string]*sessions.Session {
	found := make(map[string]*sessions.Session, len(list))
	for _, session := range list {
		if !session.HasTranscript() {
			continue
		}
		if known := found[session.ID]; known == nil || session.Bytes > known.Bytes {
			found[session.ID] = session
		}
	}
	return found
}

// mergeAll merges each arrival in memory, and then writes the packs and manifests of all to the archive.
func (m *merge) mergeAll(arrivals []arrival, list []*sessions.Session) error {
	m.localSessions = byID(list)
	m.unsettled = m.engine.Unsettled()
	m.catchUps = map[string]catchUp{}
	m.isQueued = map[string]bool{}
	m.notes = notes.Batch{Home: m.engine.Home}
	return m.engine.Archiving(func(store archive.Store) error {
		m.store = store
		m.store.Elsewhere = m.packPaths
		if err := store.Prepare(); err != nil {
			return err
		}
		for _, incoming := range arrivals {
			err := m.mergeOrFork(incoming, incoming.Manifest)
			switch {
			case errors.Is(err, errWaiting):
				m.postpone(incoming.name.id)
			case errors.As(err, new(*sessions.LineTooLongError)):
				m.Problems = append(m.Problems, fmt.Errorf("%q was not received: %w", incoming.Manifest.Title, err))
			case err != nil:
				return err
			}
		}
		if err := m.notes.Write(m.engine.FS); err != nil {
			return err
		}
		if err := store.Journal.Note(m.newPacks); err != nil {
			return err
		}
		for _, name := range m.newPacks {
			if err := store.Place(m.store.PackPath(name), name); err != nil {
				return err
			}
		}
		return store.Publish(m.manifests, m.newPacks, m.obsoletePacks)
	})
}

// planCatchUps plans to bring live files up to date with the merged manifests.
// It leaves out a session that has been used since the merge, because its next save joins the two.
func (m *merge) planCatchUps(plan *mover.Plan, list []*sessions.Session) error {
	current := byID(list)
	registry := m.engine.Home.ReadRegistry()
	for _, manifest := range m.manifests {
		due, isDue := m.catchUps[manifest.ID]
		session := current[manifest.ID]
		if !isDue || session == nil {
			continue
		}
		if session.LiveRevision != due.revision || m.engine.BlockingProcess(registry, session.ID) != nil {
			continue
		}
		if err := plan.CatchUp(session, due.outdated); err != nil {
			return err
		}
	}
	return nil
}

// mergeOrFork merges remote, which is the arrival's manifest or a fork of it, into the local session of the same id.
// If the two were continued differently, it tries again with a fork.
func (m *merge) mergeOrFork(incoming arrival, remote *archive.Manifest) error {
	id := remote.ID
	local, err := m.store.Load(id)
	if err != nil && !errors.Is(err, disk.ErrDamaged) {
		m.Problems = append(m.Problems, err)
		return nil
	}
	if m.isDeleted(id) {
		if incoming.isForkedAs(id) { // The user deleted the fork, so the head is not to be fetched again.
			m.rememberMerged(incoming, id)
			m.rememberOutOfDate(id)
		}
		return nil
	}
	if m.mustWait(id, local) {
		return errWaiting
	}

	both := versions{local: local, remote: remote, remoteHasAllLines: true}
	if local != nil {
		relation, diverged, err := m.store.Relate(local, remote)
		if err != nil {
			return err
		}
		if diverged {
			return m.mergeOrFork(incoming, m.forkOf(incoming, relation.ForkID(id)))
		}
		both.remoteHasAllLines = relation.TheirsHasAll
		both.localHasAllLines = relation.OursHasAll
	}
	return m.mergeVersions(incoming, both)
}

// versions is the two manifests of a session that are to become one.
type versions struct {
	// local is nil if the session is new to this machine's archive.
	local, remote *archive.Manifest
	// Each of these is set if that side has every transcript line of the other.
	localHasAllLines, remoteHasAllLines bool
}

// mustWait reports whether the session is running, has live lines that are not saved, or has been merged in this batch.
func (m *merge) mustWait(id string, local *archive.Manifest) bool {
	if m.isQueued[id] || m.unsettled[id] {
		return true
	}
	session := m.liveSession(id)
	if session == nil {
		return false
	}
	if local == nil || m.engine.BlockingProcess(m.engine.Home.ReadRegistry(), id) != nil {
		return true
	}
	savedAsFarAsItCanBe := len(local.Unreadable) > 0 && local.Revision == session.LiveRevision
	return !session.Saved && !savedAsFarAsItCanBe
}

// liveSession returns nil unless the session has live files on this machine.
func (m *merge) liveSession(id string) *sessions.Session {
	if session := m.localSessions[id]; session != nil && session.IsLive() {
		return session
	}
	return nil
}

// forkOf copies the arrival's manifest under another id. The fork's packs are the same files under new names.
func (m *merge) forkOf(incoming arrival, forkID string) *archive.Manifest {
	fork := incoming.Manifest.Forked(forkID)
	for i, pack := range fork.Packs {
		if path, found := m.packPaths[incoming.Manifest.Packs[i].Name]; found {
			m.packPaths[pack.Name] = path
		}
	}
	return fork
}

// mergeVersions merges a session's notes, queues a manifest with all that both versions hold, and reports the session.
func (m *merge) mergeVersions(incoming arrival, both versions) error {
	id := both.remote.ID
	fastForward := m.isFastForward(incoming, id)
	notesEqualRemote := m.mergeNotes(incoming, id, fastForward)
	merged, manifestEqualsRemote, err := m.mergeManifests(both, fastForward)
	if err != nil {
		return err
	}
	if both.remoteHasAllLines {
		pointAtLocalToolResults(merged)
	}

	m.rememberMerged(incoming, id)
	if notesEqualRemote && manifestEqualsRemote {
		m.rememberUpToDate(incoming, id)
	} else {
		m.rememberOutOfDate(id)
	}

	hasNewContent, err := m.queueManifest(both.local, merged)
	switch {
	case both.local == nil && incoming.isForkedAs(id):
		m.Forked = append(m.Forked, id)
	case hasNewContent || fastForward:
		m.Received = withAdded(m.Received, id)
	}
	return err
}

// isFastForward reports whether the arrival's sender had seen all that this machine did to the session.
func (m *merge) isFastForward(incoming arrival, id string) bool {
	session := m.localSessions[id]
	if session == nil {
		return true
	}
	lastSync := m.stateOf(id)
	if lastSync.Fingerprint != fingerprintOf(session) {
		return false
	}
	return lastSync.Head == "" || incoming.descendsFrom(lastSync.Head)
}

// pointAtLocalToolResults makes sure that the manifest has a move. Transcript lines name tool results by their paths on
// the machine that wrote them, and any move rewrites those paths for this data dir. An empty splice changes nothing else.
func pointAtLocalToolResults(manifest *archive.Manifest) {
	if len(manifest.Moves) == 0 {
		manifest.Move(claude.Splice{}, manifest.Folder, manifest.Dir)
	}
}

// mergeManifests returns a manifest with all that both versions hold, and whether the local one added nothing to it.
func (m *merge) mergeManifests(both versions, fastForward bool) (merged *archive.Manifest, equalsRemote bool, err error) {
	id := both.remote.ID
	if both.local == nil {
		// If an earlier local copy was lost, so were the heads merged into it. They have to be compared again.
		fresh := both.remote.Clone()
		fresh.RenewEpoch()
		m.stateUpdates = append(m.stateUpdates, func() { m.stateToUpdate(id).forgetHeads(fresh.Epoch) })
		return fresh, true, nil
	}

	// The side that has gone further is the base, and the other adds what only it has.
	base, other := both.local, both.remote
	if both.remoteHasAllLines {
		base, other = both.remote, both.local
	}
	combined, err := m.store.Combine(base, other)
	if err != nil {
		return nil, false, err
	}
	for _, path := range combined.Conflicts {
		m.Conflicts = append(m.Conflicts, Conflict{ID: id, Path: path})
	}
	merged = combined.Manifest
	merged.Epoch = both.local.Epoch
	merged.Tags = union(both.local.Tags, both.remote.Tags)
	merged.Revision = 0
	m.keepLocalDir(merged, both.local)
	chooseTitle(merged, both, m.stateOf(id).TitleHash, fastForward)
	return merged, both.remoteHasAllLines && !combined.Gained && merged.Title == both.remote.Title, nil
}

// keepLocalDir leaves the session in its directory on this machine, if it is live or that directory exists.
func (m *merge) keepLocalDir(merged, local *archive.Manifest) {
	if merged.Dir == local.Dir && merged.Folder == local.Folder {
		return
	}
	if m.liveSession(local.ID) != nil || disk.IsDir(local.Dir) {
		merged.Move(claude.Splice{From: merged.Dir, To: local.Dir}, local.Folder, local.Dir)
	}
}

// chooseTitle keeps a rename by either side. So far, merged has the title of the side that was its base.
func chooseTitle(merged *archive.Manifest, both versions, lastSyncTitleHash uint64, fastForward bool) {
	if both.local.Title == both.remote.Title {
		return
	}
	localChanged := text.Hash(both.local.Title) != lastSyncTitleHash
	remoteChanged := text.Hash(both.remote.Title) != lastSyncTitleHash

	if !both.remoteHasAllLines {
		if both.remote.Renamed && remoteChanged && !localChanged {
			merged.Title, merged.Renamed = both.remote.Title, true
		}
		return
	}
	// If both titles changed, the remote one wins only if it comes with new lines.
	remoteWins := remoteChanged && !both.localHasAllLines
	if localChanged && !fastForward && !remoteWins {
		merged.Title, merged.Renamed = both.local.Title, true
	}
}

// queueManifest lists the work of replacing local, which can be nil, with merged: packs to add and remove, and live files to update.
func (m *merge) queueManifest(local, merged *archive.Manifest) (hasNewContent bool, err error) {
	m.manifests = append(m.manifests, merged)
	m.isQueued[merged.ID] = true
	for _, pack := range wholePacks(merged) {
		inArchive := m.engine.Home.Path(archive.PackFile(pack.Name))
		if m.store.PackPath(pack.Name) != inArchive && !pack.IsAt(inArchive) {
			m.newPacks = append(m.newPacks, pack.Name)
		}
	}
	if local == nil {
		return true, nil
	}
	for _, pack := range local.Packs {
		if merged.Pack(pack.Name) == nil {
			m.obsoletePacks = append(m.obsoletePacks, pack.Name)
		}
	}
	outdated, err := m.store.Outdated(local, merged)
	if err != nil {
		return false, err
	}
	if local.Title != merged.Title {
		transcript := merged.Files[0] // The title is written in it.
		outdated[transcript.Name] = true
	}
	if session := m.liveSession(local.ID); session != nil {
		m.catchUps[local.ID] = catchUp{revision: session.LiveRevision, outdated: outdated}
	}
	return len(outdated) > 0 || len(merged.Files) > len(local.Files), nil
}

// rememberMerged has the state say that an arrival and its ancestors went into the session id, so they are not fetched again.
func (m *merge) rememberMerged(incoming arrival, id string) {
	m.stateUpdates = append(m.stateUpdates, func() {
		lastSync := m.stateToUpdate(incoming.name.id)
		hashes := append(slices.Clone(incoming.Ancestors), incoming.name.hash)
		if incoming.isForkedAs(id) {
			lastSync.ForkedHeads = union(lastSync.ForkedHeads, hashes)
			lastSync.Forks = union(lastSync.Forks, []string{id})
		} else {
			lastSync.MergedHeads = union(lastSync.MergedHeads, hashes)
			lastSync.Overrides = union(lastSync.Overrides, incoming.Overrides)
		}
	})
}

// rememberUpToDate tells Push that the session id holds nothing beyond the arrival, and so need not be sent.
func (m *merge) rememberUpToDate(incoming arrival, id string) {
	m.stateUpdates = append(m.stateUpdates, func() {
		lastSync := m.stateToUpdate(id) // A fork needs a state too, since Push stores its fingerprint there.
		if !incoming.isForkedAs(id) {
			lastSync.setHead(incoming.name, incoming.head)
		}
		m.upToDate[id] = incoming.name.lastActive
	})
}

// rememberOutOfDate takes back what rememberUpToDate said of the session for an earlier arrival.
func (m *merge) rememberOutOfDate(id string) {
	m.stateUpdates = append(m.stateUpdates, func() { delete(m.upToDate, id) })
}
