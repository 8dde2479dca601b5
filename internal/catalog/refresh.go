package catalog

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/heap"
	"ccs/sessions"
	"ccs/sessions/agents"
	"ccs/sessions/claude"
)

// Options says how to refresh.
type Options struct {
	// Focus picks the sessions that the caller will use in full, from the list with every transcript
	// checked. Only these have their subagents, sidecars and repository checked too. Nil picks all.
	Focus func([]*sessions.Session) []*sessions.Session
	// RetryFocus is for a Focus that goes by titles, which can be in side files. If it picks nothing,
	// the side files of all sessions are checked, and it is asked again.
	RetryFocus bool
	// OnlyShown leaves out Claude Code's sessions if that agent is not shown. It is for reading: a change must know them all.
	OnlyShown bool
	// LiveOnly leaves out the sessions that the client no longer has, which is quicker.
	LiveOnly bool
	// WithSynced has LiveOnly take the archived sessions after all, if a sync has brought any from another machine.
	WithSynced bool
	// CheckArchive has Saved and ArchiveSuspect go by every file, at the price of several stats for each
	// saved session. Without it, only the sessions that Focus picks are checked beyond their project folder.
	CheckArchive bool
	// Partial is called with what is known so far while transcripts are being read.
	Partial func(Snapshot)
}

// loadedRows is what a catalog has in memory of its database. A nil field has not been loaded yet.
type loadedRows struct {
	entries   entryMap
	manifests *metadataFolder[manifestInfo]
	notes     *metadataFolder[notesInfo]
	history   *claude.HistoryIndex
	captions  *captionTitles
	// memos has an item for each other agent whose entries are loaded.
	memos map[originID]*memo
}

// refresh is one comparison of the cache with the files.
type refresh struct {
	home    claude.Home
	db      database
	loaded  *loadedRows
	options Options
	shown   agents.Set

	// origins is nil for those that the options leave out.
	origins        []origin
	agents         []*agentOrigin
	folderProblems []error
}

func (r *refresh) run(ctx context.Context) (Snapshot, error) {
	if err := r.makeRoom(); err != nil {
		return Snapshot{}, err
	}
	if err := r.findAllOrigins(); err != nil {
		return Snapshot{}, err
	}
	jobs, unchanged, err := r.compareVersions()
	if err != nil {
		return Snapshot{}, err
	}
	if r.options.Focus == nil {
		jobs = append(jobs, r.checkSideFiles(unchanged)...)
	}
	if err := r.read(ctx, jobs, r.options.Partial); err != nil {
		return Snapshot{}, err
	}
	if len(jobs) > 0 {
		r.findDirsAgain()
	}
	snapshot := r.snapshot()
	inFocus := snapshot.Sessions
	if r.options.Focus != nil {
		snapshot, inFocus, err = r.refreshFocus(ctx, snapshot)
		if err != nil {
			return Snapshot{}, err
		}
	}
	addRepositories(inFocus)
	if r.options.CheckArchive || r.options.Focus != nil {
		checkArchive(r.home, r.loaded.manifests.files, inFocus)
	}
	return snapshot, nil
}

// makeRoom prepares the heap for the cached entries, before they are loaded.
func (r *refresh) makeRoom() error {
	if r.loaded.entries != nil {
		return nil
	}
	count, err := r.db.countEntries(r.shown != agents.Claude)
	heap.MakeRoomFor(count)
	return err
}

// findOrigins looks at each place where Claude Code's sessions can be. The cache loads while the project folders are listed.
func (r *refresh) findOrigins() error {
	if !r.shown.Has(claude.Format) {
		return r.load()
	}
	var folders map[string]*claude.ProjectFolder
	var foldersErr error
	var listing sync.WaitGroup
	listing.Go(func() { folders, foldersErr = readProjectFolders(r.home) })
	err := r.load()
	listing.Wait()
	if foldersErr != nil {
		return foldersErr
	}
	if err != nil {
		return err
	}
	for _, f := range folders {
		if f.Err != nil && !disk.IsMissing(f.Err) {
			r.folderProblems = append(r.folderProblems, f.Err)
		}
	}
	manifests := r.loaded.manifests.files
	r.origins[liveID] = &liveOrigin{home: r.home, source: r.home, folders: folders, manifests: manifests}
	if !r.options.LiveOnly || r.options.WithSynced && anyFromAnotherMachine(r.loaded.notes.files) {
		r.origins[archivedID] = archivedOrigin{store: archive.Store{Home: r.home}, manifests: manifests}
	}
	if !r.options.LiveOnly {
		r.origins[summaryOnlyID] = summaryOnlyOrigin{home: r.home, notes: r.loaded.notes.files}
		history := r.loaded.history.Sessions
		r.origins[sideFilesOnlyID] = sideFilesOnlyOrigin{home: r.home, folders: folders, manifests: manifests, history: history}
		r.origins[promptsOnlyID] = promptsOnlyOrigin{home: r.home, history: history}
	}
	return nil
}

