package disk

import (
	"context"
	"errors"
	"io"
	"sync"
)

const copyBufferSize = 256 << 10

var copyBuffers = sync.Pool{New: func() any { return new([copyBufferSize]byte) }}

// Copy writes the bytes from..to of f to w. It stops early, with the context's error, if ctx ends.
func Copy(ctx context.Context, w io.Writer, f io.ReaderAt, from, to int64) error {
	buffer := copyBuffers.Get().(*[copyBufferSize]byte)
	defer copyBuffers.Put(buffer)
	for ; from < to && ctx.Err() == nil; from += copyBufferSize {
		chunk := buffer[:min(copyBufferSize, to-from)]
		if n, err := f.ReadAt(chunk, from); n < len(chunk) {
			return err
		}
		if _, err := w.Write(chunk); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// CopyFile makes a new, private file with another's content. It does not sync it.
func CopyFile(fsys FS, from, to string) error {
	source, err := Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := fsys.Create(to, FileMode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source.File)
	return errors.Join(err, target.Close())
}
