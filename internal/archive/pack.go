package archive

import (
	"archive/tar"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"runtime"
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

// packWriter writes one pack, which it creates with the first byte. It does not sync it.
type packWriter struct {
	Store
	Pack
	// written counts the unpacked bytes.
	written int64
	file    disk.Writer
	hash    hash.Hash
	frame   *frame
	// bundle is set for a pack of several files.
	bundle *tar.Writer
}

// newPack names packs so that a session's sort in the order that they were written.
func (s Store) newPack(m *Manifest, kind string) *packWriter {
	number := 0
	for _, p := range m.Packs {
		var n int
		_, _ = fmt.Sscanf(strings.TrimPrefix(p.Name, m.ID+"."), "%d", &n)
		number = max(number, n)
	}
	w := &packWriter{Store: s, hash: sha256.New()}
	w.Name = fmt.Sprintf("%s.%05d-%s.%s.zst", m.ID, number+1, strings.ToLower(rand.Text()[:8]), kind)
	if kind == "tar" {
		w.bundle = tar.NewWriter(w)
	}
	return w
}

func (w *packWriter) Write(p []byte) (n int, err error) {
	if w.frame == nil && len(p) > 0 {
		w.frame = frames.Get().(*frame)
		w.frame.plain = w.frame.plain[:0]
	}
	for n < len(p) && err == nil {
		take := min(len(p)-n, frameSize-len(w.frame.plain))
		w.frame.plain, n = append(w.frame.plain, p[n:n+take]...), n+take
		if len(w.frame.plain) == frameSize {
			err = w.flush()
		}
	}
	w.written += int64(n)
	return n, err
}

func (w *packWriter) flush() (err error) {
	if w.file == nil {
		file, err := w.FS.Create(w.Home.Path(PackFile(w.Name)), disk.FileMode)
		if err != nil {
			return err
		}
		w.file = file
	}
	w.frame.packed = compressor().EncodeAll(w.frame.plain, w.frame.packed[:0])
	w.frame.plain, w.Frames = w.frame.plain[:0], append(w.Frames, int64(len(w.frame.packed)))
	_, err = io.MultiWriter(w.file, w.hash).Write(w.frame.packed)
	return err
}

// add stores size bytes that write gives, as a piece of a file that starts at offset in it.
func (w *packWriter) add(f *File, offset, size int64, write func(io.Writer) error) (Piece, error) {
	var to io.Writer = w
	if w.bundle != nil {
		name := f.Name
		if offset > 0 {
			name = fmt.Sprintf("%s.from-%012d", name, offset)
		}
		if err := w.bundle.WriteHeader(&tar.Header{Name: name, Size: size, Mode: int64(f.Mode), ModTime: f.ModTime}); err != nil {
			return Piece{}, err
		}
		to = w.bundle
	}
	piece := Piece{Pack: w.Name, Offset: w.written, Size: size}
	err := write(to)
	if err == nil && w.written != piece.Offset+size {
		err = fmt.Errorf("%s changed while it was being saved", f.Name)
	}
	return piece, err
}

// close returns nil for a pack with nothing in it.
func (w *packWriter) close(err error) (*Pack, error) {
	if w.frame == nil {
		return nil, err
	}
	defer frames.Put(w.frame)
	if err == nil && w.bundle != nil {
		err = w.bundle.Close()
	}
	if err == nil && len(w.frame.plain) > 0 {
		err = w.flush()
	}
	if w.file != nil {
		if closeErr := w.file.Close(); err == nil {
			err = closeErr
		}
	}
	w.SHA256 = hex.EncodeToString(w.hash.Sum(nil))
	return &w.Pack, err
}
