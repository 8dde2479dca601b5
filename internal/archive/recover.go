package archive

import (
	"archive/tar"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// recoverPacks adds to the manifest the content of the session's packs that it does not name. If there is no manifest, it
// builds one from the packs. It changes nothing if none of those packs can be read.
func (s *saving) recoverPacks() error {
	listing, err := s.listing()
	if err != nil {
		return err
	}
	names := listing.Packs[s.session.ID]
	if s.manifest != nil {
		names = listing.Unclaimed(s.manifest)
	}
	recovered, err := s.store.rebuild(s.session.ID, names)
	if recovered == nil || err != nil {
		return err
	}

	found := slices.Clone(recovered.Packs)
	if s.manifest == nil {
		s.manifest = recovered
		s.manifest.RenewEpoch()
	} else {
		combined, err := s.store.Combine(s.manifest, recovered)
		if err != nil {
			return err
		}
		s.manifest = combined.Manifest
	}
	for _, pack := range found {
		if pack.SHA256 == "" {
			// Its intact frames are copied like those of any damaged pack, and the file stays for a person to look at.
			s.spared = append(s.spared, pack.Name)
		} else if s.manifest.Pack(pack.Name) == nil {
			s.obsolete = append(s.obsolete, pack.Name)
		}
	}
	return nil
}

// rebuild makes a manifest from packs alone, or returns nil if none of them can be read. Packs do not record later moves, so
// the session gets the directory that its saved lines name.
func (s Store) rebuild(id string, packs []string) (*Manifest, error) {
	m := &Manifest{ID: id, Folder: "-"}
	transcript := &File{Name: nameOf(m.Place().Transcript()), Mode: disk.FileMode}
	m.Files = []*File{transcript}
	for _, name := range packs {
		pack, size := s.describePack(name)
		if size == 0 {
			continue
		}
		m.Packs = append(m.Packs, pack)
		content := Pieces{{Pack: name, Size: size}}
		if parsed, _ := parsePackName(name); parsed.kind == linesPack {
			transcript.Pieces = transcript.Pieces.plus(content...)
		} else if err := s.addEntries(m, content); err != nil {
			return nil, err
		}
	}
	if len(m.Packs) == 0 {
		return nil, nil
	}
	if err := s.foldVersions(m, transcript); err != nil {
		return nil, err
	}

	var facts sessions.Facts
	r := s.open(m, transcript.Pieces, blankGap)
	defer r.Close()
	if _, err := claude.UpdateFacts(&facts, r); err != nil {
		return nil, err
	}
	m.Dir = facts.Dir()
	m.Title = facts.Title("", "")
	m.LastActiveAt = time.UnixMilli(facts.LastActive).UTC()
	m.Folder = cmp.Or(claude.FolderName(m.Dir), m.Folder)
	transcript.ModTime = m.LastActiveAt
	return m, nil
}

// describePack reads a pack without a manifest, and returns its frames and their unpacked size. At a frame that cannot be
// read, it returns the frames so far and leaves SHA256 empty.
func (s Store) describePack(name string) (pack *Pack, size int64) {
	pack = &Pack{Name: name}
	f, err := disk.Open(s.PackPath(name))
	if err != nil {
		return pack, 0
	}
	defer f.Close()
	buffer := frames.Get().(*frame)
	defer frames.Put(buffer)
	sum := sha256.New()
	for pack.Size() < f.Size() {
		length := frameLength(f, pack.Size())
		if length == 0 || size%frameSize != 0 {
			return pack, size
		}
		longer := &Pack{Frames: append(slices.Clone(pack.Frames), length)}
		if buffer.load(s.PackPath(name), longer, int64(len(pack.Frames))) != nil || len(buffer.plain) > frameSize {
			return pack, size
		}
		pack.Frames = longer.Frames
		size += int64(len(buffer.plain))
		sum.Write(buffer.packed)
	}
	pack.SHA256 = hex.EncodeToString(sum.Sum(nil))
	return pack, size
}

// frameLength measures the zstd frame at an offset by its block headers (RFC 8878, section 3.1.1). It is 0 if there is none.
func frameLength(f io.ReaderAt, start int64) int64 {
	const blockHeaderSize, checksumSize, repeatedByteBlock = 3, 4, 1
	buffer := make([]byte, zstd.HeaderMaxSize)
	n, _ := f.ReadAt(buffer, start)
	var header zstd.Header
	if header.Decode(buffer[:n]) != nil {
		return 0
	}
	length := int64(header.HeaderSize)
	for isLast := false; !isLast; {
		if n, _ := f.ReadAt(buffer[:blockHeaderSize], start+length); n < blockHeaderSize || length > frameSize+frameSize/2 {
			return 0
		}
		// Bit 0 marks the last block, bits 1 and 2 are the type, and the rest is the size.
		bits := int64(buffer[0]) | int64(buffer[1])<<8 | int64(buffer[2])<<16
		size := bits >> 3
		if bits>>1&3 == repeatedByteBlock {
			size = 1
		}
		length += blockHeaderSize + size
		isLast = bits&1 == 1
	}
	if header.HasCheckSum {
		length += checksumSize
	}
	return min(length, 2*frameSize)
}

// addEntries adds the files of a tar pack, as far as it can be read.
func (s Store) addEntries(m *Manifest, content Pieces) error {
	r := s.open(m, content, failOnGap)
	defer r.Close()
	stream := io.NewSectionReader(r, 0, r.Size())
	entries := tar.NewReader(stream)
	for {
		entry, err := entries.Next()
		if err != nil {
			return nil // The tar ends or is damaged here. A damaged pack stays on disk, so nothing more is lost.
		}
		start, _ := stream.Seek(0, io.SeekCurrent)
		if err := s.addEntry(m, entry, content.cut(start, start+entry.Size)); err != nil {
			return err
		}
	}
}

// addEntry adds one tar entry to the manifest. By its name, the entry is the continuation of a file, a partial version, or a
// new version that replaces the buffer content. An entry that is not the session's is ignored.
func (s Store) addEntry(m *Manifest, entry *tar.Header, pieces Pieces) error {
	name, isPartial := strings.CutSuffix(entry.Name, partialSuffix)
	continues := false
	if at := strings.LastIndex(name, offsetInfix); at >= 0 {
		if _, err := strconv.Atoi(name[at+len(offsetInfix):]); err == nil {
			name, continues = name[:at], true
		}
	}
	path := m.ownPath(name)
	if path == "" {
		return nil
	}
	f := m.File(path)
	if f == nil {
		f = &File{Name: nameOf(path)}
		m.Files = append(m.Files, f)
	}
	if continues && !isPartial {
		f.Pieces = f.Pieces.plus(pieces...)
		f.ModTime = entry.ModTime.UTC()
		return nil
	}

	// A partial entry becomes an earlier version itself. A full entry makes the current content an earlier version.
	version := Earlier{ModTime: entry.ModTime.UTC(), Partial: true, Pieces: pieces}
	if !isPartial {
		version = Earlier{ModTime: f.ModTime, Pieces: f.Pieces}
		f.Pieces = pieces
		f.Mode = fs.FileMode(entry.Mode).Perm()
		f.ModTime = entry.ModTime.UTC()
	}
	var err error
	version.Sum, err = s.sum(m, version.Pieces)
	added := f.addEarlier(version)
	if added && !isPartial {
		f.Generation++
	}
	return err
}

// ownPath turns the name of a tar entry into a path in the data dir, or returns "" if the file cannot be this session's. A
// fork shares the original session's packs, so the original's id in a name is replaced by the fork's.
func (m *Manifest) ownPath(name string) string {
	path := m.PathOf(&File{Name: name})
	if m.Place().Owns(path) {
		return path
	}
	if fields := strings.Split(name, "/"); len(fields) > 1 {
		original := claude.Place{Folder: m.Folder, ID: strings.TrimSuffix(strings.TrimSuffix(fields[1], claude.TranscriptExt), ".txt")}
		path = original.Carry(path, m.Place())
	}
	if !m.Place().Owns(path) {
		return ""
	}
	return path
}

// foldVersions repairs a rebuilt transcript that consists of several versions of itself, one after the other. It splits the
// transcript wherever the first message recurs, and combines the versions from oldest to newest.
func (s Store) foldVersions(m *Manifest, transcript *File) error {
	all := transcript.Pieces
	outline, _, err := s.outline(m, all)
	if err != nil {
		return err
	}
	starts := append(outline.Restarts(), all.Size())
	transcript.Pieces = all.cut(0, starts[0])
	c := combiner{store: s, result: Combined{Manifest: m}}
	for i := range starts[1:] {
		later := transcript.clone()
		later.Pieces = all.cut(starts[i], starts[i+1])
		later.Generation = transcript.Generation + 1
		if err := c.combineFile(transcript, later); err != nil {
			return err
		}
	}
	return nil
}

// TurnsInPack visits each prompt, reply and tool result in the pack of lines at path. It reports whether the whole pack
// could be read.
func (s Store) TurnsInPack(path string, visit func(claude.MessageStamp)) (whole bool) {
	const name = "pack"
	s.Elsewhere = map[string]string{name: path}
	pack, size := s.describePack(name)
	m := &Manifest{Packs: []*Pack{pack}, Files: []*File{{Pieces: Pieces{{Pack: name, Size: size}}}}}
	return s.Turns(m, visit) == nil && pack.SHA256 != "" && size > 0
}

// IsReadable reports whether any of a pack can be unpacked without its manifest.
func (s Store) IsReadable(name string) bool {
	_, size := s.describePack(name)
	return size > 0
}

// IsWhole reports whether all of a pack can be unpacked without its manifest.
func (s Store) IsWhole(name string) bool {
	pack, size := s.describePack(name)
	return size > 0 && pack.SHA256 != ""
}
