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

// savedChoice says which saved files are wanted.
type savedChoice struct {
	preference claude.Preference
	// deletedTasks also takes the tasks that the client has removed from a list that it still has.
	deletedTasks bool
	// outdated names files to take as they are saved, whatever the live ones hold.
	outdated map[string]bool
}

// loadManifest is nil for a session that has no manifest, or whose manifest belongs with its twin in another folder.
// A live session does without one that is damaged.
func (e *Engine) loadManifest(s *sessions.Session) (*archive.Manifest, error) {
	m, err := e.Archive().Load(s.ID)
	switch {
	case s.IsLive() && errors.Is(err, disk.ErrDamaged):
		return nil, nil
	case m == nil:
		return nil, err
	case !s.IsLive():
		m.ForgetLiveFiles()
	case m.Folder != s.Folder && disk.Exists(e.Home.Path(m.Place().Transcript())) && !disk.Same(e.Home.Path(m.Place().Transcript()), e.Home.Path(s.Transcript())):
		return nil, nil
	default:
		m.Folder = s.Folder
	}
	return m, nil
}

func (e *Engine) savedFilesOf(s *sessions.Session, choice savedChoice) (savedFiles, error) {
	m, err := e.loadManifest(s)
	if m == nil {
		return savedFiles{}, err
	}
	saved := savedFiles{manifest: m}
	for _, f := range m.Files {
		whole, err := e.Archive().WithLive(m, f, choice.preference)
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			return saved, err
		}
		if choice.outdated[f.Name] {
			live := whole.Live
			whole = e.Archive().AsSaved(m, f)
			whole.Live = live
		}
		isOldTitle := m.Renamed && whole.Path == m.Place().Sidecar()+"/"+claude.TitleFile
		if err == nil && !whole.LiveHasAll && !isOldTitle && (choice.deletedTasks || !e.isDeletedTask(whole, choice)) {
			saved.files = append(saved.files, whole)
		}
	}
	saved.leaveOutGaps(e.Archive())
	return saved, nil
}

func (e *Engine) isDeletedTask(file archive.Whole, choice savedChoice) bool {
	return strings.HasPrefix(file.Path, "tasks/") && file.Live.Kind == disk.Missing && !choice.outdated[file.Saved.Name] &&
		disk.IsDir(e.Home.Path(path.Dir(file.Path)))
}

// leaveOutGaps keeps a transcript's intact lines. Any other file with a gap is left out whole.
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

// lossNote is empty if nothing is left out.
func (s savedFiles) lossNote() string {
	if s.lostBytes == 0 {
		return ""
	}
	return fmt.Sprintf("%d bytes of %q are left out, because its saved copy is damaged; `ccs sync` mends that if a remote has them",
		s.lostBytes, s.manifest.Title)
}

// partsOf gives a file's content. A transcript also gets the lines that tell the client of a later move or rename,
// so one that is as it was saved comes back byte for byte.
func (s savedFiles) partsOf(file archive.Whole, facts *sessions.Facts) []part {
	m := s.manifest
	parts := []part{writtenPart(file.Size(), file.Write)}
	if file.Path != m.Place().Transcript() {
		return parts
	}
	if file.MovedSinceLastLine() || facts.Dir() != m.Dir && facts.Dir() != "" && len(m.Moves) > 0 && file.Live.Kind == disk.Missing {
		parts = append(parts, linesPart(claude.Relocated(m.ID, m.Dir, facts.Worktree != "")))
	}
	if m.Renamed {
		parts = append(parts, linesPart(claude.Titled(m.ID, m.Title, m.Title)))
	}
	return parts
}
