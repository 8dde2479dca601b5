package sessions

import (
	"bytes"
	"io"
	"strings"
)

// lineWindow is how many bytes are read at once where only one line is wanted.
const lineWindow = 8 << 10

// LineReader reads single lines at known offsets. Lines that are near each other cost one read.
type LineReader struct {
	File File

	// window holds the bytes that were read last, and start is their offset in the file.
	window []byte
	start  int64
}

// At returns the line that starts at offset, with its line feed if it has one. Past the end it returns io.EOF.
func (r *LineReader) At(offset int64) (string, error) {
	if offset >= r.File.Size() {
		return "", io.EOF
	}
	if offset >= r.start && offset < r.start+int64(len(r.window)) {
		rest := r.window[offset-r.start:]
		if end := bytes.IndexByte(rest, '\n'); end >= 0 {
			return string(rest[:end+1]), nil
		}
	}
	if r.window == nil {
		r.window = make([]byte, lineWindow)
	}
	window, err := ReadAt(r.File, r.window[:lineWindow], offset, r.File.Size())
	r.window = window
	r.start = offset
	if err != nil {
		return "", err
	}
	if end := bytes.IndexByte(window, '\n'); end >= 0 {
		return string(window[:end+1]), nil
	}
	return r.longLineAt(offset)
}

// longLineAt reads a line that does not end within the window.
func (r *LineReader) longLineAt(offset int64) (string, error) {
	var long string
	err := Lines(r.File, offset, r.File.Size(), func(line Line) error {
		long = strings.Clone(line.Text)
		return ErrStop
	})
	if err == nil && long == "" {
		return "", io.ErrUnexpectedEOF
	}
	return long, err
}