// load loads the entries if need be, and brings the manifests, the notes and the prompt history up to date.
func (r *refresh) load() (err error) {
	loaded := r.loaded
	if loaded.entries == nil {
		loaded.entries, err = r.db.loadEntries()
		if err != nil {
			return err
		}
	}
	if loaded.captions == nil {
		if err := r.refreshCaptions(); err != nil {
			return err
		}
	}
	manifestDepth, notesDepth := checkFolder, checkFolder
	if r.options.CheckArchive {
		manifestDepth = checkEachFile
	}
	if r.options.Focus == nil && !r.options.LiveOnly {
		notesDepth = checkEachFile
	}
	loaded.manifests, err = manifestKind.refresh(r.db, r.home, loaded.manifests, manifestDepth)
	if err != nil {
		return err
	}
	loaded.notes, err = notesKind.refresh(r.db, r.home, loaded.notes, notesDepth)
	if err != nil || r.options.LiveOnly {
		return err
	}
	loaded.history, err = refreshHistory(r.db, r.home, loaded.history)
	return err
}

// listAll lists the sessions of every origin, in the origins' order.
func (r *refresh) listAll() []listedSession {
	var all []listedSession
	// The set of ids is filled only when an origin asks, which none does in a data dir with only live sessions.
	var taken map[string]bool
	noted := 0
	isTaken := func(id string) bool {
		if taken == nil {
			taken = make(map[string]bool, len(all))
		}
		for ; noted < len(all); noted++ {
			if !all[noted].stray {
				taken[all[noted].key.id] = true
			}
		}
		return taken[id]
	}
	findStrays := r.options.Focus == nil || !r.options.LiveOnly
	request := listRequest{cached: r.loaded.entries, findStrays: findStrays, isTaken: isTaken}
	for _, origin := range r.origins {
		if origin == nil {
			continue
		}
		if listed := origin.list(request); all == nil {
			all = listed
		} else {
			all = append(all, listed...)
		}
	}
	return all
}

// compareVersions sorts the listed sessions into those to read and those whose entry has the listed version.
// It drops the entries that are no longer listed.
func (r *refresh) compareVersions() (jobs []readJob, unchanged []*entry, err error) {
	listed := r.listAll()
	heap.MakeRoomFor(len(listed))
	unchanged = make([]*entry, 0, len(r.loaded.entries))
	stillListed := 0
	for _, session := range listed {
		cached := r.loaded.entries[session.key]
		if cached != nil {
			stillListed++
		}
		if cached != nil && cached.version == session.version {
			unchanged = append(unchanged, cached)
		} else {
			jobs = append(jobs, readJob{key: session.key, origin: r.origins[session.key.origin], modTime: session.modTime})
		}
	}
	if stillListed == r.countEntries() {
		return jobs, unchanged, nil
	}
	if err := r.dropUnlisted(listed); err != nil {
		return nil, nil, err
	}
	return jobs, unchanged, r.refreshCaptions()
}

// countEntries counts the cached sessions of the origins that this refresh looks at.
func (r *refresh) countEntries() (count int) {
	for key := range r.loaded.entries {
		if r.origins[key.origin] != nil {
			count++
		}
	}
	return count
}

func (r *refresh) dropUnlisted(listed []listedSession) error {
	isListed := make(map[entryKey]bool, len(listed))
	for _, session := range listed {
		isListed[session.key] = true
	}
	return r.db.Write(func() error {
		for key := range r.loaded.entries {
			if isListed[key] || r.origins[key.origin] == nil {
				continue
			}
			delete(r.loaded.entries, key)
			if err := r.db.deleteSession(key); err != nil {
				return err
			}
		}
		return nil
	})
}

// checkSideFiles returns a job for each of the entries whose side files have changed.
func (r *refresh) checkSideFiles(entries []*entry) (jobs []readJob) {
	for id, origin := range r.origins {
		checker, ok := origin.(sideFileChecker)
		if !ok {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.key.origin != originID(id) })
		for _, e := range checker.withChangedSideFiles(own) {
			jobs = append(jobs, readJob{key: e.key, origin: origin, modTime: e.files.transcript.Version.Stamp.ModTime})
		}
	}
	return jobs
}

