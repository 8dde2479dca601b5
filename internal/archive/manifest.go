// Package archive stores saved sessions. Each has a manifest, and packs that are written once and never changed.
//
// A save never loses what was saved before: lines that the live file has lost stay in the saved copy, and a
// version that an edit replaced stays as an earlier version.
//
// The package uses these words:
//
//   - A live file is the client's own file in the data dir. Its saved copy is in the archive.
//   - A manifest is the JSON file that lists a session's saved files and packs.
//   - A pack is a zstd file. It consists of frames, each of which can be unpacked alone.
//   - A piece is a range of a pack's unpacked bytes. A version of a file is a list of pieces.
//   - A gap is a part of a saved file that cannot be read, because its pack is missing or damaged.
//   - A file that holds records is a transcript. Its copies are merged by line; of other files, one version is chosen.
//   - A torn file or line was cut off while being written. A slimmed one has had content removed to save space.
//   - A move gives a session another directory or id. The manifest records it, and it is applied when a file is written out.
package archive

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io/fs"
	"slices"
	"strings"
	"time"

	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Version is the manifest format that this release writes.
const Version = 2

// Where the archive is, relative to the data dir.
const (
	Dir          = claude.OwnDir + "/archive"
	ManifestsDir = Dir + "/sessions"
	PacksDir     = Dir + "/packs"
)

// ManifestFile is a manifest's path, relative to the data dir.
func ManifestFile(id string) string { return ManifestsDir + "/" + id + ".json" }

// PackFile is a pack's path, relative to the data dir.
func PackFile(name string) string { return PacksDir + "/" + name }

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
	// Revision is that of the live files in the project folder when they were saved.
	Revision uint64 `json:"revision,string"`
	// Epoch changes whenever the archive may hold less of the session than it did: when the manifest is made
	// anew, or a pack is lost. A sync then compares with the remote again.
	Epoch string `json:"epoch,omitempty"`
	// Unreadable names the live files that the last save could not read.
	Unreadable []string `json:"unreadable,omitempty"`
	// Tags say why it was saved.
	Tags []string `json:"tags,omitempty"`
	// Files starts with the transcript.
	Files []*File `json:"files"`
	Packs []*Pack `json:"packs"`
	// Moves are the moves since the first save. A move rewrites every line, so it is applied on the way out.
	Moves []claude.Splice `json:"moves,omitempty"`
}

// File is a saved file.
type File struct {
	// Name is relative to the data dir or, after "./", to the project folder.
	Name    string      `json:"name"`
	Mode    fs.FileMode `json:"mode"`
	ModTime time.Time   `json:"mtime"`
	Pieces  Pieces      `json:"pieces"`
	// Generation counts the edits. Between machines, a version that descends from another has the higher one.
	Generation int `json:"generation,omitempty"`
	// Earlier has the versions that Pieces does not hold, oldest first.
	Earlier []Earlier `json:"earlier,omitempty"`
	// Extent tells whether another copy of a file of records can fill a gap in this one.
	Extent Extent `json:"extent,omitzero"`

	// Seen is the live file when it was saved. It is zero if there was none.
	Seen sessions.Mark `json:"seen,omitzero"`
	// Ahead counts the saved bytes before those that the live file ended with. It is 0 if the live file had everything.
	Ahead int64 `json:"ahead,omitempty"`
	// Edited is set when ccs itself has rewritten the live file, which is then taken even where it holds less.
	Edited bool `json:"edited,omitempty"`
}

// Extent is how far a file of records goes. It is zero where that is not known.
type Extent struct {
	// Lines counts the line feeds. Last is a hash of the last message's uuid, and LastLine the number of its line.
	Lines    int64  `json:"lines"`
	Last     uint64 `json:"last,string"`
	LastLine int64  `json:"lastLine"`
}

// Earlier is a version of a file that is not the latest whole one.
type Earlier struct {
	ModTime time.Time `json:"mtime"`
	// Partial marks a torn or slimmed version, which never was the file's latest whole one.
	Partial bool `json:"partial,omitempty"`
	// Sum is the start of the content's SHA-256.
	Sum    string `json:"sum"`
	Pieces Pieces `json:"pieces"`
}

// Pack is a zstd file: lines of the transcript, or a tar of other files.
type Pack struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
	// Frames has each frame's packed size. All but the last unpack to frameSize.
	Frames []int64 `json:"frames"`
	// Lost marks a pack that is missing or damaged, and could not be mended. Its pieces stay in case it turns up.
	Lost bool `json:"lost,omitempty"`
}

