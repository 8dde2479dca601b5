// Package archive keeps saved sessions: a manifest each, over zstd packs that are written once and never changed.
package archive

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"ccs/internal/disk"
	"ccs/sessions"
)

// Version is the manifest format that this release writes.
const Version = 1

// Where the archive is, relative to the data dir.
const (
	Dir          = sessions.OwnDir + "/archive"
	ManifestsDir = Dir + "/sessions"
	PacksDir     = Dir + "/packs"
)

// Manifest is a saved session.
type Manifest struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	// Folder, Dir and Title are the session's now, even if it was moved or renamed since it was saved.
	Folder string `json:"folder"`
	Dir    string `json:"dir"`
	Title  string `json:"title"`
	// Renamed is set when the saved lines do not have Title.
	Renamed      bool      `json:"renamed,omitempty"`
	LastActiveAt time.Time `json:"lastActiveAt"`
	SavedAt      time.Time `json:"savedAt"`
	// Revision is the live session's when it was saved.
	Revision uint64 `json:"revision,string"`
	// Tags say why it was saved.
	Tags []string `json:"tags,omitempty"`

	// Files starts with the transcript.
	Files []*File `json:"files"`
	Packs []*Pack `json:"packs"`
	// Moves are the moves since the first save. A move rewrites every line, so it is applied on the way out.
	Moves []sessions.Splice `json:"moves,omitempty"`
}

// File is a saved file.
type File struct {
	// Name is relative to the data dir or, after "./", to the project folder.
	Name    string      `json:"name"`
	Mode    fs.FileMode `json:"mode"`
	ModTime time.Time   `json:"mtime"`
	Pieces  []Piece     `json:"pieces"`
	// Seen is the live file when it was saved.
	Seen sessions.Mark `json:"seen,omitzero"`
}

// Piece is a stretch of a file, and where it is in a pack's unpacked bytes.
type Piece struct {
	Pack   string `json:"pack"`
	Offset int64  `json:"offset"`
	Size   int64  `json:"size"`
	// Moves counts the moves that were made before it was saved.
	Moves int `json:"moves,omitempty"`
}

// Pack is a zstd file: lines of the transcript, or a tar of other files.
type Pack struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
	// Frames has each frame's packed size. All but the last unpack to frameSize.
	Frames []int64 `json:"frames"`
}

// Size is the file's length as it was saved.
func (f *File) Size() (size int64) {
	for _, piece := range f.Pieces {
		size += piece.Size
	}
	return size
}

// Size is the pack's length on disk.
func (p *Pack) Size() (size int64) {
	for _, frame := range p.Frames {
		size += frame
	}
	return size
}

// Bytes is the room that the session takes in the archive.
func (m *Manifest) Bytes() (size int64) {
	for _, pack := range m.Packs {
		size += pack.Size()
	}
	return size
}

// Place is where the session is restored to.
func (m *Manifest) Place() sessions.Place { return sessions.Place{Folder: m.Folder, ID: m.ID} }

// PathOf is where a file is restored to, relative to the data dir.
func (m *Manifest) PathOf(f *File) string {
	if name, inFolder := strings.CutPrefix(f.Name, "./"); inFolder {
		return m.Place().InFolder(name)
	}
	return f.Name
}

// nameOf is the reverse of PathOf, for any project folder.
func nameOf(path string) string {
	if rest, inFolder := strings.CutPrefix(path, sessions.ProjectsDir+"/"); inFolder {
		return "./" + rest[strings.IndexByte(rest, '/')+1:]
	}
	return path
}

// File finds a file by its path in the data dir.
func (m *Manifest) File(path string) *File {
	name := nameOf(path)
	if i := slices.IndexFunc(m.Files, func(f *File) bool { return f.Name == name }); i >= 0 {
		return m.Files[i]
	}
	return nil
}

func (m *Manifest) pack(name string) *Pack {
	if i := slices.IndexFunc(m.Packs, func(p *Pack) bool { return p.Name == name }); i >= 0 {
		return m.Packs[i]
	}
	return nil
}

// Move records that the session now belongs to another directory.
func (m *Manifest) Move(splice sessions.Splice, folder, dir string) {
	splice.Owner = m.ID
	m.Moves, m.Folder, m.Dir = append(m.Moves, splice), folder, dir
}

// Unsee forgets the live files, for a manifest that goes to another data dir.
func (m *Manifest) Unsee() {
	for _, f := range m.Files {
		f.Seen = sessions.Mark{}
	}
	m.Revision = 0
}

