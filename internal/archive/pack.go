package archive

import (
	"archive/tar"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"ccs/internal/disk"
)

// A frame is unpacked whole, so its size is what reading at any offset costs.
const frameSize = 2 << 20

// Each compressor holds several frames' worth of memory.
func workers() int { return min(runtime.GOMAXPROCS(0), 4) }

var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithWindowSize(frameSize), zstd.WithEncoderConcurrency(workers())) // The options are valid.
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(2*frameSize), zstd.WithDecoderConcurrency(workers()))
		return decoder
	})
	frames = sync.Pool{New: func() any { return new(frame) }}
)

type frame struct{ plain, packed []byte }

// packKind is what a pack unpacks to. It is also the extension before ".zst".
type packKind string

const (
	linesPack packKind = "jsonl"
	tarPack   packKind = "tar"
)

// packName is a pack's name, which has the form ID.NUMBER-UNIQUE.KIND.zst.
// The numbers put a session's packs in the order of their lines.
type packName struct {
	id     string
	number int
	unique string
	kind   packKind
}

func (n packName) String() string {
	return fmt.Sprintf("%s.%05d-%s.%s.zst", n.id, n.number, n.unique, n.kind)
}

func parsePackName(name string) (parsed packName, ok bool) {
	fields := strings.Split(name, ".")
	last := len(fields) - 1
	if last < 3 || fields[last] != "zst" {
		return parsed, false
	}
	digits, unique, _ := strings.Cut(fields[last-2], "-")
	number, err := strconv.Atoi(digits)
	parsed = packName{id: strings.Join(fields[:last-2], "."), number: number, unique: unique, kind: packKind(fields[last-1])}
	plain := unique != "" && strings.Trim(unique, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
	return parsed, err == nil && plain && parsed.id != "" && (parsed.kind == linesPack || parsed.kind == tarPack)
}

// OwnerOf gives the id of the session that a pack belongs to. It is empty if the name is not a pack's.
func OwnerOf(pack string) string {
	if name, ok := parsePackName(pack); ok {
		return name.id
	}
	return ""
}

// IsLinesPack reports whether a name is that of a pack of a transcript's lines.
func IsLinesPack(pack string) bool {
	name, ok := parsePackName(pack)
	return ok && name.kind == linesPack
}

// nextPackName comes after all that a manifest has.
func (m *Manifest) nextPackName(kind packKind) packName {
	next := packName{id: m.ID, number: 1, kind: kind}
	for _, pack := range m.Packs {
		name, _ := parsePackName(pack.Name)
		next.number = max(next.number, name.number+1)
	}
	return next
}

// packWriter writes one pack, which it creates with the first byte. It does not sync it.
type packWriter struct {
	store Store
	pack  Pack
	// written counts the unpacked bytes.
	written int64
	file    disk.Writer
	hash    hash.Hash
	frame   *frame
	// tar is set for a pack of several files.
	tar *tar.Writer
	// err is the first failure to write the pack.
	err error
}

// newPack gives the name a unique part, by which a sweep knows the pack for this write's.
func (s Store) newPack(name packName) *packWriter {
	name.unique = s.Journal.uniqueName()
	return &packWriter{store: s, pack: Pack{Name: name.String()}, hash: sha256.New()}
}

// newPackOfFiles is like newPack, but a tar pack also gets a tar writer, so that add writes a header before each file.
func (s Store) newPackOfFiles(name packName) *packWriter {
	w := s.newPack(name)
	if name.kind == tarPack {
		w.tar = tar.NewWriter(w)
	}
	return w
}

func (w *packWriter) Write(p []byte) (n int, err error) {
	if w.frame == nil && len(p) > 0 {
		w.frame = frames.Get().(*frame)
		w.frame.plain = w.frame.plain[:0]
	}
	for n < len(p) && w.err == nil {
		take := min(len(p)-n, frameSize-len(w.frame.plain))
		w.frame.plain = append(w.frame.plain, p[n:n+take]...)
		n += take
		if len(w.frame.plain) == frameSize {
			w.err = w.flush()
		}
	}
	w.written += int64(n)
	return n, w.err
}

func (w *packWriter) flush() error {
	if w.file == nil {
		file, err := w.store.FS.Create(w.store.Home.Path(PackFile(w.pack.Name)), disk.FileMode)
		if err != nil {
			return err
		}
		w.file = file
	}
	w.frame.packed = compressor().EncodeAll(w.frame.plain, w.frame.packed[:0])
	w.frame.plain = w.frame.plain[:0]
	w.pack.Frames = append(w.pack.Frames, int64(len(w.frame.packed)))
	_, err := io.MultiWriter(w.file, w.hash).Write(w.frame.packed)
	return err
}

// The names of a tar's entries are enough to put the files together again without a manifest.
const (
	offsetInfix   = ".from-"
	partialSuffix = ".partial"
)

// entryFor returns the tar header for size bytes of a file, starting at offset. An offset other than 0 becomes part of the
// name.
func entryFor(f *File, offset, size int64) *tar.Header {
	entry := &tar.Header{Name: f.Name, Size: size, Mode: int64(f.Mode), ModTime: f.ModTime}
	if offset > 0 {
		entry.Name = fmt.Sprintf("%s%s%012d", f.Name, offsetInfix, offset)
	}
	return entry
}

// add stores the bytes that write produces, and returns their piece. If there are fewer than entry.Size, it pads them with
// spaces and returns an error, so that the pack can still take other files.
func (w *packWriter) add(entry *tar.Header, write func(io.Writer) error) (Piece, error) {
	var to io.Writer = w
	if w.tar != nil {
		if err := w.tar.WriteHeader(entry); err != nil {
			return Piece{}, err
		}
		to = w.tar
	}
	piece := Piece{Pack: w.pack.Name, Offset: w.written, Size: entry.Size}
	err := write(to)
	missing := piece.Offset + piece.Size - w.written
	if missing == 0 || w.err != nil {
		return piece, err
	}
	if err == nil {
		err = fmt.Errorf("%s changed while it was being saved", entry.Name)
	}
	_, _ = io.CopyN(to, spaces{}, missing) // A failure stays in w.err.
	return piece, err
}

// spaces reads as spaces without end.
type spaces struct{}

func (spaces) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = ' '
	}
	return len(p), nil
}

