package archive

import (
	"bufio"
	"bytes"
	"io"

	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Write writes a saved file as it is after the moves since. It fails on a gap.
func (s Store) Write(w io.Writer, m *Manifest, f *File) error {
	return s.writePieces(w, m, f, f.Pieces, nil)
}

// writePieces takes the live file, if any piece is of it.
func (s Store) writePieces(w io.Writer, m *Manifest, f *File, pieces Pieces, live sessions.File) error {
	for len(pieces) > 0 {
		run := 1
		for run < len(pieces) && pieces[run].Moves == pieces[0].Moves {
			run++
		}
		var moves []claude.Splice
		if f.HoldsRecords() {
			moves = m.Moves[pieces[0].Moves:]
		}
		r := s.open(m, pieces[:run], failOnGap)
		r.live = live
		err := writeMoved(w, r, moves, s.Home.Path(m.Place().Sidecar()))
		r.live = nil // It is the caller's to close.
		_ = r.Close()
		if err != nil {
			return err
		}
		pieces = pieces[run:]
	}
	return nil
}

// writeMoved applies each move in turn to each line.
func writeMoved(w io.Writer, f sessions.File, moves []claude.Splice, sidecar string) error {
	if len(moves) == 0 {
		_, err := io.Copy(w, io.NewSectionReader(f, 0, f.Size()))
		return err
	}
	splicers := make([]claude.Splicer, len(moves))
	for i, move := range moves {
		splicers[i].Splice = move
		splicers[i].Sidecar = sidecar
	}
	last := len(splicers) - 1
	var between [2]bytes.Buffer
	out := bufio.NewWriterSize(w, 64<<10)
	err := sessions.Lines(f, 0, f.Size(), func(line sessions.Line) error {
		content := line.Text
		for i := range last {
			buffer := &between[i%2]
			buffer.Reset()
			_ = splicers[i].Write(buffer, content) // A buffer takes anything.
			content = text.View(buffer.Bytes())
		}
		return splicers[last].Write(out, content)
	})
	if err != nil {
		return err
	}
	return out.Flush()
}