// read does the jobs, and then settles the titles that come from captions. partial may be nil.
func (r *refresh) read(ctx context.Context, jobs []readJob, partial func(Snapshot)) error {
	if len(jobs) == 0 {
		return nil
	}
	reader := batchReader{home: r.home, db: r.db, entries: r.loaded.entries}
	if partial != nil {
		reader.afterBatch = func(unread int) {
			snapshot := r.snapshot()
			snapshot.Unread = unread
			partial(snapshot)
		}
	}
	started := time.Now()
	err := reader.read(ctx, jobs)
	slog.Debug("read changed sessions", "sessions", len(jobs), "took", time.Since(started))
	if err != nil {
		r.loaded.captions = nil // What was read before a cancellation is stored all the same.
		return err
	}
	return r.refreshCaptions()
}

// refreshCaptions must follow every change to the entries.
func (r *refresh) refreshCaptions() (err error) {
	r.loaded.captions, err = refreshCaptionTitles(r.db)
	return err
}

// refreshFocus checks the side files of the sessions that Focus picks. It returns the snapshot after that, and those sessions in it.
func (r *refresh) refreshFocus(ctx context.Context, snapshot Snapshot) (Snapshot, []*sessions.Session, error) {
	inFocus := r.options.Focus(snapshot.Sessions)
	retries := len(inFocus) == 0 && r.options.RetryFocus
	if retries {
		inFocus = snapshot.Sessions
	}
	picked := make(map[entryKey]bool, len(inFocus))
	entries := make([]*entry, 0, len(inFocus))
	for _, s := range inFocus {
		key := keyOf(s)
		if e := r.loaded.entries[key]; e != nil && !picked[key] {
			picked[key] = true
			entries = append(entries, e)
		}
	}
	jobs := r.checkSideFiles(entries)
	if len(jobs) == 0 && retries {
		return snapshot, nil, nil
	}
	if len(jobs) == 0 {
		return snapshot, inFocus, nil
	}
	if err := r.read(ctx, jobs, nil); err != nil {
		return Snapshot{}, nil, err
	}
	snapshot = r.snapshot()
	if retries {
		return snapshot, r.options.Focus(snapshot.Sessions), nil
	}
	inFocus = slices.DeleteFunc(slices.Clone(snapshot.Sessions), func(s *sessions.Session) bool { return !picked[keyOf(s)] })
	return snapshot, inFocus, nil
}

// snapshot lists the entries as they are now.
func (r *refresh) snapshot() Snapshot {
	manifests, notes := r.loaded.manifests, r.loaded.notes
	snapshot := Snapshot{
		history:  r.loaded.history,
		shown:    r.shown,
		Version:  manifests.version + notes.version + r.loaded.captions.version + uint64(r.shown),
		Problems: slices.Concat(r.folderProblems, manifests.problems(), notes.problems()),
	}
	for id, manifest := range manifests.files {
		if manifest.damaged {
			snapshot.DamagedManifests = append(snapshot.DamagedManifests, id)
		}
	}
	list := make([]sessions.Session, 0, len(r.loaded.entries))
	entries := make([]*entry, 0, len(r.loaded.entries))
	registry := r.home.ReadRegistry()
	for _, e := range r.loaded.entries {
		if e.isStray() || r.origins[e.key.origin] == nil {
			continue
		}
		entries = append(entries, e)
		list = append(list, e.session(r.loaded.captions.of(e)))
		s := &list[len(list)-1]
		r.complete(s, e)
		if e.key.origin.isClaudes() {
			s.Running = registry.Running(s.ID)
		}
		snapshot.Version += e.revision
	}
	for _, origin := range r.agents {
		origin.addTo(&snapshot)
	}
	if len(r.agents) > 0 {
		lengthenShortIDs(list)
	}
	guessMissingDirs(list, r.loaded.entries)
	linkSuccessors(list, manifests.files)
	snapshot.Version += addNeeds(list, entries, notes.files)
	snapshot.setSessions(list, entries)
	snapshot.linkRepositories(list)
	snapshot.markHidden(r.home)
	return snapshot
}

// complete adds what the session's origin, its manifest and its notes know.
func (r *refresh) complete(s *sessions.Session, e *entry) {
	r.origins[e.key.origin].locate(s, e)
	notes := r.loaded.notes.files[s.ID]
	if manifest := manifestMap(r.loaded.manifests.files).readable(s.ID); manifest != nil && e.key.origin.isClaudes() {
		manifest.info.applyTo(s, notes)
	}
	if notes != nil {
		notes.info.applyTo(s)
	}
}
