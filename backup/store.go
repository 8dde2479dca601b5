package backup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// Dir holds one folder per change. The client's cleanup leaves subfolders of backups/ alone.
const Dir = "backups/claude-cwd-sessions"

// StateFile stands for the client's .claude.json, which can be outside the data dir.
const StateFile = ".claude.json"

// TempDir starts the names that are in the client's temporary folder, which is outside the data dir.
const TempDir = "@tmp"

// IsTemp reports whether a name of a manifest is in the client's temporary folder.
func IsTemp(name string) bool { return name == TempDir || strings.HasPrefix(name, TempDir+"/") }

const (
	passedOverName = "passed-over"
	manifestName   = "manifest.json"
	originalsDir   = "originals"
	idTimeLayout   = "20060102T150405.000Z"
)

// Store is the backups of one data dir.
type Store struct {
	Home claude.Home
	FS   disk.FS
}

// Folder is where a change's backup is.
func (s Store) Folder(id string) string { return s.Home.Path(Dir, id) }

// Original is where a change keeps the file that was at source.
func (s Store) Original(id, source string) string { return s.Home.Path(Dir, id, originalsDir, source) }

// IDs lists the changes, newest first.
func (s Store) IDs() ([]string, error) {
	children, err := os.ReadDir(s.Home.Path(Dir))
	if disk.IsMissing(err) {
		return nil, nil
	}
	var ids []string
	for _, child := range slices.Backward(children) {
		if child.IsDir() && !timeOf(child.Name()).IsZero() {
			ids = append(ids, child.Name())
		}
	}
	return ids, err
}

// timeOf parses the time that starts an id. It is zero for a name that is not an id.
func timeOf(id string) time.Time {
	stamp, _, _ := strings.Cut(id, "-")
	at, _ := time.Parse(idTimeLayout, stamp)
	return at
}

// maxSubjectLength limits the part of an id that follows the time, since an id is a folder's name.
const maxSubjectLength = 64

// NewID names a change so that it sorts after every other, even if the clock was set back.
func (s Store) NewID(now time.Time, subject string) (string, error) {
	ids, err := s.IDs()
	if len(ids) > 0 {
		newest := timeOf(ids[0])
		if !now.Truncate(time.Millisecond).After(newest) {
			now = newest.Add(time.Millisecond)
		}
	}
	subject = subject[:min(len(subject), maxSubjectLength)]
	return now.UTC().Format(idTimeLayout) + "-" + subject, err
}

// replace puts a new version of a backup's file in the place of any old one, durably. stage writes and syncs it, at the path given.
func (s Store) replace(id, name string, stage func(staged string) error) error {
	staged := filepath.Join(s.Folder(id), "."+strings.TrimSuffix(name, filepath.Ext(name))+".new")
	if err := disk.RemoveIfExists(s.FS, staged); err != nil {
		return err
	}
	err := stage(staged)
	if err == nil {
		err = s.FS.Rename(staged, filepath.Join(s.Folder(id), name))
	}
	if err != nil {
		discardErr := disk.RemoveIfExists(s.FS, staged)
		return errors.Join(err, discardErr)
	}
	return s.FS.SyncDir(s.Folder(id))
}

// ManifestName is the path of a change's manifest, relative to the data dir.
func ManifestName(id string) string { return Dir + "/" + id + "/" + manifestName }

// OriginalsName is the path of the folder with a change's originals, relative to the data dir.
func OriginalsName(id string) string { return Dir + "/" + id + "/" + originalsDir }

// EditsNames are the paths of a change's history edits, relative to the data dir, in this format and in format 1.
func EditsNames(id string) (current, v1 string) {
	return Dir + "/" + id + "/" + editsName, Dir + "/" + id + "/" + editsNameV1
}

// validate checks what an undo or a rollback relies on: each file has its hashes, and each path stays inside the data dir.
func (m *Manifest) validate() error {
	paths := slices.Concat(m.CreatedDirs, m.EmptiedDirs)
	for _, f := range m.Files {
		if f == nil || (m.State != Planned && !f.isDescribed()) {
			return fmt.Errorf("backup %s has a file without its hash", m.ID)
		}
		paths = append(paths, f.Source, f.Destination)
	}
	for _, tree := range m.Trees {
		paths = append(paths, tree.Source, tree.Destination)
	}
	for _, appended := range m.Appends {
		paths = append(paths, appended.Path)
	}
	for _, path := range paths {
		if path != "" && !filepath.IsLocal(path) {
			return fmt.Errorf("backup %s names %q, which is outside the data dir", m.ID, path)
		}
	}
	return nil
}

// PassOver marks a change that cannot be taken back, so that an undo with no name goes on to the one before it.
func (s Store) PassOver(id string) error {
	return disk.WriteFile(s.FS, filepath.Join(s.Folder(id), passedOverName), nil)
}

// ClearPassedOver takes away the mark of PassOver, if there is one.
func (s Store) ClearPassedOver(id string) error {
	return disk.RemoveIfExists(s.FS, filepath.Join(s.Folder(id), passedOverName))
}

func (s Store) passedOver(id string) bool {
	return disk.Exists(filepath.Join(s.Folder(id), passedOverName))
}

// Remove deletes a backup. The manifest goes first, so that what a crash leaves no longer counts as a change.
func (s Store) Remove(id string) error {
	folder := s.Folder(id)
	if !disk.Exists(folder) {
		return nil
	}
	discardErr := disk.RemoveIfExists(s.FS, filepath.Join(folder, manifestName))
	syncErr := s.FS.SyncDir(folder)
	if err := errors.Join(discardErr, syncErr); err != nil {
		return err
	}
	if err := disk.RemoveAll(s.FS, folder); err != nil {
		return err
	}
	return s.FS.SyncDir(s.Home.Path(Dir))
}
