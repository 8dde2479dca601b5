package mover

import (
	"bytes"
	"io"

	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// splicedPart applies a splice to the lines that write gives.
func splicedPart(size int64, splice claude.Splice, write func(io.Writer) error) part {
	return part{size: size, write: func(o *output) error {
		return (&splicing{to: o, splicer: claude.Splicer{Splice: splice}}).run(write)
	}}
}

// splicing applies a splice to a stream. If it filters, it leaves out the lines that are known.
type splicing struct {
	to      *output
	splicer claude.Splicer
	known   claude.Keys
	filters bool
	spliced bytes.Buffer
	// begun is the parts of an unfinished line. A buffer that doubled would take three times its length.
	begun  [][]byte
	length int
}

func (s *splicing) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		if s.length += len(line); s.length > sessions.MaxLine {
			return 0, new(sessions.LineTooLongError)
		}
		if line[len(line)-1] != '\n' {
			s.begun = append(s.begun, bytes.Clone(line))
		} else if err := s.finish(line); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

// finish takes the end of a line, and writes the whole of it.
func (s *splicing) finish(end []byte) error {
	if s.begun != nil {
		end = bytes.Join(append(s.begun, end), nil)
	}
	line := text.View(end)
	s.begun, s.length = nil, 0
	if !s.filters {
		return s.splicer.Write(counted{s.to}, line)
	}
	s.spliced.Reset()
	_ = s.splicer.Write(&s.spliced, line) // A buffer takes anything.
	if text := text.View(s.spliced.Bytes()); s.known.Lacks(text) {
		return s.to.text(text)
	}
	return nil
}

// run takes in all that write gives.
func (s *splicing) run(write func(io.Writer) error) error {
	if err := write(s); err != nil {
		return err
	}
	return s.finish(nil)
}
