package archive

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"slices"

	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// DamageError reports a pack that is missing, or is not what was written.
type DamageError struct{ Pack, Cause string }

func (e *DamageError) Error() string { return "the archive's " + e.Pack + " is damaged: " + e.Cause }

// ErrChanged reports that another process has repacked a session since its manifest was read.
var ErrChanged = errors.New("the session was saved again while it was being read; try once more")

// gapPolicy says what reading a damaged frame gives. Offsets stay the same with each.
type gapPolicy uint8

const (
	failOnGap gapPolicy = iota
	// blankGap gives a blank line.
	blankGap
	// markGap gives a line that tells a person of the gap.
	markGap
)

const gapNotice = "[A stretch of the saved copy is damaged here. `ccs doctor` says more.]"

// reader joins pieces, and keeps the frame that it last unpacked. It is for one goroutine.
type reader struct {
	store    Store
	manifest *Manifest
	pieces   Pieces
	// ends is the offset at which each piece ends.
	ends []int64
	// live is the live file, if any piece is of it.
	live sessions.File

	onGap   gapPolicy
	gapText string
	// damage is the first gap that was read over.
	damage error

	// frame holds frame number atFrame of the pack inPack, unless unpacking that failed with frameErr.
	frame    *frame
	inPack   string
	atFrame  int64
	frameErr error
}

func (s Store) open(m *Manifest, pieces Pieces, onGap gapPolicy) *reader {
	r := &reader{store: s, manifest: m, pieces: pieces, onGap: onGap}
	for _, piece := range pieces {
		r.ends = append(r.ends, r.Size()+piece.Size)
	}
	return r
}

// openForPeople opens a version of a file so that what is intact can be read, and each gap is marked.
func (s Store) openForPeople(m *Manifest, f *File, pieces Pieces) *reader {
	r := s.open(m, pieces, markGap)
	r.gapText = gapNotice
	if f.HoldsRecords() {
		r.gapText = claude.Gap(gapNotice)
	}
	return r
}

func (r *reader) Size() int64 {
	if len(r.ends) == 0 {
		return 0
	}
	return r.ends[len(r.ends)-1]
}

// Damage returns the first gap that has been read over, or nil.
func (r *reader) Damage() error { return r.damage }

func (r *reader) Close() error {
	if r.frame != nil {
		frames.Put(r.frame)
	}
	r.frame, r.inPack = nil, ""
	if r.live != nil {
		return r.live.Close()
	}
	return nil
}

func (r *reader) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		i, _ := slices.BinarySearch(r.ends, offset+1)
		if i == len(r.ends) {
			return n, io.EOF
		}
		piece := r.pieces[i]
		left := r.ends[i] - offset
		into := p[n : n+int(min(int64(len(p)-n), left))]
		read, err := r.readPiece(into, piece, piece.Offset+piece.Size-left)
		n += read
		offset += int64(read)
		if err != nil {
			return n, err
		}
	}
	return n, nil
}

// readPiece reads from an offset in the piece's pack, up to the end of that frame at most.
func (r *reader) readPiece(p []byte, piece Piece, at int64) (int, error) {
	switch piece.Pack {
	case lineFeedPack:
		return copy(p, "\n"), nil
	case livePack:
		return r.live.ReadAt(p, at)
	}
	index := at / frameSize
	frameStart := index * frameSize
	end := min(piece.Offset+piece.Size, frameStart+frameSize)
	p = p[:min(int64(len(p)), end-at)]
	plain, err := r.unpack(piece.Pack, index)
	if err == nil && int64(len(plain)) < end-frameStart {
		err = r.damageError(piece.Pack, errors.New("it is too short"))
	}
	if err == nil {
		return copy(p, plain[at-frameStart:]), nil
	}
	if r.onGap == failOnGap || errors.Is(err, ErrChanged) {
		return 0, err
	}
	if r.damage == nil {
		r.damage = err
	}
	start := max(piece.Offset, frameStart)
	r.fillGap(p, at-start, end-start)
	return len(p), nil
}

// fillGap fills p with the text that stands in for a gap of the given size, from offset on. That text is a line feed, the
// notice if it fits, spaces, and a last line feed.
func (r *reader) fillGap(p []byte, offset, size int64) {
	text := "\n"
	if int64(len(r.gapText))+2 <= size {
		text += r.gapText
	}
	_, _ = spaces{}.Read(p)
	if offset < int64(len(text)) {
		copy(p, text[offset:])
	}
	if offset+int64(len(p)) == size {
		p[len(p)-1] = '\n'
	}
}

func (r *reader) unpack(name string, index int64) ([]byte, error) {
	if r.frame == nil {
		r.frame = frames.Get().(*frame)
	}
	if r.inPack != name || r.atFrame != index {
		r.inPack, r.atFrame, r.frameErr = name, index, nil
		if err := r.frame.load(r.store.PackPath(name), r.manifest.Pack(name), index); err != nil {
			r.frameErr = r.damageError(name, err)
		}
	}
	return r.frame.plain, r.frameErr
}

// damageError returns the error for a pack that cannot be read: a DamageError or, when reading for people, ErrChanged if the
// pack is gone because a later save replaced it. It does not wrap the cause, since a missing pack must not pass for a file
// that was never saved.
func (r *reader) damageError(pack string, cause error) error {
	if r.onGap == markGap && disk.IsMissing(cause) {
		if now, err := r.store.Load(r.manifest.ID); err == nil && (now == nil || now.Pack(pack) == nil) {
			return ErrChanged
		}
	}
	return &DamageError{Pack: r.store.Home.Path(PackFile(pack)), Cause: cause.Error()}
}

func (f *frame) load(path string, pack *Pack, index int64) error {
	if index >= int64(len(pack.Frames)) {
		return errors.New("it is too short")
	}
	file, err := disk.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	size := int(pack.Frames[index])
	f.packed = slices.Grow(f.packed[:0], size)[:size]
	earlierFrames := Pack{Frames: pack.Frames[:index]}
	if _, err := file.ReadAt(f.packed, earlierFrames.Size()); err != nil {
		return err
	}
	f.plain, err = decompressor().DecodeAll(f.packed, f.plain[:0])
	return err
}

// outline reads a version of a file of records, and reports whether it has gaps.
func (s Store) outline(m *Manifest, pieces Pieces) (outline claude.Outline, hasGaps bool, err error) {
	r := s.open(m, pieces, blankGap)
	defer r.Close()
	outline, err = claude.OutlineOf(r)
	return outline, r.damage != nil, err
}

// sumOf gives the Sum of an Earlier version.
func sumOf(f sessions.File) (string, error) {
	sum := sha256.New()
	_, err := io.Copy(sum, io.NewSectionReader(f, 0, f.Size()))
	return hex.EncodeToString(sum.Sum(nil)[:12]), err
}

func (s Store) sum(m *Manifest, pieces Pieces) (string, error) {
	r := s.open(m, pieces, blankGap)
	defer r.Close()
	return sumOf(r)
}
