package sessions

import (
	"io"
	"strings"
)

// Source gives a session's files, live or archived, by their paths in the data dir.
type Source interface {
	Open(name string) (File, error)
}

// InMemory is a File that holds a text.
func InMemory(content string) File { return memoryFile{strings.NewReader(content)} }

type memoryFile struct{ *strings.Reader }

func (memoryFile) Close() error { return nil }

// File is a transcript's bytes, live or archived.
type File interface {
	io.ReaderAt
	io.Closer
	Size() int64
}
