package archive

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"

	"ccs/internal/disk"
	"ccs/sessions"
)

// Source reads a saved session's files as they were saved. It loads the manifest when it is first used.
func (s Store) Source(id string) sessions.Source {
	return source{s, sync.OnceValues(func() (*Manifest, error) { return s.Load(id) })}
}

// SourceOf is Source for a manifest at hand.
func (s Store) SourceOf(m *Manifest) sessions.Source {
	return source{s, func() (*Manifest, error) { return m, nil }}
}

type source struct {
	Store
	manifest func() (*Manifest, error)
}

func (s source) Open(path string) (sessions.File, error) {
	m, err := s.manifest()
	if err != nil {
		return nil, err
	}
	if m == nil || m.File(path) == nil {
		return nil, &fs.PathError{Op: "open", Path: path + " in the archive", Err: fs.ErrNotExist}
	}
	return s.open(m, m.File(path).Pieces), nil
}

// reader joins pieces, and keeps the frame that it last unpacked. It is for one goroutine.
type reader struct {
	Store
	manifest *Manifest
	pieces   []Piece
	// ends is the offset at which each piece ends.
	ends []int64

	frame   *frame
	inPack  string
	atFrame int64
}

func (s Store) open(m *Manifest, pieces []Piece) *reader {
	r := &reader{Store: s, manifest: m, pieces: pieces}
	for _, piece := range pieces {
		r.ends = append(r.ends, r.Size()+piece.Size)
	}
	return r
}

func (r *reader) Size() int64 {
	if len(r.ends) == 0 {
		return 0
	}
	return r.ends[len(r.ends)-1]
}

func (r *reader) Close() error {
	if r.frame != nil {
		frames.Put(r.frame)
	}
	r.frame, r.inPack = nil, ""
	return nil
}

func (r *reader) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		i, _ := slices.BinarySearch(r.ends, offset+1)
		if i == len(r.ends) {
			return n, io.EOF
		}
		left := r.ends[i] - offset
		at := r.pieces[i].Offset + r.pieces[i].Size - left
		plain, err := r.unpack(r.pieces[i].Pack, at/frameSize)
		if err == nil && at%frameSize >= int64(len(plain)) {
			err = errors.New("it is too short")
		}
		if err != nil {
			// Not wrapped: a missing pack must not pass for a file that was never saved.
			return n, &DamageError{r.Home.Path(PackFile(r.pieces[i].Pack)), err.Error()}
		}
		plain = plain[at%frameSize:]
		copied := copy(p[n:], plain[:min(int64(len(plain)), left)])
		n, offset = n+copied, offset+int64(copied)
	}
	return n, nil
}

// DamageError reports a pack that is missing, or is not what was written.
type DamageError struct{ Pack, Cause string }

func (e *DamageError) Error() string { return "the archive's " + e.Pack + " is damaged: " + e.Cause }

func (r *reader) unpack(name string, index int64) ([]byte, error) {
	if r.inPack == name && r.atFrame == index {
		return r.frame.plain, nil
	}
	pack := r.manifest.pack(name)
	if index >= int64(len(pack.Frames)) {
		return nil, nil
	}
	f, err := disk.Open(r.PackPath(name))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if r.inPack = ""; r.frame == nil {
		r.frame = frames.Get().(*frame)
	}
	r.frame.packed = slices.Grow(r.frame.packed[:0], int(pack.Frames[index]))[:pack.Frames[index]]
	if _, err := f.ReadAt(r.frame.packed, (&Pack{Frames: pack.Frames[:index]}).Size()); err != nil {
		return nil, err
	}
	if r.frame.plain, err = decompressor().DecodeAll(r.frame.packed, r.frame.plain[:0]); err != nil {
		return nil, err
	}
	r.inPack, r.atFrame = name, index
	return r.frame.plain, nil
}

// Write writes a saved file as it is after the moves since.
func (s Store) Write(w io.Writer, m *Manifest, f *File) error {
	for pieces := f.Pieces; len(pieces) > 0; {
		run := 1
		for run < len(pieces) && pieces[run].Moves == pieces[0].Moves {
			run++
		}
		moves := m.Moves[pieces[0].Moves:]
		if !sessions.HoldsRecords(f.Name) {
			moves = nil
		}
		if err := s.writeMoved(w, m, pieces[:run], moves); err != nil {
			return err
		}
		pieces = pieces[run:]
	}
	return nil
}

func (s Store) writeMoved(w io.Writer, m *Manifest, pieces []Piece, moves []sessions.Splice) error {
	r := s.open(m, pieces)
	defer r.Close()
	if len(moves) == 0 {
		_, err := io.Copy(w, io.NewSectionReader(r, 0, r.Size()))
		return err
	}
	splicers, between := make([]sessions.Splicer, len(moves)), [2]bytes.Buffer{}
	for i, move := range moves {
		splicers[i].Splice = move
		splicers[i].Sidecar = s.Home.Path(m.Place().Sidecar())
	}
	out := bufio.NewWriterSize(w, 64<<10)
	err := sessions.Lines(r, 0, r.Size(), func(line sessions.Line) error {
		text := line.Text
		for i := range splicers[1:] {
			between[i%2].Reset()
			_ = splicers[i].Write(&between[i%2], text) // A buffer takes anything.
			text = sessions.View(between[i%2].Bytes())
		}
		return splicers[len(splicers)-1].Write(out, text)
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

// Verify hashes a session's packs, and returns the names of those that are not as they were written.
func (s Store) Verify(m *Manifest) (damaged []string) {
	for _, pack := range m.Packs {
		if err := pack.Copy(io.Discard, s.PackPath(pack.Name)); err != nil {
			damaged = append(damaged, pack.Name)
		}
	}
	return damaged
}

// Copy writes out a file, and fails unless it is this pack.
func (p *Pack) Copy(w io.Writer, path string) error {
	f, err := disk.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	sum := sha256.New()
	if _, err := io.Copy(io.MultiWriter(w, sum), f); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != p.SHA256 {
		return fmt.Errorf("%s does not match its hash", p.Name)
	}
	return nil
}
