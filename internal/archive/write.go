package archive

import (
	"bufio"
	"bytes"
	"io"

	"ccs/sessions"
	"ccs/sessions/claude"
)

// Write writes a saved file, with the moves that were made since it was saved applied to its lines. It fails on a gap.
func (s Store) Write(w io.Writer, m *Manifest, f *File) error {
	return s.writePieces(w, m, f, f.Pieces, nil)
}

// writePieces writes the pieces of a file in groups that need the same moves applied. Only transcripts are changed by a
// move. live can be nil if no piece points into the live file.
func (s Store) writePieces(w io.Writer, m *Manifest, f *File, pieces Pieces, live sessions.File) error {
	for len(pieces) > 0 {
		groupLength := 1
		for groupLength < len(pieces) && pieces[groupLength].MovesApplied == pieces[0].MovesApplied {
			groupLength++
		}
		var moves []claude.Splice
		if f.HoldsRecords() {
			moves = m.Moves[pieces[0].MovesApplied:]
		}
		r := s.open(m, pieces[:groupLength], failOnGap)
		r.live = live
		err := writeMoved(w, r, moves, s.Home.Path(m.Place().Sidecar()))
		r.live = nil // It is the caller's to close.
		_ = r.Close()
		if err != nil {
			return err
		}
		pieces = pieces[groupLength:]
	}
	return nil
}

// writeMoved copies f to w, and rewrites each line by every move, oldest first.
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
	// The two buffers take turns: one holds the input of a move while the other takes its output.
	var scratch [2]bytes.Buffer
	out := bufio.NewWriterSize(w, 64<<10)
	err := sessions.Lines(f, 0, f.Size(), func(line sessions.Line) error {
		content := line.Text
		for i := range last {
			content = splicers[i].Into(&scratch[i%2], content)
		}
		return splicers[last].Write(out, content)
	})
	if err != nil {
		return err
	}
	return out.Flush()
}
