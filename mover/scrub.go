package mover

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/cache"
	"ccs/internal/disk"
	"ccs/internal/scrub"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// scrubPlanner adds the steps of a scrub to a plan.
type scrubPlanner struct {
	plan    *Plan
	matcher *scrub.Matcher
	report  Scrubbing

	// holders has the files that hold the text, and that no step or remainder accounts for yet.
	holders map[string]bool
	// alterable is the sessions whose files can be changed.
	alterable []*sessions.Session
	// owners finds the sessions that a file or a folder belongs to. It is large, so it is only made once the search is over.
	owners   map[string][]*sessions.Session
	registry claude.Registry
	// unsettled has the ids of the sessions of interrupted changes, and reserved the names of their files.
	unsettled, reserved map[string]bool
	// changed has the titles of the sessions whose files change, by id.
	changed map[string]string
	// copies has, for a name in the data dir, the files that are scrubbed and that are, or once were, at that name.
	copies map[string][]string
	// newVersions describes what versions of files become.
	newVersions map[fileVersion]backup.Content
	// newManifests describes the archive's new manifests, and newPacks gives the new name of each pack that is replaced. Both go by name.
	newManifests map[string]backup.Content
	newPacks     map[string]string
	// replacements has the packs that replace others, by the old names within the archive.
	replacements map[string]*archive.Pack
}

// fileVersion is a name outside the backups, and the hash that a file of that name had before the scrub.
type fileVersion struct{ name, sha256 string }

// Scrub plans writing a marker over some texts in every file that can be changed. all is every session.
// The change keeps no originals. It is refused if a text is part of the records' structure.
func (p *Plan) Scrub(texts []string, all []*sessions.Session) (*Scrubbing, error) {
	p.Action = backup.Scrub
	s := &scrubPlanner{
		plan:         p,
		matcher:      scrub.New(texts...),
		report:       Scrubbing{Sessions: []ScrubbedSession{}, Files: []string{}, Remaining: []Remainder{}},
		alterable:    sessions.Alterable(all),
		registry:     p.home().ReadRegistry(),
		unsettled:    p.engine.Unsettled(),
		reserved:     map[string]bool{},
		changed:      map[string]string{},
		copies:       map[string][]string{},
		newVersions:  map[fileVersion]backup.Content{},
		newManifests: map[string]backup.Content{},
		newPacks:     map[string]string{},
		replacements: map[string]*archive.Pack{},
	}
	for _, reserved := range p.engine.reservations() {
		for _, name := range reserved.files {
			s.reserved[name] = true
		}
	}
	// Backups come last, because their manifests have the hashes of the other files.
	scrubArchive := func() error { return s.scrubArchiveIn("") }
	for _, phase := range []func() error{s.findHolders, scrubArchive, s.scrubLiveFiles, s.scrubBackups} {
		if err := phase(); err != nil {
			return nil, err
		}
	}
	if err := s.leaveReadOnly(all); err != nil {
		return nil, err
	}
	s.completeReport()
	return &s.report, nil
}

// ownersOfFiles maps the files and folders of sessions to those sessions. Forks share a plan.
func (p *Plan) ownersOfFiles(all []*sessions.Session) map[string][]*sessions.Session {
	owners := map[string][]*sessions.Session{}
	todos := p.home().TodoFiles()
	for _, s := range all {
		place := claude.PlaceOf(s)
		names := slices.Concat([]string{place.Transcript(), place.Sidecar()}, place.KeyedByID(), todos[s.ID], p.extras().Of(s.ID))
		names = append(names, p.tempRoots(s, nil)...)
		for _, name := range s.Files {
			names = append(names, s.PathOf(name))
		}
		for _, slug := range s.Facts.Plans {
			names = append(names, claude.PlanFile(slug))
		}
		for _, name := range names {
			owners[name] = append(owners[name], s)
		}
	}
	return owners
}

// ownersOf lists the sessions that have a file, or the nearest folder above it that any has.
func (s *scrubPlanner) ownersOf(name string) []*sessions.Session {
	if s.owners == nil {
		s.owners = s.plan.ownersOfFiles(s.alterable)
	}
	for s.owners[name] == nil {
		slash := strings.LastIndexByte(name, '/')
		if slash < 0 {
			return nil
		}
		name = name[:slash]
	}
	return s.owners[name]
}

// scrubLiveFiles deals with each file outside the backups that holds the text.
func (s *scrubPlanner) scrubLiveFiles() error {
	for _, name := range s.takeHolders(func(name string) bool { return !isInBackups(name) }) {
		if reason := s.whyItStays(name); reason != "" {
			s.leave(name, reason)
			continue
		}
		if err := s.scrubFile(name, name); err != nil {
			return err
		}
		for _, owner := range s.ownersOf(name) {
			s.addSession(owner)
		}
	}
	return nil
}

// takeHolders removes the wanted names from holders, and returns them in order.
func (s *scrubPlanner) takeHolders(wanted func(name string) bool) (names []string) {
	for name := range s.holders {
		if wanted(name) {
			names = append(names, name)
			delete(s.holders, name)
		}
	}
	slices.Sort(names)
	return names
}

const (
	checkpointReason = "is a checkpoint of one of your own files, which /rewind would write back, and still holds the text"
	unsettledReason  = "is part of an interrupted change and still holds the text; scrub again once that is settled"
)

