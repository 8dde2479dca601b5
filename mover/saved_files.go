package mover

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// savedFiles is what the archive has of a session beyond its live files.
type savedFiles struct {
	// manifest is nil for a session that was never saved.
	manifest *archive.Manifest
	files    []archive.Whole
	// lostBytes counts what is left out of those because a pack is damaged.
	lostBytes int64
}

// savedOptions says which saved files are wanted.
type savedOptions struct {
	// preference picks between the live and the saved version of a line.
	preference claude.Preference
	// deletedTasks also takes the tasks that the client has removed from a list that it still has.
	deletedTasks bool
	// outdated names files to take as they are saved, whatever the live ones hold.
	outdated map[string]bool
}

// loadManifest returns a session's archive manifest. That is nil if it has none, if the session is live and
// the manifest is damaged, or if the manifest belongs to a session with the same id in another folder.
func (e *Engine) loadManifest(s *sessions.Session) (*archive.Manifest, error) {
	m, err := e.Archive().Load(s.ID)
	if s.IsLive() && errors.Is(err, disk.ErrDamaged) {
		return nil, nil
	}
	if m == nil {
		return nil, err
	}
	if !s.IsLive() {
		m.ForgetLiveFiles()
		return m, nil
	}
	savedFrom := e.Home.Path(m.Place().Transcript())
	if m.Folder != s.Folder && disk.Exists(savedFrom) && !disk.Same(savedFrom, e.Home.Path(s.Transcript())) {
		return nil, nil
	}
	m.Folder = s.Folder
	return m, nil
}

// savedFilesOf compares each of a session's saved files with the live one, and returns those of which the archive has more.
func (e *Engine) savedFilesOf(s *sessions.Session, options savedOptions) (savedFiles, error) {
	m, err := e.loadManifest(s)
	if m == nil {
		return savedFiles{}, err
	}
	saved := savedFiles{manifest: m}
	for _, f := range m.Files {
		whole, err := e.Archive().WithLive(m, f, options.preference)
		if errors.Is(err, fs.ErrPermission) {
			continue
		}
		if err != nil {
			return saved, err
		}
		if options.outdated[f.Name] {
			live := whole.Live
			whole = e.Archive().AsSaved(m, f)
			whole.Live = live
		}
		isOldTitle := m.Renamed && whole.Path == titleFileOf(m.Place())
		if whole.LiveHasAll || isOldTitle {
			continue
		}
		wantsDeletedTask := options.deletedTasks || options.outdated[f.Name]
		if wantsDeletedTask || !e.isDeletedTask(whole) {
			saved.files = append(saved.files, whole)
		}
	}
	saved.leaveOutGaps(e.Archive())
	return saved, nil
}

// isDeletedTask reports whether a file is a task that the client has removed from a list that it still has.
func (e *Engine) isDeletedTask(file archive.Whole) bool {
	isMissingTask := strings.HasPrefix(file.Path, "tasks/") && file.Live.Kind == disk.Missing
	return isMissingTask && disk.IsDir(e.Home.Path(path.Dir(file.Path)))
}

// has reports whether the archive has more of the named file than is live.
func (s savedFiles) has(name string) bool {
	_, found := s.find(name)
	return found
}

// leaveOutGaps drops what is in damaged packs. A file of records keeps its intact lines, and any other file is left out whole.
func (s *savedFiles) leaveOutGaps(store archive.Store) {
	if len(s.files) == 0 {
		return
	}
	damaged := store.Verify(s.manifest)
	if damaged == nil {
		return
	}
	var usable []archive.Whole
	for _, file := range s.files {
		intact, lost := file.Intact(damaged)
		s.lostBytes += lost
		if lost == 0 || file.Saved.HoldsRecords() {
			usable = append(usable, intact)
		}
	}
	s.files = usable
}

func (s savedFiles) find(name string) (file archive.Whole, found bool) {
	if i := slices.IndexFunc(s.files, func(f archive.Whole) bool { return f.Path == name }); i >= 0 {
		return s.files[i], true
	}
	return file, false
}

// lossNote tells the user how much a damaged archive leaves out. It is empty if nothing is.
func (s savedFiles) lossNote() string {
	if s.lostBytes == 0 {
		return ""
	}
	return fmt.Sprintf("%d bytes of %q are left out, because its saved copy is damaged; `ccs sync` mends that if a remote has them",
		s.lostBytes, s.manifest.Title)
}

// partsOf gives a file's content. A transcript gets extra lines only if the session was moved or renamed since it was saved.
// Any other comes back byte for byte.
func (s savedFiles) partsOf(file archive.Whole, facts *sessions.Facts) []part {
	m := s.manifest
	parts := []part{streamPart(file.Size(), file.Write)}
	if file.Path != m.Place().Transcript() {
		return parts
	}
	namesOtherDir := facts.Dir() != "" && facts.Dir() != m.Dir
	movedWhileArchived := len(m.Moves) > 0 && file.Live.Kind == disk.Missing
	if file.MovedSinceLastLine() || (namesOtherDir && movedWhileArchived) {
		parts = append(parts, linesPart(claude.Relocated(m.ID, m.Dir, facts.Worktree != "")))
	}
	if m.Renamed {
		parts = append(parts, linesPart(claude.Titled(m.ID, m.Title, m.Title)))
	}
	return parts
}