// Session is the saved session, with enough in it to read its files.
func (s Store) Session(m *Manifest) *sessions.Session {
	session := &sessions.Session{Place: m.Place(), Title: m.Title, Dir: m.Dir, Source: s.SourceOf(m), Standing: sessions.Archived}
	for _, f := range m.Files[1:] {
		if name, inFolder := strings.CutPrefix(f.Name, "./"); inFolder {
			session.Files = append(session.Files, name)
		}
	}
	return session
}

// Forked is a copy under another id. Its packs are the same files under other names.
func (m *Manifest) Forked(id string) *Manifest {
	fork, place := *m, sessions.Place{Folder: m.Folder, ID: id}
	fork.ID, fork.Title, fork.Renamed, fork.Files, fork.Packs = id, sessions.ForkTitle(m.Title), true, nil, nil
	rename := func(pack string) string { return id + strings.TrimPrefix(pack, m.ID) }
	for _, p := range m.Packs {
		fork.Packs = append(fork.Packs, &Pack{rename(p.Name), p.SHA256, p.Frames})
	}
	for _, f := range m.Files {
		copied := &File{Name: nameOf(m.Place().Carry(m.PathOf(f), place)), Mode: f.Mode, ModTime: f.ModTime, Pieces: slices.Clone(f.Pieces)}
		for i := range copied.Pieces {
			copied.Pieces[i].Pack = rename(copied.Pieces[i].Pack)
		}
		fork.Files = append(fork.Files, copied)
	}
	fork.Moves = append(slices.Clone(m.Moves), sessions.Splice{NewID: id, Owner: id})
	return &fork
}

// Encode gives the manifest's file.
func (m *Manifest) Encode() string {
	m.Version = Version
	data, _ := json.Marshal(m) // It holds nothing that JSON cannot.
	return string(data) + "\n"
}

// ManifestFile is a manifest's path, relative to the data dir.
func ManifestFile(id string) string { return ManifestsDir + "/" + id + ".json" }

// PackFile is a pack's path, relative to the data dir.
func PackFile(name string) string { return PacksDir + "/" + name }

// Check refuses a manifest that would read or write outside the session's own files.
func (m *Manifest) Check() error {
	packs := map[string]bool{}
	for _, p := range m.Packs {
		if p == nil || !sessions.IsName(p.Name) || !strings.HasPrefix(p.Name, m.ID+".") ||
			slices.ContainsFunc(p.Frames, func(size int64) bool { return size <= 0 || size > 2*frameSize }) {
			return errors.New("is damaged: it has a pack that cannot be right")
		}
		packs[p.Name] = true
	}
	for i, f := range m.Files {
		if f == nil || !m.Place().Owns(m.PathOf(f)) || (i == 0) != (m.PathOf(f) == m.Place().Transcript()) {
			return errors.New("is damaged: it has a file that is not the session's")
		}
		for _, piece := range f.Pieces {
			if !packs[piece.Pack] || piece.Offset < 0 || piece.Size < 0 || piece.Moves < 0 || piece.Moves > len(m.Moves) {
				return fmt.Errorf("is damaged: a piece of %s cannot be right", f.Name)
			}
		}
	}
	if len(m.Files) == 0 {
		return errors.New("is damaged: it has no transcript")
	}
	return nil
}

// Store is the archive of one data dir.
type Store struct {
	Home sessions.Home
	FS   disk.FS
	// Elsewhere has the paths of packs to read that are not in the archive yet.
	Elsewhere map[string]string
}

// PackPath is where a pack is read from.
func (s Store) PackPath(name string) string {
	return cmp.Or(s.Elsewhere[name], s.Home.Path(PackFile(name)))
}

// Load returns nil for a session that was never saved.
func (s Store) Load(id string) (*Manifest, error) {
	m, name := new(Manifest), s.Home.Path(ManifestFile(id))
	if err := disk.ReadJSON(name, Version, m); disk.IsMissing(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	m.ID = id
	if err := m.Check(); err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	return m, nil
}

// IDs lists the saved sessions.
func (s Store) IDs() (ids []string, err error) {
	children, err := os.ReadDir(s.Home.Path(ManifestsDir))
	if disk.IsMissing(err) {
		return nil, nil
	}
	for _, child := range children {
		if id, ok := strings.CutSuffix(child.Name(), ".json"); ok && sessions.IsID(id) {
			ids = append(ids, id)
		}
	}
	return ids, err
}
