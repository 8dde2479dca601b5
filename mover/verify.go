package mover

import (
	"bufio"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"sync"

	"ccs/backup"
	"ccs/internal/disk"
)

// writeBufferSize is the size of the buffer through which a new file is written.
const writeBufferSize = 256 << 10

var writeBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, writeBufferSize) }}

// writtenFile is a new file that cannot be relied on yet, because it has not been synced and read back.
type writtenFile struct {
	path    string
	content *backup.Content
	// A CRC is enough to compare what was written with what is read back, so SHA-256 runs only once.
	crc   uint32
	lines int64
}

// writtenFiles collects files from several goroutines.
type writtenFiles struct {
	mu    sync.Mutex
	files []writtenFile
}

func (w *writtenFiles) add(file writtenFile) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.files = append(w.files, file)
}

// isReadOnly reports whether a file with this mode cannot be opened again to be synced.
func isReadOnly(mode fs.FileMode) bool {
	const ownerWrite = 0o200
	return mode&ownerWrite == 0
}

// writeNew writes a file with the mode and mtime in content, and leaves it for verifyWritten.
func (t *transaction) writeNew(ctx context.Context, path string, content *backup.Content, write func(*lineWriter) error) error {
	file, err := t.FS.Create(path, content.Mode)
	if err != nil {
		return err
	}
	crc := crc32.NewIEEE()
	w := &lineWriter{Writer: writeBuffers.Get().(*bufio.Writer), ctx: ctx}
	defer writeBuffers.Put(w.Writer)
	// The struct hides the WriteString of a MultiWriter, which would copy a long line as a whole.
	w.Reset(struct{ io.Writer }{io.MultiWriter(file, crc, progressWriter{transaction: t, ctx: ctx})})
	err = write(w)
	if err == nil {
		err = w.Flush()
	}
	if err == nil {
		err = t.FS.SetModTime(path, content.ModTime)
	}
	if err == nil && isReadOnly(content.Mode) {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	t.unverified.add(writtenFile{path: path, content: content, crc: crc.Sum32(), lines: w.lines})
	return err
}

// verifyWritten syncs the files from writeNew, reads them back, and fills in each one's hash, size and line count.
// Syncing them together is much quicker than one by one, and the reading goes on while the sync waits for the disk.
func (t *transaction) verifyWritten(ctx context.Context) error {
	files := t.unverified.files
	t.unverified.files = nil
	var unsynced []string
	for _, file := range files {
		if !isReadOnly(file.content.Mode) {
			unsynced = append(unsynced, file.path)
		}
	}
	workers := t.newWorkers(ctx)
	workers.start(func(context.Context) error { return t.FS.SyncFiles(unsynced) })
	for _, file := range files {
		workers.start(func(ctx context.Context) error { return t.readBack(ctx, file) })
	}
	return workers.wait()
}

func (t *transaction) readBack(ctx context.Context, file writtenFile) error {
	f, err := t.FS.Open(file.path)
	if err != nil {
		return err
	}
	defer f.Close()
	read := backup.NewDigest()
	crc := crc32.NewIEEE()
	if err := disk.Copy(ctx, io.MultiWriter(read, crc), f, 0, f.Size()); err != nil {
		return err
	}
	if crc.Sum32() != file.crc || read.Lines != file.lines {
		const format = "%s did not read back as it was written (%d lines of %d); the disk may be failing"
		return fmt.Errorf(format, file.path, read.Lines, file.lines)
	}
	file.content.SHA256 = read.Sum()
	file.content.Size = read.Size
	file.content.Lines = read.Lines
	return nil
}
