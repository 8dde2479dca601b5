package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Reader is a regular file, with what a stat said of it when it was opened.
type Reader struct {
	*os.File
	Info fs.FileInfo
}

// Size returns the file's length when it was opened.
func (r *Reader) Size() int64 { return r.Info.Size() }

// ErrNotRegular reports a pipe, device or directory where a file was expected.
var ErrNotRegular = errors.New("not a regular file")

// Open opens a regular file. A named pipe is refused without waiting for a writer.
func Open(name string) (*Reader, error) {
	f, err := os.OpenFile(name, os.O_RDONLY|nonBlocking, 0)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = &fs.PathError{Op: "open", Path: name, Err: ErrNotRegular}
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &Reader{File: f, Info: info}, nil
}

// ReadSmall reads a file of at most limit bytes.
func ReadSmall(name string, limit int64) ([]byte, error) {
	f, err := Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if f.Size() > limit {
		return nil, fmt.Errorf("%s is %d bytes long; the limit is %d", name, f.Size(), limit)
	}
	data := make([]byte, f.Size())
	n, err := io.ReadFull(f, data)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil // The file shrank after it was opened.
	}
	return data[:n], err
}
