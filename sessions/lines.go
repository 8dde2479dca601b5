package sessions

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"sync"

	"ccs/internal/text"
)

// MaxLine is the longest line that ccs reads.
const MaxLine = 512 << 20

const (
	// The buffer is small enough to stay in the processor's cache between the read and the parse.
	lineBuffer = 256 << 10
	// Lines up to this long, as with an image, share their memory.
	longLine = 2 << 20
	// After a line this long its memory is returned at once, not at the next collection.
	hugeLine = 8 << 20
)

// File is a transcript's bytes, live or archived.
type File interface {
	io.ReaderAt
	io.Closer
	Size() int64
}

// Line is one line of a file, with its line feed if it has one.
// Text, and every string cut from it, is only valid during the visit.
type Line struct {
	Offset int64
	Text   string
}

// End is the offset of the next line.
func (l Line) End() int64 { return l.Offset + int64(len(l.Text)) }

// Terminated reports whether the line has its line feed.
func (l Line) Terminated() bool { return l.Text[len(l.Text)-1] == '\n' }

// ErrStop ends a visit early, without an error.
var ErrStop = errors.New("stop")

// LineTooLongError reports a line past MaxLine.
type LineTooLongError struct{ Offset int64 }

func (e *LineTooLongError) Error() string {
	return fmt.Sprintf("the line at byte %d is longer than the limit of %d MB", e.Offset, MaxLine>>20)
}

var (
	lineBuffers = sync.Pool{New: func() any { return new([lineBuffer]byte) }}
	longLines   = sync.Pool{New: func() any { return new([]byte) }}
)

// Lines visits the lines in f[from:to], splitting on line feeds only.
func Lines(f io.ReaderAt, from, to int64, visit func(Line) error) error {
	buffer := lineBuffers.Get().(*[lineBuffer]byte)
	defer lineBuffers.Put(buffer)
	var err error
	for from < to && err == nil {
		var chunk []byte
		if chunk, err = ReadAt(f, buffer[:], from, to); err != nil {
			break
		}
		last := len(chunk) < lineBuffer || from+lineBuffer == to
		if !last {
			chunk = chunk[:bytes.LastIndexByte(chunk, '\n')+1]
		}
		if len(chunk) == 0 && !last {
			from, err = visitLongLine(f, buffer[:], from, to, visit)
			continue
		}
		for line := range bytes.Lines(chunk) {
			if err = visit(Line{from, text.View(line)}); err != nil {
				break
			}
			from += int64(len(line))
		}
		if last {
			break
		}
	}
	if errors.Is(err, ErrStop) {
		return nil
	}
	return err
}

// visitLongLine measures the line first, so that it takes one allocation of the exact size.
func visitLongLine(f io.ReaderAt, buffer []byte, from, to int64, visit func(Line) error) (end int64, err error) {
	for end = from + int64(len(buffer)); end < to; {
		chunk, err := ReadAt(f, buffer, end, to)
		if err != nil {
			return 0, err
		}
		if i := bytes.IndexByte(chunk, '\n'); i >= 0 {
			chunk, to = chunk[:i+1], end
		} else if len(chunk) == 0 {
			to = end
		}
		if end += int64(len(chunk)); end-from > MaxLine+1 {
			return 0, &LineTooLongError{from}
		}
	}
	var room []byte
	if end-from <= longLine {
		pooled := longLines.Get().(*[]byte)
		defer longLines.Put(pooled)
		*pooled = slices.Grow((*pooled)[:0], int(end-from))
		room = (*pooled)[:end-from]
	} else if room = make([]byte, end-from); end-from > hugeLine {
		defer debug.FreeOSMemory()
	}
	line, err := ReadAt(f, room, from, end)
	if err != nil || len(line) == 0 {
		return end, err
	}
	return end, visit(Line{from, text.View(line)})
}

// LineStart returns the start of the line that holds the byte at offset, or floor if that is later.
func LineStart(f io.ReaderAt, floor, offset int64) (int64, error) {
	pooled := lineBuffers.Get().(*[lineBuffer]byte)
	defer lineBuffers.Put(pooled)
	buffer := pooled[:8<<10]
	for offset > floor {
		from := max(floor, offset-int64(len(buffer)))
		chunk, err := ReadAt(f, buffer, from, offset)
		if err != nil {
			return 0, err
		}
		if i := bytes.LastIndexByte(chunk, '\n'); i >= 0 {
			return from + int64(i) + 1, nil
		}
		offset = from
	}
	return floor, nil
}

// EndsLine reports whether something can be appended at offset without gluing it to a line.
func EndsLine(f io.ReaderAt, offset int64) (bool, error) {
	if offset == 0 {
		return true, nil
	}
	last, err := ReadAt(f, make([]byte, 1), offset-1, offset)
	return string(last) == "\n", err
}

// ReadAt comes up short only where the file has shrunk.
func ReadAt(f io.ReaderAt, buffer []byte, from, to int64) ([]byte, error) {
	n, err := f.ReadAt(buffer[:min(int64(len(buffer)), to-from)], from)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return buffer[:n], err
}
