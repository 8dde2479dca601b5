package sessions

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"sync"

	"ccs/internal/heap"
	"ccs/internal/text"
)

// MaxLine is the longest line that ccs reads.
const MaxLine = 512 << 20

const (
	// The buffer is small enough to stay in the processor's cache between the read and the parse.
	lineBuffer = 256 << 10
	// Lines up to this long, as with an image, share their memory.
	longLine = 2 << 20
)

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
	err := visitLines(f, buffer[:], from, to, visit)
	if errors.Is(err, ErrStop) {
		return nil
	}
	return err
}

// visitLines reads the file one buffer at a time. A line that the buffer cuts off is moved to its start, for the next read to complete.
func visitLines(f io.ReaderAt, buffer []byte, from, to int64, visit func(Line) error) error {
	carried := 0
	for from < to {
		read, err := ReadAt(f, buffer[carried:], from+int64(carried), to)
		if err != nil {
			return err
		}
		chunk := buffer[:carried+len(read)]
		rest, err := visitWholeLines(chunk, from, carried, visit)
		if err != nil {
			return err
		}
		isLast := len(chunk) < len(buffer) || from+int64(len(chunk)) == to
		from += int64(len(chunk) - len(rest))
		switch {
		case isLast && len(rest) == 0:
			return nil
		case isLast:
			return visit(Line{Offset: from, Text: text.View(rest)})
		case len(rest) < len(buffer):
			carried = copy(buffer, rest)
			continue
		}
		carried = 0
		from, err = visitLongLine(f, buffer, from, to, visit)
		if err != nil {
			return err
		}
	}
	return nil
}

// visitWholeLines visits the lines of a chunk that have their line feed, and returns what follows them.
// The first searched bytes are known to have none.
func visitWholeLines(chunk []byte, offset int64, searched int, visit func(Line) error) (rest []byte, err error) {
	for {
		lineFeed := bytes.IndexByte(chunk[searched:], '\n')
		if lineFeed < 0 {
			return chunk, nil
		}
		length := searched + lineFeed + 1
		if err := visit(Line{Offset: offset, Text: text.View(chunk[:length])}); err != nil {
			return nil, err
		}
		offset += int64(length)
		chunk = chunk[length:]
		searched = 0
	}
}

// visitLongLine visits a line that is longer than the buffer, and returns where it ends.
// It measures the line first, so that it takes one allocation of the exact size.
func visitLongLine(f io.ReaderAt, buffer []byte, from, to int64, visit func(Line) error) (end int64, err error) {
	end, err = endOfLongLine(f, buffer, from, to)
	if err != nil {
		return 0, err
	}
	length := end - from
	var memory []byte
	if length <= longLine {
		pooled := longLines.Get().(*[]byte)
		defer longLines.Put(pooled)
		*pooled = slices.Grow((*pooled)[:0], int(length))
		memory = (*pooled)[:length]
	} else {
		defer heap.TakeTurn(length)()
		memory = heap.Bytes(int(length))
	}
	if length > heap.Huge {
		defer debug.FreeOSMemory()
	}
	line, err := ReadAt(f, memory, from, end)
	if err != nil || len(line) == 0 {
		return end, err
	}
	return end, visit(Line{Offset: from, Text: text.View(line)})
}

// endOfLongLine finds the end of a line whose first len(buffer) bytes are known to have no line feed.
func endOfLongLine(f io.ReaderAt, buffer []byte, from, to int64) (int64, error) {
	end := from + int64(len(buffer))
	for end < to {
		chunk, err := ReadAt(f, buffer, end, to)
		if err != nil {
			return 0, err
		}
		lineFeed := bytes.IndexByte(chunk, '\n')
		if lineFeed >= 0 {
			chunk = chunk[:lineFeed+1]
		}
		end += int64(len(chunk))
		if end-from > MaxLine+1 {
			return 0, &LineTooLongError{Offset: from}
		}
		if lineFeed >= 0 || len(chunk) == 0 {
			break
		}
	}
	return end, nil
}

// LineStart returns the start of the line that holds the byte at offset, or floor if that is later.
func LineStart(f io.ReaderAt, floor, offset int64) (int64, error) {
	pooled := lineBuffers.Get().(*[lineBuffer]byte)
	defer lineBuffers.Put(pooled)
	buffer := pooled[:lineWindow]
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

// ReadAt reads as much of f[from:to] as fits in the buffer. It returns less only if the file has shrunk.
func ReadAt(f io.ReaderAt, buffer []byte, from, to int64) ([]byte, error) {
	n, err := f.ReadAt(buffer[:min(int64(len(buffer)), to-from)], from)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return buffer[:n], err
}