// close finishes the pack and returns its description, or nil if nothing was written.
func (w *packWriter) close() (*Pack, error) {
	if w.frame == nil {
		return nil, nil
	}
	defer frames.Put(w.frame)
	if w.err == nil && w.tar != nil {
		w.err = w.tar.Close()
	}
	if w.err == nil && len(w.frame.plain) > 0 {
		w.err = w.flush()
	}
	if w.file != nil {
		if err := w.file.Close(); w.err == nil {
			w.err = err
		}
	}
	w.pack.SHA256 = hex.EncodeToString(w.hash.Sum(nil))
	return &w.pack, w.err
}

// Copy writes out a file, and fails unless it is this pack.
func (p *Pack) Copy(w io.Writer, path string) error {
	f, err := disk.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	sum := sha256.New()
	if err := disk.Copy(context.Background(), io.MultiWriter(w, sum), f, 0, f.Size()); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != p.SHA256 {
		return fmt.Errorf("%s does not match its hash", p.Name)
	}
	return nil
}

// IsAt reports whether a file is this pack, whole.
func (p *Pack) IsAt(path string) bool { return p.Copy(io.Discard, path) == nil }

// Verify hashes a session's packs, and returns those that are not as they were written.
func (s Store) Verify(m *Manifest) (damaged []*Pack) {
	for _, pack := range m.Packs {
		if !pack.IsAt(s.PackPath(pack.Name)) {
			damaged = append(damaged, pack)
		}
	}
	return damaged
}
