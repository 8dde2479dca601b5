package cache

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

const tableBuffer = 256 << 10

// Table is a plain file with a row for each session, for work that always goes through all rows. It is read and written
// one row at a time, and replaced whole. It neither syncs nor locks: rows are results of Encode, which have checksums,
// so a torn file is only a lost cache. The file is a series of fields, each after its length: Version, and then keys and rows in turns.
type Table struct {
	Home claude.Home
	// File is relative to the data dir.
	File string
	// Version must change with the encoding or the meaning of a row.
	Version string
}

// Each visits the rows as far as the file can be read. A row is only valid during its visit.
// A file that is missing or of another version has none.
func (t Table) Each(visit func(key string, row []byte)) {
	file, err := disk.Open(t.Home.Path(t.File))
	if err != nil {
		return
	}
	defer file.Close()
	fields := fieldReader{from: bufio.NewReaderSize(file, tableBuffer), unread: file.Size()}
	if !fields.next() || string(fields.current) != t.Version {
		return
	}
	for fields.next() {
		key := string(fields.current)
		if !fields.next() {
			return
		}
		visit(key, fields.current)
	}
}

type fieldReader struct {
	from *bufio.Reader
	// unread is at least what is left of the file, so that damage cannot cause a larger allocation.
	unread  int64
	current []byte
}

// next reads a field into current, and reports whether there was a whole one.
func (r *fieldReader) next() bool {
	length, err := binary.ReadUvarint(r.from)
	if err != nil || length > uint64(r.unread) {
		return false
	}
	r.unread -= int64(length)
	r.current = slices.Grow(r.current[:0], int(length))[:length]
	_, err = io.ReadFull(r.from, r.current)
	return err == nil
}

// Replace gives the table the rows that fill passes to put, which is safe for use by several goroutines.
// fill runs even if nothing can be written, since a cache that fails costs only time.
func (t Table) Replace(fill func(put func(key string, row []byte))) {
	path := t.Home.Path(t.File)
	temporary := path + ".new"
	file, err := t.create(temporary)
	if err != nil {
		slog.Debug("a table was not cached", "file", t.File, "error", err)
		fill(func(string, []byte) {})
		return
	}
	out := bufio.NewWriterSize(file, tableBuffer)
	writeField(out, []byte(t.Version))
	var writing sync.Mutex
	fill(func(key string, row []byte) {
		writing.Lock()
		defer writing.Unlock()
		writeField(out, []byte(key))
		writeField(out, row)
	})
	err = errors.Join(out.Flush(), file.Close())
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		slog.Debug("a table was not cached", "file", t.File, "error", err)
		_ = os.Remove(temporary) // The next Replace tries again.
	}
}

// create works only where the catalog has made a folder for caches.
func (t Table) create(path string) (*os.File, error) {
	if disk.OwnedByOther(t.Home.Dir) {
		return nil, os.ErrPermission
	}
	if dir := filepath.Dir(path); dir != t.Home.Path(Dir) {
		_ = os.Mkdir(dir, disk.DirMode) // It is there already, or the last line fails too.
	}
	_ = os.Remove(path) // It is left over, or the next line fails too.
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, disk.FileMode)
}

// writeField leaves a failure for Flush to report.
func writeField(out *bufio.Writer, field []byte) {
	_, _ = out.Write(binary.AppendUvarint(out.AvailableBuffer(), uint64(len(field))))
	_, _ = out.Write(field)
}
