package secrets

import (
	"context"
	"fmt"
	"io/fs"
	"strings"

	"ccs/internal/archive"
	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/internal/text"
	"ccs/mover"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// This file lists what no reader shows of a session, but a sync or a bundle carries: checkpoints, tasks and the like,
// its project's memory, and the versions that only the archive has.

// storage says where a scanned file is opened.
type storage uint8

const (
	// inSession files come from the session's Source.
	inSession storage = iota
	// inDataDir and inArchive files are named by their paths in the data dir.
	inDataDir
	inArchive
)

func versioned(version uint64) catalog.Mark {
	return catalog.Mark{Version: catalog.FileVersion{ContentKey: version}}
}

func liveFile(part Part, path string, version uint64) scannedFile {
	return scannedFile{fileIdentity: fileIdentity{part: part, storage: inDataDir, name: path}, mark: versioned(version)}
}

func stampKey(stamp disk.Stamp) uint64 { return uint64(stamp.ModTime)*keyPrime + uint64(stamp.Size) }

// assignMemory gives each project's memory to its latest session, as whose file it is listed.
func (s *Scan) assignMemory(ctx context.Context) {
	s.memoryOwners = map[string]*target{}
	engine := mover.New(s.home)
	for _, t := range s.targets {
		if t.IsReadOnly() || t.Dir == "" || s.memoryOwners[t.Dir] != nil {
			continue
		}
		s.memoryOwners[t.Dir] = t
		items, err := engine.Memory(ctx, t.Dir)
		if err != nil {
			t.fail(err)
		}
		for _, item := range items {
			version := text.Hash(fmt.Sprint(item.Name, item.Size, item.ModTime.UnixNano()))
			t.memory = append(t.memory, liveFile(Memory, item.Name, version))
		}
	}
}

// elsewhereKey changes when the client adds, replaces or removes one of the files that listElsewhere gives.
func (s *Scan) elsewhereKey(t *target) uint64 {
	if t.IsReadOnly() {
		return 0
	}
	key := t.SavedKey
	for _, root := range s.keyedRoots.Of(claude.PlaceOf(t.Session)) {
		key = key*keyPrime + stampKey(disk.StampOf(s.home.Path(root)))
	}
	for _, f := range t.memory {
		key = key*keyPrime + f.mark.Version.ContentKey
	}
	return key
}

func (s *Scan) listElsewhere(t *target) (files []scannedFile, err error) {
	if t.IsReadOnly() {
		return nil, nil
	}
	files = append(files, t.memory...)
	for _, root := range s.keyedRoots.Of(claude.PlaceOf(t.Session)) {
		err := s.home.Walk(root, func(name string, info fs.FileInfo) error {
			if info.Mode().IsRegular() {
				version := stampKey(disk.Stamp{Size: info.Size(), ModTime: info.ModTime().UnixNano()})
				files = append(files, liveFile(partOutsideFolder(name), name, version))
			}
			return nil
		})
		if err != nil {
			return files, err
		}
	}
	saved, err := s.listSaved(t)
	return append(files, saved...), err
}

func partOutsideFolder(name string) Part {
	if claude.IsCheckpoint(name) {
		return Checkpoint
	}
	return OtherFile
}

// listSaved lists the saved versions that hold something that is not read from elsewhere.
func (s *Scan) listSaved(t *target) (files []scannedFile, err error) {
	m, err := s.manifestOf(t)
	if m == nil {
		return nil, err
	}
	for _, f := range m.Files {
		path := m.PathOf(f)
		add := func(part Part, version string, pieces archive.Pieces) {
			identity := fileIdentity{part: part, storage: inArchive, name: path, savedVersion: version}
			files = append(files, scannedFile{fileIdentity: identity, mark: versioned(text.Hash(fmt.Sprint(pieces)))})
		}
		_, isInFolder := f.InFolder()
		isFromSource := isInFolder || strings.HasPrefix(path, claude.PlansDir+"/")
		live := disk.StampOf(s.home.Path(path))
		switch {
		case live.Kind == disk.Missing && !isFromSource:
			add(partOutsideFolder(path), "", f.Pieces)
		case live.Kind != disk.Missing && !s.liveHasAll(path, live, f):
			add(EarlierVersion, "", f.Pieces)
		}
		for _, earlier := range f.Earlier {
			add(EarlierVersion, earlier.Sum, earlier.Pieces)
		}
	}
	return files, nil
}

// liveHasAll reports whether a live file is known to start with its latest saved version.
func (s *Scan) liveHasAll(path string, live disk.Stamp, saved *archive.File) bool {
	if saved.Ahead != 0 || live == saved.Seen.Stamp {
		return saved.Ahead == 0
	}
	f, err := s.home.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return saved.Seen.StillStarts(f)
}

// manifestOf is nil for a session that is not saved.
func (s *Scan) manifestOf(t *target) (m *archive.Manifest, err error) {
	if t.manifest == nil && t.SavedKey != 0 {
		t.manifest, err = archive.Store{Home: s.home}.Load(t.ID)
	}
	return t.manifest, err
}

func (s *Scan) openSaved(t *target, f *scannedFile) (sessions.File, error) {
	m, err := s.manifestOf(t)
	if err != nil {
		return nil, err
	}
	if m == nil || m.File(f.name) == nil {
		return nil, fs.ErrNotExist
	}
	store := archive.Store{Home: s.home}
	whole := store.AsSaved(m, m.File(f.name))
	if f.savedVersion != "" {
		whole, err = store.FindEarlier(m, f.savedVersion)
		if err != nil {
			return nil, err
		}
	}
	return whole.Open()
}
