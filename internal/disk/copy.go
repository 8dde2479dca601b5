package disk

import (
	"context"
	"errors"
	"io"
	"sync"
)

const copyBuffer = 256 << 10

var copyBuffers = sync.Pool{New: func() any { return new([copyBuffer]byte) }}

// Copy writes f[from:to] to w, until ctx ends.
func Copy(ctx context.Context, w io.Writer, f io.ReaderAt, from, to int64) error {
	buffer := copyBuffers.Get().(*[copyBuffer]byte)
	defer copyBuffers.Put(buffer)
	for ; from < to && ctx.Err() == nil; from += copyBuffer {
		chunk := buffer[:min(copyBuffer, to-from)]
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