// Size is the file's length as it was saved.
func (f *File) Size() int64 { return f.Pieces.Size() }

// HoldsRecords reports whether the file is a transcript, of the session or of a subagent.
func (f *File) HoldsRecords() bool { return claude.HoldsRecords(f.Name) }

// InFolder returns the file's name relative to the project folder, if it is in there.
func (f *File) InFolder() (name string, inside bool) { return strings.CutPrefix(f.Name, "./") }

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
func (m *Manifest) Place() claude.Place { return claude.Place{Folder: m.Folder, ID: m.ID} }

// PathOf is where a file is restored to, relative to the data dir.
func (m *Manifest) PathOf(f *File) string {
	if name, inside := f.InFolder(); inside {
		return m.Place().InFolder(name)
	}
	return f.Name
}

// nameOf is the reverse of PathOf, for any project folder.
func nameOf(path string) string {
	if rest, inFolder := strings.CutPrefix(path, claude.ProjectsDir+"/"); inFolder {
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

func (m *Manifest) filesByName() map[string]*File {
	byName := make(map[string]*File, len(m.Files))
	for _, f := range m.Files {
		byName[f.Name] = f
	}
	return byName
}

// Pack finds a pack by its name.
func (m *Manifest) Pack(name string) *Pack {
	if i := slices.IndexFunc(m.Packs, func(p *Pack) bool { return p.Name == name }); i >= 0 {
		return m.Packs[i]
	}
	return nil
}

// HasLostPacks reports whether any version of any file has a gap.
func (m *Manifest) HasLostPacks() bool {
	return slices.ContainsFunc(m.Packs, func(p *Pack) bool { return p.Lost })
}

// Needs reports whether the latest version of a file has a piece in a pack.
func (m *Manifest) Needs(pack string) bool {
	return slices.ContainsFunc(m.Files, func(f *File) bool { return f.Pieces.usesPack(pack) })
}

// versions yields the pieces of each version of each file, to be read or replaced.
func (m *Manifest) versions(yield func(*File, *Pieces) bool) {
	for _, f := range m.Files {
		if !yield(f, &f.Pieces) {
			return
		}
		for i := range f.Earlier {
			if !yield(f, &f.Earlier[i].Pieces) {
				return
			}
		}
	}
}

// dropUnusedPacks takes out the packs that no piece is in, and returns their names.
func (m *Manifest) dropUnusedPacks() (dropped []string) {
	used := map[string]bool{}
	for _, pieces := range m.versions {
		for _, piece := range *pieces {
			used[piece.Pack] = true
		}
	}
	var kept []*Pack
	for _, pack := range m.Packs {
		if used[pack.Name] {
			kept = append(kept, pack)
		} else {
			dropped = append(dropped, pack.Name)
		}
	}
	slices.SortFunc(kept, func(a, b *Pack) int { return strings.Compare(a.Name, b.Name) })
	m.Packs = kept
	return dropped
}

// Clone returns a copy that shares nothing that can be changed.
func (m *Manifest) Clone() *Manifest {
	clone := *m
	clone.Tags = slices.Clone(m.Tags)
	clone.Moves = slices.Clone(m.Moves)
	clone.Files, clone.Packs = nil, nil
	for _, f := range m.Files {
		clone.Files = append(clone.Files, f.clone())
	}
	for _, pack := range m.Packs {
		clone.Packs = append(clone.Packs, new(*pack))
	}
	return &clone
}

func (f *File) clone() *File {
	clone := *f
	clone.Pieces = slices.Clone(f.Pieces)
	clone.Earlier = slices.Clone(f.Earlier)
	for i, version := range f.Earlier {
		clone.Earlier[i].Pieces = slices.Clone(version.Pieces)
	}
	return &clone
}

// Move records that the session now belongs to another directory.
func (m *Manifest) Move(splice claude.Splice, folder, dir string) {
	splice.Owner = m.ID
	m.Moves = append(m.Moves, splice)
	m.Folder, m.Dir = folder, dir
}

// ForgetLiveFiles clears all that the manifest knows of live files, so that it can be used in another data dir.
func (m *Manifest) ForgetLiveFiles() {
	for _, f := range m.Files {
		f.Seen, f.Ahead, f.Edited = sessions.Mark{}, 0, false
	}
	m.Revision, m.Unreadable = 0, nil
}

// RenewEpoch gives the manifest an Epoch that no other has.
func (m *Manifest) RenewEpoch() { m.Epoch = strings.ToLower(rand.Text()[:10]) }

// Forked returns a copy of the manifest under another id. The copy lists the same packs in the same order, renamed for that
// id.
func (m *Manifest) Forked(id string) *Manifest {
	fork := m.Clone()
	fork.ForgetLiveFiles()
	fork.ID, fork.Title, fork.Renamed = id, claude.ForkTitle(m.Title), true
	fork.Moves = append(fork.Moves, claude.Splice{NewID: id, Owner: id})
	for _, pack := range fork.Packs {
		pack.Name = id + strings.TrimPrefix(pack.Name, m.ID)
	}
	for _, f := range fork.Files {
		f.Name = nameOf(m.Place().Carry(m.PathOf(f), fork.Place()))
	}
	for _, pieces := range fork.versions {
		for i, piece := range *pieces {
			if piece.Pack != lineFeedPack {
				(*pieces)[i].Pack = id + strings.TrimPrefix(piece.Pack, m.ID)
			}
		}
	}
	return fork
}

// A manifest ends with a checksum, since a changed digit would still be valid JSON.
const checksumMember = `,"checksum":`

func withChecksum(members []byte) string {
	return fmt.Sprintf(`%s%s"%08x"}`+"\n", members, checksumMember, crc32.ChecksumIEEE(members))
}

// Encode gives the manifest's file.
func (m *Manifest) Encode() string {
	m.Version = Version
	data, _ := json.Marshal(m) // It holds nothing that JSON cannot.
	return withChecksum(data[:len(data)-1])
}

// checksumHolds reports whether a manifest's file matches its checksum, ignoring white space that an editor may have added.
func checksumHolds(data []byte) bool {
	holds := func(data []byte) bool {
		end := bytes.LastIndex(data, []byte(checksumMember))
		return end > 0 && withChecksum(data[:end]) == string(data)
	}
	if holds(data) {
		return true
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, bytes.TrimPrefix(data, []byte("\ufeff")))
	return err == nil && holds(append(compact.Bytes(), '\n'))
}

// decode parses and checks a manifest's file. Its errors are worded to be printed after the file's name.
func decode(id string, data []byte) (*Manifest, error) {
	m := new(Manifest)
	if err := disk.DecodeJSON(data, Version, m); err != nil {
		return nil, err
	}
	if m.Version > 1 && !checksumHolds(data) {
		return nil, fmt.Errorf("%w: it does not match its checksum", disk.ErrDamaged)
	}
	m.ID = id
	if err := m.Check(); err != nil {
		return nil, err
	}
	if m.Version == 1 {
		m.migrate()
	}
	return m, nil
}

// migrate upgrades a manifest of version 1, which did not record whether the live file had all that was saved. Where the
// sizes differ it clears Seen, so that the next save compares the two in full.
func (m *Manifest) migrate() {
	for _, f := range m.Files {
		if f.Seen.Read != f.Size() {
			f.Seen = sessions.Mark{}
		}
	}
}

// Check refuses a manifest that would read or write outside the session's own files.
func (m *Manifest) Check() error {
	packs := map[string]bool{}
	for _, p := range m.Packs {
		if p == nil || !claude.IsName(p.Name) || !strings.HasPrefix(p.Name, m.ID+".") ||
			slices.ContainsFunc(p.Frames, func(size int64) bool { return size <= 0 || size > 2*frameSize }) {
			return fmt.Errorf("%w: it has a pack that cannot be right", disk.ErrDamaged)
		}
		packs[p.Name] = true
	}
	if len(m.Files) == 0 {
		return fmt.Errorf("%w: it has no transcript", disk.ErrDamaged)
	}
	for i, f := range m.Files {
		if f == nil || !m.Place().Owns(m.PathOf(f)) || (i == 0) != (m.PathOf(f) == m.Place().Transcript()) {
			return fmt.Errorf("%w: it has a file that is not the session's", disk.ErrDamaged)
		}
	}
	for f, pieces := range m.versions {
		for _, piece := range *pieces {
			isLineFeed := piece.Pack == lineFeedPack && piece.Size == 1
			known := packs[piece.Pack] || isLineFeed
			if !known || piece.Offset < 0 || piece.Size < 0 || piece.MovesApplied < 0 || piece.MovesApplied > len(m.Moves) {
				return fmt.Errorf("%w: a piece of %s cannot be right", disk.ErrDamaged, f.Name)
			}
		}
	}
	return nil
}