// whyItStays gives the reason why a live file that holds the text is left. It is empty for a file that is to be scrubbed.
func (s *scrubPlanner) whyItStays(name string) string {
	switch {
	case claude.IsCheckpoint(name):
		return checkpointReason
	case !isScrubbable(name):
		return "is not part of a session, so ccs does not edit it, and still holds the text"
	case s.reserved[name], len(s.reserved) > 0 && strings.Contains("/"+name, "/"+hiddenPrefix):
		return unsettledReason
	}
	for _, owner := range s.ownersOf(name) {
		if s.unsettled[owner.ID] {
			return unsettledReason
		}
		if process := s.plan.engine.BlockingProcess(s.registry, owner.ID); process != nil {
			return runningReason(process)
		}
	}
	// A session that has only just started may not be listed yet.
	for part := range strings.SplitSeq(strings.TrimSuffix(name, claude.TranscriptExt), "/") {
		if s.registry.Running(part) != nil && s.plan.engine.BlockingProcess(s.registry, part) != nil {
			return runningReason(s.registry.Running(part))
		}
	}
	return ""
}

func runningReason(process *sessions.Process) string {
	if process.Unsure != "" {
		return "still holds the text, because its session may be running: " + process.Unsure + "; if it is not, use --assume-stopped"
	}
	return fmt.Sprintf("still holds the text, because its session is running in process %d; quit it and scrub again", process.PID)
}

// isScrubbable reports whether a file is a copy of something said in a session, and not something that the user has set up.
func isScrubbable(name string) bool {
	isOwn := strings.HasPrefix(name, claude.OwnDir+"/") && !strings.HasSuffix(name, ".toml")
	return isOwn || isInBackups(name) || backup.IsTemp(name) || claude.HoldsConversation(name)
}

func isInBackups(name string) bool { return strings.HasPrefix(name, backup.Dir+"/") }

// leave names a copy that stays.
func (s *scrubPlanner) leave(name, reason string) { s.leavePath(s.plan.engine.path(name), reason) }

func (s *scrubPlanner) leavePath(path, reason string) {
	path = s.matcher.ReplaceString(path)
	s.report.Remaining = append(s.report.Remaining, Remainder{Path: path, Reason: s.matcher.ReplaceString(reason)})
}

// addSession notes that a session's live files change, so that it must stay stopped.
func (s *scrubPlanner) addSession(session *sessions.Session) {
	if slices.ContainsFunc(s.plan.Sessions, func(known backup.Session) bool { return known.ID == session.ID }) {
		return
	}
	location := &backup.Location{Folder: session.Folder, Title: s.matcher.ReplaceString(session.Title)}
	s.plan.Sessions = append(s.plan.Sessions, backup.Session{ID: session.ID, Before: location, After: location})
	s.changed[session.ID] = location.Title
}

// scrubFile plans replacing a file where it is. liveName is the name that it has, or had before it went to a backup.
func (s *scrubPlanner) scrubFile(name, liveName string) error {
	if s.isCompressed(name) {
		s.leave(name, "is compressed, and still holds the text")
		return nil
	}
	step, err := s.replaceFile(name)
	if err != nil {
		return err
	}
	size := step.Before.Size
	write := func(w io.Writer) error { return s.writeScrubbed(w, name, liveName, size) }
	// A trial refuses the scrub before anything is written.
	if err := write(io.Discard); err != nil {
		return err
	}
	s.copies[liveName] = append(s.copies[liveName], name)
	step.content = []part{streamPart(size, write)}
	if name == claude.HistoryFile {
		step.Shared = true
		step.rewriteShared = func(w *lineWriter, current sessions.File) error {
			return s.writeScrubbed(countingWriter{to: w}, name, liveName, current.Size())
		}
	}
	return nil
}

// replaceFile adds a step that gives a file new content, and keeps its mode and mtime.
func (s *scrubPlanner) replaceFile(name string) (*step, error) {
	step, err := s.plan.addStep(name, name)
	if err != nil {
		return nil, err
	}
	step.After.ModTime = step.Before.ModTime
	step.After.Mode = step.Before.Mode
	return step, nil
}

// completeReport lists the steps so far.
func (s *scrubPlanner) completeReport() {
	for _, f := range s.plan.Files {
		if f.Source != "" {
			s.report.Files = append(s.report.Files, f.Source)
		}
	}
	slices.Sort(s.report.Files)
	for _, id := range slices.Sorted(maps.Keys(s.changed)) {
		s.report.Sessions = append(s.report.Sessions, ScrubbedSession{ID: id, Title: s.changed[id]})
	}
}

// finishScrub is the end of a scrub's clean-up. It erases the cache, whose free pages, log and word lists
// hold pieces of the text, and leaves of the manifest only that there was a scrub.
func (e *Engine) finishScrub(m *backup.Manifest) error {
	if err := disk.RemoveAll(e.FS, e.Home.Path(cache.Dir)); err != nil {
		return err
	}
	return e.Backups().Save(&backup.Manifest{
		Version: m.Version, ID: m.ID, Action: m.Action, State: m.State, CreatedAt: m.CreatedAt,
		Sessions: []backup.Session{}, Files: []*backup.File{},
	})
}

// RememberScrubs plans storing the records by which a later save or sync recognises the texts.
func (p *Plan) RememberScrubs(records []scrub.Record) error {
	for _, record := range records {
		if _, err := p.putFile(archive.ScrubsDir+"/"+record.FileName(), record.Encode()); err != nil {
			return err
		}
	}
	return nil
}
