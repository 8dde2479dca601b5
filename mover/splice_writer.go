package mover

import (
	"bytes"
	"io"
	"runtime/debug"

	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// splicedPart applies a splice to the lines that write produces.
func splicedPart(size int64, splice claude.Splice, write func(io.Writer) error) part {
	return part{size: size, write: func(w *lineWriter) error {
		writer := &spliceWriter{to: w, splicer: claude.Splicer{Splice: splice}}
		return writer.writeAll(write)
	}}
}

// newLinesPart is splicedPart without the lines that known already has.
func newLinesPart(size int64, splice claude.Splice, known claude.Keys, write func(io.Writer) error) part {
	return part{size: size, write: func(w *lineWriter) error {
		writer := &spliceWriter{to: w, splicer: claude.Splicer{Splice: splice}, skip: &known}
		return writer.writeAll(write)
	}}
}

// spliceWriter cuts a stream of bytes into lines, and applies a splice to each.
type spliceWriter struct {
	to      *lineWriter
	splicer claude.Splicer
	// skip, if set, has the lines to leave out. spliced holds each line while it is looked up there.
	skip    *claude.Keys
	spliced bytes.Buffer
	// chunks holds the start of a line whose end has not come yet. One growing buffer would take three times its length.
	chunks     [][]byte
	lineLength int
}

func (s *spliceWriter) Write(p []byte) (int, error) {
	for chunk := range bytes.Lines(p) {
		s.lineLength += len(chunk)
		if s.lineLength > sessions.MaxLine {
			return 0, new(sessions.LineTooLongError)
		}
		if chunk[len(chunk)-1] != '\n' {
			s.chunks = append(s.chunks, bytes.Clone(chunk))
			continue
		}
		if err := s.finishLine(chunk); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

// finishLine takes the last chunk of a line, and writes the whole line.
func (s *spliceWriter) finishLine(lastChunk []byte) error {
	line := text.View(lastChunk)
	if s.chunks != nil {
		line = text.View(bytes.Join(append(s.chunks, lastChunk), nil))
	}
	s.chunks = nil
	s.lineLength = 0
	if s.skip == nil {
		return s.splicer.Write(countingWriter{to: s.to}, line)
	}
	const hugeLine = 8 << 20
	if len(line) > hugeLine {
		debug.FreeOSMemory() // The chunks go before a third copy is made.
	}
	line = s.splicer.Into(&s.spliced, line)
	if !s.skip.Lacks(line) {
		return nil
	}
	return s.to.writeText(line)
}

// writeAll takes all that write produces, including a last line that has no line feed.
func (s *spliceWriter) writeAll(write func(io.Writer) error) error {
	if err := write(s); err != nil {
		return err
	}
	return s.finishLine(nil)
}
